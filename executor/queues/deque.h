/* One worker's own tasks: a plain array, which its owner and one visitor at a time take turns at.
 *
 * Each side raises its flag and then reads the other's, so one must see the other. That needs a
 * fence on both sides, which would cost the owner more than all the rest of a push. So an owner
 * that has long had no visitor goes UNFENCED, and the next visitor runs a barrier for both. That
 * takes microseconds, so the deque then stays FENCED until it has been left alone again. */
#ifndef TPE_DEQUE_H
#define TPE_DEQUE_H

#include "executor/memory.h"
#include "executor/tasks/future.h"

#ifndef TPE_FENCED_TURNS      /* tests make these tiny */
#define TPE_FENCED_TURNS 2048 /* their fences cost about as much as a barrier */
#define TPE_POLLS_PER_FAIR_TURN 64
#endif

enum { TPE_UNFENCED, TPE_FENCED, TPE_VISITED };

typedef struct tpe_deque {
    atomic_bool owner_inside;
    atomic_int access;
    /* For whoever has its turn. Anyone may read `used`, as a hint. Bytes from the oldest task, so
     * that the newest is found with no arithmetic. */
    atomic_size_t used;
    size_t limit; /* the owner may fill it up to this, which is within the array */
    tpe_task *oldest, *array, *end;
    size_t fenced_turns_left; /* 0: for ever */
} tpe_deque;

/* The calling thread, if it is a worker of a queue that has deques. */
typedef struct tpe_deque_owner {
    const void *queue;
    tpe_deque *deque;               /* NULL until it needs one */
    unsigned polls_until_fair_turn; /* when it must let other tasks go before its newest */
    bool took_oldest;               /* at its last such turn */
} tpe_deque_owner;

#ifndef tpe_this_worker /* tests have threads of their own */
extern __attribute__((visibility("hidden"))) TPE_THREAD_LOCAL tpe_deque_owner tpe_this_worker;
#endif

/* Release and acquire on the two flags pass the tasks from one side to the other. */
TPE_HOT void tpe_deque_leave(tpe_deque *deque) {
    atomic_store_explicit(&deque->owner_inside, false, memory_order_release);
}

