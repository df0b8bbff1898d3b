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

#include "executor/tasks/forked.h"
#include "executor/threads/fork.h"
#include "executor/threads/guard.h"
#include "executor/threads/thread.h"
#include "executor/threads/waitlist.h"

typedef enum tpe_timing {
    TPE_UNSCHEDULED,
    TPE_AT_ONCE,
    TPE_AFTER_DELAY,
    TPE_AT_FIXED_RATE,
    TPE_WITH_FIXED_DELAY,
} tpe_timing;

/* A completion service. Told once, when the future settles or is abandoned. */
typedef struct tpe_listener {
    void (*deliver)(tpe_future *future, bool was_accepted);
} tpe_listener;

/* Every line of a future travels to a worker's CPU and back, so what a run touches comes first. At
 * 120 bytes it is also the largest that glibc frees without a lock, or merging it with others. */
struct tpe_future {
    atomic_uint word;
    atomic_uint references;
    int (*call)(void *arg, void **value);
    void *arg;
    void *value;                      /* value and failure: published by the outcome */
    union {                           /* written by whoever has the entry */
        _Atomic(tpe_thread *) runner; /* while running, or being dropped */
        atomic_size_t heap_index;
        _Atomic(tpe_future *) next_swept;
    };
    tpe_waitlist waiters; /* for the outcome, or for release */
    void (*on_done)(tpe_future *future, void *done_context);
    int failure;
    uint8_t timing; /* a tpe_timing */
    uint8_t spin_us;
    bool unheld; /* nobody will ask for the outcome, so a failure goes to the hook */
    atomic_bool value_was_got;
    union {
        struct { /* unscheduled */
            tpe_listener *listener;
            union {
                tpe_future *next_delivered;
                tpe_forked forked; /* with no listener */
            };
        };
        struct { /* scheduled */
            _Atomic int64_t due;
            int64_t period;
        };
    };

    tpe_pool *home; /* while queued */
    tpe_dispose_fn dispose;
    void (*drop_value)(void *value);
    void *done_context;
    int priority;
    unsigned generation;
};

_Static_assert(sizeof(tpe_future) <= 120, "a larger future is much slower to free");

/* Bits of the word. The rest are in future.c. */
enum {
    TPE_OUTCOME_BITS = 3,
    TPE_STAGE_QUEUED = 1 << 2,
    TPE_STAGE_RUNNING = 2 << 2,
    TPE_STAGE_RELEASED = 3 << 2,
    TPE_SURPLUS_REFERENCE =
        1 << 6, /* `references` still counts the entry's, for a release to drop */
};

/* tpe_future_get_state, without the call. */
static inline tpe_future_state tpe_future_outcome(const tpe_future *future) {
    return atomic_load(&future->word) & TPE_OUTCOME_BITS;
}

static inline bool tpe_future_is_scheduled(const tpe_future *future) {
    return future->timing != TPE_UNSCHEDULED;
}

static inline bool tpe_future_is_delayed(const tpe_future *future) {
    return future->timing > TPE_AT_ONCE;
}

static inline bool tpe_future_is_periodic(const tpe_future *future) {
    return future->timing > TPE_AFTER_DELAY;
}

static inline tpe_listener *tpe_future_listener(const tpe_future *future) {
    return tpe_future_is_scheduled(future) ? NULL : future->listener;
}

/* Call before changing the word of a future whose entry another may hold, or sleeping on it. */
static inline void tpe_future_share(tpe_future *future) {
    if (!tpe_future_is_scheduled(future) && !future->listener &&
        TPE_UNLIKELY(tpe_was_forked_elsewhere(&future->forked)))
        tpe_share_forked(&future->forked);
}

/* Released futures that this thread will use again, linked through next_delivered. */
typedef struct tpe_spare_futures {
    tpe_future *first;
    int room;
} tpe_spare_futures;

extern __attribute__((visibility("hidden"))) TPE_THREAD_LOCAL tpe_spare_futures tpe_spares;

/* There must be one. */
TPE_HOT tpe_future *tpe_take_spare(void) {
    tpe_future *spare = tpe_spares.first;
    tpe_spares.first = spare->next_delivered;
    tpe_spares.room++;
    return spare;
}

/* Gives it one reference, the entry's. Every member is named, or the compiler would first clear
 * them all with a slow string store. */
TPE_HOT void tpe_future_init(tpe_future *future, const tpe_callable *callable) {
    *future = (tpe_future){
        .word = TPE_FUTURE_PENDING,
        .references = 1,
        .call = callable->call,
        .arg = callable->arg,
        .value = NULL,
        .runner = NULL,
        .waiters = {0},
        .on_done = callable->on_done,
        .failure = 0,
        .timing = TPE_UNSCHEDULED,
        .spin_us = 0,
        .unheld = false,
        .value_was_got = false,
        .due = 0, /* these two span the union */
        .period = 0,
        .home = NULL,
        .dispose = callable->dispose,
        .drop_value = callable->drop_value,
        .done_context = callable->done_context,
        .priority = callable->priority,
        .generation = tpe_fork_generation,
    };
}

