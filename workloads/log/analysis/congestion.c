/* Many requests in flight prove nothing: bursts and heavy tails do that to a healthy service, and
 * so does a slow spell. Congestion is when what was already in flight decides a new request's
 * duration. Two tests look for it, one request by request and one over the log's course. */
#include "workloads/log/analysis/congestion.h"

#include "workloads/log/analysis/trend.h"

enum {
    LEAST_VISITS = 30, /* below this, a chance pattern looks like a law */
    SAMPLES = 4000,    /* enough to place a quantile of one in a hundred */
    /* Bounds the work of counting at this many steps a visit, however long the backlog. */
    MOST_STEPS_PER_VISIT = 32,
    BLOCKS = 48,
    LEAST_RISES = 3,     /* from one slow block to a slower; a cold start only falls */
    LEAST_IN_BLOCK = 50, /* whose median is then within about a fifth */
    MOST_MEDIAN_SAMPLES = 500,
};

/* The rest may jump the queue, as one request in 130 does on a starved Tomcat. */
static const double orderly_share = 0.98;
/* Of the mean duration: a faster answer may never have met the pool, like a proxy's own files. */
static const double instant_share = 0.02;

unsigned congestion_least_threads(const visit_list *visits, double share, int64_t slack_ns) {
    double instant_ns = instant_share * visits_mean_ns(visits->at, visits->count);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) passed = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0, sampled = 0; i < visits->count; i++) {
        const visit *one = &visits->at[i];
        int64_t end_ns = visit_end_ns(one);
        if (i >= sampled && one->ns >= instant_ns) {
            unsigned in_flight = 0;
            double later = 0;
            for (unsigned j = 0; j < ends->len; j++) {
                int64_t other_ns = g_array_index(ends, int64_t, j);
                later += other_ns > end_ns + slack_ns;
                g_array_index(ends, int64_t, in_flight) = other_ns;
                in_flight += other_ns > one->start_ns;
            }
            g_array_set_size(ends, in_flight);
            g_array_append_val(passed, later);
            sampled = i + 1 + MAX(visits->count / SAMPLES, in_flight / MOST_STEPS_PER_VISIT);
        }
        g_array_append_val(ends, end_ns);
    }
    return 1 + (unsigned)quantile_of((double *)(void *)passed->data, passed->len, share);
}

/* ---- Request by request ---- */

/* A service whose even durations drift also keeps its order. But its ends follow the gaps between
 * its arrivals, where a queue's come at the pace of its threads. */
static bool ends_follow_arrivals(const visit_list *visits, const float *waits_ns, size_t apart) {
    enum { LEAST_SEPARATE_PAIRS = 40 }; /* with fewer, two random walks agree by chance */
    if (apart > visits->count / LEAST_SEPARATE_PAIRS)
        return false;
    trend ends = {0};
    for (size_t i = 0; i + apart < visits->count; i++) {
        const visit *one = &visits->at[i], *later = one + apart;
        double gap_ns = (double)(later->start_ns - one->start_ns);
        if (gap_ns < waits_ns[i])
            trend_add(&ends, gap_ns, (double)(visit_end_ns(later) - visit_end_ns(one)));
    }
    return trend_slope(&ends) > WAIT_SHOWS_SLOPE && trend_surely_above(&ends, 0);
}

/* Those that came before any answer are slow together in a cold start, with no queue. */
static size_t count_opening(const visit_list *visits) {
    enum { MOST_OPENING_PART = 4 }; /* so that a backlog from before the log leaves enough */
    size_t count = 0;
    for (int64_t first_end_ns = INT64_MAX;
         count < visits->count / MOST_OPENING_PART && visits->at[count].start_ns < first_end_ns;
         count++)
        first_end_ns = MIN(first_end_ns, visit_end_ns(&visits->at[count]));
    return count;
}

/* The wait that the rule gives a request depends only on earlier ones. So a healthy service's
 * durations are unrelated to it, and a queue's rise with it one for one. */
