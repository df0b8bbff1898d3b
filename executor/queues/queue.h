/* The queue seam: the public tpe_queue_type, and the optional extras of the built-in queues. */
#ifndef TPE_QUEUE_H
#define TPE_QUEUE_H

#include "executor/list.h"
#include "executor/threads/thread.h"

#include <sched.h>
#include <tpe.h>

/* A worker that waits at a synchronous queue. */
typedef struct tpe_taker {
    tpe_thread *thread;
    tpe_task task;     /* valid once the thread has TPE_SIGNAL_HANDED */
    int submitter_cpu; /* likewise */
    union {            /* the queue's own */
        tpe_link link;
        struct {
            void *seat;
            uint64_t ticket;
        };
    };
} tpe_taker;

typedef struct tpe_queue_impl {
    tpe_queue_type ops;

    /* A cheaper poll that may find nothing while another call is under way. */
    bool (*poll_ready)(void *queue, tpe_task *task);

    /* Called by a worker about to sleep; returns when some worker should call again, or
     * TPE_FOREVER. A worker that leaves the pool passes TPE_FOREVER as the time. */
    int64_t (*attend)(void *queue, int64_t now);

    /* Delay queues, and only they: the head, due or not; and an offer that a closed queue takes
     * too, for a periodic task's next run. */
    bool (*poll_early)(void *queue, tpe_task *task);
    int (*offer_again)(void *queue, const tpe_task *task);

    /* Quicker than a sift. */
    bool (*remove_future)(void *queue, tpe_future *future);

    /* Synchronous queues, and only they. `enlist` is false if out of memory; `withdraw` is false if
     * an offer has chosen the taker, which must then wait for its task. */
    bool (*enlist)(void *queue, tpe_taker *taker);
    bool (*withdraw)(void *queue, tpe_taker *taker);

    /* Sharded queues: the calling thread's shard. */
    int (*shard_here)(void *queue);
} tpe_queue_impl;

/* Completes an offer to a taker that it has claimed. The signal is the last touch of the taker,
 * which may be gone an instant later. */
static inline void tpe_taker_hand(tpe_taker *taker, const tpe_task *task) {
    taker->task = *task;
    taker->submitter_cpu = sched_getcpu();
    tpe_signal(taker->thread, TPE_SIGNAL_HANDED);
}

/* The storing half of a synchronous queue. It need not close: what it accepts, a worker has. */
void tpe_close_nothing(void *queue);
bool tpe_poll_nothing(void *queue, tpe_task *task);
size_t tpe_size_nothing(void *queue);
void tpe_sift_nothing(void *queue, bool in_order, tpe_sieve_fn sieve, void *context);

/* The most that an array queue may ever hold. */
static inline int64_t tpe_array_ceiling(const tpe_config *config) {
    return config->capacity_ceiling ? config->capacity_ceiling : config->capacity;
}

extern const tpe_queue_impl tpe_array_queue;
extern const tpe_queue_impl tpe_linked_queue;
extern const tpe_queue_impl tpe_synchronous_queue;
extern const tpe_queue_impl tpe_priority_queue;
extern const tpe_queue_impl tpe_delay_queue;

#endif
