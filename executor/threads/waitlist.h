/* An interruptible condition that needs no lock around the thing awaited, and costs one load while
 * nobody waits. Every blocking call of the library is built on it.
 *
 * A waiter joins the list and then makes its attempt; a waker changes the world and then reads the
 * list. If that change is sequentially consistent, or under a lock that the attempt takes too, at
 * least one of them sees the other. */
#ifndef TPE_WAITLIST_H
#define TPE_WAITLIST_H

#include "executor/hints.h"

#include <stdatomic.h>
#include <tpe.h>

/* One word, since every future has one: the first of a ring of waiters, and a lock bit. Zero is an
 * empty list. */
typedef struct tpe_waitlist {
    atomic_uintptr_t first;
} tpe_waitlist;

/* What an attempt returns to go on waiting; anything else is the result of the wait. */
enum { TPE_NOT_YET = 1 };

/* Repeats the attempt after each wake-up. A result wins over TPE_EINTERRUPTED and TPE_ETIMEDOUT. */
int tpe_waitlist_await(tpe_waitlist *list, int (*attempt)(void *), void *context, int64_t timeout);

/* The same, but first repeats it for spin_ns without sleeping: a short task is over sooner than
 * this thread could go to sleep and be woken. */
int tpe_waitlist_watch(tpe_waitlist *list, int (*attempt)(void *), void *context, int64_t timeout,
                       int64_t spin_ns);

void tpe_waitlist_wake(tpe_waitlist *list, bool all);

/* Enough wherever waiters are interchangeable: each that stops waiting wakes the next. */
static inline void tpe_waitlist_wake_one(tpe_waitlist *list) {
    if (TPE_UNLIKELY(atomic_load(&list->first)))
        tpe_waitlist_wake(list, false);
}

static inline void tpe_waitlist_wake_all(tpe_waitlist *list) {
    if (TPE_UNLIKELY(atomic_load(&list->first)))
        tpe_waitlist_wake(list, true);
}

#endif
