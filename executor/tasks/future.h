/* A future's state machine. It knows of pools only that one may be holding its task.
 *
 * A future has one *entry*, the tpe_task that stands for it. Whoever holds the entry (a submitter,
 * a queue, a worker, a handler) holds a reference, and alone may run or dispose of it; so the body
 * runs at most once by construction. One word records two independent things:
 *
 *   outcome  pending -> done | failed | cancelled, once, by whoever is first
 *   stage    loose <-> queued -> running -> released; a periodic task goes from running to queued
 *
 * Only the entry's holder changes the stage, and not while the word is *pinned*. Another thread
 * pins it to rely on the stage for a moment: while running, so that its interrupt cannot land on
 * the runner's next task; while queued, so that the pool cannot terminate and be freed. */
#ifndef TPE_FUTURE_H
#define TPE_FUTURE_H

#include "executor/threads/fork.h"
#include "executor/threads/thread.h"
#include "executor/threads/waitlist.h"

typedef enum tpe_repeat { TPE_ONCE, TPE_AT_FIXED_RATE, TPE_WITH_FIXED_DELAY } tpe_repeat;

struct tpe_future {
    atomic_uint word;
    atomic_uint references;
    tpe_callable callable;
    void *value; /* value and failure: published by the outcome */
    int failure;
    atomic_bool value_was_got;
    bool unheld; /* nobody will ask for the outcome, so a failure goes to the hook */
    bool scheduled;
    unsigned generation;
    int32_t spin_ns;
    tpe_pool *home;               /* while queued */
    _Atomic(tpe_thread *) runner; /* while running, or being dropped */
    tpe_waitlist waiters;         /* for the outcome, or for release */

    tpe_repeat repeat;
    int64_t period;
    _Atomic int64_t due;
    atomic_size_t heap_index;
    tpe_future *next_swept; /* for whoever took the entry out of a queue */

    /* A completion service: told once, when the future settles or is abandoned. */
    void (*deliver)(tpe_future *future, bool was_accepted);
    tpe_completions *service;
    tpe_future *next_delivered;
};

static inline int tpe_check_future(const tpe_future *future) {
    if (!future)
        return TPE_EINVAL;
    return future->generation == tpe_fork_generation ? 0 : TPE_EFORKED;
}

/* Returns with one reference, the entry's. NULL if out of memory. */
tpe_future *tpe_future_new(const tpe_callable *callable);

/* The entry's dispose callback, by which entries are also recognised: cancels the future, disposes
 * of the user's task and drops the entry's reference. */
void tpe_future_dispose_entry(void *entry_arg);

static inline tpe_future *tpe_future_of(const tpe_task *task) {
    return task->dispose == tpe_future_dispose_entry ? task->arg : NULL;
}

/* For the entry's holder. */
void tpe_future_mark_queued(tpe_future *future, tpe_pool *pool);
void tpe_future_mark_loose(tpe_future *future);
/* False if it was cancelled: dispose of the entry. */
bool tpe_future_begin_run(tpe_future *future);
/* Settles with the body's result, unless cancelled meanwhile, and drops the entry's reference. */
void tpe_future_end_run(tpe_future *future, int failure, void *value);
/* Cancels the future and keeps the entry, for the user. */
void tpe_future_hand_back(tpe_future *future);
/* Settles as failed, unless settled already. The entry is still to be disposed of. */
void tpe_future_fail(tpe_future *future, int failure);
/* Drops an entry that was never accepted, with none of the user's callbacks. */
void tpe_future_abandon(tpe_future *future);
void tpe_future_drop_value(const tpe_future *future, void *value);

/* For anyone with a reference. */
bool tpe_future_mark_cancelled(tpe_future *future, bool interrupt);
bool tpe_future_is_released(const tpe_future *future);
bool tpe_future_is_held_here(const tpe_future *future); /* in its body or a callback */
/* The pool that has accepted the entry, pinned until tpe_future_unpin; or NULL. */
tpe_pool *tpe_future_pin_home(tpe_future *future);
void tpe_future_unpin(tpe_future *future);

#endif