/* For the owner. Each is false if it has no turn; the first, also if that would take a fence. */
TPE_HOT bool tpe_deque_enter_unfenced(tpe_deque *deque) {
    atomic_store_explicit(&deque->owner_inside, true, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (TPE_LIKELY(atomic_load_explicit(&deque->access, memory_order_acquire) == TPE_UNFENCED))
        return true;
    tpe_deque_leave(deque);
    return false;
}

bool tpe_deque_enter(tpe_deque *deque);

/* For a visitor, which keeps other visitors out by a lock of its own. If `knock` is true, it must
 * run tpe_process_barrier before it waits. Where there is no such barrier, `may_unfence` is false.
 */
bool tpe_deque_knock(tpe_deque *deque);
void tpe_deque_await_turn(tpe_deque *deque);
void tpe_deque_end_visit(tpe_deque *deque, bool may_unfence);

/* The rest are for whoever has its turn. */

TPE_HOT size_t tpe_deque_used(const tpe_deque *deque) {
    return atomic_load_explicit(&deque->used, memory_order_relaxed);
}

TPE_HOT void tpe_deque_set_used(tpe_deque *deque, size_t used) {
    atomic_store_explicit(&deque->used, used, memory_order_release);
}

TPE_HOT size_t tpe_deque_count(const tpe_deque *deque) {
    return tpe_deque_used(deque) / sizeof(tpe_task);
}

static inline size_t tpe_deque_limit(const tpe_deque *deque) {
    return deque->limit / sizeof(tpe_task);
}

static inline void tpe_deque_set_limit(tpe_deque *deque, size_t tasks) {
    deque->limit = tasks * sizeof(tpe_task);
}

/* From the oldest task to the array's end. */
static inline size_t tpe_deque_slots(const tpe_deque *deque) {
    return deque->array ? deque->end - deque->oldest : 0;
}

TPE_HOT tpe_task *tpe_deque_slot(const tpe_deque *deque, size_t bytes) {
    return (tpe_task *)(void *)((char *)deque->oldest + bytes);
}

/* There must be a free slot. Member by member, which the fences see to: a wider load of what the
 * submitter has just stored in parts stalls the CPU. */
TPE_HOT void tpe_deque_put(tpe_deque *deque, size_t used, const tpe_task *task, int64_t due_ns) {
    tpe_task *slot = tpe_deque_slot(deque, used);
    slot->run = task->run;
    atomic_signal_fence(memory_order_seq_cst);
    slot->arg = task->arg;
    atomic_signal_fence(memory_order_seq_cst);
    slot->dispose = task->dispose;
    slot->due_ns = due_ns;
    tpe_deque_set_used(deque, used + sizeof *slot);
}

static inline void tpe_deque_push(tpe_deque *deque, const tpe_task *task) {
    tpe_deque_put(deque, tpe_deque_used(deque), task, task->due_ns);
}

TPE_HOT bool tpe_deque_push_within_limit(tpe_deque *deque, const tpe_task *task, int64_t due_ns) {
    size_t used = tpe_deque_used(deque);
    if (TPE_UNLIKELY(used >= deque->limit))
        return false;
    tpe_deque_put(deque, used, task, due_ns);
    return true;
}

TPE_HOT bool tpe_deque_pop(tpe_deque *deque, tpe_task *task) {
    size_t used = tpe_deque_used(deque);
    if (TPE_UNLIKELY(used == 0))
        return false;
    const tpe_task *slot = tpe_deque_slot(deque, used) - 1;
    task->run = slot->run; /* as in a push */
    atomic_signal_fence(memory_order_seq_cst);
    task->arg = slot->arg;
    atomic_signal_fence(memory_order_seq_cst);
    task->dispose = slot->dispose;
    task->priority = 0;
    task->due_ns = slot->due_ns;
    tpe_deque_set_used(deque, used - sizeof *slot);
    return true;
}

/* Takes time in step with the distance from the nearer end. */
void tpe_deque_take(tpe_deque *deque, size_t index, tpe_task *task);
bool tpe_deque_take_future(tpe_deque *deque, const tpe_future *future, tpe_task *task);

/* Oldest first. False if the sieve said to stop. */
bool tpe_deque_sift(tpe_deque *deque, tpe_sieve_fn sieve, void *context);

/* Makes room for this many tasks in all. False if out of memory. */
bool tpe_deque_reserve(tpe_deque *deque, size_t count);
/* Frees the array of an empty deque, if it has grown. */
void tpe_deque_shrink(tpe_deque *deque);

/* The usual cases of a worker's offer and poll, which the engine tries before it calls the queue:
 * the call would cost as much again. */

TPE_HOT tpe_deque *tpe_own_deque(const void *queue) {
    return tpe_this_worker.queue == queue ? tpe_this_worker.deque : NULL;
}

TPE_HOT bool tpe_try_keep(tpe_deque *own, const tpe_task *task, int64_t due_ns) {
    if (TPE_UNLIKELY(!tpe_deque_enter_unfenced(own)))
        return false;
    bool pushed = tpe_deque_push_within_limit(own, task, due_ns);
    tpe_deque_leave(own);
    return pushed;
}

TPE_HOT bool tpe_try_take_newest(tpe_deque *own, tpe_task *task) {
    if (TPE_UNLIKELY(!tpe_deque_enter_unfenced(own)))
        return false;
    bool found = tpe_deque_pop(own, task);
    tpe_deque_leave(own);
    return found;
}

/* `entry` may be NULL. */
TPE_HOT bool tpe_try_take_if_newest(const tpe_future *future, tpe_task *entry) {
    tpe_deque *own = tpe_this_worker.deque;
    if (TPE_UNLIKELY(!own) || TPE_UNLIKELY(!tpe_deque_enter_unfenced(own)))
        return false;
    size_t used = tpe_deque_used(own);
    if (TPE_UNLIKELY(used == 0) || TPE_UNLIKELY(tpe_deque_slot(own, used)[-1].arg != future) ||
        TPE_UNLIKELY(!tpe_future_of(tpe_deque_slot(own, used) - 1))) {
        tpe_deque_leave(own);
        return false;
    }
    if (entry)
        tpe_deque_pop(own, entry);
    else
        tpe_deque_set_used(own, used - sizeof *entry);
    tpe_deque_leave(own);
    return true;
}

#endif
