#include "bench/model/backlog.h"

enum { MOST_STORED = 1 << 17 };

model_backlog backlog_new(const workload_spec *spec, bool by_priority,
                          const arrival_stream *source) {
    unsigned levels = by_priority ? MAX(spec->priorities, 1) : 1;
    return (model_backlog){.spec = spec,
                           .levels = levels,
                           .rings = g_new0(backlog_ring, levels),
                           .source = levels == 1 ? source : NULL};
}

void backlog_clear(model_backlog *backlog) {
    for (unsigned i = 0; i < backlog->levels; i++)
        g_free(backlog->rings[i].slots);
    g_free(backlog->rings);
}

static void ring_add(backlog_ring *ring, arrival task) {
    if (ring->count == ring->room) {
        size_t room = MAX(16, 2 * ring->room);
        ring->slots = g_renew(arrival, ring->slots, room);
        memcpy(ring->slots + ring->room, ring->slots, ring->first * sizeof *ring->slots);
        ring->room = room;
    }
    ring->slots[(ring->first + ring->count++) & (ring->room - 1)] = task;
}

void backlog_add(model_backlog *backlog, arrival task) {
    backlog->length++;
    if (backlog->source && backlog->length > MOST_STORED)
        return;
    if (backlog->source && backlog->length == MOST_STORED)
        backlog->unstored = *backlog->source;
    unsigned level = backlog->levels > 1 ? generate_priority(backlog->spec, task.number) : 0;
    backlog->lowest_level = MIN(backlog->lowest_level, level);
    ring_add(&backlog->rings[level], task);
}

arrival backlog_take(model_backlog *backlog) {
    while (backlog->rings[backlog->lowest_level].count == 0)
        backlog->lowest_level++;
    backlog_ring *ring = &backlog->rings[backlog->lowest_level];
    arrival task = ring->slots[ring->first], next;
    ring->first = (ring->first + 1) & (ring->room - 1);
    ring->count--;
    if (--backlog->length >= MOST_STORED && backlog->source &&
        arrival_stream_next(&backlog->unstored, &next))
        ring_add(ring, next);
    return task;
}
