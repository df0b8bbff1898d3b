/* libtpe, under a name for each named variant. */
#include "bench/pools/libtpe.h"

#include "bench/pools/libtpe_shapes.h"
#include "bench/pools/queues.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    tpe_pool *pool;
    placement *placement;
    /* The workload sees either of these only as a refusal, which would pass for a full pool. */
    atomic_int thread_error; /* an errno */
    atomic_int submit_error; /* a TPE_E* code */
} executor;

typedef struct {
    void *(*body)(void *);
    void *arg;
    placement *placement;
} worker_start;

static void *enter_worker(void *handed) {
    worker_start start = *(worker_start *)handed;
    g_free(handed);
    placement_enter_worker(start.placement);
    return start.body(start.arg);
}

static int start_worker(void *(*body)(void *), void *arg, void *context) {
    executor *self = context;
    worker_start *handed = g_memdup2(&(worker_start){body, arg, self->placement}, sizeof *handed);
    pthread_t thread;
    int problem = pthread_create(&thread, NULL, enter_worker, handed);
    if (problem) {
        g_free(handed);
        atomic_store(&self->thread_error, problem);
    }
    return problem;
}

static int note_result(executor *self, int result) {
    if (G_UNLIKELY(result != 0) && result != TPE_EREJECTED)
        atomic_store(&self->submit_error, result);
    return result;
}

static int submit(void *pool, workload_task_fn run, void *arg, int priority) {
    executor *self = pool;
    const tpe_task task = {
        .run = run, .arg = arg, .dispose = workload_dispose, .priority = priority};
    return note_result(self, tpe_execute_task(self->pool, &task));
}

static unsigned submit_batch(void *pool, workload_task_fn run, uint64_t first, unsigned count) {
    executor *self = pool;
    size_t accepted;
    note_result(self, libtpe_submit_batch(self->pool, run, first, count, &accepted));
    return accepted;
}

static tpe_stats stats_of(const executor *self) {
    tpe_stats stats = {0};
    tpe_get_stats(self->pool, &stats);
    return stats;
}

static workload_pool_state probe(void *pool) {
    tpe_stats stats = stats_of(pool);
    return (workload_pool_state){stats.pool_size, stats.queued, stats.active};
}

static void stop(void *pool) {
    executor *self = pool;
    tpe_shutdown(self->pool);
    tpe_await_termination(self->pool, TPE_FOREVER);
}

tpe_variant libtpe_variant(const pool_spec *pool) {
    static const struct tpe_wait *const waits[] = {
        [WAIT_PARK] = NULL, [WAIT_SPIN] = &tpe_wait_spin, [WAIT_ADAPTIVE] = &tpe_wait_adaptive};
    return (tpe_variant){
        .sync = pool->lock_free ? &tpe_sync_lock_free : NULL,
        .counts = pool->locked_counts ? &tpe_counts_locked : NULL,
        .pacing = pool->unpaced ? &tpe_pacing_off : NULL,
        .wait = waits[pool->wait],
        .growth = pool->sizes_itself    ? &tpe_growth_auto
                  : pool->threads_first ? &tpe_growth_threads_first
                                        : NULL,
        .shard = pool->sharded    ? &tpe_shard_node
                 : pool->stealing ? &tpe_shard_worker
                                  : NULL,
    };
}

static tpe_config config_of(const pool_spec *pool) {
    static const tpe_reject_fn policies[] = {
        [REJECT_ABORT] = tpe_reject_abort,
        [REJECT_DISCARD] = tpe_reject_discard,
        [REJECT_DISCARD_OLDEST] = tpe_reject_discard_oldest,
        [REJECT_CALLER_RUNS] = tpe_reject_caller_runs,
    };
    return (tpe_config){
        .core = (int)pool->core,
        .max = (int)MIN(pool->max, TPE_MAX_WORKERS),
        .keep_alive_ns = pool->keep_alive_ns,
        .expire_ns = pool->expire_ns,
        .core_timeout = pool->core_timeout,
        .queue = queue_of(pool)->kind,
        .queue_type = queue_of(pool)->type,
        .capacity = pool->capacity == WORKLOAD_UNBOUNDED ? TPE_UNBOUNDED : (int64_t)pool->capacity,
        .reject = policies[pool->reject],
        .thread_factory = start_worker,
    };
}

