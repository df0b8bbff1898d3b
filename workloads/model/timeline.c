#include "workloads/model/timeline.h"

#include <glib.h>

/* Sampling wakes a thread and may take the pool's lock, so it is kept rare. */
enum { POINTS_PER_DURATION = 100, SHORTEST_INTERVAL_NS = 2000000 };

void timeline_init(workload_timeline *timeline, int64_t duration_ns) {
    timeline->duration_ns = duration_ns;
    timeline->interval_ns = MAX(duration_ns / POINTS_PER_DURATION, SHORTEST_INTERVAL_NS);
    timeline->thinned = false;
    timeline->count = 0;
}

int64_t timeline_next_ns(const workload_timeline *timeline) {
    if (timeline->count == 0)
        return 0;
    int64_t last_ns = timeline->points[timeline->count - 1].at_ns;
    return (last_ns / timeline->interval_ns + 1) * timeline->interval_ns;
}

void timeline_add(workload_timeline *timeline, timeline_point point) {
    if (timeline->count == TIMELINE_MAX_POINTS) {
        timeline->grew = timeline_backlog_grows(timeline);
        timeline->thinned = true;
        timeline->count /= 2;
        timeline->interval_ns *= 2;
        for (size_t i = 1; i < timeline->count; i++)
            timeline->points[i] = timeline->points[2 * i];
    }
    timeline->points[timeline->count++] = point;
}

/* Compares the shortest queue in each quarter of the run: a burst or a stall raises the longest,
 * but only a load that the pool cannot carry keeps raising the shortest. */
bool timeline_backlog_grows(const workload_timeline *timeline) {
    if (timeline->thinned)
        return timeline->grew;
    uint64_t shortest[4] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    uint64_t offered = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        const timeline_point *point = &timeline->points[i];
        if (point->at_ns >= timeline->duration_ns)
            break;
        int64_t quarter = 4 * point->at_ns / timeline->duration_ns;
        shortest[quarter] = MIN(shortest[quarter], point->queue_length);
        offered = point->offered;
    }
    uint64_t early = MAX(shortest[0], shortest[1]);
    if (early == UINT64_MAX || shortest[3] == UINT64_MAX)
        return false;
    uint64_t noise = MAX(8, offered / 200);
    return shortest[3] > shortest[2] && shortest[3] > early + noise;
}
