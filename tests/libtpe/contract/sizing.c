/* A limit that moves: the engine's part, under a controller that the test commands, and what the
 * real controller promises whatever the machine's speed. */
#include "executor/seams.h"
#include "tests/libtpe/support/fixture.h"

#include <semaphore.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MANY = 40 }; /* well above the first limit */

static atomic_int commanded_limit, samples;
static atomic_bool saw_one_of_two_parked;
static atomic_int contending_of_three_parked;

static int obey(void *controller, const tpe_sample *sample) {
    (void)controller;
    if (sample->inspected == 2 && sample->parked == 1 && sample->runnable == 0)
        saw_one_of_two_parked = true;
    if (sample->parked == 3 && sample->contending > contending_of_three_parked)
        contending_of_three_parked = sample->contending;
    samples++;
    return commanded_limit;
}

static void create_commanded(tpe_config config, int limit) {
    static struct tpe_growth growth;
    destroy();
    growth = tpe_growth_auto;
    growth.next_limit = obey;
    tpe_variant variant = tested.variant;
    variant.growth = &growth;
    config.variant = &variant;
    commanded_limit = limit;
    create(config);
}

static void command(int limit) {
    commanded_limit = limit;
    assert_eventually(stats().limit == limit);
}

/* Leaves four workers, of which two rest, and returns a task that one of the others holds. */
static probe *create_with_two_at_rest(tpe_config config) {
    create_commanded(config, 4);
    probe *first = held(), *kept = started(execute(held()));
    for (int i = 0; i < 3; i++)
        execute(first);
    assert_pool(4, 4, 0);
    probe *watched = execute(quick()); /* a queued task keeps the sizer awake */
    command(2);
    first->held = false;
    ended(watched);
    assert_pool(4, 1, 0);
    return kept;
}

static void limit_takes_the_place_of_max(void) {
    create_commanded(sized(1, 8, 2), 3);
    for (int i = 0; i < 5; i++)
        execute(held());
    assert_pool(3, 3, 2);
    assert_int_equal(try_execute(quick()), TPE_EREJECTED);
    command(4);
    assert_pool(4, 4, 1);
}

static void limit_stays_between_core_and_max(void) {
    create_commanded(sized(2, 5, 2), 1);
    assert_int_equal(stats().limit, 2);
    assert_ok(tpe_set_core(pool, 3));
    assert_int_equal(stats().limit, 3);
    create_commanded(sized(2, 5, 2), 100);
    assert_int_equal(stats().limit, 5);
    assert_ok(tpe_set_max(pool, 4));
    assert_int_equal(stats().limit, 4);
}

static void limit_is_max_for_other_growths(void) {
    create_sized(2, 5, 2);
    assert_ok(tpe_set_max(pool, 7));
    assert_int_equal(stats().limit, 7);
}

static void workers_over_the_limit_rest_until_it_rises(void) {
    create_with_two_at_rest(sized(1, 4, 8));
    for (int i = 0; i < 4; i++)
        execute(held());
    assert_pool(4, 2, 3);
    command(3);
    assert_pool(4, 3, 2);
    assert_ok(tpe_set_core(pool, 4));
    assert_pool(4, 4, 1);
    assert_int_equal(stats().threads_started, 4);
}

static void resting_workers_leave_by_keep_alive(void) {
    create_with_two_at_rest(sized(1, 4, 8));
    started(execute(held()));
    execute(quick());
    assert_ok(tpe_set_keep_alive(pool, MOMENT));
    assert_pool(2, 2, 1);
}

static void resting_worker_takes_the_place_of_one_that_fails(void) {
    probe *kept = create_with_two_at_rest(sized(1, 4, 8));
    started(execute(held()));
    probe *waiting = execute(quick());
    kept->failure = 1;
    finish(kept);
    ended(waiting);
}

static void resting_workers_end_at_shutdown(void) {
    probe *kept = create_with_two_at_rest(sized(1, 4, 8));
    assert_ok(tpe_shutdown(pool));
    finish(kept);
    assert_terminates();
}

static void burst_is_not_refused_while_workers_are_idle(void) {
    int capacity = subject_has(&tested, STORES);
    for (int round = 0; round < 5; round++) {
        create_commanded(sized(6, 64, 1), 6);
        assert_ok(tpe_prestart_all(pool, NULL));
        assert_pool(6, 0, 0);
        probe *task = held();
        for (int i = 0; i < 6 + capacity; i++)
            execute(task);
        assert_int_equal(try_execute(quick()), TPE_EREJECTED);
        task->held = false;
    }
}

static bool takes_no_sample_for_a_while(void) {
    int before = samples;
    nap(4 * TPE_SAMPLE_INTERVAL_NS);
    return samples == before;
}

static void idle_pool_is_not_watched(void) {
    finish(create_with_two_at_rest(sized(1, 4, 8)));
    /* A sizer that has only lost its CPU takes no sample either, but has yet to clear the wait. */
    assert_eventually(takes_no_sample_for_a_while() && stats().queue_wait_ns == 0);
    for (int i = 0; i < 3; i++)
        execute(held());
    command(3);
    assert_pool(4, 3, 0);
}

static sem_t permit, other_permit;
static int pipe_ends[2];

static int await_permit(probe *self) {
    (void)self;
    return sem_wait(&permit);
}

static int await_other_permit(probe *self) {
    (void)self;
    return sem_wait(&other_permit);
}

static int await_end_of_pipe(probe *self) {
    (void)self;
    return (int)read(pipe_ends[0], &(char){0}, 1);
}

