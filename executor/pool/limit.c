/* A limit that moves between core and max. Workers over it *rest*: they keep their threads until
 * keep-alive, but neither poll nor are woken for tasks. So that the path of a task need not know,
 * it reads one `ceiling` on the count of workers: the limit plus those at rest.
 *
 * No worker rests while fewer than the limit do not. A rester checks that under the main lock, and
 * whoever raises the limit or lowers the count takes the lock afterwards and recalls. */
#include "executor/pool/limit.h"

#include "executor/pool/state.h"

typedef struct rester {
    tpe_link link;
    tpe_worker *worker;
} rester;

int tpe_limit(tpe_pool *pool) {
    int core = atomic_load(&pool->core), max = atomic_load(&pool->max), limit = pool->sizer.limit;
    if (limit < core)
        return core;
    return limit < max ? limit : max;
}

static int not_resting(tpe_pool *pool) {
    return tpe_worker_count(pool) - pool->sizer.resting;
}

/* The ceiling first: whoever finds the pool short of workers reads that next. */
static void publish_ceiling(tpe_pool *pool) {
    int limit = tpe_limit(pool), room = atomic_load(&pool->max) - limit;
    atomic_store(&pool->ceiling, limit + (pool->sizer.resting < room ? pool->sizer.resting : room));
    unsigned staffed_at = atomic_load(pool->variant.growth ? &pool->ceiling : &pool->core);
    /* By the difference, since the flag changes without the lock. */
    atomic_fetch_add(&pool->staffed_at,
                     staffed_at - (atomic_load(&pool->staffed_at) & ~TPE_SIZER_DOZES));
}

static void set_resting(rester *self, bool rests) {
    tpe_pool *pool = self->worker->pool;
    if (rests)
        tpe_list_append(&pool->sizer.resters, &self->link);
    else
        tpe_list_remove(&self->link);
    self->worker->rests = rests;
    pool->sizer.resting += rests ? 1 : -1;
    atomic_fetch_sub(&pool->free_workers, rests ? 1 : -1);
}

/* The latest first, so that the others reach their keep-alive. */
void tpe_apply_limit(tpe_pool *pool) {
    while (pool->sizer.resting > 0 && not_resting(pool) < tpe_limit(pool)) {
        rester *latest = TPE_ITEM(pool->sizer.resters.prev, rester);
        set_resting(latest, false);
        tpe_signal(&latest->worker->thread, TPE_SIGNAL_WAKE);
    }
    publish_ceiling(pool);
}

void tpe_move_limit(tpe_pool *pool, int limit) {
    int was = tpe_limit(pool);
    pool->sizer.limit = limit;
    tpe_apply_limit(pool);
    if (tpe_limit(pool) >= was || not_resting(pool) <= tpe_limit(pool))
        return;
    /* Each idle worker would otherwise take one more task before it noticed. */
    for (tpe_link *link = pool->workers.next; link != &pool->workers; link = link->next)
        if (!TPE_ITEM(link, tpe_worker)->rests)
            tpe_signal(&TPE_ITEM(link, tpe_worker)->thread, TPE_SIGNAL_POKE);
}

tpe_wait_end tpe_rest(tpe_worker *worker, int64_t deadline) {
    tpe_pool *pool = worker->pool;
    rester self = {.worker = worker};
    tpe_signal_take(&worker->thread, TPE_SIGNAL_WAKE);
    pthread_mutex_lock(&pool->lock);
    bool rests = not_resting(pool) > tpe_limit(pool);
    if (rests) {
        set_resting(&self, true);
        publish_ceiling(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    if (!rests)
        return TPE_WAIT_POKED;

    tpe_leave_queue_to_others(pool);
    tpe_park_worker(worker, TPE_SIGNAL_WAKE, deadline);

    pthread_mutex_lock(&pool->lock);
    if (worker->rests) {
        set_resting(&self, false);
        publish_ceiling(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    bool recalled = tpe_signal_take(&worker->thread, TPE_SIGNAL_WAKE);
    bool poked = tpe_signal_take(&worker->thread, TPE_SIGNAL_POKE);
    return recalled || poked ? TPE_WAIT_POKED : TPE_WAIT_EXPIRED;
}
