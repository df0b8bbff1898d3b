/* Many threads submit, cancel, resize, remove, purge and shut down at once, and every task must be
 * run, disposed of or handed back exactly once. Some tasks submit more, or end their threads. The
 * seed fixes each thread's choices, though not how they interleave. Usage: stress [TASKS [SEED
 * [PATTERN]]], where TASKS is shared among the subjects. */
#include "executor/seams.h"
#include "tests/libtpe/support/suite.h"
#include "tests/libtpe/support/thread_count.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PLAYERS = 4, MOST_EACH = 4096, MOST_WORKERS = 5, MOST_CAPACITY = 64, KEPT_FUTURES = 8 };

enum { BROOD = 6 };

/* One task. Plain fields are ordered only by the library, which ThreadSanitizer checks. */
typedef struct ticket {
    bool fails, accepted;
    enum { RETURNS, EXITS, IS_CANCELLED } ending; /* on a worker */
    struct ticket *offspring;                     /* BROOD of them, which it submits */
    atomic_int fates;                             /* runs and disposals */
} ticket;

typedef struct player {
    pthread_t thread;
    uint64_t random;
    int quota, issued;
    bool has_broods;
    int stops_at; /* it shuts the pool down before this task; past the quota: never */
    tpe_future *futures[KEPT_FUTURES];
    int surprises; /* results that the contract rules out */
    ticket tickets[MOST_EACH], broods[MOST_EACH / 8][BROOD];
} player;

static uint64_t tasks_each_subject, seed = 1, total_offered, total_accepted;
static tpe_pool *pool;
static player players[PLAYERS];
static _Thread_local bool is_player;

static unsigned draw(uint64_t *random, unsigned below) {
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*random >> 33) % below;
}

static tpe_reject_fn draw_policy(uint64_t *random) {
    static const tpe_reject_fn policies[] = {tpe_reject_abort, tpe_reject_discard,
                                             tpe_reject_discard_oldest, tpe_reject_caller_runs};
    return policies[draw(random, 4)];
}

static void dispose(void *arg) {
    atomic_fetch_add_explicit(&((ticket *)arg)->fates, 1, memory_order_relaxed);
}

static int run(void *arg);
static int call(void *arg, void **value);

/* In each way that a task may. Only a stealing pool lets it wait for one. */
static void submit_brood(ticket *brood) {
    tpe_task tasks[BROOD];
    for (int i = 0; i < BROOD; i++)
        tasks[i] = (tpe_task){.run = run, .arg = &brood[i], .dispose = dispose};
    size_t accepted;
    if (tpe_execute_batch(pool, tasks, BROOD - 2, &accepted) == TPE_EINVAL)
        abort();
    while (accepted > 0)
        brood[--accepted].accepted = true;
    tpe_future *future;
    ticket *forked = &brood[BROOD - 2];
    forked->accepted =
        tpe_submit(pool, &(tpe_callable){call, forked, .dispose = dispose}, &future) == 0;
    brood[BROOD - 1].accepted = tpe_execute_task(pool, &tasks[BROOD - 1]) == 0;
    if (future && !is_player && subject_has(&tested, STEALS))
        (void)tpe_future_get(future, NULL);
    tpe_future_release(future);
}

static int run(void *arg) {
    dispose(arg);
    const ticket *self = arg;
    if (self->offspring)
        submit_brood(self->offspring);
    if (self->ending == EXITS && !is_player)
        pthread_exit(NULL);
    if (self->ending == IS_CANCELLED && !is_player)
        pthread_cancel(pthread_self());
    return self->fails;
}

static int call(void *arg, void **value) {
    *value = arg;
    return run(arg);
}

static void expect(player *self, int result, int allowed, int also_allowed) {
    if (result != 0 && result != allowed && result != also_allowed) {
        print_error("unexpected result: %s\n", tpe_strerror(result));
        self->surprises++;
    }
}

static void let_go(player *self, tpe_future **future) {
    if (*future && draw(&self->random, 16) == 0)
        expect(self, tpe_future_get_timed(*future, PATIENCE, NULL), TPE_EFAILED, TPE_ECANCELLED);
    tpe_future_release(*future);
    *future = NULL;
}

