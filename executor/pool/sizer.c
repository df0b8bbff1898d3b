/* The thread that moves a pool's limit. It must be one of its own, since it is needed most when
 * every worker is stuck and nobody submits. It starts when the limit first matters, and dozes
 * whenever the pool is idle: it says so and then reads the queue, while a submitter queues its task
 * and then reads TPE_SIZER_DOZES. */
#include "executor/pool/sizer.h"

#include "executor/pool/limit.h"
#include "executor/pool/state.h"
#include "executor/pool/worker.h"
#include "executor/threads/activity.h"
#include "executor/threads/clock.h"

#include <limits.h>

enum {
    /* A worker whose tasks are shorter than this is never blocked, and seldom seen in one. */
    TINY_TASK_NS = 2000,
    /* Tasks that have run for this long may run for ever, and are not worth watching. */
    LONGEST_WATCH_NS = 1000000000,
    QUOTA_INTERVAL_NS = 500000000,
};

/* What the thread keeps from one sample to the next. */
typedef struct watch {
    tpe_pool *pool;
    int64_t now, last_completion, next_quota_check;
    double quota_cpus;
    uint64_t rejected, random;
    /* The queue's length at some moment, and the tasks that have left it since. */
    int64_t marked_at;
    double marked_length, served, queued;
    int busy;
} watch;

/* Some of the busy workers, each as likely as any other. */
typedef struct choice {
    pid_t threads[TPE_MOST_INSPECTED]; /* 0: known to be runnable */
    int count;
} choice;

static void consider(watch *self, choice *chosen, int seen, pid_t thread) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    int place = chosen->count < TPE_MOST_INSPECTED ? chosen->count++
                                                   : (int)((self->random >> 33) % (unsigned)seen);
    if (place < TPE_MOST_INSPECTED)
        chosen->threads[place] = thread;
}

static bool has_blocked_submitters(tpe_pool *pool) {
    return atomic_load(&pool->not_full.first) != 0;
}

/* Main lock, for a worker that has begun a task. Its thread lives for as long as it is listed. */
static int64_t cpu_ns_since_last(tpe_worker *worker) {
    int64_t before = worker->cpu_ns;
    worker->cpu_ns = tpe_clock_ns(worker->cpu_clock);
    return worker->cpu_ns - before;
}

static void scan_workers(watch *self, tpe_sample *sample, choice *chosen) {
    tpe_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    for (tpe_link *link = pool->workers.next; link != &pool->workers; link = link->next) {
        tpe_worker *worker = TPE_ITEM(link, tpe_worker);
        uint64_t edges = atomic_load(&worker->task_edges);
        bool races = edges / 2 - worker->sighting.completed > TPE_SAMPLE_INTERVAL_NS / TINY_TASK_NS;
        bool busy = races || edges % 2;
        if (busy || edges / 2 != worker->sighting.completed)
            sample->cpu_ns += (double)cpu_ns_since_last(worker);
        tpe_sample_worker(sample, &worker->sighting, edges / 2, busy);
        sample->parents += edges % 2 && edges == atomic_load(&worker->submitted_at);
        if (busy)
            consider(self, chosen, sample->busy, races ? 0 : worker->kernel_id);
    }
    sample->core = atomic_load(&pool->core);
    sample->max = atomic_load(&pool->max);
    pthread_mutex_unlock(&pool->lock);
}

static bool is_repeated(const uintptr_t *futexes, int count, int index) {
    for (int other = 0; other < count; other++)
        if (other != index && futexes[other] == futexes[index])
            return true;
    return false;
}

static void inspect(const choice *chosen, tpe_sample *sample) {
    uintptr_t futexes[TPE_MOST_INSPECTED] = {0};
    for (int i = 0; i < chosen->count; i++) {
        pid_t thread = chosen->threads[i];
        tpe_activity seen = thread ? tpe_activity_of(thread, &futexes[i]) : TPE_RUNNABLE;
        sample->inspected += seen != TPE_UNSEEN;
        sample->runnable += seen == TPE_RUNNABLE;
        sample->parked += seen == TPE_PARKED;
    }
    for (int i = 0; i < chosen->count; i++)
        sample->contending += futexes[i] && is_repeated(futexes, chosen->count, i);
}

static double quota_cpus(watch *self) {
    if (self->now >= self->next_quota_check) {
        double quota = self->pool->variant.growth->cpu_quota("");
        self->quota_cpus = quota < self->pool->cpus ? quota : self->pool->cpus;
        self->next_quota_check = self->now + QUOTA_INTERVAL_NS;
    }
    return self->quota_cpus;
}

static tpe_sample take_sample(watch *self) {
    tpe_pool *pool = self->pool;
    int64_t then = self->now;
    uint64_t rejected_before = self->rejected;
    double queued_before = self->queued;
    self->now = tpe_now();
    self->rejected = atomic_load(&pool->rejected);
    self->queued = (double)tpe_queue_size(pool);
    bool wanted = self->queued > atomic_load(&pool->free_workers) ||
                  self->rejected != rejected_before || has_blocked_submitters(pool);
    tpe_sample sample = {
        .interval_ns = tpe_sample_interval((double)(self->now - then)),
        .cpus = pool->cpus,
        .unserved = (double)(self->rejected - rejected_before) + self->queued - queued_before,
        .quota_cpus = quota_cpus(self),
        .held_back = wanted && tpe_worker_count(pool) >= atomic_load(&pool->ceiling)};

    choice chosen = {0};
    scan_workers(self, &sample, &chosen);
    inspect(&chosen, &sample);
    return sample;
}

