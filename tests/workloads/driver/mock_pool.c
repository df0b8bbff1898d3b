#include "tests/workloads/driver/mock_pool.h"

#include <pthread.h>

enum { MOST_WORKERS = 8 };

typedef struct job {
    workload_task_fn run;
    void *arg;
    struct job *next;
} job;

typedef struct {
    mock_behaviour behaviour;
    pthread_t threads[MOST_WORKERS];
    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t changed;
    job *first;
    job **last;
    workload_pool_state state;
    uint64_t submissions;
    bool stopping;
    mock_result result;
} mock_pool;

static void *work(void *arg) {
    mock_pool *pool = arg;
    pthread_mutex_lock(&pool->lock);
    while (pool->first || !pool->stopping) {
        job *next = pool->first;
        if (!next) {
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        pool->first = next->next;
        if (!pool->first)
            pool->last = &pool->first;
        pool->state.queue_length--;
        pool->state.active++;
        pthread_mutex_unlock(&pool->lock);
        next->run(next->arg);
        free(next);
        pthread_mutex_lock(&pool->lock);
        pool->state.active--;
        pool->result.ran++;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void enqueue(mock_pool *pool, job task) {
    job *added = g_memdup2(&task, sizeof task);
    job **place = pool->behaviour.newest_first ? &pool->first : pool->last;
    added->next = *place;
    *place = added;
    if (!added->next)
        pool->last = &added->next;
    pool->state.queue_length++;
    pool->result.longest_queue = MAX(pool->result.longest_queue, pool->state.queue_length);
    pthread_cond_signal(&pool->changed);
}

static mock_fate decide(mock_pool *pool) {
    const mock_behaviour *behaviour = &pool->behaviour;
    uint64_t nth = ++pool->submissions;
    if (behaviour->period && nth % behaviour->period == 0)
        return behaviour->fate;
    if (behaviour->period && behaviour->loses_next && nth > 1 && nth % behaviour->period == 1)
        return LOSE;
    return behaviour->capacity && pool->state.queue_length >= behaviour->capacity ? REFUSE : ACCEPT;
}

static void *run_job(void *task) {
    ((job *)task)->run(((job *)task)->arg);
    return NULL;
}

static int submit(void *context, workload_task_fn run, void *arg, int priority) {
    mock_pool *pool = context;
    job task = {.run = run, .arg = arg};
    pthread_mutex_lock(&pool->lock);
    pool->result.highest_priority = MAX(pool->result.highest_priority, priority);
    mock_fate fate = decide(pool);
    pool->result.ran_in_caller += fate == RUN_IN_CALLER;
    if (fate == ACCEPT || fate == RUN_TWICE)
        enqueue(pool, task);
    if (fate == RUN_TWICE)
        enqueue(pool, task);
    pthread_mutex_unlock(&pool->lock);

    pthread_t thread;
    if (fate == DROP)
        workload_dispose(arg);
    else if (fate == RUN_IN_CALLER)
        run(arg);
    else if (fate == RUN_IN_NEW_THREAD && pthread_create(&thread, NULL, run_job, &task) == 0)
        pthread_join(thread, NULL);
    return fate == REFUSE;
}

static workload_pool_state probe(void *context) {
    mock_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    workload_pool_state state = pool->state;
    pthread_mutex_unlock(&pool->lock);
    return state;
}

static void stop(void *context) {
    mock_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->state.pool_size; i++)
        pthread_join(pool->threads[i], NULL);
}

static void record(void *context, unsigned lane, const task_timing *timings, size_t count) {
    mock_pool *pool = context;
    mock_result *result = &pool->result;
    g_assert(lane < workload_lane_count());
    pthread_mutex_lock(&pool->lock);
    for (const task_timing *each = timings; each < timings + count; each++) {
        g_assert(0 <= each->late_ns && each->late_ns <= each->queue_wait_ns);
        result->timings++;
        result->latencies += each->latency_ns != NO_LATENCY;
        result->longest_latency_ns = MAX(result->longest_latency_ns, each->latency_ns);
        result->shortest_service_ns = MIN(result->shortest_service_ns, each->service_ns);
    }
    pthread_mutex_unlock(&pool->lock);
}

static bool may_come_free(const void *behaviour, unsigned workers G_GNUC_UNUSED) {
    return ((const mock_behaviour *)behaviour)->may_come_free;
}

static workload_pool start(mock_pool *pool, mock_behaviour behaviour) {
    *pool = (mock_pool){
        .behaviour = behaviour,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .last = &pool->first,
        .state.pool_size = behaviour.workers ? behaviour.workers : 2,
        .result.shortest_service_ns = INT64_MAX,
    };
    for (size_t i = 0; i < pool->state.pool_size; i++)
        pthread_create(&pool->threads[i], NULL, work, pool);
    return (workload_pool){
        .handle = pool,
        .submit = submit,
        .probe = probe,
        .stop = stop,
        .capacity = behaviour.capacity ? behaviour.capacity : WORKLOAD_UNBOUNDED,
        .unfair = behaviour.newest_first,
        .may_come_free = may_come_free,
        .spec = &pool->behaviour,
    };
}

mock_result mock_run_pools(workload_spec spec, const mock_behaviour *behaviours) {
    g_autofree mock_pool *pools = g_new0(mock_pool, workload_pool_count(&spec));
    workload_pool driven[WORKLOAD_MAX_POOLS];
    for (unsigned i = 0; i < workload_pool_count(&spec); i++)
        driven[i] = start(&pools[i], behaviours[i]);
    workload_run(&spec, driven, &(workload_options){.context = pools, .record = record},
                 &pools->result.outcome, &pools->result.error);
    return pools->result;
}

mock_result mock_run(workload_spec spec, mock_behaviour behaviour) {
    return mock_run_pools(spec, &behaviour);
}
