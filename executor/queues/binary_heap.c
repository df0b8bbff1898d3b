#include "executor/queues/binary_heap.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 64 };

static inline void place(tpe_heap *heap, size_t index, const tpe_heap_entry *placed) {
    tpe_heap_place(heap, index, placed, false);
}

static inline void rise(tpe_heap *heap, size_t hole, tpe_heap_entry moving) {
    while (hole > 0 && tpe_heap_order(heap, &moving, &heap->entries[(hole - 1) / 2]) < 0) {
        place(heap, hole, &heap->entries[(hole - 1) / 2]);
        hole = (hole - 1) / 2;
    }
    place(heap, hole, &moving);
}

static inline void sink(tpe_heap *heap, size_t hole, tpe_heap_entry moving) {
    for (size_t child = 2 * hole + 1; child < heap->count; child = 2 * hole + 1) {
        const tpe_heap_entry *least = &heap->entries[child];
        if (child + 1 < heap->count && tpe_heap_order(heap, least + 1, least) < 0)
            least++;
        if (tpe_heap_order(heap, &moving, least) < 0)
            break;
        place(heap, hole, least);
        hole = least - heap->entries;
    }
    place(heap, hole, &moving);
}

static bool resize(tpe_heap *heap, size_t slots) {
    tpe_heap_entry *entries = realloc(heap->entries, slots * sizeof *entries);
    if (entries) {
        heap->entries = entries;
        heap->slots = slots;
    }
    return entries != NULL;
}

bool tpe_heap_grow(tpe_heap *heap) {
    return resize(heap, heap->slots ? 2 * heap->slots : FIRST_SLOTS);
}

/* Failing to does no harm. */
void tpe_heap_shrink(tpe_heap *heap, size_t used, size_t fewest) {
    size_t slots = heap->slots;
    while (slots > fewest && used < slots / 4)
        slots /= 2;
    if (slots < heap->slots)
        resize(heap, slots);
}

void tpe_heap_push(tpe_heap *heap, tpe_heap_entry added) {
    rise(heap, heap->count++, added);
}

void tpe_heap_remove_at(tpe_heap *heap, size_t index) {
    tpe_heap_entry last = heap->entries[--heap->count];
    if (index > 0 && index < heap->count &&
        tpe_heap_order(heap, &last, &heap->entries[(index - 1) / 2]) < 0)
        rise(heap, index, last);
    else if (index < heap->count)
        sink(heap, index, last);
}

/* Goes on from an entry that the sieve has taken, and then makes a heap of what is left. */
static void sift_rest(tpe_heap *heap, size_t taken, tpe_sieve_fn sieve, void *context) {
    size_t before = heap->count;
    int verdict = TPE_SIFT_KEEP;
    heap->count = taken;
    for (size_t i = taken + 1; i < before; i++) {
        verdict = verdict & TPE_SIFT_STOP ? TPE_SIFT_STOP : sieve(&heap->entries[i].task, context);
        if (!(verdict & TPE_SIFT_TAKE))
            place(heap, heap->count++, &heap->entries[i]);
    }
    for (size_t i = heap->count / 2; i-- > 0;)
        sink(heap, i, heap->entries[i]);
}

static int order_for_qsort(const void *a, const void *b, void *heap) {
    return tpe_heap_order(heap, a, b);
}

/* A sorted array is a heap too. */
static void sort(tpe_heap *heap) {
    if (heap->count > 0)
        qsort_r(heap->entries, heap->count, sizeof *heap->entries, order_for_qsort, heap);
    for (size_t i = 0; i < heap->count; i++)
        place(heap, i, &heap->entries[i]);
}

void tpe_heap_sift(tpe_heap *heap, bool in_order, tpe_sieve_fn sieve, void *context) {
    if (in_order)
        sort(heap);
    size_t seen = 0;
    int verdict = TPE_SIFT_KEEP;
    while (verdict == TPE_SIFT_KEEP && seen < heap->count)
        verdict = sieve(&heap->entries[seen++].task, context);
    if (verdict == (TPE_SIFT_TAKE | TPE_SIFT_STOP))
        tpe_heap_remove_at(heap, seen - 1);
    else if (verdict == TPE_SIFT_TAKE)
        sift_rest(heap, seen - 1, sieve, context);
}
