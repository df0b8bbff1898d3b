#include "executor/pool/run.h"

#include "executor/tasks/future.h"
#include "executor/threads/clock.h"

#include <inttypes.h>
#include <sys/resource.h>

typedef struct usage {
    int64_t wall, cpu;
    long sleeps;
} usage;

/* What this worker's rows have accounted for. A task that it runs inside another has its own. */
static TPE_THREAD_LOCAL usage logged;

static usage unlogged_usage(void) {
    struct rusage counts;
    getrusage(RUSAGE_THREAD, &counts);
    return (usage){tpe_now() - logged.wall, tpe_clock_ns(CLOCK_THREAD_CPUTIME_ID) - logged.cpu,
                   counts.ru_nvcsw - logged.sleeps};
}

/* Write errors stay in the stream, for its owner. */
void tpe_begin_load_log(tpe_pool *pool) {
    int cancellation = tpe_disable_cancellation();
    (void)fputs("arrival_ns,cpu_ns,block_ns\n", pool->config.load_log);
    tpe_restore_cancellation(cancellation);
}

static int run_and_log(tpe_pool *pool, const tpe_task *task, bool on_worker) {
    if (tpe_future_get_state(tpe_future_of(task)) == TPE_FUTURE_CANCELLED)
        return task->run(task->arg); /* which only drops it */
    usage before = unlogged_usage();
    int failure = task->run(task->arg);
    usage after = unlogged_usage();
    if (TPE_CHECK(pool))
        return failure;

    usage own = {after.wall - before.wall, after.cpu - before.cpu, after.sleeps - before.sleeps};
    if (on_worker)
        logged = (usage){logged.wall + own.wall, logged.cpu + own.cpu, logged.sleeps + own.sleeps};
    int64_t off_cpu = own.wall - own.cpu;
    /* A task that never slept was only waiting for a CPU, which is no part of its cost. */
    bool blocked = own.sleeps > 0 && off_cpu > 0;
    int cancellation = tpe_disable_cancellation();
    (void)fprintf(pool->config.load_log, "%" PRId64 ",%" PRId64 ",%" PRId64 "\n",
                  task->due_ns - pool->created_at, own.cpu, blocked ? off_cpu : 0);
    tpe_restore_cancellation(cancellation);
    return failure;
}

enum { BEFORE, BODY, AFTER, REPORT, DISPOSE, RELEASE };

typedef struct run {
    tpe_pool *pool;
    const tpe_task *task, *blamed;
    tpe_future *future;
    bool on_worker;
    tpe_scope scope;
    int step;
    int failure; /* TPE_EEXITED while the user's code runs, in case it never returns */
    bool started;
} run;

static void run_body(run *self) {
    const tpe_task *task = self->task;
    self->started = true;
    self->failure = TPE_EEXITED;
    bool logs = self->blamed && self->pool->config.load_log;
    int failure = logs ? run_and_log(self->pool, task, self->on_worker) : task->run(task->arg);
    if (self->on_worker)
        pthread_testcancel(); /* meant for the task, not for its hooks */
    self->failure = failure;
}

static void call_after_hook(run *self) {
    const tpe_config *config = &self->pool->config;
    int failure = self->failure;
    self->failure = TPE_EEXITED;
    int superseding = config->hooks.after(self->pool, self->task, failure, config->context);
    self->failure = superseding ? superseding : failure;
}

static bool next_step(void *context) {
    run *self = context;
    const tpe_config *config = &self->pool->config;
    int step = self->step++;
    if (step == BEFORE && self->on_worker && config->hooks.before) {
        self->failure = TPE_EEXITED;
        self->failure = config->hooks.before(self->pool, self->task, config->context);
    } else if (step == BODY && !self->failure) {
        run_body(self);
    } else if (step == AFTER && self->on_worker && self->started && config->hooks.after) {
        call_after_hook(self);
    } else if (step == REPORT) { /* while a skipped task's argument is still there */
        tpe_report_failure(self->pool, self->blamed, self->failure);
    } else if (step == DISPOSE && !self->started) {
        tpe_task_dispose(self->task);
    } else if (step == RELEASE) {
        tpe_scope_leave(&self->scope);
        tpe_future_release(self->future);
    }
    return step < RELEASE;
}

/* A task from a user's queue that keeps no due_ns has no known age. One late run must not end a
 * periodic series, and a cancelled future has its reason already. */
static bool has_expired(const tpe_pool *pool, const tpe_task *task, const tpe_future *future) {
    int64_t limit = pool->config.expire_ns;
    if (!limit || !task->due_ns || tpe_now() - task->due_ns < limit)
        return false;
    return !future ||
           (!tpe_future_is_periodic(future) && tpe_future_get_state(future) == TPE_FUTURE_PENDING);
}

int tpe_run(tpe_pool *pool, const tpe_task *task, const tpe_task *blamed, bool on_worker) {
    /* Running the entry may drop the last reference, and the hooks may look at the future. */
    run self = {pool, task, blamed, tpe_future_retain(tpe_future_of(task)), .on_worker = on_worker};
    if (on_worker && has_expired(pool, task, self.future)) {
        atomic_fetch_add(&pool->expired, 1);
        self.step = DISPOSE;
    }
    tpe_scope_enter(&self.scope, pool);
    tpe_repeat(next_step, &self);
    return self.failure;
}
