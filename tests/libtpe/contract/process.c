/* How a pool behaves as part of a process: its threads, signals, fork and idle cost. */
#include "tests/libtpe/support/fixture.h"
#include "tests/libtpe/support/thread_count.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct thread_name {
    long pool, thread;
} thread_name;

static thread_name name_of_new_worker(void) {
    char name[16] = "", *rest = NULL;
    assert_ok(pthread_getname_np(started(execute(held()))->thread, name, sizeof name));
    assert_memory_equal(name, "tpe-", 4);
    thread_name parsed = {.pool = strtol(name + 4, &rest, 10)};
    assert_int_equal(*rest, '-');
    parsed.thread = strtol(rest + 1, NULL, 10);
    return parsed;
}

static void default_threads_are_numbered_by_pool_and_thread(void) {
    create_sized(2, 2, 1);
    thread_name first = name_of_new_worker(), second = name_of_new_worker();
    assert_true(first.pool == second.pool && first.thread == 1 && second.thread == 2);
    assert_ok(tpe_shutdown_now(pool, NULL));
    create_sized(1, 1, 1);
    thread_name other = name_of_new_worker();
    assert_true(other.pool != first.pool && other.thread == 1);
}

static void default_threads_get_the_stack_asked_for(void) {
    tpe_config config = sized(1, 1, 1);
    config.stack_size = 40 << 20;
    create(config);
    pthread_attr_t attributes;
    size_t size = 0;
    assert_ok(pthread_getattr_np(started(execute(held()))->thread, &attributes));
    assert_ok(pthread_attr_getstacksize(&attributes, &size) | pthread_attr_destroy(&attributes));
    assert_true(size >= config.stack_size);
}

static const int asynchronous_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGCHLD, SIGALRM};
static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

static int count_blocked(const int *signals, int count) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    int blocked = 0;
    for (int i = 0; i < count; i++)
        blocked += sigismember(&mask, signals[i]);
    return blocked;
}

static int blocks_only_asynchronous_signals(probe *self) {
    (void)self;
    return count_blocked(asynchronous_signals, 6) == 6 && count_blocked(fault_signals, 4) == 0;
}

static void workers_block_asynchronous_signals_and_handle_none(void) {
    struct sigaction before[NSIG] = {0}, after[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    int blocked_here = count_blocked(asynchronous_signals, 6);

    create_sized(2, 2, 1);
    assert_true(answer_of(execute(doing(blocks_only_asynchronous_signals))));
    assert_ok(tpe_set_thread_factory(pool, plain_factory));
    assert_true(answer_of(execute(doing(blocks_only_asynchronous_signals))));
    assert_ok(tpe_shutdown_now(pool, NULL));

    assert_int_equal(count_blocked(asynchronous_signals, 6), blocked_here);
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, NULL, &after[number]);
        assert_true(before[number].sa_handler == after[number].sa_handler);
    }
}

/* ThreadSanitizer otherwise ends a forked child that starts a thread, and delays each exit. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void) {
    return "die_after_fork=0:atexit_sleep_ms=0";
}

static bool child_is_refused_and_starts_afresh(tpe_future *inherited, probe *task) {
    tpe_stats now;
    const int results[] = {
        try_execute(task),
        try_submit(task),
        tpe_prestart(pool, NULL),
        tpe_set_core(pool, 1),
        tpe_get_stats(pool, &now),
        tpe_purge(pool),
        tpe_await_idle(pool, TPE_FOREVER),
        tpe_await_termination(pool, TPE_FOREVER),
        tpe_future_get(inherited, NULL),
        tpe_future_join(inherited, TPE_FOREVER),
        tpe_shutdown(pool),
        tpe_shutdown_now(pool, NULL),
        tpe_destroy(pool),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        if (results[i] != TPE_EFORKED)
            return false;

    tpe_pool *fresh = NULL;
    tpe_config config = sized(1, 1, 1);
    /* Too large for the stack of a parent's thread to be reused, which confuses ThreadSanitizer. */
    config.stack_size = 64 << 20;
    return tpe_create(&fresh, &config) == 0 && tpe_execute(fresh, probe_run, task) == 0 &&
           tpe_destroy(fresh) == 0 && task->runs == 1;
}

static void forked_child_cannot_use_the_pool_but_can_make_one(void) {
    create_sized(1, 1, 1);
    probe *busy = started(submit(held())), *task = quick();
    assert_pool(1, 1, 0);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        feed_watchdog();
        exit(child_is_refused_and_starts_afresh(busy->future, task) ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_ok(status);
    assert_ok(outcome_of(finish(busy)));
}

static bool sleeps_through_a_while(pthread_t thread) {
    int64_t before = cpu_time_of(thread);
    nap(3 * MOMENT);
    return cpu_time_of(thread) == before;
}

static void idle_worker_uses_no_cpu(void) {
    create_sized(1, 1, 1);
    assert_ok(tpe_set_keep_alive(pool, MOMENT / 20));
    pthread_t worker = ended(execute(quick()))->thread;
    assert_pool(1, 0, 0);
    assert_eventually(sleeps_through_a_while(worker));
}

static void scheduler_without_core_sleeps_to_its_deadline(void) {
    create_sized(0, 1, 0);
    assert_ok(tpe_set_keep_alive(pool, MOMENT / 20));
    schedule(quick(), TPE_HOURS(1));
    pthread_t worker = ended(execute(quick()))->thread;
    assert_pool(1, 0, 1);
    assert_eventually(sleeps_through_a_while(worker));
}

static void threads_never_pile_up_however_workers_leave(void) {
    enum { MAX = 3, TASKS = 24 };
    for (int fails = 0; fails <= subject_has(&tested, PROMPT); fails++) {
        tpe_config config = sized(fails ? MAX : 0, MAX, 4);
        config.keep_alive_ns = 0;
        config.thread_factory = counting_factory;
        restart_thread_count(MOMENT / 4);
        create(config);
        for (int i = 0; i < TASKS; i++) {
            probe *each = failing(quick(), fails);
            tpe_task task = task_of(each);
            assert_ok(booked(each, tpe_execute_blocking(pool, &task)));
            assert_eventually(fails || (each->ends > 0 && stats().pool_size == 0));
        }
        destroy();
        assert_in_range(most_threads_at_once(), 1, MAX + 3);
    }
}

TOPIC(process, CHECK(threads_never_pile_up_however_workers_leave, SLEEPS),
      CHECK(default_threads_are_numbered_by_pool_and_thread, PLAIN),
      CHECK(default_threads_get_the_stack_asked_for, PLAIN),
      CHECK(workers_block_asynchronous_signals_and_handle_none, ANY),
      CHECK(forked_child_cannot_use_the_pool_but_can_make_one, ANY),
      CHECK(idle_worker_uses_no_cpu, SLEEPS),
      CHECK(scheduler_without_core_sleeps_to_its_deadline, DELAYS | SLEEPS));
