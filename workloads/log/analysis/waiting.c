#include "workloads/log/analysis/waiting.h"

#include "workloads/log/analysis/congestion.h"
#include "workloads/log/analysis/trend.h"

#include <stdlib.h>

enum {
    BLOCK_VISITS = 64,      /* enough for a mean, and few enough to share one backlog */
    LITTLE_BLOCK_TIMES = 5, /* in steps of the clock, so that its edges matter little */
    /* The work is known only as a mean over this many, and over many steps of the clock. */
    LEAST_IN_STRETCH = 1000,
    MOST_STRETCHES = 16,
    SPREAD_STAGES = 4, /* an Erlang law with a deviation of half its mean, as is usual */
    SPREAD_SEED = 0x5e71ce,
};

/* A network, or a client that is slow to read its clock, reorders requests by up to this much. */
static const int64_t network_jitter_ns = 20000000;
/* Only the bulk of requests can contradict the user: a few always jump the queue. */
static const double orderly_share = 0.9;
/* Rarer delays add this much to the threads that seem to be in service. */
static const double thread_slack = 1.25;
/* The same two, for a log whose delays outside the pool are too short to matter. */
static const double close_share = 0.98, close_slack = 1.05;
/* Beyond this share of requests that end before their turn, single waits are not to be trusted. */
static const double most_disordered = 0.05;
/* Of all durations: less than this can come from spreading stamps within their second. */
static const double least_excess = 0.03;
/* A backlog from before the log shows as first requests this much slower than the rest. */
static const double backlog_factor = 2;
/* No class is taken to cost less than this share of the mean, whatever noise suggests. */
static const double least_class_share = 0.05;

static int by_end(const void *left, const void *right) {
    const visit *a = left, *b = right;
    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return (a->request > b->request) - (a->request < b->request);
}

/* Of those with one stamp, the first to end was most likely first in the queue. */
static void order_ties(visit_list *visits) {
    for (size_t first = 0, next = 1; first < visits->count; first = next++) {
        while (next < visits->count && visits->at[next].start_ns == visits->at[first].start_ns)
            next++;
        if (next - first > 1)
            qsort(visits->at + first, next - first, sizeof(visit), by_end);
    }
}

/* Little's law needs no order: over a long block, more in flight than threads means waiting. */
static bool outnumbers_threads(const visit_list *visits, unsigned threads) {
    double mean_ns = visits_mean_ns(visits->at, visits->count), excess_ns = 0;
    g_autoptr(GArray) blocks = visits_in_blocks(
        visits, CLAMP(visits->count / MOST_STRETCHES, BLOCK_VISITS, LEAST_IN_STRETCH),
        LITTLE_BLOCK_TIMES * (double)visits->resolution_ns);
    for (unsigned i = 0; i < blocks->len; i++) {
        const visit_block *block = &g_array_index(blocks, visit_block, i);
        excess_ns += fmax(block_in_flight(block) - threads, 0) * block->span_ns;
    }
    double total_ns = mean_ns * (double)visits->count;
    return blocks->len > 0
               ? excess_ns > least_excess * total_ns
               : total_ns > (double)threads * LITTLE_BLOCK_TIMES * visits->resolution_ns;
}

/* Network time, or a server that times only its own part, puts more in flight than there are
 * threads with no wait in the durations. */
static bool durations_ignore(const visit_list *visits, const float *waits_ns, unsigned threads) {
    trend durations = {0};
    for (size_t i = threads; i < visits->count; i++)
        trend_add(&durations, waits_ns[i], visits->at[i].ns);
    return trend_surely_below(&durations, WAIT_SHOWS_SLOPE) &&
           durations.mean_x < (1 - NOTABLE_WAITING_SHARE) * durations.mean_y;
}

static size_t block_length(const visit_list *visits, size_t first) {
    size_t left = visits->count - first;
    return left / 2 < BLOCK_VISITS ? left : BLOCK_VISITS;
}

static double served_ns(const visit *one, float wait_ns) {
    return fmaxf(one->ns - wait_ns, 0);
}

/* All classes wait alike, so a class takes as much more work than its neighbours as it takes more
 * time. Gives each one's work over the mean. */