static double queue_ceiling_per_s(const visit_list *visits) {
    unsigned threads = congestion_least_threads(visits, orderly_share, 0);
    g_autofree float *waits_ns = visits_fifo_waits(visits, threads);
    trend durations = {0};
    double waiters = 0, served_ns = 0;
    for (size_t i = MAX(threads, count_opening(visits)); i < visits->count; i++) {
        trend_add(&durations, waits_ns[i], visits->at[i].ns);
        waiters += waits_ns[i] > 0;
        served_ns += waits_ns[i] > 0 ? fmaxf(visits->at[i].ns - waits_ns[i], 0) : 0;
    }
    double slope = fmin(trend_slope(&durations), 1);
    if (waiters < LEAST_VISITS || served_ns <= 0 || slope < WAIT_SHOWS_SLOPE ||
        !trend_surely_above(&durations, 0) ||
        slope * durations.mean_x < NOTABLE_WAITING_SHARE * durations.mean_y)
        return 0;
    /* Rounding makes waits of a step or two, adds the same steps to durations, and hides from the
     * last test whether ends follow arrivals. */
    bool lacks_order = visits_lack_order(visits);
    double step_ns = (double)visits->resolution_ns;
    double wait_ns = durations.mean_x * durations.count / waiters;
    if (wait_ns < (lacks_order ? 2 : 4) * step_ns ||
        (!lacks_order && durations.yy < step_ns * step_ns * durations.count))
        return 0;
    double per_ns = threads * waiters / served_ns;
    double queue_length = per_ns * wait_ns;
    if (!lacks_order && ends_follow_arrivals(visits, waits_ns, 1 + (size_t)(queue_length / 2)))
        return 0;
    return 1e9 * per_ns;
}

/* ---- Over the log's course ---- */

/* Blocks whose median is this many times the calm one are slow beyond chance. */
static const double slow_factor = 2;
/* A backlog builds and drains, where a slow spell has one level: the quartiles are this far apart.
 */
static const double least_swell = 1.25;
/* Of that spread: noise jumps by more from block to block, and a backlog moves by less. */
static const double most_step_share = 0.5;
/* A rate differs from another, beyond the noise of blocks, by this factor. */
static const double other_rate = 1.2;

static double median_ns(const visit_list *visits, const visit_block *block) {
    double sample[MOST_MEDIAN_SAMPLES];
    size_t count = MIN(block->count, MOST_MEDIAN_SAMPLES);
    for (size_t i = 0; i < count; i++)
        sample[i] = visits->at[block->first + i * block->count / count].ns;
    return quantile_of(sample, count, 0.5);
}

typedef struct {
    double count, span_ns;
} tally;

static double per_s(tally sum) {
    return sum.span_ns > 0 ? 1e9 * sum.count / sum.span_ns : 0;
}

/* Finds what keeps no order: a shared CPU, or any queue behind stamps in whole seconds. */
static double swell_ceiling_per_s(const visit_list *visits) {
    g_autoptr(GArray) blocks =
        visits_in_blocks(visits, MAX(visits->count / BLOCKS, LEAST_IN_BLOCK), 0);
    const visit_block *block = (visit_block *)(void *)blocks->data;
    double levels_ns[2 * BLOCKS], slow_ns[2 * BLOCKS], calm_ns = INFINITY;
    for (unsigned i = 0; i < blocks->len; i++) {
        levels_ns[i] = median_ns(visits, &block[i]);
        calm_ns = fmin(calm_ns, levels_ns[i]);
    }
    tally calm = {0}, building = {0}, finished = {0};
    size_t slow = 0, rises = 0;
    double most_in_flight = 0, steps_ns = 0;
    for (unsigned i = 0; i < blocks->len; i++) {
        if (levels_ns[i] <= slow_factor * calm_ns) {
            calm = (tally){calm.count + (double)block[i].count, calm.span_ns + block[i].span_ns};
            continue;
        }
        slow_ns[slow++] = levels_ns[i];
        most_in_flight =
            fmax(most_in_flight, levels_ns[i] * (double)block[i].count / block[i].span_ns);
        if (i + 1 == blocks->len || levels_ns[i + 1] <= slow_factor * calm_ns)
            continue;
        /* A block's ends are as much further apart than its starts as its durations grew. */
        double growth_ns = levels_ns[i + 1] - levels_ns[i], count = (double)block[i].count;
        finished = (tally){finished.count + count, finished.span_ns + block[i].span_ns + growth_ns};
        steps_ns += fabs(growth_ns);
        rises += growth_ns > 0;
        if (growth_ns > 0)
            building = (tally){building.count + count, building.span_ns + block[i].span_ns};
    }
    if (calm_ns <= 0 || rises < LEAST_RISES ||
        quantile_of(slow_ns, slow, 0.75) < least_swell * quantile_of(slow_ns, slow, 0.25))
        return 0;
    /* The load must be to blame: it was higher then, or the backlog outgrew what chance piles up.
     */
    bool load_rose = per_s(building) > other_rate * per_s(calm);
    double spread_ns = quantile_of(slow_ns, slow, 0.75) - quantile_of(slow_ns, slow, 0.25);
    bool piled_up = steps_ns / (double)slow < most_step_share * spread_ns &&
                    most_in_flight > sqrt((double)visits->count) &&
                    slow_ns[slow - 1] > slow_factor * slow_factor * calm_ns;
    return load_rose || piled_up ? per_s(finished) : 0;
}

double congestion_ceiling_per_s(const visit_list *visits) {
    double of_queue = queue_ceiling_per_s(visits);
    return of_queue > 0 ? of_queue : swell_ceiling_per_s(visits);
}