static bool tells_a_wait_for_a_permit_from_a_read(void) {
    assert_ok(sem_init(&permit, 0, 0));
    assert_ok(pipe(pipe_ends));
    create_commanded(sized(1, 2, 2), 2);
    probe *parked = started(execute(doing(await_permit)));
    probe *reading = started(execute(doing(await_end_of_pipe)));
    execute(quick()); /* a queued task keeps the sizer awake */
    saw_one_of_two_parked = false;
    for (int64_t began = now_ns(); !saw_one_of_two_parked && still_patient(began);)
        continue;
    sem_post(&permit);
    close(pipe_ends[1]);
    ended(parked);
    ended(reading);
    close(pipe_ends[0]);
    return saw_one_of_two_parked;
}

static void samples_tell_a_wait_for_a_permit_from_a_read(void) {
    if (access("/proc/kallsyms", F_OK) != 0) /* such a kernel names no wait */
        skip();
    assert_true(tells_a_wait_for_a_permit_from_a_read());

    /* As in a server that has dropped its privileges. New threads inherit the user. */
    enum { NOBODY = 65534 };
    destroy();
    prctl(PR_SET_DUMPABLE, 0);
    int user = setfsuid(NOBODY);
    bool still_tells = tells_a_wait_for_a_permit_from_a_read();
    destroy();
    setfsuid(user);
    prctl(PR_SET_DUMPABLE, 1);
    assert_true(still_tells);
}

static void samples_count_the_workers_at_one_futex(void) {
    if (access("/proc/self/syscall", R_OK) != 0)
        skip();
    assert_ok(sem_init(&permit, 0, 0));
    assert_ok(sem_init(&other_permit, 0, 0));
    create_commanded(sized(1, 3, 2), 3);
    probe *waiters[] = {started(execute(doing(await_permit))),
                        started(execute(doing(await_permit))),
                        started(execute(doing(await_other_permit)))};
    execute(quick()); /* a queued task keeps the sizer awake */
    contending_of_three_parked = 0;
    for (int64_t began = now_ns(); contending_of_three_parked == 0 && still_patient(began);)
        continue;
    int seen = contending_of_three_parked;
    sem_post(&permit);
    sem_post(&permit);
    sem_post(&other_permit);
    for (int i = 0; i < 3; i++)
        ended(waiters[i]);
    assert_int_equal(seen, 2);
}

static void stats_show_the_queue_wait(void) {
    int64_t began = now_ns(); /* a sample is dated before it reads the queue */
    create_sized(1, 1, 2);
    probe *busy = started(execute(held()));
    execute(quick());
    assert_eventually(stats().queue_wait_ns >= 10 * MOMENT);
    int64_t wait_ns = stats().queue_wait_ns;
    assert_true(wait_ns <= now_ns() - began);
    finish(busy);
    assert_eventually(stats().queue_wait_ns == 0);
}

static void stuck_pool_grows_even_after_shutdown(void) {
    create_sized(1, MANY, MANY);
    probe *task = held();
    for (int i = 0; i < MANY; i++)
        execute(task);
    assert_ok(tpe_shutdown(pool));
    assert_pool(MANY, MANY, 0);
}

static atomic_int starts_to_fail;

static int failing_for_a_while(void *(*body)(void *), void *arg, void *context) {
    return starts_to_fail-- > 0 ? TPE_ETHREAD : plain_factory(body, arg, context);
}

static void stuck_pool_grows_once_threads_can_start_again(void) {
    tpe_config config = sized(1, 2, 2);
    config.thread_factory = failing_for_a_while;
    starts_to_fail = 0;
    create_commanded(config, 1);
    started(execute(held()));
    probe *waiting = execute(quick());
    starts_to_fail = 3;
    command(2);
    ended(waiting);
}

static int submit_and_await(void *depth, void **value) {
    if (++*(atomic_int *)depth == MANY)
        return 0;
    tpe_future *child;
    int error = tpe_submit_blocking(pool, &(tpe_callable){submit_and_await, .arg = depth}, &child);
    error = error ? error : tpe_future_get(child, value);
    tpe_future_release(child);
    return error;
}

static void tasks_that_wait_for_their_own_pool_finish(void) {
    static atomic_int depth;
    depth = 0;
    create_sized(0, MANY, 1);
    tpe_future *root;
    assert_ok(tpe_submit(pool, &(tpe_callable){submit_and_await, .arg = &depth}, &root));
    assert_ok(tpe_future_get_timed(root, PATIENCE, NULL));
    tpe_future_release(root);
    assert_int_equal(depth, MANY);
}

#define STORING (SIZES_ITSELF | STORES)
TOPIC(sizing, CHECK(limit_takes_the_place_of_max, STORING),
      CHECK(limit_stays_between_core_and_max, SIZES_ITSELF),
      CHECK(limit_is_max_for_other_growths, PLAIN),
      CHECK(workers_over_the_limit_rest_until_it_rises, STORING),
      CHECK(resting_workers_leave_by_keep_alive, STORING),
      CHECK(resting_worker_takes_the_place_of_one_that_fails, STORING),
      CHECK(resting_workers_end_at_shutdown, STORING),
      CHECK(burst_is_not_refused_while_workers_are_idle, SIZES_ITSELF),
      CHECK(idle_pool_is_not_watched, STORING), CHECK(stats_show_the_queue_wait, STORING),
      CHECK(samples_tell_a_wait_for_a_permit_from_a_read, STORING),
      CHECK(samples_count_the_workers_at_one_futex, STORING),
      CHECK(stuck_pool_grows_even_after_shutdown, STORING),
      CHECK(stuck_pool_grows_once_threads_can_start_again, STORING),
      CHECK(tasks_that_wait_for_their_own_pool_finish, SIZES_ITSELF));