/* How long it took to serve as many tasks as were queued. It never shows less than has passed. */
static void estimate_queue_wait(watch *self, const tpe_sample *sample) {
    _Atomic int64_t *wait_ns = &self->pool->sizer.queue_wait_ns;
    int64_t passed = self->now - self->marked_at;
    self->served += sample->completed + sample->busy - self->busy;
    self->busy = sample->busy;
    if (self->served < self->marked_length && self->queued > 0) {
        if (passed > atomic_load(wait_ns))
            atomic_store(wait_ns, passed);
        return;
    }
    double share = self->served > self->marked_length ? self->marked_length / self->served : 1;
    atomic_store(wait_ns, self->marked_length > 0 ? (int64_t)(share * (double)passed) : 0);
    self->marked_at = self->now;
    self->marked_length = self->queued;
    self->served = 0;
}

static void resize(watch *self, const tpe_sample *sample) {
    tpe_pool *pool = self->pool;
    int limit = pool->variant.growth->next_limit(pool->sizer.controller, sample);
    pthread_mutex_lock(&pool->lock);
    bool rises = limit > tpe_limit(pool);
    tpe_move_limit(pool, limit);
    pthread_mutex_unlock(&pool->lock);
    /* A pool that could not reach its limit is not held back by it, so no rise would come. */
    bool has_room = atomic_exchange(&pool->sizer.start_failed, false) || rises;
    if (has_room)
        tpe_waitlist_wake_one(&pool->not_full);
    while (has_room && !TPE_CHECK(pool) && tpe_grow_if_wanted(pool)) {
    }
}

static bool is_wanted(tpe_pool *pool) {
    return tpe_queue_size(pool) > 0 || has_blocked_submitters(pool);
}

static bool has_nothing_to_watch(watch *self, const tpe_sample *sample) {
    if (sample->completed > 0 || sample->held_back)
        self->last_completion = self->now;
    return self->now - self->last_completion > (sample->busy ? LONGEST_WATCH_NS : 0) &&
           !is_wanted(self->pool);
}

/* Leaves out of the next sample whatever happened unwatched. */
static void begin_watch(watch *self) {
    self->now = tpe_now();
    self->busy = take_sample(self).busy;
    self->last_completion = self->now;
    self->marked_length = 0;
}

static void doze(watch *self) {
    tpe_pool *pool = self->pool;
    atomic_store(&pool->sizer.queue_wait_ns, 0);
    tpe_begin_doze(pool);
    if (is_wanted(pool) && tpe_end_doze(pool))
        return;
    tpe_signal_await(&pool->sizer.thread, TPE_SIGNAL_WAKE | TPE_SIGNAL_POKE, TPE_FOREVER);
    tpe_signal_take(&pool->sizer.thread, TPE_SIGNAL_WAKE);
    begin_watch(self);
}

static void *sizer_main(void *context) {
    tpe_pool *pool = context;
    watch self = {.pool = pool};
    pthread_setname_np(pthread_self(), "tpe-sizer");
    tpe_disable_cancellation();
    begin_watch(&self);
    /* A factory or a terminated hook that ran here may have forked. */
    while (!TPE_CHECK(pool) && !tpe_signal_await(&pool->sizer.thread, TPE_SIGNAL_POKE,
                                                 tpe_deadline(TPE_SAMPLE_INTERVAL_NS))) {
        tpe_sample sample = take_sample(&self);
        estimate_queue_wait(&self, &sample);
        resize(&self, &sample);
        if (!TPE_CHECK(pool) && has_nothing_to_watch(&self, &sample))
            doze(&self);
    }
    return NULL;
}

int tpe_sizer_init(tpe_pool *pool) {
    tpe_list_init(&pool->sizer.resters);
    pool->sizer.limit = INT_MAX;
    if (tpe_sizes_itself(pool)) {
        const struct tpe_growth *growth = pool->variant.growth;
        pool->sizer.controller = calloc(1, growth->controller_size);
        if (!pool->sizer.controller)
            return TPE_ENOMEM;
        const tpe_sample none = {.max = TPE_MAX_WORKERS, .cpus = pool->cpus};
        pool->sizer.limit = growth->next_limit(pool->sizer.controller, &none);
        pool->sizer.body = sizer_main;
        tpe_begin_doze(pool);
    }
    tpe_apply_limit(pool);
    return 0;
}

void tpe_sizer_destroy(tpe_pool *pool) {
    if (pool->sizer.exists) {
        tpe_signal(&pool->sizer.thread, TPE_SIGNAL_POKE);
        pthread_join(pool->sizer.handle, NULL);
    }
    free(pool->sizer.controller);
}