static void weigh_classes(const visit_list *visits, const log_tag *tags, double mean_served_ns,
                          double *weights) {
    double more_ns[LOG_MOST_CLASSES] = {0}, counts[LOG_MOST_CLASSES] = {0};
    for (size_t first = 0, length; first < visits->count; first += length) {
        length = block_length(visits, first);
        double mean_ns = visits_mean_ns(visits->at + first, length);
        for (const visit *one = visits->at + first; one < visits->at + first + length; one++) {
            more_ns[tags[one->request].class_index] += one->ns - mean_ns;
            counts[tags[one->request].class_index]++;
        }
    }
    for (size_t i = 0; i < LOG_MOST_CLASSES; i++)
        weights[i] = fmax(1 + more_ns[i] / fmax(counts[i] * mean_served_ns, 1), least_class_share);
}

static double spread_of(uint32_t request) {
    double sum = 0;
    for (uint64_t stage = 0; stage < SPREAD_STAGES; stage++)
        sum -= log(((double)(mix_nth(SPREAD_SEED + stage, request) >> 11) + 1) * 0x1p-53);
    return sum / SPREAD_STAGES;
}

/* In any order, the rule's times add up to the time for which threads were busy. Where requests
 * waited much, this shares that total out among them. */
static void share_out(visit_list *visits, const log_tag *tags, const float *waits_ns) {
    double weights[LOG_MOST_CLASSES], total_ns = 0;
    for (size_t i = 0; i < visits->count; i++)
        total_ns += served_ns(&visits->at[i], waits_ns[i]);
    weigh_classes(visits, tags, total_ns / (double)visits->count, weights);
    size_t stretch = MAX(visits->count / MOST_STRETCHES, LEAST_IN_STRETCH);
    for (size_t first = 0; first < visits->count; first += stretch) {
        size_t length = MIN(stretch, visits->count - first);
        visit *block = visits->at + first;
        double work_ns = 0, shares = 0;
        for (size_t i = 0; i < length; i++)
            work_ns += served_ns(&block[i], waits_ns[first + i]);
        bool is_calm =
            work_ns > (1 - NOTABLE_WAITING_SHARE) * visits_mean_ns(block, length) * (double)length;
        for (visit *one = block; one < block + length; one++) {
            if (!is_calm)
                one->ns =
                    (float)(weights[tags[one->request].class_index] * spread_of(one->request));
            shares += one->ns;
        }
        for (visit *one = block; shares > 0 && one < block + length; one++)
            one->ns = (float)(one->ns * work_ns / shares);
    }
}

/* The rule takes the first requests to have found every thread free. */
static size_t count_unmeasured(const visit_list *visits, const float *waits_ns, size_t threads) {
    if (visits->count < 2 * threads + BLOCK_VISITS)
        return 0;
    double later_ns = 0, least_first_ns = INFINITY;
    for (size_t i = 0; i < threads; i++)
        least_first_ns = fmin(least_first_ns, visits->at[i].ns);
    for (size_t i = threads; i < visits->count; i++)
        later_ns += served_ns(&visits->at[i], waits_ns[i]) / (double)(visits->count - threads);
    return least_first_ns > backlog_factor * later_ns ? threads : 0;
}

/* A request's work does not depend on how long it waited for its turn. But with too few threads the
 * rule starts it late, and takes from its work just what a few more threads would give back. */
static bool starts_too_late(const visit_list *visits, unsigned threads, unsigned more) {
    static const double least_slope = 0.4;
    /* Of the work. Rounding and jitter have the same effect where threads end more evenly. */
    static const double least_unevenness = 0.01;
    g_autofree float *waits_ns = visits_fifo_waits(visits, threads);
    g_autofree float *shorter_ns = visits_fifo_waits(visits, threads + more);
    double mean_ns = 0, short_ones = 0;
    for (size_t i = 0; i < visits->count; i++)
        mean_ns += served_ns(&visits->at[i], waits_ns[i]) / (double)visits->count;
    /* Long work is cut off, since its luck would drown the effect. */
    trend work = {0};
    for (size_t i = 0; i < visits->count; i++) {
        double work_ns = served_ns(&visits->at[i], waits_ns[i]);
        if (shorter_ns[i] > 0) {
            trend_add(&work, waits_ns[i] - shorter_ns[i], fmin(work_ns, mean_ns));
            short_ones += work_ns > 0 && work_ns < mean_ns;
        }
    }
    double least_ns = fmax((double)visits->resolution_ns, least_unevenness * mean_ns);
    return work.xx > least_ns * least_ns * work.count &&
           trend_slope(&work) < -least_slope * short_ones / work.count &&
           trend_surely_below(&work, 0);
}

