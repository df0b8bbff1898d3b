#include "executor/futures/entry.h"

#include "executor/pool/state.h"
#include "executor/pool/submit.h"
#include "executor/threads/clock.h"

/* The pool on whose behalf an entry is running; NULL if a user's handler or list is running it. */
static tpe_pool *running_pool(void) {
    const tpe_scope *scope = tpe_current_thread()->scope;
    return scope ? scope->pool : NULL;
}

static void report(tpe_future *future, int failure) {
    tpe_pool *pool = running_pool();
    tpe_task entry = tpe_future_entry(future);
    if (pool)
        tpe_report_failure(pool, &entry, failure);
}

static int run_once(void *arg) {
    tpe_future *future = arg;
    if (!tpe_future_begin_run(future)) {
        tpe_future_dispose_entry(future);
        return 0;
    }
    void *value = NULL;
    int failure = future->call(future->arg, &value);
    if (failure && future->unheld)
        report(future, failure);
    tpe_future_end_run(future, failure, value);
    return 0;
}

static bool may_repeat(tpe_pool *pool, const tpe_future *future) {
    if (!pool || !tpe_is_scheduler(pool) || tpe_future_get_state(future) != TPE_FUTURE_PENDING)
        return false;
    tpe_state state = tpe_run_state(pool);
    return state == TPE_RUNNING || (state == TPE_SHUTDOWN && atomic_load(&pool->keep_periodic));
}

/* On success the entry is the queue's again, or has been disposed of. */
static int queue_next_run(tpe_pool *pool, tpe_future *future) {
    int64_t from = future->timing == TPE_AT_FIXED_RATE ? atomic_load(&future->due) : tpe_now();
    atomic_store(&future->due, tpe_time_after(from, future->period));
    tpe_task entry = tpe_future_entry(future);

    tpe_future_retain(future);
    tpe_future_mark_queued(future, pool);
    int error = pool->impl.offer_again(pool->queue, &entry);
    if (!error)
        tpe_announce_delayed(pool, &entry);
    /* A cancel or a shutdown that came meanwhile looked for the entry in vain. */
    if (!error && !may_repeat(pool, future))
        tpe_remove_future(pool, future);
    tpe_future_release(future);
    return error;
}

static int run_periodically(void *arg) {
    tpe_future *future = arg;
    tpe_pool *pool = running_pool();
    int failure = 0;
    if (tpe_future_begin_run(future) && may_repeat(pool, future)) {
        void *value = NULL;
        failure = future->call(future->arg, &value);
        tpe_future_drop_value(future, value);
        if (!failure && may_repeat(pool, future)) {
            failure = queue_next_run(pool, future);
            if (!failure)
                return 0;
        }
    }
    if (failure) {
        report(future, failure);
        tpe_future_fail(future, failure);
    }
    tpe_future_dispose_entry(future);
    return 0;
}

tpe_task tpe_future_entry(tpe_future *future) {
    return (tpe_task){.run = tpe_future_is_periodic(future) ? run_periodically : run_once,
                      .arg = future,
                      .dispose = tpe_future_dispose_entry,
                      .priority = future->priority,
                      .due_ns = tpe_future_is_scheduled(future) ? atomic_load(&future->due) : 0};
}

int tpe_future_make(tpe_pool *pool, const tpe_callable *callable, tpe_future **future) {
    int error = callable && callable->call ? tpe_check_pool(pool) : TPE_EINVAL;
    if (error)
        return error;
    *future = tpe_future_new(callable);
    if (!*future)
        return TPE_ENOMEM;
    (*future)->spin_us = tpe_outcome_spin_us(pool);
    return 0;
}

int tpe_future_submit(tpe_pool *pool, tpe_future *future, const int64_t *patience,
                      tpe_future **holder) {
    future->unheld = !holder && !tpe_future_listener(future) && !future->on_done;
    if (holder) {
        atomic_init(&future->references, 2);
        *holder = future;
    }
    tpe_task entry = tpe_future_entry(future);
    int error =
        patience ? tpe_execute_timed(pool, &entry, *patience) : tpe_execute_task(pool, &entry);
    if (!error)
        return 0;
    if (holder)
        *holder = NULL;
    tpe_future_abandon(future);
    if (holder)
        tpe_future_release(future);
    return error;
}

static int submit(tpe_pool *pool, const tpe_callable *callable, const int64_t *patience,
                  tpe_future **holder) {
    tpe_future *future;
    if (holder)
        *holder = NULL;
    int error = tpe_future_make(pool, callable, &future);
    return error ? error : tpe_future_submit(pool, future, patience, holder);
}

int tpe_submit(tpe_pool *pool, const tpe_callable *callable, tpe_future **future) {
    return submit(pool, callable, NULL, future);
}

int tpe_submit_timed(tpe_pool *pool, const tpe_callable *callable, int64_t timeout_ns,
                     tpe_future **future) {
    return submit(pool, callable, &timeout_ns, future);
}

int tpe_submit_blocking(tpe_pool *pool, const tpe_callable *callable, tpe_future **future) {
    return tpe_submit_timed(pool, callable, TPE_FOREVER, future);
}
