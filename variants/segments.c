#include "variants/segments.h"

#include "executor/threads/clock.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    ALWAYS_WARM = 4,
    /* Faulting pages in again costs more than the tasks that fill them, so a backlog that comes and
     * goes keeps its memory. */
    TRIM_INTERVAL_NS = 250000000,
};

static size_t bytes_each(const tpe_segment_store *store) {
    return store->slots_each * sizeof(tpe_slot);
}

static void push(tpe_segment **stack, tpe_segment *segment) {
    segment->next = *stack;
    *stack = segment;
}

static tpe_segment *pop(tpe_segment **stack) {
    tpe_segment *segment = *stack;
    *stack = segment->next;
    segment->next = NULL;
    return segment;
}

void tpe_segments_init(tpe_segment_store *store, size_t slots_each) {
    *store = (tpe_segment_store){.slots_each = slots_each, .next_trim = TPE_FOREVER};
}

static void free_chain(const tpe_segment_store *store, tpe_segment *chain) {
    while (chain) {
        tpe_segment *segment = pop(&chain);
        munmap(segment->slots, bytes_each(store));
        free(segment);
    }
}

void tpe_segments_destroy(tpe_segment_store *store, tpe_segment *in_use) {
    free_chain(store, in_use);
    free_chain(store, store->warm);
    free_chain(store, store->cold);
}

static tpe_segment *map_segment(const tpe_segment_store *store) {
    tpe_segment *segment = calloc(1, sizeof *segment);
    if (!segment)
        return NULL;
    segment->slots =
        mmap(NULL, bytes_each(store), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (segment->slots != MAP_FAILED)
        return segment;
    free(segment);
    return NULL;
}

tpe_segment *tpe_segment_take(tpe_segment_store *store) {
    if (!store->warm)
        return store->cold ? pop(&store->cold) : map_segment(store);
    if (--store->warm_count < store->fewest_warm)
        store->fewest_warm = store->warm_count;
    return pop(&store->warm);
}

void tpe_segment_give_back(tpe_segment_store *store, tpe_segment *segment) {
    push(&store->warm, segment);
    if (++store->warm_count > ALWAYS_WARM) /* a busy queue has no idle worker to trim it */
        tpe_segments_trim(store, tpe_now());
}

void tpe_segments_trim(tpe_segment_store *store, int64_t now) {
    int64_t due = atomic_load(&store->next_trim);
    if (now < due && due != TPE_FOREVER)
        return;
    size_t unneeded = now == TPE_FOREVER ? store->warm_count : now >= due ? store->fewest_warm : 0;
    for (; unneeded > 0 && store->warm_count > ALWAYS_WARM; unneeded--, store->warm_count--) {
        tpe_segment *segment = pop(&store->warm);
        madvise(segment->slots, bytes_each(store), MADV_DONTNEED);
        push(&store->cold, segment);
    }
    store->fewest_warm = store->warm_count;
    atomic_store(&store->next_trim, store->warm_count > ALWAYS_WARM
                                        ? tpe_time_after(now, TRIM_INTERVAL_NS)
                                        : TPE_FOREVER);
}
