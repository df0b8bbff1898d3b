#include "workloads/log/analysis/visits.h"

#include "workloads/mix.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

/* Rounding moves a block's edge by one step of the clock. */
enum { LEAST_STEPS_IN_BLOCK = 2 };
enum { SHUFFLE_SEED = 0xc105ed };

double visits_mean_ns(const visit *first, size_t count) {
    double total_ns = 0;
    for (size_t i = 0; i < count; i++)
        total_ns += first[i].ns;
    return total_ns / (double)MAX(count, 1);
}

bool visits_lack_order(const visit_list *visits) {
    /* A finer clock blurs the order no more than a network does. */
    static const int64_t finest_coarse_ns = 100000000;
    return visits->resolution_ns >= finest_coarse_ns;
}

GArray *visits_in_blocks(const visit_list *visits, size_t least_count, double least_ns) {
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(visit_block));
    least_ns = fmax(least_ns, (double)MAX(LEAST_STEPS_IN_BLOCK * visits->resolution_ns, 1));
    for (size_t first = 0, next = 1; next < visits->count; next++) {
        visit_block block = {first, next - first,
                             (double)(visits->at[next].start_ns - visits->at[first].start_ns), 0};
        if (block.count < least_count || block.span_ns < least_ns)
            continue;
        block.mean_ns = visits_mean_ns(visits->at + first, block.count);
        g_array_append_val(blocks, block);
        first = next;
    }
    return blocks;
}

/* The first visit after the ith that starts once it has ended. Most are near, so the search widens
 * from there. */
static size_t first_not_met(const visit_list *visits, size_t i) {
    int64_t end_ns = visit_end_ns(&visits->at[i]);
    size_t low = i + 1, width = 16;
    for (; low + width <= visits->count && visits->at[low + width - 1].start_ns < end_ns;
         width *= 2)
        low += width;
    for (width /= 2; width > 0; width /= 2) {
        bool met = low + width <= visits->count && visits->at[low + width - 1].start_ns < end_ns;
        low += met * width;
    }
    return low;
}

uint32_t *visits_in_flight(const visit_list *visits) {
    uint32_t *counts = g_new0(uint32_t, visits->count + 1);
    for (size_t i = 0; i < visits->count; i++)
        counts[first_not_met(visits, i)]++;
    uint32_t ended = 0;
    for (size_t i = 0; i < visits->count; i++) {
        ended += counts[i];
        counts[i] = (uint32_t)i - ended;
    }
    return counts;
}

static int ascending(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t *visits_sorted_ends(const visit_list *visits, size_t among) {
    int64_t *ends_ns = g_new0(int64_t, visits->count);
    for (size_t i = 0; i < visits->count; i++) {
        size_t other = i - mix_nth(SHUFFLE_SEED, i) % (i % among + 1);
        ends_ns[i] = ends_ns[other];
        ends_ns[other] = (int64_t)visits->at[i].ns;
    }
    for (size_t i = 0; i < visits->count; i++)
        ends_ns[i] += visits->at[i].start_ns;
    qsort(ends_ns, visits->count, sizeof *ends_ns, ascending);
    return ends_ns;
}

static void replace_least(int64_t *heap, size_t size, int64_t value) {
    size_t hole = 0;
    for (size_t child = 1; child < size; child = 2 * hole + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= value)
            break;
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = value;
}

float *visits_fifo_waits(const visit_list *visits, unsigned threads) {
    size_t size = CLAMP(threads, 1, MAX(visits->count, 1));
    g_autofree int64_t *free_at_ns = g_new0(int64_t, size); /* a heap of the latest ends */
    float *waits_ns = g_new0(float, visits->count + 1);
    for (size_t i = 0; i < visits->count; i++) {
        const visit *one = &visits->at[i];
        waits_ns[i] = (float)MAX(free_at_ns[0] - one->start_ns, 0);
        if (visit_end_ns(one) > free_at_ns[0])
            replace_least(free_at_ns, size, visit_end_ns(one));
    }
    return waits_ns;
}

double quantile_of(double *values, size_t count, double share) {
    if (count == 0)
        return 0;
    gsl_sort(values, 1, count);
    return values[(size_t)lround(share * (double)(count - 1))];
}
