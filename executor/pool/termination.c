#include "executor/pool/termination.h"

#include "executor/pool/idle.h"
#include "executor/pool/limit.h"
#include "executor/pool/run.h"
#include "executor/pool/state.h"

/* Main lock. True for the one caller that must go on to finish. If the word changes under us,
 * whoever changed it will try again. */
static bool begin_tidying(tpe_pool *pool) {
    uint32_t word = tpe_word_load(pool);
    /* Holds last: whoever emptied the queue had raised them before. */
    return tpe_workers_of(word) == 0 && tpe_state_of(word) < TPE_TIDYING &&
           tpe_work_is_over(pool, word) && atomic_load(&pool->holds) == 0 &&
           tpe_word_swap(pool, word, tpe_word_with_state(word, TPE_TIDYING));
}

static int call_terminated_hook(void *self) {
    tpe_pool *pool = self;
    return pool->config.hooks.terminated(pool, pool->config.context);
}

static void tidy(void *self) {
    tpe_pool *pool = self;
    if (pool->config.hooks.terminated)
        tpe_run(pool, &(tpe_task){.run = call_terminated_hook, .arg = pool}, NULL, false);
}

static void finish_tidying(void *self) {
    tpe_pool *pool = self;
    /* Under the lock, which tpe_destroy takes before it frees what we are touching. */
    pthread_mutex_lock(&pool->lock);
    tpe_advance_state(pool, TPE_TERMINATED);
    tpe_waitlist_wake_all(&pool->termination);
    tpe_waitlist_wake_all(&pool->quiescence);
    pthread_cond_broadcast(&pool->destroyable);
    pthread_mutex_unlock(&pool->lock);
}

/* Main lock. Only a scheduler's workers wait on account of queued tasks when they would otherwise
 * leave: after shutdown, or as the last one. */
static void dismiss_if_nothing_is_due(tpe_pool *pool) {
    if (tpe_is_scheduler(pool) &&
        (tpe_run_state(pool) == TPE_SHUTDOWN ||
         (tpe_permanent_workers(pool) == 0 && tpe_worker_count(pool) == 1)) &&
        tpe_queue_size(pool) == 0)
        tpe_signal_workers(pool, TPE_SIGNAL_POKE);
}

static void try_terminate_and_unlock(tpe_pool *pool) {
    dismiss_if_nothing_is_due(pool);
    if (pool->sizer.resting > 0)
        tpe_apply_limit(pool);
    tpe_waitlist_wake_one(&pool->quiescence);
    bool tidying = begin_tidying(pool);
    pthread_mutex_unlock(&pool->lock);
    if (tidying)
        tpe_finally(tidy, finish_tidying, pool);
}

void tpe_try_terminate(tpe_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    try_terminate_and_unlock(pool);
}

void tpe_wake_and_try_terminate(tpe_pool *pool) {
    tpe_waitlist_wake_one(&pool->not_full);
    tpe_try_terminate(pool);
}

void tpe_hold(tpe_pool *pool, tpe_scope *hold) {
    tpe_scope_enter(hold, pool); /* so that a callback cannot wait for the end that we hold off */
    atomic_fetch_add(&pool->holds, 1);
}

typedef struct release {
    const tpe_scope *hold;
    tpe_step_fn last;
    void *context;
} release;

static void call_last(void *self) {
    const release *call = self;
    if (call->last)
        call->last(call->context);
}

static void drop_hold(void *self) {
    const tpe_scope *hold = ((const release *)self)->hold;
    tpe_pool *pool = hold->pool;
    tpe_scope_leave(hold);
    tpe_waitlist_wake_one(&pool->not_full);
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_sub(&pool->holds, 1);
    pthread_cond_broadcast(&pool->destroyable);
    try_terminate_and_unlock(pool);
}

bool tpe_release_hold(const tpe_scope *hold, tpe_step_fn last, void *context) {
    return tpe_finally(call_last, drop_hold, &(release){hold, last, context});
}