/* What was said, unless the log shows more in service at once. */
static unsigned threads_in_service(const visit_list *visits, unsigned said) {
    enum { MOST_RAISES = 12, RAISE_PART = 10, WIDE_PART = 4 };
    unsigned threads = congestion_least_threads(visits, orderly_share,
                                                network_jitter_ns + 2 * visits->resolution_ns);
    threads = threads > thread_slack * said + 1 ? threads : said;
    /* This allows for no network, so it is believed only where it is near. */
    unsigned closely = congestion_least_threads(visits, close_share, 2 * visits->resolution_ns);
    if (closely > close_slack * threads && closely <= 2 * threads + 1)
        threads = closely;
    for (int i = 0; i < MOST_RAISES; i++) {
        unsigned more = MAX(threads / RAISE_PART, 1);
        if (!starts_too_late(visits, threads, more) &&
            (threads / WIDE_PART <= more || !starts_too_late(visits, threads, threads / WIDE_PART)))
            break;
        threads += more;
    }
    return threads;
}

/* If the pool had the threads that were said, a request's work is unrelated to the further wait
 * that fewer would give it. If it had fewer, that work holds the further wait. */
unsigned waiting_fewer_threads(visit_list *visits, unsigned said) {
    static const double clearly_fewer_share = 0.85;
    if (visits_lack_order(visits))
        return 0;
    order_ties(visits);
    unsigned fewer = threads_in_service(visits, congestion_least_threads(visits, orderly_share, 0));
    if (fewer > clearly_fewer_share * said)
        return 0;
    g_autofree float *waits_ns = visits_fifo_waits(visits, said);
    g_autofree float *longer_ns = visits_fifo_waits(visits, fewer);
    trend work = {0};
    for (size_t i = 0; i < visits->count; i++)
        trend_add(&work, longer_ns[i] - waits_ns[i], served_ns(&visits->at[i], waits_ns[i]));
    return trend_slope(&work) > WAIT_SHOWS_SLOPE && trend_surely_above(&work, 0) ? fewer : 0;
}

waiting_result waiting_remove(visit_list *visits, const log_tag *tags, unsigned threads) {
    waiting_result result = {.threads = threads};
    bool lacks_order = visits_lack_order(visits);
    if (!lacks_order) {
        order_ties(visits);
        result.threads = threads_in_service(visits, threads);
        result.contradicted = result.threads > threads;
    }
    g_autofree float *waits_ns = visits_fifo_waits(visits, result.threads);
    size_t waiters = 0, disordered = 0;
    double worked_ns = 0;
    for (size_t i = 0; i < visits->count; i++) {
        worked_ns += served_ns(&visits->at[i], waits_ns[i]);
        waiters += waits_ns[i] > 0;
        disordered += waits_ns[i] > visits->at[i].ns;
    }
    result.removed = waiters > 0 && (lacks_order ? outnumbers_threads(visits, threads)
                                                 : !durations_ignore(visits, waits_ns, threads));
    if (!result.removed)
        return result;
    result.unmeasured = count_unmeasured(visits, waits_ns, result.threads);
    visit_list measured = {visits->at + result.unmeasured, visits->count - result.unmeasured, 0, 0};
    const float *measured_waits_ns = waits_ns + result.unmeasured;
    result.spread_assumed =
        (lacks_order && worked_ns < (double)(visits->count * visits->resolution_ns)) ||
        (double)disordered > most_disordered * (double)visits->count;
    if (result.spread_assumed)
        share_out(&measured, tags, measured_waits_ns);
    for (size_t i = 0; !result.spread_assumed && i < measured.count; i++)
        measured.at[i].ns = (float)served_ns(&measured.at[i], measured_waits_ns[i]);
    return result;
}
