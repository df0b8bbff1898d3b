#include "executor/threads/waitlist.h"

#include "executor/threads/clock.h"
#include "executor/threads/thread.h"

typedef struct waiter {
    tpe_link link;
    tpe_thread *thread;
    atomic_bool listed; /* written under the list's lock */
} waiter;

static void enlist(tpe_waitlist *list, waiter *self) {
    pthread_mutex_lock(&list->lock);
    tpe_list_append(&list->waiters, &self->link);
    atomic_store(&self->listed, true);
    atomic_fetch_add(&list->count, 1);
    pthread_mutex_unlock(&list->lock);
}

static void unlist_locked(tpe_waitlist *list, waiter *leaver) {
    tpe_list_remove(&leaver->link);
    atomic_store(&leaver->listed, false);
    atomic_fetch_sub(&list->count, 1);
}

/* Takes the lock even when woken, which keeps this thread alive until its waker has signalled. */
static void leave(tpe_waitlist *list, waiter *self) {
    pthread_mutex_lock(&list->lock);
    if (atomic_load(&self->listed))
        unlist_locked(list, self);
    pthread_mutex_unlock(&list->lock);
}

void tpe_waitlist_wake_first(tpe_waitlist *list) {
    tpe_thread *sleeper = NULL;
    pthread_mutex_lock(&list->lock);
    if (!tpe_list_is_empty(&list->waiters)) {
        waiter *first = TPE_ITEM(list->waiters.next, waiter);
        unlist_locked(list, first);
        if (tpe_signal_set(first->thread, TPE_SIGNAL_WAKE))
            sleeper = first->thread;
    }
    pthread_mutex_unlock(&list->lock);
    if (sleeper)
        tpe_signal_kick(sleeper);
}

static int attempt_or_sleep(tpe_waitlist *list, int (*attempt)(void *), void *context,
                            int64_t deadline) {
    waiter self = {.thread = tpe_current_thread()};
    enlist(list, &self);
    int result = attempt(context);
    /* The attempt may have run user code that used up our signal, so `listed` decides. */
    tpe_signal_take(self.thread, TPE_SIGNAL_WAKE);
    if (result == TPE_NOT_YET && atomic_load(&self.listed))
        tpe_signal_await(self.thread, TPE_SIGNAL_WAKE | TPE_SIGNAL_INTERRUPT, deadline);
    leave(list, &self);
    tpe_signal_take(self.thread, TPE_SIGNAL_WAKE); /* or a worker would never look at rest */
    return result == TPE_NOT_YET ? attempt(context) : result;
}

int tpe_waitlist_await(tpe_waitlist *list, int (*attempt)(void *), void *context, int64_t timeout) {
    int result = attempt(context);
    if (result != TPE_NOT_YET)
        return result;
    if (timeout <= 0)
        return TPE_ETIMEDOUT;

    int64_t deadline = tpe_deadline(timeout);
    while (result == TPE_NOT_YET) {
        if (tpe_interrupted())
            result = TPE_EINTERRUPTED;
        else if (tpe_has_passed(deadline))
            result = TPE_ETIMEDOUT;
        else
            result = attempt_or_sleep(list, attempt, context, deadline);
    }
    /* We may have absorbed a wake-up that another waiter could use. */
    tpe_waitlist_wake_one(list);
    return result;
}
