/* Threads in order of the time at which each is next due: a binary heap, inlined because the
 * model spends most of its time here. All zeroes is empty. */
#ifndef BENCH_SIMULATE_MODEL_AGENDA_H
#define BENCH_SIMULATE_MODEL_AGENDA_H

#include <glib.h>
#include <math.h>

struct model_thread;

typedef struct {
    double at;
    struct model_thread *thread;
} appointment;

typedef struct {
    appointment *heap;
    size_t count, room;
} agenda;

static inline double agenda_next(const agenda *self) {
    return self->count ? self->heap[0].at : INFINITY;
}

static inline void agenda_rise(agenda *self, size_t hole, appointment entry) {
    for (; hole > 0 && entry.at < self->heap[(hole - 1) / 2].at; hole = (hole - 1) / 2)
        self->heap[hole] = self->heap[(hole - 1) / 2];
    self->heap[hole] = entry;
}

static inline void agenda_add(agenda *self, double at, struct model_thread *thread) {
    if (self->count == self->room) {
        self->room = MAX(64, 2 * self->room);
        self->heap = g_renew(appointment, self->heap, self->room);
    }
    agenda_rise(self, self->count++, (appointment){at, thread});
}

/* Sinks the hole to a leaf and lets the last entry rise from there, which needs no branch that
 * depends on the times. */
static inline struct model_thread *agenda_take(agenda *self) {
    struct model_thread *first = self->heap[0].thread;
    size_t count = --self->count, hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        child += self->heap[child + 1].at < self->heap[child].at;
        self->heap[hole] = self->heap[child];
    }
    if (hole < count)
        agenda_rise(self, hole, self->heap[count]);
    return first;
}

#endif
