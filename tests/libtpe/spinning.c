/* Where the library's threads spin, and for how long. The linker's --wrap gives a thread a clock of
 * the test's own, so nothing here depends on the machine's speed.
 * Usage: spinning [PATTERN] */
#include "executor/queues/lock.h"
#include "executor/seams.h"
#include "tests/libtpe/support/fixture.h"
#include "tests/libtpe/support/wrap.h"
#include "variants/queues/lock_free.h"
#include "variants/queues/pacing.h"

#include <sched.h>

/* While tick_ns is above 0, each reading of the clock takes that long. */
static _Thread_local int64_t tick_ns, clock_ns;
static _Thread_local int yields;
static _Atomic uint64_t racing_counter;
static int64_t ns_per_step = 1, race_ends_ns = TPE_FOREVER;
/* Above 0, the time in every thread. */
static _Atomic int64_t stopped_at_ns;

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now) {
    int64_t stopped = stopped_at_ns;
    if (stopped) {
        *now = (struct timespec){stopped / TPE_SECONDS(1), stopped % TPE_SECONDS(1)};
        return 0;
    }
    if (!tick_ns)
        return __real_clock_gettime(clock, now);
    clock_ns += tick_ns;
    racing_counter = (clock_ns < race_ends_ns ? clock_ns : race_ends_ns) / ns_per_step;
    *now = (struct timespec){.tv_nsec = clock_ns};
    return 0;
}

WRAP(int, sched_yield, void) {
    yields++;
    return __real_sched_yield();
}

WRAP(int, pthread_mutex_lock, pthread_mutex_t *lock) {
    return tick_ns ? 0 : __real_pthread_mutex_lock(lock);
}

static int64_t time_of(void (*spin)(void), int64_t tick) {
    clock_ns = 0;
    tick_ns = tick;
    spin();
    tick_ns = 0;
    return clock_ns;
}

static void back_off(void) {
    tpe_back_off(&racing_counter, 0);
}

static void lock_a_held_queue(void) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    assert_ok(pthread_mutex_trylock(&lock));
    tpe_lock_queue(&lock);
    pthread_mutex_unlock(&lock);
}

static void pauses_last_as_documented_on_any_processor(void) {
    for (int64_t tick = 1; tick <= 100; tick *= 10) {
        assert_in_range(time_of(lock_a_held_queue, tick), 6000, 7000);
        ns_per_step = 50; /* 20 million tasks a second */
        assert_in_range(time_of(back_off, tick), 100000, 103000);
        ns_per_step = 125; /* 8 million */
        assert_in_range(time_of(back_off, tick), 600, 800);
    }
}

static void let_offers_pull_ahead(void) {
    tpe_let_pull_ahead(&racing_counter, 0, UINT32_MAX, TPE_PACE_OF_TASKS);
}

static void pause_behind_a_burst_is_in_step_with_its_length(void) {
    ns_per_step = 10;
    int too_long = 0;
    for (race_ends_ns = 320; race_ends_ns <= 20000; race_ends_ns *= 2)
        too_long += time_of(let_offers_pull_ahead, 1) > 4 * race_ends_ns;
    race_ends_ns = TPE_FOREVER;
    assert_int_equal(too_long, 0);
}

static bool find_nothing(void *context) {
    (void)context;
    return false;
}

static int short_waits;

static void spin_in_vain(void) {
    tpe_wait_history history = {
        .cpus = 1, .short_waits = short_waits, .next_quota_check = TPE_FOREVER};
    tpe_wait_adaptive.spin(&history, find_nothing, NULL);
}

/* Nobody is woken while it spins, and a yield can last a time slice. */
static void spinning_worker_keeps_its_cpu(void) {
    yields = 0;
    short_waits = 2;
    assert_in_range(time_of(spin_in_vain, 10), 30000, 31000);
    short_waits = 4;
    assert_in_range(time_of(spin_in_vain, 10), 60000, 61000);
    assert_int_equal(yields, 0);
}

