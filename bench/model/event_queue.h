/* Events in order of time: a binary heap, inlined because the model spends most of its time here.
 * An event that is added ahead of all others, as a wake-up usually is, waits outside the heap. */
#ifndef BENCH_MODEL_EVENT_QUEUE_H
#define BENCH_MODEL_EVENT_QUEUE_H

#include <glib.h>
#include <math.h>

typedef enum {
    EVENT_RESIZE,  /* of a pool */
    EVENT_SAMPLE,  /* of a pool's sizer */
    EVENT_PAUSE,   /* of the CPUs: one begins or ends */
    EVENT_STUCK,   /* of the service: its pools may have been stuck for long enough */
    EVENT_TIMEOUT, /* of the callers: the earliest deadline may have passed */
    EVENT_SUBMIT,  /* of one caller, who has thought or waited to retry; the rest are of a thread */
    EVENT_POLL,    /* a worker has woken, and looks in the queue */
    EVENT_RETURN,  /* a worker has answered its client, and looks in the queue */
    EVENT_BEGIN,   /* a thread has its task */
    EVENT_GRANTED, /* it has the resource that its step waited for */
    EVENT_STEP_DONE, /* its work, its sleep or its call is over */
    EVENT_CALL_ON,   /* it has run a task of its own call, and submits the rest */
} event_kind;

/* Part of what it happens to, and so pending at most once. It must last as long as its queue. */
typedef struct {
    event_kind kind;
    double at; /* NAN once taken or cancelled */
} model_event;

typedef struct {
    double at; /* if not its event's, the entry was cancelled */
    model_event *event;
} event_entry;

typedef struct {
    size_t count;       /* of pending events */
    double next_at;     /* INFINITY when there is none */
    model_event *ahead; /* if not NULL, the one due at next_at */
    event_entry *heap;  /* from [1]; [0] is earlier than all. The owner frees it */
    size_t in_heap, room;
} event_queue;

static inline event_queue event_queue_new(void) {
    return (event_queue){.next_at = INFINITY};
}

/* Member by member: one wide load of what two stores have just written stalls the processor. */
static inline void event_entry_copy(event_entry *to, const event_entry *from) {
    to->at = from->at;
    to->event = from->event;
}

static inline void event_heap_rise(event_entry *heap, size_t hole, event_entry entry) {
    for (; entry.at < heap[hole / 2].at; hole /= 2)
        event_entry_copy(&heap[hole], &heap[hole / 2]);
    event_entry_copy(&heap[hole], &entry);
}

static inline void event_heap_push(event_queue *self, event_entry entry) {
    if (G_UNLIKELY(self->in_heap == self->room)) {
        self->room = MAX(64, 2 * self->room);
        self->heap = g_renew(event_entry, self->heap, self->room + 1);
        self->heap[0].at = -INFINITY;
    }
    event_heap_rise(self->heap, ++self->in_heap, entry);
}

/* Sinks the hole to a leaf and lets the last entry rise from there, which needs no branch that
 * depends on the times. */
static inline model_event *event_heap_pop(event_queue *self) {
    event_entry *heap = self->heap;
    model_event *first = heap[1].event;
    size_t last = self->in_heap--, hole = 1;
    for (size_t child = 2; child < last; hole = child, child = 2 * hole) {
        child += heap[child + 1].at < heap[child].at;
        event_entry_copy(&heap[hole], &heap[child]);
    }
    if (hole < last)
        event_heap_rise(heap, hole, heap[last]);
    return first;
}

static inline void event_queue_add(event_queue *self, model_event *event, event_kind kind,
                                   double at) {
    *event = (model_event){kind, at};
    self->count++;
    if (at >= self->next_at) {
        event_heap_push(self, (event_entry){at, event});
        return;
    }
    if (self->ahead)
        event_heap_push(self, (event_entry){self->next_at, self->ahead});
    self->ahead = event;
    self->next_at = at;
}

/* The event must be pending. Its entry stays in the heap until it comes to the top. */
static inline void event_queue_cancel(event_queue *self, model_event *event) {
    event->at = NAN;
    self->count--;
    if (self->ahead && self->ahead != event)
        return;
    self->ahead = NULL;
    while (G_UNLIKELY(self->in_heap > self->count) && self->heap[1].at != self->heap[1].event->at)
        event_heap_pop(self);
    self->next_at = self->in_heap ? self->heap[1].at : INFINITY;
}

static inline model_event *event_queue_take(event_queue *self) {
    model_event *first = self->ahead ? self->ahead : event_heap_pop(self);
    self->ahead = NULL;
    event_queue_cancel(self, first);
    return first;
}

#endif
