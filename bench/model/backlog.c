#include "bench/model/backlog.h"

enum { MOST_STORED = 1 << 17 };

model_backlog backlog_new(model_scheduler *scheduler, const workload_spec *spec, bool by_priority,
                          const arrival_stream *source) {
    unsigned levels = by_priority ? MAX(spec->priorities, 1) : 1;
    return (model_backlog){.scheduler = scheduler,
                           .spec = spec,
                           .levels = levels,
                           .rings = g_new0(backlog_ring, levels),
                           .source = levels == 1 ? source : NULL};
}

void backlog_clear(model_backlog *backlog) {
    for (unsigned i = 0; i < backlog->levels; i++)
        g_free(backlog->rings[i].slots);
    g_free(backlog->rings);
}

__attribute__((noinline)) static void ring_grow(model_backlog *backlog, backlog_ring *ring) {
    size_t room = MAX(16, 2 * ring->room);
    scheduler_use_memory(backlog->scheduler, (room - ring->room) * sizeof *ring->slots);
    ring->slots = g_renew(model_task, ring->slots, room);
    memcpy(ring->slots + ring->room, ring->slots, ring->first * sizeof *ring->slots);
    ring->room = room;
}

static void ring_add(model_backlog *backlog, backlog_ring *ring, const model_task *task) {
    if (G_UNLIKELY(ring->count == ring->room))
        ring_grow(backlog, ring);
    ring->slots[(ring->first + ring->count++) & (ring->room - 1)] = *task;
}

void backlog_add(model_backlog *backlog, const model_task *task) {
    backlog->length++;
    if (backlog->source && backlog->length > MOST_STORED)
        return;
    if (backlog->source && backlog->length == MOST_STORED)
        backlog->unstored = *backlog->source;
    unsigned level = 0;
    if (G_UNLIKELY(backlog->levels > 1)) {
        level = generate_priority(backlog->spec, task->id);
        backlog->lowest_level = MIN(backlog->lowest_level, level);
    }
    ring_add(backlog, &backlog->rings[level], task);
}

__attribute__((noinline)) static void store_one_more(model_backlog *backlog, backlog_ring *ring) {
    arrival next;
    if (arrival_stream_next(&backlog->unstored, &next))
        ring_add(backlog, ring,
                 &(model_task){.id = next.number,
                               .due_ns = next.due_ns,
                               .class_index = generate_class(backlog->spec, next.number),
                               .measured = next.due_ns >= workload_start_ns(backlog->spec)});
}

model_task backlog_take(model_backlog *backlog) {
    while (G_UNLIKELY(backlog->levels > 1) && backlog->rings[backlog->lowest_level].count == 0)
        backlog->lowest_level++;
    backlog_ring *ring = &backlog->rings[backlog->lowest_level];
    model_task task = ring->slots[ring->first];
    ring->first = (ring->first + 1) & (ring->room - 1);
    ring->count--;
    if (--backlog->length >= MOST_STORED && backlog->source)
        store_one_more(backlog, ring);
    return task;
}