/* Allocates one as well. NULL if out of memory. */
tpe_future *tpe_future_new(const tpe_callable *callable);

/* A thread that expects to fork and join keeps some released futures to use again, and becomes a
 * forker. It must cease to before it ends. */
void tpe_future_expect_forks(bool expected);

/* The entry's dispose callback, by which entries are also recognised: cancels the future, disposes
 * of the user's task and drops the entry's reference. */
void tpe_future_dispose_entry(void *entry_arg);

static inline tpe_future *tpe_future_of(const tpe_task *task) {
    return task->dispose == tpe_future_dispose_entry ? task->arg : NULL;
}

/* For a taker that will soon meet this entry's future, and would wait for it to come from the
 * submitter's cache. It may have been freed by now. */
static inline void tpe_future_prefetch(const void *future) {
    tpe_prepare_to_write(future);
    tpe_prepare_to_write((const char *)future + offsetof(tpe_future, listener));
}

/* For the entry's holder. The first spares the second its CAS, on a future nobody else has seen. */
static inline void tpe_future_init_queued(tpe_future *future, tpe_pool *pool) {
    future->home = pool;
    atomic_init(&future->word, TPE_STAGE_QUEUED);
}
void tpe_future_mark_queued(tpe_future *future, tpe_pool *pool);
void tpe_future_mark_loose(tpe_future *future);
/* False if it was cancelled: dispose of the entry. */
bool tpe_future_begin_run(tpe_future *future);
/* Settles with the body's result, unless cancelled meanwhile, and drops the entry's reference. */
void tpe_future_end_run(tpe_future *future, int failure, void *value);
/* The same, for a thread that is ending in the body. */
void tpe_future_end_exited_run(void *future);
/* Cancels the future and keeps the entry, for the user. */
void tpe_future_hand_back(tpe_future *future);
/* Settles as failed, unless settled already, and disposes of the entry. */
void tpe_future_fail(tpe_future *future, int failure);
/* Drops an entry that was never accepted, with none of the user's callbacks. */
void tpe_future_abandon(void *future);
/* tpe_future_release, as a step. */
void tpe_future_release_step(void *future);
void tpe_future_drop_value(const tpe_future *future, void *value);

/* For anyone with a reference. */
/* If it settles the future, it calls then(future) after on_done. */
bool tpe_future_mark_cancelled(tpe_future *future, bool interrupt, tpe_step_fn then);
/* For a scheduled future that has no on_done or dispose: cancels it if it is pending and queued,
 * and returns its pool, pinned. Otherwise NULL. Its waiters are yet to be woken. */
tpe_pool *tpe_future_cancel_and_pin(tpe_future *future);
/* Having taken the entry: unpins, wakes them, and drops the entry's reference. */
void tpe_future_end_pinned(tpe_future *future);
bool tpe_future_is_released(const tpe_future *future);
bool tpe_future_was_interrupted(const tpe_future *future); /* by its cancellation */
bool tpe_future_is_held_here(const tpe_future *future);    /* in its body or a callback */
/* The pool that has accepted the entry, pinned until tpe_future_unpin; or NULL. */
tpe_pool *tpe_future_pin_home(tpe_future *future);
void tpe_future_unpin(tpe_future *future);

/* The usual case of running an unscheduled entry, for a thread that has another reference too, and
 * so can leave the entry's to a later release. False if it has done nothing. */
TPE_HOT_WITH_GUARD bool tpe_future_run_for_holder(tpe_future *future, tpe_thread *self) {
    if (TPE_UNLIKELY(future->unheld | (uintptr_t)future->on_done | (uintptr_t)future->listener))
        return false;
    atomic_store_explicit(&future->runner, self, memory_order_relaxed); /* as in future.c */
    if (TPE_UNLIKELY(
            !tpe_forked_swap(&future->forked, &future->word, TPE_STAGE_QUEUED, TPE_STAGE_RUNNING)))
        return false;
    int failure;
    TPE_GUARD_QUICKLY(failure = future->call(future->arg, &future->value),
                      tpe_future_end_exited_run, future);
    if (TPE_UNLIKELY(future->generation != tpe_fork_generation))
        return true;
    if (TPE_LIKELY(!failure &&
                   tpe_forked_swap(&future->forked, &future->word, TPE_STAGE_RUNNING,
                                   TPE_STAGE_RELEASED | TPE_FUTURE_DONE | TPE_SURPLUS_REFERENCE)))
        tpe_waitlist_wake_all(&future->waiters);
    else
        tpe_future_end_run(future, failure, future->value);
    return true;
}

#endif
