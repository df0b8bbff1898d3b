#include "executor/tasks/future.h"

#include "executor/threads/clock.h"
#include "executor/threads/fork.h"

#include <stdlib.h>

enum {
    OUTCOME = TPE_OUTCOME_BITS,
    STAGE = 3 << 2,
    LOOSE = 0 << 2,
    QUEUED = TPE_STAGE_QUEUED,
    RUNNING = TPE_STAGE_RUNNING,
    RELEASED = TPE_STAGE_RELEASED,
    PINNED = 1 << 4,
    INTERRUPTED = 1 << 5, /* its cancellation has interrupted its runner */
    SURPLUS = TPE_SURPLUS_REFERENCE,
};

#ifdef __SANITIZE_ADDRESS__ /* it could not see a future used after its release */
enum { MOST_SPARES = 0 };
#else
enum { MOST_SPARES = 64 };
#endif

TPE_THREAD_LOCAL tpe_spare_futures tpe_spares;

TPE_HOT void deallocate(tpe_future *future) {
    if (TPE_UNLIKELY(tpe_spares.room == 0)) {
        free(future);
        return;
    }
    future->next_delivered = tpe_spares.first;
    tpe_spares.first = future;
    tpe_spares.room--;
}

void tpe_future_expect_forks(bool expected) {
    while (tpe_spares.first)
        free(tpe_take_spare());
    tpe_spares.room = expected ? MOST_SPARES : 0;
    tpe_become_forker(expected);
}

tpe_future *tpe_future_new(const tpe_callable *callable) {
    tpe_future *future = tpe_spares.first ? tpe_take_spare() : malloc(sizeof *future);
    if (future)
        tpe_future_init(future, callable);
    return future;
}

tpe_future *tpe_future_retain(tpe_future *future) {
    if (future)
        atomic_fetch_add_explicit(&future->references, 1, memory_order_relaxed);
    return future;
}

void tpe_future_drop_value(const tpe_future *future, void *value) {
    if (value && future->drop_value)
        future->drop_value(value);
}

TPE_RARE void deallocate_with_value(tpe_future *future) {
    void (*drop_value)(void *) = future->drop_value;
    void *value = future->value;
    deallocate(future); /* first, as the callback may not return */
    drop_value(value);
}

/* Acquire and release: every holder's use comes before the last one's free. The count is read
 * first, since whoever takes the surplus off it has cleared the flag. */
TPE_HOT bool drop_reference(tpe_future *future) {
    unsigned references = atomic_load_explicit(&future->references, memory_order_acquire);
    bool surplus = atomic_load(&future->word) & SURPLUS;
    if (TPE_LIKELY(references == 1U + surplus))
        return true;
    unsigned dropped = 1 + (surplus && (atomic_fetch_and(&future->word, ~SURPLUS) & SURPLUS));
    return atomic_fetch_sub_explicit(&future->references, dropped, memory_order_acq_rel) == dropped;
}

void tpe_future_release(tpe_future *future) {
    if (TPE_UNLIKELY(!future) || !drop_reference(future))
        return;
    if (TPE_UNLIKELY(future->drop_value) && future->value &&
        !atomic_load_explicit(&future->value_was_got, memory_order_relaxed))
        deallocate_with_value(future);
    else
        deallocate(future);
}

void tpe_future_release_step(void *future) {
    tpe_future_release(future);
}

/* Waits out a pin, then moves to `stage` and, if still pending, to `outcome`. Says whether it was
 * pending. */
static bool advance(tpe_future *future, unsigned stage, tpe_future_state outcome) {
    for (unsigned turns = 0;; tpe_relax(&turns)) {
        unsigned word = atomic_load(&future->word);
        unsigned settled = word & (OUTCOME | INTERRUPTED);
        if (!(word & PINNED) && atomic_compare_exchange_strong(
                                    &future->word, &word, stage | (settled ? settled : outcome)))
            return !settled;
    }
}

static void deliver(tpe_future *future, bool was_accepted) {
    const tpe_listener *listener = tpe_future_listener(future);
    if (listener)
        listener->deliver(future, was_accepted);
}

static void call_on_done(void *self) {
    tpe_future *future = self;
    future->on_done(future, future->done_context);
}

/* By the one thread that settled the future, which goes on with `then` whatever on_done does. */
static void announce(tpe_future *future, tpe_step_fn then) {
    tpe_waitlist_wake_all(&future->waiters);
    deliver(future, true);
    if (future->on_done)
        tpe_finally(call_on_done, then, future);
    else
        then(future);
}

void tpe_future_mark_queued(tpe_future *future, tpe_pool *pool) {
    if ((atomic_load(&future->word) & STAGE) == QUEUED && future->home == pool)
        return;
    future->home = pool;
    advance(future, QUEUED, TPE_FUTURE_PENDING);
}

void tpe_future_mark_loose(tpe_future *future) {
    advance(future, LOOSE, TPE_FUTURE_PENDING);
}

/* Relaxed: published by the change of stage. */
static void set_runner(tpe_future *future, tpe_thread *runner) {
    atomic_store_explicit(&future->runner, runner, memory_order_relaxed);
}

bool tpe_future_begin_run(tpe_future *future) {
    set_runner(future, tpe_current_thread());
    if (!tpe_future_is_scheduled(future) && !future->listener)
        tpe_set_forker(&future->forked, 0); /* its forker will not be running it */
    return advance(future, RUNNING, TPE_FUTURE_PENDING);
}

