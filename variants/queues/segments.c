#include "variants/queues/segments.h"

#include "executor/threads/clock.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE /* in headers from glibc 2.35 */
#define MADV_POPULATE_WRITE 23
#endif

enum {
    ALWAYS_WARM = 4,
    /* Faulting pages in again costs more than the tasks that fill them, so a backlog that comes and
     * goes keeps its memory. */
    TRIM_INTERVAL_NS = 250000000,
};

static size_t bytes_each(const tpe_segment_store *store) {
    return store->slots_each * TPE_BYTES_PER_SLOT;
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

static void unmap_segments(const tpe_segment_store *store, tpe_segment *first, size_t count) {
    munmap(first->slots, count * bytes_each(store));
    free(first);
}

/* Adds cold segments. NULL if out of memory. */
static tpe_segment *map_segments(tpe_segment_store *store, size_t count) {
    char *slots = mmap(NULL, count * bytes_each(store), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return NULL;
    tpe_segment *segments = calloc(count, sizeof *segments);
    if (!segments) {
        munmap(slots, count * bytes_each(store));
        return NULL;
    }
    while (count-- > 0) {
        segments[count].slots = (tpe_slot *)(slots + count * bytes_each(store));
        push(&store->cold, &segments[count]);
    }
    return segments;
}

bool tpe_segments_init(tpe_segment_store *store, size_t slots_each, size_t reserve_count) {
    *store = (tpe_segment_store){
        .slots_each = slots_each, .reserve_count = reserve_count, .next_trim = TPE_FOREVER};
    if (reserve_count > 0)
        store->reserve = map_segments(store, reserve_count);
    return reserve_count == 0 || store->reserve;
}

static void unmap_chain(const tpe_segment_store *store, tpe_segment *chain) {
    while (chain)
        unmap_segments(store, pop(&chain), 1);
}

void tpe_segments_destroy(tpe_segment_store *store, tpe_segment *in_use) {
    if (store->reserve) {
        unmap_segments(store, store->reserve, store->reserve_count);
    } else {
        unmap_chain(store, in_use);
        unmap_chain(store, store->warm);
        unmap_chain(store, store->cold);
    }
}

static tpe_segment *take_cold(tpe_segment_store *store) {
    if (!store->cold && (store->reserve || !map_segments(store, 1)))
        return NULL;
    /* Only a hint. Without it a taker's read maps the zero page, and the offer's write then pays
     * for a second fault and a TLB shootdown. */
    madvise(store->cold->slots, bytes_each(store), MADV_POPULATE_WRITE);
    return pop(&store->cold);
}

tpe_segment *tpe_segment_take(tpe_segment_store *store) {
    if (!store->warm)
        return take_cold(store);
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
