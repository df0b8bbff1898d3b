/* The queue seam: the public tpe_queue_type, and what the engine needs of each kind of queue. */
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
            void *slot;
            uint64_t ticket;
        };
    };
} tpe_taker;

/* How the engine drives a queue. It decides by this, and never by which members are set. */
typedef enum tpe_queue_class {
    TPE_BUFFER,  /* any task that it holds may run now: FIFO and users' queues */
    TPE_SORTED,  /* the same, and it finds a future without a search */
    TPE_TIMERS,  /* sorted, and holds each task until it is due */
    TPE_HANDOFF, /* holds none, and gives each to a waiting worker */
} tpe_queue_class;

/* An offer, and the queue or the part of one to call it on. */
typedef struct tpe_inlet {
    int (*offer)(void *queue, const tpe_task *task);
    void *queue;
} tpe_inlet;

typedef struct tpe_queue_impl {
    tpe_queue_class kind;
    tpe_queue_type ops; /* TPE_HANDOFF has only create, destroy and offer */

    /* Optional. Offers the first so many tasks in one step, and returns how many. It may stop short
     * for any reason, even at 0: only `offer` refuses. */
    size_t (*offer_many)(void *queue, const tpe_task *tasks, size_t count);
    /* Optional. A cheaper offer, which may refuse a task that `offer` would take. */
    int (*offer_ready)(void *queue, const tpe_task *task);
    /* Optional, where offers are so quick that each call shows. The shortest way to offer_ready for
     * a thread that is not enrolled. It may drop due_ns. A task that it does not take is offered
     * again. */
    tpe_inlet (*inlet)(void *queue);
    /* Optional. A cheaper poll that may find nothing while another call is under way. */
    bool (*poll_ready)(void *queue, tpe_task *task);
    /* Optional. A cheaper test of whether the size is 0. */
    bool (*is_empty)(void *queue);
    /* Optional. Gives back spare memory: all of it, or what has long gone unused. Returns when to
     * call again, or TPE_FOREVER. */
    int64_t (*trim)(void *queue, bool all);
    /* Optional, for a queue in parts: the part that the calling thread uses first. */
    size_t (*local_part)(void *queue);
    /* Optional, for a queue with a part for each worker: the calling thread begins or ceases to be
     * one; and it takes a future's entry out of its own part. */
    void (*enrol)(void *queue, bool is_worker);
    bool (*take_own)(void *queue, const tpe_future *future, tpe_task *entry);

    /* TPE_SORTED and TPE_TIMERS. */
    bool (*remove_future)(void *queue, tpe_future *future);

    /* TPE_TIMERS: a time before which no task is due, or TPE_FOREVER; the head, due or not; an
     * offer that a closed queue takes too, for a periodic task's next run; and a remove_future, of
     * one that is pinned to this pool, that never leaves it empty. */
    int64_t (*next_due)(void *queue);
    bool (*poll_early)(void *queue, tpe_task *task);
    int (*offer_again)(void *queue, const tpe_task *task);
    bool (*remove_unless_last)(void *queue, tpe_future *future);

    /* TPE_HANDOFF: `enlist` is false if out of memory; `withdraw` is false if an offer has chosen
     * the taker, which must then wait for its task. */
    bool (*enlist)(void *queue, tpe_taker *taker);
    bool (*withdraw)(void *queue, tpe_taker *taker);
} tpe_queue_impl;

/* Fills in `ops` and the optional members, but for offer_many and is_empty. */
tpe_queue_impl tpe_queue_with_defaults(tpe_queue_impl impl);

/* Completes an offer to a taker that it has claimed. The signal is the last touch of the taker,
 * which may be gone an instant later. */
static inline void tpe_taker_hand(tpe_taker *taker, const tpe_task *task) {
    taker->task = *task;
    taker->submitter_cpu = sched_getcpu();
    tpe_signal(taker->thread, TPE_SIGNAL_HANDED);
}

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
