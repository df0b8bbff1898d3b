/* Threads in order of the time at which each is next due: a binary heap, inlined because the
 * model spends most of its time here. A thread that is added ahead of all others, as one that wakes
 * usually is, waits outside the heap. */
#ifndef BENCH_MODEL_AGENDA_H
#define BENCH_MODEL_AGENDA_H

#include <glib.h>
#include <math.h>

struct model_thread;

typedef struct {
    double at;
    struct model_thread *thread;
} appointment;

typedef struct {
    size_t count;
    double next_at;             /* INFINITY when empty */
    struct model_thread *ahead; /* if not NULL, the one due at next_at */
    appointment *heap;
    size_t in_heap, room;
} agenda;

static inline agenda agenda_new(void) {
    return (agenda){.next_at = INFINITY};
}

static inline void agenda_clear(agenda *self) {
    g_free(self->heap);
}

static inline void agenda_rise(agenda *self, size_t hole, appointment entry) {
    for (; hole > 0 && entry.at < self->heap[(hole - 1) / 2].at; hole = (hole - 1) / 2)
        self->heap[hole] = self->heap[(hole - 1) / 2];
    self->heap[hole] = entry;
}

static inline void agenda_push(agenda *self, appointment entry) {
    if (self->in_heap == self->room) {
        self->room = MAX(64, 2 * self->room);
        self->heap = g_renew(appointment, self->heap, self->room);
    }
    agenda_rise(self, self->in_heap++, entry);
}

/* Sinks the hole to a leaf and lets the last entry rise from there, which needs no branch that
 * depends on the times. */
static inline struct model_thread *agenda_pop(agenda *self) {
    struct model_thread *first = self->heap[0].thread;
    size_t count = --self->in_heap, hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        child += self->heap[child + 1].at < self->heap[child].at;
        self->heap[hole] = self->heap[child];
    }
    if (hole < count)
        agenda_rise(self, hole, self->heap[count]);
    return first;
}

static inline void agenda_add(agenda *self, double at, struct model_thread *thread) {
    self->count++;
    if (at >= self->next_at) {
        agenda_push(self, (appointment){at, thread});
        return;
    }
    if (self->ahead)
        agenda_push(self, (appointment){self->next_at, self->ahead});
    self->ahead = thread;
    self->next_at = at;
}

static inline struct model_thread *agenda_take(agenda *self) {
    struct model_thread *first = self->ahead ? self->ahead : agenda_pop(self);
    self->count--;
    self->ahead = NULL;
    self->next_at = self->in_heap ? self->heap[0].at : INFINITY;
    return first;
}

#endif
