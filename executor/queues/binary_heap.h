/* A binary heap of tasks, ordered by priority, comparator or deadline, and then by submission. A
 * future knows its place, so it can be removed in O(log n). Its owner locks it and makes room. */
#ifndef TPE_BINARY_HEAP_H
#define TPE_BINARY_HEAP_H

#include "executor/tasks/future.h"

typedef struct tpe_heap_entry {
    tpe_task task;
    uint64_t serial;
} tpe_heap_entry;

typedef struct tpe_heap {
    tpe_heap_entry *entries;
    size_t count, slots;
    bool by_deadline;
    tpe_compare_fn compare;
    void *context;
} tpe_heap;

#define TPE_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int tpe_heap_order(const tpe_heap *heap, const tpe_heap_entry *a,
                                 const tpe_heap_entry *b) {
    int result;
    if (heap->by_deadline)
        result = TPE_ORDER(a->task.due_ns, b->task.due_ns);
    else if (heap->compare)
        result = heap->compare(tpe_task_arg(&a->task), tpe_task_arg(&b->task), heap->context);
    else
        result = TPE_ORDER(a->task.priority, b->task.priority);
    return result ? result : TPE_ORDER(a->serial, b->serial);
}

/* A future's heap_index is twice its place. It shares a word with pointers, which are even too, so
 * the heap's owner can tell with certainty one that it has marked by adding 1. */
static inline void tpe_heap_place(tpe_heap *heap, size_t index, const tpe_heap_entry *placed,
                                  bool marked) {
    heap->entries[index] = *placed;
    tpe_future *future = tpe_future_of(&placed->task);
    if (future)
        atomic_store_explicit(&future->heap_index, 2 * index + marked, memory_order_relaxed);
}

/* The future's place among the first `count` entries, or else `count`. */
static inline size_t tpe_heap_find(const tpe_heap *heap, size_t count, const tpe_future *future) {
    size_t index = atomic_load_explicit(&future->heap_index, memory_order_relaxed) / 2;
    return index < count && tpe_future_of(&heap->entries[index].task) == future ? index : count;
}

/* Doubles the slots. False if out of memory. */
bool tpe_heap_grow(tpe_heap *heap);
/* Gives memory back after a spike, keeping room for `used` entries and at least `fewest`. */
void tpe_heap_shrink(tpe_heap *heap, size_t used, size_t fewest);

void tpe_heap_push(tpe_heap *heap, tpe_heap_entry added);
void tpe_heap_remove_at(tpe_heap *heap, size_t index);
void tpe_heap_sift(tpe_heap *heap, bool in_order, tpe_sieve_fn sieve, void *context);

#endif
