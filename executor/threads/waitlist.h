/* An interruptible condition that needs no lock around the thing awaited, and costs one load while
 * nobody waits. Every blocking call of the library is built on it.
 *
 * A waiter raises `count` and then makes its attempt; a waker changes the world and then reads
 * `count`. If that change is sequentially consistent, or under a lock that the attempt takes too,
 * at least one of them sees the other. */
#ifndef TPE_WAITLIST_H
#define TPE_WAITLIST_H

#include "executor/hints.h"
#include "executor/list.h"

#include <pthread.h>
#include <stdatomic.h>
#include <tpe.h>

typedef struct tpe_waitlist {
    atomic_uint count;
    pthread_mutex_t lock;
    tpe_link waiters;
} tpe_waitlist;

/* What an attempt returns to go on waiting; anything else is the result of the wait. */
enum { TPE_NOT_YET = 1 };

static inline void tpe_waitlist_init(tpe_waitlist *list) {
    atomic_init(&list->count, 0);
    list->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    tpe_list_init(&list->waiters);
}

/* Repeats the attempt after each wake-up. A result wins over TPE_EINTERRUPTED and TPE_ETIMEDOUT. */
int tpe_waitlist_await(tpe_waitlist *list, int (*attempt)(void *), void *context, int64_t timeout);

void tpe_waitlist_wake_first(tpe_waitlist *list);

/* Enough wherever waiters are interchangeable: each that stops waiting wakes the next. */
static inline void tpe_waitlist_wake_one(tpe_waitlist *list) {
    if (TPE_UNLIKELY(atomic_load(&list->count) > 0))
        tpe_waitlist_wake_first(list);
}

static inline void tpe_waitlist_wake_all(tpe_waitlist *list) {
    for (unsigned left = atomic_load(&list->count); left > 0; left--)
        tpe_waitlist_wake_first(list);
}

#endif
