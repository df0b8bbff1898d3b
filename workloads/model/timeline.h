/* A pool's state over time, in fixed memory: when full, it keeps every other point. */
#ifndef WORKLOADS_MODEL_TIMELINE_H
#define WORKLOADS_MODEL_TIMELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TIMELINE_MAX_POINTS = 128 };

typedef struct {
    int64_t at_ns; /* from the end of the warm-up */
    /* Of all pools together. */
    uint64_t pool_size;
    uint64_t queue_length;
    uint64_t in_hand; /* unfinished tasks, and with a rate or a log the open requests too */
    /* Running totals. */
    uint64_t offered;
    uint64_t rejected; /* refused or dropped */
    /* Requests that have ended since the warm-up did, whenever they were due. */
    uint64_t answered, unanswered;
} timeline_point;

typedef struct {
    int64_t duration_ns;
    int64_t interval_ns;
    bool thinned;
    bool grew; /* judged before thinning, which leaves too few points to tell */
    size_t count;
    timeline_point points[TIMELINE_MAX_POINTS];
} workload_timeline;

void timeline_init(workload_timeline *timeline, int64_t duration_ns);

/* When the next point is wanted. */
int64_t timeline_next_ns(const workload_timeline *timeline);

void timeline_add(workload_timeline *timeline, timeline_point point);

/* Whether the queue grew through the run, as opposed to swelling and draining. */
bool timeline_backlog_grows(const workload_timeline *timeline);

#endif
