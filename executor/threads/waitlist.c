#include "executor/threads/waitlist.h"

#include "executor/list.h"
#include "executor/threads/clock.h"
#include "executor/threads/guard.h"
#include "executor/threads/thread.h"

enum { LOCKED = 1 };

typedef struct waiter {
    tpe_link link;
    tpe_thread *thread;
    atomic_bool listed; /* written under the list's lock */
} waiter;

/* Returns the first waiter, or NULL. */
static waiter *lock(tpe_waitlist *list) {
    for (unsigned turns = 0;; tpe_relax(&turns)) {
        uintptr_t first = atomic_load(&list->first);
        if (!(first & LOCKED) &&
            atomic_compare_exchange_strong(&list->first, &first, first | LOCKED))
            return (waiter *)first; // NOLINT(performance-no-int-to-ptr)
    }
}

static void unlock(tpe_waitlist *list, waiter *first) {
    atomic_store(&list->first, (uintptr_t)first);
}

static void enlist(tpe_waitlist *list, waiter *self) {
    tpe_list_init(&self->link);
    atomic_init(&self->listed, true);
    waiter *first = lock(list);
    if (first)
        tpe_list_append(&first->link, &self->link);
    unlock(list, first ? first : self);
}

/* Locked. Returns the new first. */
static waiter *unlist(waiter *first, waiter *leaver) {
    if (leaver == first)
        first = tpe_list_is_empty(&leaver->link) ? NULL : TPE_ITEM(leaver->link.next, waiter);
    tpe_list_remove(&leaver->link);
    atomic_store(&leaver->listed, false);
    return first;
}

/* Takes the lock even when woken, which keeps this thread alive until its waker has signalled. */
static void leave(tpe_waitlist *list, waiter *self) {
    waiter *first = lock(list);
    unlock(list, atomic_load(&self->listed) ? unlist(first, self) : first);
    tpe_signal_take(self->thread, TPE_SIGNAL_WAKE); /* or a worker would never look at rest */
}

void tpe_waitlist_wake(tpe_waitlist *list, bool all) {
    tpe_thread *sleeper = NULL; /* the last futex wake, usually the only one, follows the unlock */
    waiter *first = lock(list);
    for (bool more = true; first && more; more = all) {
        if (sleeper)
            tpe_futex_wake(sleeper);
        tpe_thread *thread = first->thread;
        first = unlist(first, first);
        sleeper = tpe_signal_set(thread, TPE_SIGNAL_WAKE) ? thread : NULL;
    }
    unlock(list, first);
    if (sleeper)
        tpe_futex_wake(sleeper);
}

typedef struct wait {
    tpe_waitlist *list;
    int (*attempt)(void *);
    void *context;
    int64_t deadline;
    waiter self;
    int result;
} wait;

static void attempt_or_sleep(wait *state) {
    waiter *self = &state->self;
    enlist(state->list, self);
    state->result = state->attempt(state->context);
    if (state->result == TPE_EFORKED)
        return;
    /* The attempt may have run user code that used up our signal, so `listed` decides. */
    tpe_signal_take(self->thread, TPE_SIGNAL_WAKE);
    if (state->result == TPE_NOT_YET && atomic_load(&self->listed))
        tpe_signal_await(self->thread, TPE_SIGNAL_WAKE | TPE_SIGNAL_INTERRUPT, state->deadline);
    leave(state->list, self);
    if (state->result == TPE_NOT_YET)
        state->result = state->attempt(state->context);
}

static void wait_for_result(void *context) {
    wait *state = context;
    while (state->result == TPE_NOT_YET) {
        if (tpe_interrupted())
            state->result = TPE_EINTERRUPTED;
        else if (tpe_has_passed(state->deadline))
            state->result = TPE_ETIMEDOUT;
        else
            attempt_or_sleep(state);
    }
}

/* We may have absorbed a wake-up that another waiter could use. */
static void stop_waiting(void *context) {
    wait *state = context;
    if (state->result == TPE_NOT_YET) /* the thread is ending */
        leave(state->list, &state->self);
    tpe_waitlist_wake_one(state->list);
}

int tpe_waitlist_await(tpe_waitlist *list, int (*attempt)(void *), void *context, int64_t timeout) {
    int result = attempt(context);
    if (result != TPE_NOT_YET)
        return result;
    if (timeout <= 0)
        return TPE_ETIMEDOUT;

    wait state = {
        list,       attempt, context, tpe_deadline(timeout), {.thread = tpe_current_thread()},
        TPE_NOT_YET};
    tpe_finally(wait_for_result, stop_waiting, &state);
    return state.result;
}

int tpe_waitlist_watch(tpe_waitlist *list, int (*attempt)(void *), void *context, int64_t timeout,
                       int64_t spin_ns) {
    int result = attempt(context);
    if (result == TPE_NOT_YET && spin_ns > 0 && timeout > 0) {
        int64_t until = tpe_deadline(tpe_sooner(spin_ns, timeout));
        while ((result = attempt(context)) == TPE_NOT_YET && !tpe_has_passed(until))
            tpe_cpu_pause();
    }
    return result == TPE_NOT_YET ? tpe_waitlist_await(list, attempt, context, timeout) : result;
}
