#include "executor/pool/run.h"

#include "executor/tasks/future.h"
#include "executor/threads/clock.h"

#include <inttypes.h>
#include <sys/resource.h>

typedef struct usage {
    int64_t wall, cpu;
    long sleeps;
} usage;

static usage usage_so_far(void) {
    struct rusage counts;
    getrusage(RUSAGE_THREAD, &counts);
    return (usage){tpe_now(), tpe_clock_ns(CLOCK_THREAD_CPUTIME_ID), counts.ru_nvcsw};
}

/* Write errors stay in the stream, for its owner. */
void tpe_begin_load_log(tpe_pool *pool) {
    (void)fputs("arrival_ns,cpu_ns,block_ns\n", pool->config.load_log);
}

static int run_and_log(tpe_pool *pool, const tpe_task *task) {
    if (tpe_future_get_state(tpe_future_of(task)) == TPE_FUTURE_CANCELLED)
        return task->run(task->arg); /* which only drops it */
    usage before = usage_so_far();
    int failure = task->run(task->arg);
    usage after = usage_so_far();

    int64_t cpu = after.cpu - before.cpu, off_cpu = after.wall - before.wall - cpu;
    /* A task that never slept was only waiting for a CPU, which is no part of its cost. */
    bool blocked = after.sleeps > before.sleeps && off_cpu > 0;
    (void)fprintf(pool->config.load_log, "%" PRId64 ",%" PRId64 ",%" PRId64 "\n",
                  task->due_ns - pool->created_at, cpu, blocked ? off_cpu : 0);
    return failure;
}

static int run_between_hooks(tpe_pool *pool, const tpe_task *task) {
    const tpe_config *config = &pool->config;
    int failure = config->hooks.before ? config->hooks.before(pool, task, config->context) : 0;
    if (failure) {
        tpe_report_failure(pool, task, failure); /* while the argument is still there */
        tpe_task_dispose(task);
        return failure;
    }
    failure = config->load_log ? run_and_log(pool, task) : task->run(task->arg);
    int superseding =
        config->hooks.after ? config->hooks.after(pool, task, failure, config->context) : 0;
    if (superseding)
        failure = superseding;
    tpe_report_failure(pool, task, failure);
    return failure;
}

int tpe_run_watched(tpe_pool *pool, const tpe_task *task) {
    /* Running the entry may drop the last reference, and the hooks may look at the future. */
    tpe_future *future = tpe_future_retain(tpe_future_of(task));
    int failure = run_between_hooks(pool, task);
    tpe_future_release(future);
    return failure;
}