static void drop_late_value(void *self) {
    tpe_future *future = self;
    void *value = future->value;
    future->value = NULL;
    tpe_future_drop_value(future, value);
}

static void wake_and_release(void *self) {
    tpe_future *future = self;
    tpe_waitlist_wake_all(&future->waiters);
    tpe_future_release(future);
}

void tpe_future_end_run(tpe_future *future, int failure, void *value) {
    future->value = value;
    future->failure = failure;
    if (advance(future, RELEASED, failure ? TPE_FUTURE_FAILED : TPE_FUTURE_DONE))
        announce(future, tpe_future_release_step);
    else
        tpe_finally(drop_late_value, wake_and_release, future);
}

void tpe_future_end_exited_run(void *future) {
    if (!TPE_CHECK((tpe_future *)future))
        tpe_future_end_run(future, TPE_EEXITED, ((tpe_future *)future)->value);
}

static void settle_unrun(tpe_future *future, tpe_future_state outcome, tpe_step_fn then) {
    set_runner(future, tpe_current_thread());
    if (advance(future, LOOSE, outcome))
        announce(future, then);
    else
        then(future);
}

static void forget_runner(void *future) {
    set_runner(future, NULL);
}

void tpe_future_hand_back(tpe_future *future) {
    settle_unrun(future, TPE_FUTURE_CANCELLED, forget_runner);
}

static void call_dispose(void *self) {
    tpe_future *future = self;
    future->dispose(future->arg);
}

static void dispose_and_abandon(void *self) {
    tpe_future *future = self;
    if (future->dispose)
        tpe_finally(call_dispose, tpe_future_abandon, future);
    else
        tpe_future_abandon(future);
}

void tpe_future_fail(tpe_future *future, int failure) {
    future->failure = failure;
    settle_unrun(future, TPE_FUTURE_FAILED, dispose_and_abandon);
}

void tpe_future_dispose_entry(void *entry_arg) {
    settle_unrun(entry_arg, TPE_FUTURE_CANCELLED, dispose_and_abandon);
}

void tpe_future_abandon(void *future) {
    if (advance(future, RELEASED, TPE_FUTURE_CANCELLED))
        deliver(future, false);
    wake_and_release(future);
}

bool tpe_future_mark_cancelled(tpe_future *future, bool interrupt, tpe_step_fn then) {
    if (tpe_future_outcome(future) == TPE_FUTURE_PENDING)
        tpe_future_share(future);
    unsigned word = atomic_load(&future->word), pin;
    do {
        if (word & OUTCOME)
            return false;
        pin = interrupt && (word & STAGE) == RUNNING ? PINNED | INTERRUPTED : 0;
    } while (
        !atomic_compare_exchange_weak(&future->word, &word, word | TPE_FUTURE_CANCELLED | pin));
    if (pin) {
        tpe_send_interrupt(atomic_load_explicit(&future->runner, memory_order_relaxed));
        tpe_future_unpin(future);
    }
    announce(future, then);
    return true;
}

tpe_pool *tpe_future_pin_home(tpe_future *future) {
    for (unsigned turns = 0;; tpe_relax(&turns)) {
        unsigned word = atomic_load(&future->word);
        if ((word & STAGE) != QUEUED)
            return NULL;
        tpe_future_share(future);
        if (!(word & PINNED) && atomic_compare_exchange_strong(&future->word, &word, word | PINNED))
            return future->home;
    }
}

tpe_pool *tpe_future_cancel_and_pin(tpe_future *future) {
    unsigned word = QUEUED | TPE_FUTURE_PENDING;
    return atomic_compare_exchange_strong(&future->word, &word,
                                          QUEUED | TPE_FUTURE_CANCELLED | PINNED)
               ? future->home
               : NULL;
}

void tpe_future_end_pinned(tpe_future *future) {
    /* A waiter that saw it pending was listed before the pin; a later one waits the pin out. */
    atomic_store_explicit(&future->word, RELEASED | TPE_FUTURE_CANCELLED, memory_order_release);
    wake_and_release(future);
}

void tpe_future_unpin(tpe_future *future) {
    atomic_fetch_and(&future->word, ~(unsigned)PINNED);
}

bool tpe_future_is_released(const tpe_future *future) {
    return (atomic_load(&future->word) & STAGE) == RELEASED;
}

bool tpe_future_was_interrupted(const tpe_future *future) {
    return atomic_load(&future->word) & INTERRUPTED;
}

bool tpe_future_is_held_here(const tpe_future *future) {
    unsigned stage = atomic_load(&future->word) & STAGE;
    return (stage == RUNNING || stage == LOOSE) &&
           atomic_load_explicit(&future->runner, memory_order_relaxed) == tpe_current_thread();
}

tpe_future_state tpe_future_get_state(const tpe_future *future) {
    return future ? tpe_future_outcome(future) : TPE_FUTURE_PENDING;
}

int tpe_future_failure(const tpe_future *future) {
    return tpe_future_get_state(future) == TPE_FUTURE_FAILED ? future->failure : 0;
}

int64_t tpe_future_delay(const tpe_future *future) {
    return future && tpe_future_is_scheduled(future) ? atomic_load(&future->due) - tpe_now() : 0;
}