static void offer(player *self) {
    ticket *next = &self->tickets[self->issued++];
    next->fails = draw(&self->random, 512) == 0;
    if (draw(&self->random, 256) == 0)
        next->ending = draw(&self->random, 2) ? EXITS : IS_CANCELLED;
    if (self->issued % 8 == 0 && self->has_broods)
        next->offspring = self->broods[self->issued / 8 - 1];
    int priority = (int)draw(&self->random, 4);
    tpe_task task = {.run = run, .arg = next, .dispose = dispose, .priority = priority};
    tpe_callable callable = {.call = call, .arg = next, .dispose = dispose, .priority = priority};
    bool waits = draw(&self->random, 4) == 0;
    int result;
    if (draw(&self->random, 3) > 0) {
        result = waits ? tpe_execute_timed(pool, &task, PATIENCE) : tpe_execute_task(pool, &task);
    } else {
        tpe_future **future = &self->futures[draw(&self->random, KEPT_FUTURES)];
        let_go(self, future);
        if (subject_has(&tested, DELAYS))
            result = tpe_schedule(pool, &callable, draw(&self->random, 50000), future);
        else if (waits)
            result = tpe_submit_timed(pool, &callable, PATIENCE, future);
        else
            result = tpe_submit(pool, &callable, future);
    }
    next->accepted = result == 0;
    expect(self, result, TPE_EREJECTED, 0);
}

static void meddle_with_a_task(player *self) {
    uint64_t *random = &self->random;
    tpe_future *future = self->futures[draw(random, KEPT_FUTURES)];
    ticket *recent = &self->tickets[self->issued - 1 - (int)draw(random, 8) % self->issued];
    tpe_task removed;
    unsigned choice = draw(random, 8);
    if (choice == 0)
        expect(self, tpe_purge(pool), 0, 0);
    else if (choice == 1)
        tpe_remove(pool, run, recent, NULL);
    else if (choice == 2 && tpe_remove(pool, run, recent, &removed))
        tpe_task_dispose(&removed);
    else if (choice == 3 && future)
        tpe_remove_future(pool, future);
    else if (choice == 4 && future)
        tpe_future_run(future);
    else if (future && tpe_future_cancel(future, draw(random, 2)) && choice == 5)
        expect(self, tpe_future_join(future, PATIENCE), 0, 0);
}

static void meddle_with_the_pool(player *self) {
    uint64_t *random = &self->random;
    int size = (int)draw(random, MOST_WORKERS + 1), result = 0;
    tpe_stats stats;
    tpe_task_list queued = {0};
    switch (draw(random, 10)) {
    case 0:
        result = tpe_set_core(pool, size);
        break;
    case 1:
        result = tpe_set_max(pool, size);
        break;
    case 2:
        result = tpe_set_sizes(pool, size / 2, size);
        break;
    case 3:
        result = tpe_set_keep_alive(pool, draw(random, 2) ? size * 20000 : TPE_HOURS(1));
        break;
    case 4:
        result = tpe_set_core_timeout(pool, draw(random, 2));
        break;
    case 5:
        result = tpe_set_capacity(pool, 1 + draw(random, MOST_CAPACITY));
        break;
    case 6:
        result = tpe_set_reject(pool, draw_policy(random));
        break;
    case 7:
        result = tpe_prestart(pool, NULL);
        break;
    case 8:
        result = tpe_get_queue(pool, &queued);
        free(queued.tasks);
        break;
    default:
        result = tpe_get_stats(pool, &stats);
    }
    expect(self, result, TPE_EINVAL, 0);
}

static void stop(player *self) {
    tpe_task_list unrun = {0};
    unsigned choice = draw(&self->random, 3);
    expect(self, choice ? tpe_shutdown_now(pool, choice == 1 ? &unrun : NULL) : tpe_shutdown(pool),
           0, 0);
    for (size_t i = 0; i < unrun.count; i++)
        tpe_task_dispose(&unrun.tasks[i]);
    free(unrun.tasks);
}

static void *play(void *arg) {
    player *self = arg;
    is_player = true;
    while (self->issued < self->quota && !self->surprises) {
        if (self->issued == self->stops_at)
            stop(self);
        offer(self);
        /* What is offered long after the shutdown tests nothing more. */
        if (tpe_is_shutdown(pool) && draw(&self->random, 4) == 0)
            break;
        if (draw(&self->random, 8) == 0)
            meddle_with_a_task(self);
        if (draw(&self->random, 64) == 0)
            meddle_with_the_pool(self);
    }
    return NULL;
}

