#include "workloads/log/analysis/closed_loop.h"

#include "workloads/log/analysis/trend.h"
#include "workloads/mix.h"

#include <stdlib.h>

enum {
    LEAST_VISITS = 40,
    MOST_VISITS = 40000, /* from the middle of the log, clear of a ramp at either end */
    ROUNDS = 4,          /* each caller must come back this often to be seen */
    PROBES = 96,
    LEAST_SHUFFLED = 8,
    SHUFFLE_SEED = 0xc105ed,
};

/* Shuffling leaves an open loop as it was, give or take a half. */
static const double least_loosening = 2.5;
/* Callers who pause at random send like a Poisson stream, whose counts have a variance equal to
 * their mean. Outside this range, a timetable or bursts tie arrivals to the number in flight. */
static const double least_dispersion = 0.7, most_dispersion = 1.5;
/* Below this response of the rate to the number in flight, callers are as good as an open loop. */
static const double least_elasticity = 0.25;

static int ascending(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* With each duration given to another visit among the same `among`; 1 leaves them in place. */
static int64_t *sorted_ends(const visit_list *visits, size_t among) {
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

typedef struct {
    unsigned callers;
    double jitter_ns;
} pacing;

/* With n callers and a fixed pause, the ith end brings arrival i + n. Finds the n for which that
 * pause is steadiest. */
static pacing steadiest_pacing(const visit_list *visits, const int64_t *ends_ns) {
    size_t most = visits->count / ROUNDS, stride = MAX(2 * most / PROBES, 1);
    size_t probes[PROBES], count = MIN(PROBES, 2 * most);
    for (size_t i = 0; i < count; i++)
        probes[i] = most + i * stride + mix_nth(SHUFFLE_SEED, i) % stride;
    pacing best = {0, INFINITY};
    for (unsigned callers = 1; callers < most; callers++) {
        double change_ns = 0, last_ns = 0;
        for (size_t i = 0; i < count; i++) {
            double pause_ns =
                (double)(visits->at[probes[i] + callers].start_ns - ends_ns[probes[i]]);
            change_ns += i > 0 ? fabs(pause_ns - last_ns) : 0;
            last_ns = pause_ns;
        }
        if (change_ns / (double)count < best.jitter_ns)
            best = (pacing){callers, change_ns / (double)count};
    }
    return best;
}

/* Even arrivals with even durations look the same, so the steadiness must depend on which request
 * had which duration. */
static unsigned callers_with_fixed_pause(const visit_list *visits, const int64_t *ends_ns) {
    pacing found = steadiest_pacing(visits, ends_ns);
    g_autofree int64_t *shuffled_ns = sorted_ends(visits, MAX(found.callers, LEAST_SHUFFLED));
    double chance_ns = steadiest_pacing(visits, shuffled_ns).jitter_ns;
    return chance_ns > least_loosening * found.jitter_ns ? found.callers : 0;
}

/* Those in flight cannot send, so the rate falls in proportion, to none when all are. */
static unsigned callers_with_random_pause(const visit_list *visits, const int64_t *ends_ns) {
    int64_t from_ns = visits->at[visits->count / ROUNDS / 2].start_ns,
            to_ns = visits->at[visits->count - 1].start_ns;
    int64_t tick_ns = MAX(visits->resolution_ns, 1);
    int64_t step_ns = ((to_ns - from_ns) / (int64_t)visits->count / tick_ns + 1) * tick_ns;
    trend arrivals = {0}; /* in a step, against those in flight as it begins */
    size_t started = 0, ended = 0;
    for (int64_t now_ns = from_ns; now_ns + step_ns < to_ns; now_ns += step_ns) {
        while (visits->at[started].start_ns <= now_ns)
            started++;
        while (ended < started && ends_ns[ended] <= now_ns)
            ended++;
        size_t next = started;
        while (visits->at[next].start_ns <= now_ns + step_ns)
            next++;
        trend_add(&arrivals, (double)(started - ended), (double)(next - started));
    }
    if (!trend_surely_below(&arrivals, 0))
        return 0;
    double dispersion = trend_unexplained(&arrivals) / arrivals.mean_y;
    double pausing = arrivals.mean_y / -trend_slope(&arrivals);
    bool is_closed = dispersion > least_dispersion && dispersion < most_dispersion &&
                     arrivals.mean_x > least_elasticity * pausing;
    return is_closed ? (unsigned)lround(arrivals.mean_x + pausing) : 0;
}

/* Each starts soon after the last has ended. */
static bool is_one_by_one(const visit_list *visits) {
    enum { LEAST_ONE_BY_ONE = 20 };        /* fewer can fail to overlap by chance */
    static const double rounding_ns = 2e6; /* of JMeter's two clocks */
    if (visits->count < LEAST_ONE_BY_ONE)
        return false;
    const visit *last = visits->at + visits->count - 1;
    for (const visit *one = visits->at; one < last; one++)
        if ((double)(visit_end_ns(one) - one[1].start_ns) > fmin(rounding_ns, one->ns / 4))
            return false;
    return visits_mean_ns(visits->at, visits->count) * (double)visits->count >
           least_elasticity * (double)(last->start_ns - visits->at->start_ns);
}

unsigned closed_loop_callers(const visit_list *visits) {
    if (is_one_by_one(visits))
        return 1;
    if (visits->count < LEAST_VISITS)
        return 0;
    visit_list middle = *visits;
    middle.count = MIN(visits->count, MOST_VISITS);
    middle.at += (visits->count - middle.count) / 2;
    g_autofree int64_t *ends_ns = sorted_ends(&middle, 1);
    unsigned callers = callers_with_fixed_pause(&middle, ends_ns);
    return callers ? callers : callers_with_random_pause(&middle, ends_ns);
}
