/* How the locked queues take their mutexes, and keep their bounds. */
#ifndef TPE_LOCK_H
#define TPE_LOCK_H

#include "executor/threads/thread.h"

#include <pthread.h>

enum { TPE_TRIES_BEFORE_SLEEP = 4, TPE_NS_BETWEEN_TRIES = 1500 };

/* The lock is held for far less time than a sleep on it would take, and a sleeper costs the holder
 * a system call too. Standing aside leaves the holder a run of operations in its own cache. */
static inline void tpe_lock_queue(pthread_mutex_t *lock) {
    for (int tries = 0; tries < TPE_TRIES_BEFORE_SLEEP; tries++) {
        if (pthread_mutex_trylock(lock) == 0)
            return;
        tpe_spin_for(TPE_NS_BETWEEN_TRIES);
    }
    pthread_mutex_lock(lock);
}

/* The first member of each locked queue, so that these two serve as its operations. */
typedef struct tpe_bound {
    pthread_mutex_t lock; /* the one that offers take */
    uint64_t capacity;
    bool closed;
} tpe_bound;

/* Locked. How many of `wanted` more tasks fit. */
static inline size_t tpe_bound_room(const tpe_bound *bound, uint64_t held, size_t wanted) {
    uint64_t room = bound->closed || held >= bound->capacity ? 0 : bound->capacity - held;
    return room < wanted ? room : wanted;
}

static inline void tpe_bound_close(void *queue) {
    tpe_bound *bound = queue;
    tpe_lock_queue(&bound->lock);
    bound->closed = true;
    pthread_mutex_unlock(&bound->lock);
}

static inline int tpe_bound_set_capacity(void *queue, int64_t capacity) {
    tpe_bound *bound = queue;
    tpe_lock_queue(&bound->lock);
    bound->capacity = capacity;
    pthread_mutex_unlock(&bound->lock);
    return 0;
}

#endif
