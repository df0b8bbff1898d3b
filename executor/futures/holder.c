/* What the holder of a future can do with it: get, cancel, join and run. */
#include "executor/futures/entry.h"
#include "executor/futures/help.h"
#include "executor/pool/removal.h"
#include "executor/pool/termination.h"

static int attempt_outcome(void *future) {
    static const int results[] = {[TPE_FUTURE_PENDING] = TPE_NOT_YET,
                                  [TPE_FUTURE_DONE] = 0,
                                  [TPE_FUTURE_FAILED] = TPE_EFAILED,
                                  [TPE_FUTURE_CANCELLED] = TPE_ECANCELLED};
    return results[tpe_future_outcome(future)];
}

TPE_RARE int await_outcome(tpe_future *future, int64_t timeout_ns) {
    if (timeout_ns > 0)
        tpe_future_share(future);
    return tpe_waitlist_watch(&future->waiters, attempt_outcome, future, timeout_ns,
                              TPE_MICROSECONDS(future->spin_us));
}

TPE_HOT int get(tpe_future *future, int64_t timeout_ns, void **value) {
    int error = TPE_CHECK(future);
    if (TPE_UNLIKELY(error))
        return error;
    if (timeout_ns > 0 && TPE_LIKELY(tpe_future_outcome(future) == TPE_FUTURE_PENDING) &&
        TPE_UNLIKELY(!tpe_help(future)))
        return TPE_EFORKED;
    if (TPE_UNLIKELY(tpe_future_outcome(future) != TPE_FUTURE_DONE))
        error = await_outcome(future, timeout_ns);
    if (TPE_LIKELY(!error) && TPE_LIKELY(value)) {
        /* Relaxed: read only by the last release, which our own release comes before. */
        atomic_store_explicit(&future->value_was_got, true, memory_order_relaxed);
        *value = future->value;
    }
    return error;
}

int tpe_future_get(tpe_future *future, void **value) {
    return get(future, TPE_FOREVER, value);
}

int tpe_future_get_timed(tpe_future *future, int64_t timeout_ns, void **value) {
    return get(future, timeout_ns, value);
}

/* Takes the entry out of its queue, if it is in one. If true, the caller has the entry, and a hold
 * on its pool to release. */
static bool unqueue(tpe_future *future, bool only_if_removing_on_cancel, tpe_scope *hold) {
    tpe_pool *pool = tpe_future_pin_home(future);
    if (!pool)
        return false;
    bool wanted = !only_if_removing_on_cancel || atomic_load(&pool->remove_on_cancel);
    if (wanted)
        tpe_hold(pool, hold);
    bool taken = wanted && tpe_unqueue_future(pool, future);
    tpe_future_unpin(future);
    if (wanted && !taken)
        tpe_release_hold(hold, NULL, NULL);
    return taken;
}

static void unqueue_if_wanted_and_release(void *future) {
    tpe_scope hold;
    bool taken = unqueue(future, true, &hold);
    tpe_future_release(future);
    if (taken)
        tpe_release_hold(&hold, tpe_future_dispose_entry, future);
}

/* The usual end of a timer, kept short. With no callback to make and other tasks still queued,
 * nobody who waits on the pool has anything to learn, so it needs no hold: the removal is the last
 * touch of the pool. False if it has done nothing. */
static bool cancel_quiet_timer(tpe_future *future) {
    bool quiet = tpe_future_is_scheduled(future) && !future->on_done && !future->dispose;
    tpe_pool *pool = quiet ? tpe_future_cancel_and_pin(future) : NULL;
    if (!pool)
        return false;
    if (tpe_is_scheduler(pool) && atomic_load(&pool->remove_on_cancel) &&
        pool->impl.remove_unless_last(pool->queue, future)) {
        tpe_future_end_pinned(future);
        return true;
    }
    tpe_future_retain(future);
    tpe_future_unpin(future);
    tpe_waitlist_wake_all(&future->waiters);
    unqueue_if_wanted_and_release(future);
    return true;
}

bool tpe_future_cancel(tpe_future *future, bool interrupt) {
    if (TPE_CHECK(future))
        return false;
    if (cancel_quiet_timer(future))
        return true;
    /* A hook or a task may cancel without a reference of its own, and on_done may drop the last. */
    tpe_future_retain(future);
    bool settled = tpe_future_mark_cancelled(future, interrupt, unqueue_if_wanted_and_release);
    if (!settled)
        tpe_future_release(future);
    return settled;
}

static int attempt_release(void *future) {
    tpe_scope hold;
    if (tpe_future_get_state(future) == TPE_FUTURE_CANCELLED && unqueue(future, false, &hold) &&
        !tpe_release_hold(&hold, tpe_future_dispose_entry, future))
        return TPE_EFORKED;
    return tpe_future_is_released(future) ? 0 : TPE_NOT_YET;
}

int tpe_future_join(tpe_future *future, int64_t timeout_ns) {
    int error = TPE_CHECK(future);
    if (error || tpe_future_is_held_here(future))
        return error ? error : TPE_EDEADLOCK;
    if (timeout_ns > 0 && attempt_outcome(future) == TPE_NOT_YET && !tpe_help(future))
        return TPE_EFORKED;
    if (!tpe_future_is_released(future))
        tpe_future_share(future);
    return tpe_waitlist_await(&future->waiters, attempt_release, future, timeout_ns);
}

bool tpe_future_run(tpe_future *future) {
    tpe_scope hold;
    if (TPE_CHECK(future) || tpe_future_is_scheduled(future) || !unqueue(future, false, &hold))
        return false;
    tpe_future_mark_loose(future);
    tpe_release_hold(&hold, NULL, NULL);
    tpe_task entry = tpe_future_entry(future);
    entry.run(entry.arg);
    return true;
}
