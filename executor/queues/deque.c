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

void tpe_deque_take(tpe_deque *deque, size_t index, tpe_task *task) {
    size_t count = tpe_deque_count(deque);
    *task = *tpe_deque_at(deque, index);
    if (index <= count / 2) {
        for (; index > 0; index--)
            *tpe_deque_at(deque, index) = *tpe_deque_at(deque, index - 1);
        deque->oldest++;
    } else {
        for (; index + 1 < count; index++)
            *tpe_deque_at(deque, index) = *tpe_deque_at(deque, index + 1);
    }
    tpe_deque_set_count(deque, count - 1);
}

/* From both ends, since futures are joined in the order of their forks or in the reverse. */
bool tpe_deque_take_future(tpe_deque *deque, const tpe_future *future, tpe_task *task) {
    size_t count = tpe_deque_count(deque);
    for (size_t tried = 0; tried < count; tried++) {
        size_t index = tried % 2 ? tried / 2 : count - 1 - tried / 2;
        if (tpe_future_of(tpe_deque_at(deque, index)) == future) {
            tpe_deque_take(deque, index, task);
            return true;
        }
    }
    return false;
}

bool tpe_deque_sift(tpe_deque *deque, tpe_sieve_fn sieve, void *context) {
    size_t count = tpe_deque_count(deque), seen = 0;
    int verdict = TPE_SIFT_KEEP;
    for (; seen < count && !(verdict & TPE_SIFT_STOP); seen++) {
        verdict = sieve(tpe_deque_at(deque, seen), context);
        if (verdict & TPE_SIFT_TAKE)
            tpe_deque_at(deque, seen)->run = NULL;
    }
    size_t taken = seen;
    while (seen-- > 0)
        if (tpe_deque_at(deque, seen)->run)
            *tpe_deque_at(deque, --taken) = *tpe_deque_at(deque, seen);
    deque->oldest += taken;
    tpe_deque_set_count(deque, count - taken);
    return !(verdict & TPE_SIFT_STOP);
}

bool tpe_deque_reserve(tpe_deque *deque, size_t count) {
    if (count <= tpe_deque_slots(deque))
        return true;
    if (count > PTRDIFF_MAX / 2 / sizeof(tpe_task))
        return false;
    size_t slots = DEQUE_FEWEST_SLOTS;
    while (slots < count)
        slots *= 2;
    tpe_task *ring = calloc(slots, sizeof *ring);
    if (!ring)
        return false;
    for (size_t i = 0; i < tpe_deque_count(deque); i++)
        ring[i] = *tpe_deque_at(deque, i);
    free(deque->ring);
    deque->ring = ring;
    deque->mask = slots - 1;
    deque->oldest = 0;
    return true;
}

void tpe_deque_shrink(tpe_deque *deque) {
    if (tpe_deque_slots(deque) > DEQUE_FEWEST_SLOTS) {
        free(deque->ring);
        deque->ring = NULL;
    }
}