/* A worker sleeps for two tasks, each of which comes so long after it, or else another worker, ran
 * out of work. It takes 80 us to wake. */
static bool spins_after_lulls(int64_t lull_ns, bool of_another) {
    const struct tpe_wait *wait = &tpe_wait_adaptive;
    tpe_wait_history sleeper = {0}, other = {0};
    clock_ns = 0;
    tick_ns = 1;
    for (int i = 0; i < 2; i++) {
        wait->went_idle(&sleeper);
        if (of_another) {
            clock_ns += 500000;
            wait->went_idle(&other);
        }
        clock_ns += lull_ns;
        wait->called(&sleeper, &other);
        clock_ns += 80000;
        wait->found_work(&sleeper);
    }
    tick_ns = 0;
    return tpe_waits_are_short(&sleeper);
}

static void slow_wake_ups_do_not_end_the_spinning(void) {
    for (int of_another = 0; of_another < 2; of_another++) {
        assert_true(spins_after_lulls(5000, of_another));
        assert_false(spins_after_lulls(40000, of_another));
    }
}

static void standbys_lengthen_to_the_documented_bound(void) {
    static const int64_t expected_ns[] = {100000, 200000, 400000, 400000};
    tpe_wait_history history = {0};
    for (int i = 0; i < 4; i++) {
        history.last_standby_ns = tpe_wait_adaptive.standby_ns(&history, TPE_FOREVER);
        assert_int_equal(history.last_standby_ns, expected_ns[i]);
    }
}

static atomic_int spins;

static void count_spins(tpe_wait_history *history, bool (*look)(void *), void *context) {
    spins++;
    tpe_wait_adaptive.spin(history, look, context);
}

static int64_t time_to_take_from_a_short_queue(const tpe_queue_impl *impl,
                                               const struct tpe_pacing *pacing) {
    void *queue;
    tpe_config config = {.capacity = TPE_UNBOUNDED, .variant = &(tpe_variant){.pacing = pacing}};
    assert_ok(impl->ops.create(&queue, &config));
    tpe_task task = {0};
    assert_ok(impl->ops.offer(queue, &task));
    clock_ns = race_ends_ns = 0;
    tick_ns = ns_per_step = 10;
    bool found = impl->poll_ready(queue, &task);
    tick_ns = 0;
    assert_true(found);
    impl->ops.destroy(queue);
    return clock_ns;
}

static void unpaced_queue_does_not_wait_for_a_flood(void) {
    const tpe_queue_impl *queues[] = {&tpe_slot_linked_queue, &tpe_timer_queue};
    for (int i = 0; i < 2; i++) {
        assert_true(time_to_take_from_a_short_queue(queues[i], NULL) >= TPE_SHORT_PAUSE);
        assert_int_equal(time_to_take_from_a_short_queue(queues[i], &tpe_pacing_off), 0);
    }
}

static void pin(pthread_t thread, int cpu) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    assert_ok(pthread_setaffinity_np(thread, sizeof only, &only));
}

static int spins_on(pthread_t worker, int cpu) {
    pin(worker, cpu);
    assert_pool(1, 0, 0);
    spins = 0;
    for (int i = 0; i < 10; i++) {
        ended(execute(quick()));
        assert_pool(1, 0, 0);
    }
    return spins;
}

static void worker_spins_only_off_the_submitters_cpu(void) {
    static struct tpe_wait counting;
    counting = tpe_wait_adaptive;
    counting.spin = count_spins;
    tested.variant.wait = &counting;
    create_sized(1, 1, 1);
    pthread_t worker = ended(execute(quick()))->thread;

    cpu_set_t allowed;
    assert_ok(sched_getaffinity(0, sizeof allowed, &allowed));
    int here = sched_getcpu(), wrong = 0;
    pin(pthread_self(), here);
    for (int cpu = 0, tried = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && (cpu == here || tried++ == 0))
            wrong += (spins_on(worker, cpu) == 0) != (cpu == here);
    assert_ok(sched_setaffinity(0, sizeof allowed, &allowed));
    assert_int_equal(wrong, 0);
}