static void audit(player *self) {
    assert_int_equal(self->surprises, 0);
    for (int i = 0; i < KEPT_FUTURES; i++) {
        if (self->futures[i])
            assert_int_not_equal(tpe_future_get_state(self->futures[i]), TPE_FUTURE_PENDING);
        tpe_future_release(self->futures[i]);
        self->futures[i] = NULL;
    }
    for (ticket *each = self->tickets; each < self->tickets + self->issued; each++) {
        assert_int_equal(each->fates, each->accepted);
        total_accepted += each->accepted;
        for (int i = 0; each->offspring && i < BROOD; i++) {
            assert_int_equal(each->offspring[i].fates, each->offspring[i].accepted);
            each->offspring[i] = (ticket){0};
        }
        *each = (ticket){0};
    }
    total_offered += self->issued;
}

/* The real controller would seldom move a limit in pools so small and brief. */
static int any_limit(void *controller, const tpe_sample *sample) {
    static _Atomic uint64_t calls;
    (void)controller, (void)sample;
    uint64_t random = ++calls * 0x9e3779b97f4a7c15U;
    return 1 + (int)draw(&random, MOST_WORKERS);
}

/* The life of one pool. */
static void play_round(uint64_t *random, int most_each) {
    int max = 1 + (int)draw(random, MOST_WORKERS);
    tpe_config config =
        subject_config(&tested, (int)draw(random, max + 1), max, 1 + draw(random, MOST_CAPACITY));
    config.capacity_ceiling = MOST_CAPACITY;
    config.reject = draw_policy(random);
    config.schedule.remove_on_cancel = draw(random, 2);
    config.thread_factory = counting_factory;
    struct tpe_growth restless = tpe_growth_auto;
    restless.next_limit = any_limit;
    tpe_variant variant = tested.variant;
    if (subject_has(&tested, SIZES_ITSELF) && draw(random, 4) > 0)
        variant.growth = &restless;
    config.variant = &variant;
    restart_thread_count(draw(random, 2) ? 0 : TPE_MICROSECONDS(100));
    bool has_broods = draw(random, 2);
    assert_ok(tpe_create(&pool, &config));

    int quota = 1 + (int)draw(random, most_each);
    for (player *each = players; each < players + PLAYERS; each++) {
        each->random = draw(random, UINT32_MAX);
        each->quota = quota;
        each->has_broods = has_broods;
        each->issued = each->surprises = 0;
        each->stops_at = quota / 2 + (int)draw(random, 3 * quota);
        assert_ok(pthread_create(&each->thread, NULL, play, each));
    }
    for (int i = 0; i < PLAYERS; i++)
        assert_ok(pthread_join(players[i].thread, NULL));

    /* Before the shutdown, whose wake-ups would rescue a stranded task. */
    assert_ok(tpe_await_idle(pool, PATIENCE));
    assert_ok(tpe_shutdown(pool));
    assert_ok(tpe_await_termination(pool, PATIENCE));
    tpe_stats last;
    assert_ok(tpe_get_stats(pool, &last));
    assert_true(last.pool_size == 0 && last.queued == 0 && last.task_count == last.completed);
    assert_true(last.largest_pool_size <= MOST_WORKERS);
    assert_ok(tpe_destroy(pool));
    /* Two spare threads, and as many that wait to see whether a start fails. */
    assert_true(most_threads_at_once() <= MOST_WORKERS + 4);
    for (int i = 0; i < PLAYERS; i++)
        audit(&players[i]);
}

static void every_accepted_task_has_exactly_one_fate(void) {
    subject_spread_shards(&tested);
    uint64_t random = seed, goal = total_accepted + tasks_each_subject;
    for (const char *letter = tested.name; *letter; letter++)
        random = random * 31 + (unsigned char)*letter;
    /* A short run has short rounds, so that it still sees many shutdowns. */
    uint64_t most_each = tasks_each_subject / 32 + 1;
    while (total_accepted < goal) {
        feed_watchdog();
        play_round(&random, most_each < MOST_EACH ? (int)most_each : MOST_EACH);
    }
}

static TOPIC(stress, CHECK(every_accepted_task_has_exactly_one_fate, ANY));

int main(int argc, char **argv) {
    size_t subjects = 0;
    while (subject_at(subjects, &tested))
        subjects++;
    uint64_t tasks = argc > 1 ? strtoull(argv[1], NULL, 10) : 200000;
    tasks_each_subject = tasks / (subjects ? subjects : 1) + 1;
    if (argc > 2)
        seed = strtoull(argv[2], NULL, 10);
    int status =
        run_topics((const topic *[]){&stress_topic, NULL}, argc > 3 ? argv[3] : NULL, NULL);
    printf("seed %" PRIu64 ": %" PRIu64 " tasks offered, %" PRIu64 " accepted\n", seed,
           total_offered, total_accepted);
    return status;
}
