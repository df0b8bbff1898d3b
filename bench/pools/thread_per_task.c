/* No pool at all: the baseline that a pool exists to beat. */
#include "bench/pools/pool.h"

#include <pthread.h>

enum {
    /* A submitter joins a thread only once this many have finished after it, so never waits. */
    JOIN_LAG = 16,
};

typedef struct {
    placement *placement;
    pthread_mutex_t lock; /* guards the rest; cheap beside starting a thread */
    pthread_cond_t none_alive;
    GQueue finished; /* of job, not yet joined */
    size_t alive, most_alive, started;
    int start_error;
} spawner;

typedef struct {
    GList link;
    spawner *owner;
    workload_task_fn run;
    void *arg;
    pthread_t thread;
} job;

static void count_ended(spawner *self, job *finished, int start_error) {
    pthread_mutex_lock(&self->lock);
    if (finished)
        g_queue_push_tail_link(&self->finished, &finished->link);
    else
        self->start_error = start_error;
    if (--self->alive == 0)
        pthread_cond_signal(&self->none_alive);
    pthread_mutex_unlock(&self->lock);
}

static void *run_job(void *handed) {
    job *mine = handed;
    mine->thread = pthread_self();
    placement_enter_worker(mine->owner->placement);
    (void)mine->run(mine->arg);
    count_ended(mine->owner, mine, 0);
    return NULL;
}

static void join_job(job *finished) {
    pthread_join(finished->thread, NULL);
    g_free(finished);
}

static int submit(void *pool, workload_task_fn run, void *arg, int priority) {
    (void)priority;
    spawner *self = pool;
    pthread_mutex_lock(&self->lock);
    self->started++;
    self->alive++;
    self->most_alive = MAX(self->most_alive, self->alive);
    GList *oldest =
        self->finished.length > JOIN_LAG ? g_queue_pop_head_link(&self->finished) : NULL;
    pthread_mutex_unlock(&self->lock);
    if (oldest)
        join_job(oldest->data);

    job *handed = g_new(job, 1);
    *handed = (job){.link.data = handed, .owner = self, .run = run, .arg = arg};
    pthread_t thread;
    int problem = pthread_create(&thread, NULL, run_job, handed);
    if (problem) {
        g_free(handed);
        count_ended(self, NULL, problem);
    }
    return problem;
}

static workload_pool_state probe(void *pool) {
    spawner *self = pool;
    pthread_mutex_lock(&self->lock);
    workload_pool_state state = {.pool_size = self->alive, .active = self->alive};
    pthread_mutex_unlock(&self->lock);
    return state;
}

static void stop(void *pool) {
    spawner *self = pool;
    pthread_mutex_lock(&self->lock);
    while (self->alive > 0)
        pthread_cond_wait(&self->none_alive, &self->lock);
    pthread_mutex_unlock(&self->lock);
    while (self->finished.length > 0)
        join_job(g_queue_pop_head_link(&self->finished)->data);
}

static bool open_spawner(const trial_context *trial, workload_pool *driven, GError **error) {
    (void)error;
    spawner *self = g_new0(spawner, 1);
    self->placement = trial->placement;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->none_alive, NULL);
    *driven = (workload_pool){.handle = self,
                              .submit = submit,
                              .probe = probe,
                              .stop = stop,
                              .capacity = WORKLOAD_UNBOUNDED};
    return true;
}

static void close_spawner(const workload_pool *driven, trial_record *record) {
    spawner *self = driven->handle;
    record->values[METRIC_LARGEST_POOL] = self->most_alive;
    record->values[METRIC_THREADS_STARTED] = self->started;
    if (self->start_error)
        pool_fail_for_thread(record, self->start_error);
    g_free(self);
}

const pool_kind thread_per_task_pool = {
    .name = "thread-per-task",
    .summary = "no pool: a new thread for every task",
    .honours = "",
    .open = open_spawner,
    .close = close_spawner,
};
