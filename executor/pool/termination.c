#include "executor/pool/termination.h"

#include "executor/pool/idle.h"
#include "executor/pool/run.h"
#include "executor/pool/state.h"

/* Main lock. True for the one caller that must go on to finish. If the word changes under us,
 * whoever changed it will review the pool again. */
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
        tpe_run_here(pool, &(tpe_task){.run = call_terminated_hook, .arg = pool}, NULL);
}

static void finish_tidying(void *self) {
    tpe_pool *pool = self;
    /* Under the lock, which tpe_destroy takes before it frees what we are touching. */
    pthread_mutex_lock(&pool->lock);
    tpe_advance_state(pool, TPE_TERMINATED);
    tpe_waitlist_wake_all(&pool->termination);
    tpe_waitlist_wake_all(&pool->lull);
    pthread_cond_broadcast(&pool->vacated);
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

static void review_and_unlock(tpe_pool *pool) {
    dismiss_if_nothing_is_due(pool);
    tpe_waitlist_wake_one(&pool->lull);
    bool tidying = begin_tidying(pool);
    pthread_mutex_unlock(&pool->lock);
    if (tidying)
        tpe_finally(tidy, finish_tidying, pool);
}

void tpe_review_ending(tpe_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    review_and_unlock(pool);
}

void tpe_review(tpe_pool *pool) {
    tpe_waitlist_wake_one(&pool->room);
    tpe_review_ending(pool);
}

void tpe_hold(tpe_pool *pool, tpe_scope *hold) {
    tpe_scope_enter(hold, pool); /* so that a callback cannot wait for the end that we hold off */
    atomic_fetch_add(&pool->holds, 1);
}

void tpe_release_hold(const tpe_scope *hold) {
    tpe_pool *pool = hold->pool;
    tpe_scope_leave(hold);
    tpe_waitlist_wake_one(&pool->room);
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_sub(&pool->holds, 1);
    pthread_cond_broadcast(&pool->vacated);
    review_and_unlock(pool);
}

typedef struct held_call {
    const tpe_scope *hold;
    tpe_step_fn body;
    void *context;
} held_call;

static void call_body(void *self) {
    const held_call *call = self;
    call->body(call->context);
}

static void release(void *self) {
    tpe_release_hold(((const held_call *)self)->hold);
}

bool tpe_release_hold_after(const tpe_scope *hold, tpe_step_fn body, void *context) {
    return tpe_finally(call_body, release, &(held_call){hold, body, context});
}