static atomic_bool spinner_is_stopped, may_stop_spinner;

/* The first to spin behaves as if the kernel had taken its CPU away. */
static void stop_in_spin(tpe_wait_history *history, bool (*look)(void *), void *context) {
    (void)history, (void)look, (void)context;
    if (!atomic_exchange(&may_stop_spinner, false))
        return;
    spinner_is_stopped = true;
    while (spinner_is_stopped)
        nap(MOMENT / 4);
}

static int cpu_other_than(int taken, const cpu_set_t *allowed) {
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (cpu != taken && CPU_ISSET(cpu, allowed))
            return cpu;
    return -1;
}

static void submitter_that_displaces_the_spinner_wakes_a_sleeper(void) {
    cpu_set_t allowed;
    assert_ok(sched_getaffinity(0, sizeof allowed, &allowed));
    int here = sched_getcpu(), there = cpu_other_than(here, &allowed);
    if (there < 0)
        skip();
    static struct tpe_wait stopping;
    stopping = tpe_wait_adaptive;
    stopping.spin = stop_in_spin;
    stopping.standby_ns = NULL;
    tested.variant.wait = &stopping;
    create_sized(2, 2, 2);
    probe *holders[] = {started(execute(held())), started(execute(held()))};
    for (int i = 0; i < 2; i++) {
        pin(holders[i]->thread, there);
        finish(holders[i]);
    }
    assert_pool(2, 0, 0);

    pin(pthread_self(), here);
    may_stop_spinner = true;
    execute(quick());
    assert_eventually(spinner_is_stopped);
    pin(pthread_self(), there);
    probe *task = execute(quick());
    WAIT_UNTIL(task->runs > 0);
    int runs = task->runs;
    spinner_is_stopped = false;
    assert_ok(sched_setaffinity(0, sizeof allowed, &allowed));
    assert_int_equal(runs, 1);
}

static bool wakes(const probe *sleeper) {
    bool is_same = pthread_equal(ended(execute(quick()))->thread, sleeper->thread);
    assert_pool(3, 0, 0);
    return is_same;
}

static void longest_idle_is_woken_unless_one_is_just_falling_asleep(void) {
    create_sized(3, 3, 3);
    probe *holders[3];
    for (int i = 0; i < 3; i++)
        holders[i] = started(execute(held()));
    stopped_at_ns = now_ns();
    for (int i = 0; i < 3; i++) {
        finish(holders[i]);
        assert_pool(3, 2 - i, 0);
    }
    int wrong = !wakes(holders[2]);
    for (int i = 0; i < 6; i++) {
        stopped_at_ns += TPE_MICROSECONDS(2);
        wrong += !wakes(holders[i % 3]);
    }
    stopped_at_ns = 0;
    assert_int_equal(wrong, 0);
}

static TOPIC(spinning, CHECK(pauses_last_as_documented_on_any_processor, ARRAY | PLAIN),
             CHECK(pause_behind_a_burst_is_in_step_with_its_length, ARRAY | PLAIN),
             CHECK(unpaced_queue_does_not_wait_for_a_flood, ARRAY | PLAIN),
             CHECK(longest_idle_is_woken_unless_one_is_just_falling_asleep, STORES | PLAIN),
             CHECK(spinning_worker_keeps_its_cpu, ARRAY | PLAIN),
             CHECK(slow_wake_ups_do_not_end_the_spinning, ARRAY | PLAIN),
             CHECK(standbys_lengthen_to_the_documented_bound, ARRAY | PLAIN),
             CHECK(submitter_that_displaces_the_spinner_wakes_a_sleeper, STORES | ADAPTIVE),
             CHECK(worker_spins_only_off_the_submitters_cpu, PROMPT | ADAPTIVE));

int main(int argc, char **argv) {
    return run_topics((const topic *[]){&spinning_topic, NULL}, argc > 1 ? argv[1] : NULL,
                      fixture_tidy);
}