static void free_executor(executor *self) {
    tpe_destroy(self->pool);
    g_free(self);
}

static bool open_executor(const trial_context *trial, workload_pool *driven, GError **error) {
    const machine *host = trial->host;
    executor *self = g_new0(executor, 1);
    self->placement = trial->placement;

    tpe_variant variant = libtpe_variant(trial->pool);
    variant.node_of_cpu = host->cpu_to_node;
    variant.cpu_count = (int)host->cpu_to_node_length;
    tpe_config config = config_of(trial->pool);
    config.variant = &variant;
    config.context = self;
    int problem = tpe_create(&self->pool, &config);
    if (!problem && trial->pool->prestart)
        problem = tpe_prestart_all(self->pool, NULL);
    if (problem) {
        free_executor(self);
        return failure(error, "cannot start the pool: %s%s", tpe_strerror(problem),
                       problem == TPE_ETHREAD ? "; ask for fewer, or raise the system's limits on "
                                                "threads and memory (ulimit -u, -v)"
                                              : "");
    }

    libtpe_prepare_to_fork(self->pool, trial->pool->stealing && trial->pool->queue != QUEUE_DELAY);
    *driven = (workload_pool){
        .handle = self,
        .submit = submit,
        .submit_batch = submit_batch,
        .fork_join = libtpe_fork_join,
        .probe = probe,
        .stop = stop,
        .capacity = trial->pool->capacity,
    };
    return true;
}

static void close_executor(const workload_pool *driven, trial_record *record) {
    executor *self = driven->handle;
    tpe_stats stats = stats_of(self);
    record->values[METRIC_LARGEST_POOL] = stats.largest_pool_size;
    record->values[METRIC_THREADS_STARTED] = stats.threads_started;
    if (self->thread_error)
        pool_fail_for_thread(record, self->thread_error);
    else if (self->submit_error)
        record_fail(record, TRIAL_FAILED, "a submission failed: %s",
                    tpe_strerror(self->submit_error));
    free_executor(self);
}

static bool check_variant(const scenario *whole G_GNUC_UNUSED, const pool_spec *pool,
                          GError **error) {
    return !pool->sharded || pool->queue == QUEUE_ARRAY || pool->queue == QUEUE_LINKED ||
           refuse_setting(error, "queue", NULL,
                          "only array and linked queues can be sharded, not %s",
                          queue_of(pool)->name);
}

bool pool_is_libtpe(const pool_kind *pool) {
    return pool->open == open_executor;
}

const pool_kind faithful_pool = {
    .name = "faithful",
    .summary = "libtpe as the JDK does it: mutex queues, and workers that park",
    .check = check_variant,
    .open = open_executor,
    .close = close_executor,
};

const pool_kind fast_pool = {
    .name = "fast",
    .summary = "libtpe with lock-free queues and adaptive waiting",
    .implies = "sync=lock-free wait=adaptive",
    .check = check_variant,
    .open = open_executor,
    .close = close_executor,
};

const pool_kind stealing_pool = {
    .name = "stealing",
    .summary = "fast, and each worker keeps the tasks that it submits, for idle ones to steal",
    .implies = "sync=lock-free wait=adaptive shard=worker",
    .check = check_variant,
    .open = open_executor,
    .close = close_executor,
};

const pool_kind auto_pool = {
    .name = "auto",
    .summary = "fast, and it finds its own size between core and max",
    .implies = "sync=lock-free wait=adaptive growth=auto",
    .check = check_variant,
    .open = open_executor,
    .close = close_executor,
};

const pool_kind numa_pool = {
    .name = "numa",
    .summary = "fast, with a queue for each NUMA node",
    .implies = "sync=lock-free wait=adaptive shard=node",
    .check = check_variant,
    .open = open_executor,
    .close = close_executor,
};
