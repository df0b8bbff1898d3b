#include "workloads/log/analysis/stall.h"

#include <math.h>

/* A stall is a silence that would have held this many answers, and outlasts this much work. */
enum { LEAST_ANSWERS_MISSED = 20, LEAST_WORK_TIMES = 2 };

static void note_clear(stalls *found, size_t first, size_t end) {
    if (end > first + found->clear_count) {
        found->clear_first = first;
        found->clear_count = end - first;
    }
}

stalls stalls_find(const visit_list *visits, double work_ns) {
    g_autofree int64_t *ends_ns = visits_sorted_ends(visits, 1);
    double usual_gap_ns =
        (double)(ends_ns[visits->count - 1] - visits->at->start_ns) / (double)visits->count;
    double least_ns = fmax(LEAST_ANSWERS_MISSED * usual_gap_ns, LEAST_WORK_TIMES * work_ns) +
                      (double)visits->resolution_ns;
    stalls found = {0};
    size_t clear = 0, oldest = 0; /* the first visit after the last stall; the first in flight */
    for (size_t i = 1; i < visits->count; i++) {
        while (visit_end_ns(&visits->at[oldest]) < ends_ns[i])
            oldest++;
        double silent_ns = (double)(ends_ns[i] - MAX(ends_ns[i - 1], visits->at[oldest].start_ns));
        if (silent_ns <= least_ns)
            continue;
        /* One long request in a lull is no stall. */
        size_t started = MAX(clear, oldest);
        while (started < visits->count && visits->at[started].start_ns < ends_ns[i])
            started++;
        if (started < i + LEAST_ANSWERS_MISSED / 2)
            continue;
        found.longest_ns = fmax(found.longest_ns, silent_ns);
        note_clear(&found, clear, oldest);
        clear = started;
    }
    note_clear(&found, clear, visits->count);
    return found;
}
