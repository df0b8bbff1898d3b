#include "executor/queues/deque.h"

#ifndef DEQUE_FEWEST_SLOTS /* a power of two; tests make it tiny */
#define DEQUE_FEWEST_SLOTS 256
#endif

#ifndef tpe_this_worker
TPE_THREAD_LOCAL tpe_deque_owner tpe_this_worker;
#endif

bool tpe_deque_enter(tpe_deque *deque) {
    atomic_store(&deque->owner_inside, true);
    int access = atomic_load(&deque->access);
    if (access == TPE_VISITED) {
        tpe_deque_leave(deque);
        return false;
    }
    if (deque->fenced_turns_left > 0 && --deque->fenced_turns_left == 0)
        atomic_compare_exchange_strong(&deque->access, &access, TPE_UNFENCED);
    return true;
}

bool tpe_deque_knock(tpe_deque *deque) {
    return atomic_exchange(&deque->access, TPE_VISITED) == TPE_UNFENCED;
}

void tpe_deque_await_turn(tpe_deque *deque) {
    for (unsigned turns = 0; atomic_load(&deque->owner_inside);)
        tpe_relax(&turns);
}

void tpe_deque_end_visit(tpe_deque *deque, bool may_unfence) {
    deque->fenced_turns_left = may_unfence ? TPE_FENCED_TURNS : 0;
    atomic_store_explicit(&deque->access, TPE_FENCED, memory_order_release);
}

static void drop_oldest(tpe_deque *deque, size_t count) {
    deque->oldest += count;
    if (tpe_deque_limit(deque) > tpe_deque_slots(deque))
        tpe_deque_set_limit(deque, tpe_deque_slots(deque));
    tpe_deque_set_used(deque, tpe_deque_used(deque) - count * sizeof(tpe_task));
}

void tpe_deque_take(tpe_deque *deque, size_t index, tpe_task *task) {
    size_t count = tpe_deque_count(deque);
    tpe_task *tasks = deque->oldest;
    *task = tasks[index];
    if (index < count / 2) {
        memmove(tasks + 1, tasks, index * sizeof *tasks);
        drop_oldest(deque, 1);
    } else {
        memmove(tasks + index, tasks + index + 1, (count - 1 - index) * sizeof *tasks);
        tpe_deque_set_used(deque, (count - 1) * sizeof *tasks);
    }
}

/* From both ends, since futures are joined in the order of their forks or in the reverse. */
bool tpe_deque_take_future(tpe_deque *deque, const tpe_future *future, tpe_task *task) {
    size_t count = tpe_deque_count(deque);
    for (size_t tried = 0; tried < count; tried++) {
        size_t index = tried % 2 ? tried / 2 : count - 1 - tried / 2;
        if (tpe_future_of(&deque->oldest[index]) == future) {
            tpe_deque_take(deque, index, task);
            return true;
        }
    }
    return false;
}

bool tpe_deque_sift(tpe_deque *deque, tpe_sieve_fn sieve, void *context) {
    size_t count = tpe_deque_count(deque), seen = 0;
    tpe_task *tasks = deque->oldest;
    int verdict = TPE_SIFT_KEEP;
    for (; seen < count && !(verdict & TPE_SIFT_STOP); seen++) {
        verdict = sieve(&tasks[seen], context);
        if (verdict & TPE_SIFT_TAKE)
            tasks[seen].run = NULL;
    }
    size_t taken = seen;
    while (seen-- > 0)
        if (tasks[seen].run)
            tasks[--taken] = tasks[seen];
    if (taken > 0)
        drop_oldest(deque, taken);
    return !(verdict & TPE_SIFT_STOP);
}

/* The tasks move to the front, and leave room for half as many again, so that moves are rare. */
bool tpe_deque_reserve(tpe_deque *deque, size_t count) {
    if (count <= tpe_deque_slots(deque))
        return true;
    if (count > PTRDIFF_MAX / 4 / sizeof(tpe_task))
        return false;
    size_t held = tpe_deque_count(deque), slots = DEQUE_FEWEST_SLOTS;
    while (slots < count + held / 2)
        slots *= 2;
    tpe_task *old = deque->array;
    bool grows = !old || slots > (size_t)(deque->end - old);
    tpe_task *array = grows ? calloc(slots, sizeof *array) : old;
    if (!array)
        return false;
    if (old)
        memmove(array, deque->oldest, held * sizeof *array);
    deque->oldest = deque->array = array;
    if (grows) {
        deque->end = array + slots;
        free(old);
    }
    return true;
}

void tpe_deque_shrink(tpe_deque *deque) {
    if (deque->array && deque->end - deque->array > DEQUE_FEWEST_SLOTS) {
        free(deque->array);
        deque->array = NULL;
    }
}
