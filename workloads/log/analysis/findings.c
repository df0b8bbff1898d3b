#include "workloads/log/analysis/findings.h"

#include "workloads/log/analysis/closed_loop.h"
#include "workloads/log/analysis/congestion.h"

#include <math.h>

enum { PEAK_BLOCKS = 10, LEAST_IN_PEAK = 400 /* which fixes a rate to about 5% */ };

/* A healthy service drops a request now and then. */
static const double least_refusing_share = 0.01;
/* Callers that a log names set its pace once they spend this much of their time waiting. */
static const double least_waiting_callers = 0.6;
/* An open loop that kept threads this busy would have queued. */
static const double full_pool_share = 0.95;

static void add_request(log_totals *totals, const log_reading *reading, size_t i) {
    log_tag tag = reading->demand.tags[i];
    totals->requests++;
    totals->failed += tag.failed;
    totals->unserved += tag.cost_unknown;
    totals->refused += tag.failed && tag.cost_unknown;
    totals->mean_duration_ns += log_request_ns(&reading->logged->whole.requests[i]);
    totals->mean_service_ns += log_request_ns(&reading->demand.whole.requests[i]);
}

static void take_means(log_totals *totals) {
    totals->mean_duration_ns /= (double)MAX(totals->requests, 1);
    totals->mean_service_ns /= (double)MAX(totals->requests, 1);
}

static void count_requests(log_findings *found) {
    const log_reading *reading = found->reading;
    for (size_t i = found->window.first; i < found->window.first + found->window.count; i++) {
        add_request(&found->all, reading, i);
        add_request(&found->classes[reading->demand.tags[i].class_index], reading, i);
    }
    take_means(&found->all);
    for (size_t c = 0; c < LOG_MOST_CLASSES; c++)
        take_means(&found->classes[c]);
}

/* On every request, since a refused caller comes back too. */
static void find_pace(log_findings *found) {
    const log_file *logged = found->reading->logged;
    visit_list visits = log_reading_visits(found->reading, found->window, VISITS_ALL);
    const log_request *first = logged->whole.requests + found->window.first;
    found->span_ns = (double)visits.at[visits.count - 1].start_ns;
    found->idle_ns =
        (double)(first[visits.count - 1].arrival_ns - first->arrival_ns) - found->span_ns;
    if (found->span_ns > 0)
        found->peak_per_s = found->rate_per_s = 1e9 * (double)(visits.count - 1) / found->span_ns;
    g_autoptr(GArray) blocks =
        visits_in_blocks(&visits, MAX(visits.count / PEAK_BLOCKS, LEAST_IN_PEAK), 0);
    for (unsigned i = 0; i < blocks->len; i++) {
        const visit_block *block = &g_array_index(blocks, visit_block, i);
        found->peak_per_s = fmax(found->peak_per_s, 1e9 * (double)block->count / block->span_ns);
    }
    double in_flight = found->rate_per_s * found->all.mean_duration_ns / 1e9;
    if (logged->callers > 0 && in_flight >= least_waiting_callers * (double)logged->callers)
        found->callers = (unsigned)logged->callers;
    else if (logged->only_durations)
        found->callers = closed_loop_callers(&visits);
    g_free(visits.at);
}

/* Leaves of each visit only its time in service. */
static void skip_waits(const log_reading *reading, visit_list *visits) {
    int64_t start_ns = 0;
    for (visit *one = visits->at; one < visits->at + visits->count; one++) {
        float service_ns = reading->demand.whole.requests[one->request].block_ns;
        one->start_ns = start_ns = MAX(start_ns, visit_end_ns(one) - (int64_t)service_ns);
        one->ns = service_ns;
    }
}

/* No work takes longer than the durations of the log's calmest moment, unless it met a limit. This
 * serves where times in service are assumed, and so show no pattern of their own. */
static double ceiling_from_calm(const log_findings *found, double service_ns) {
    enum { CALM_VISITS = 100, CALM_FACTOR = 3 /* beyond the luck of such a mean */ };
    visit_list visits = log_reading_visits(found->reading, found->window, VISITS_SERVED);
    double calm_ns = INFINITY;
    for (size_t first = 0; first + CALM_VISITS <= visits.count; first += CALM_VISITS)
        calm_ns = fmin(calm_ns, visits_mean_ns(visits.at + first, CALM_VISITS));
    g_free(visits.at);
    return service_ns > CALM_FACTOR * calm_ns ? 1e9 * found->reading->waiting.threads / service_ns
                                              : 0;
}

static void find_congestion(log_findings *found) {
    const log_reading *reading = found->reading;
    visit_list visits = log_reading_visits(reading, found->window, VISITS_SERVED);
    double logged_ns = visits_mean_ns(visits.at, visits.count);
    if (reading->waiting.removed && logged_ns > 0) {
        skip_waits(reading, &visits);
        found->waiting_share = fmax(1 - visits_mean_ns(visits.at, visits.count) / logged_ns, 0);
    }
    found->ceiling_per_s = reading->waiting.spread_assumed
                               ? ceiling_from_calm(found, visits_mean_ns(visits.at, visits.count))
                               : congestion_ceiling_per_s(&visits);
    found->queued = found->ceiling_per_s > 0 || found->waiting_share >= NOTABLE_WAITING_SHARE;
    found->pool_full =
        reading->threads > 0 && !reading->waiting.contradicted &&
        found->waiting_share < NOTABLE_WAITING_SHARE && found->span_ns > 0 &&
        found->verdict != VERDICT_REFUSING && reading->logged->vantage == TIMED_IN_SERVER &&
        logged_ns * (double)visits.count >= full_pool_share * reading->threads * found->span_ns;
    g_free(visits.at);
}

log_findings log_findings_of(const log_reading *reading, log_window window) {
    log_findings found = {.reading = reading, .window = window};
    count_requests(&found);
    find_pace(&found);
    if ((double)found.all.refused > least_refusing_share * (double)found.all.requests)
        found.verdict = VERDICT_REFUSING;
    if (reading->logged->only_durations)
        find_congestion(&found);
    if (found.verdict != VERDICT_REFUSING)
        found.verdict = found.all.mean_duration_ns == 0 ? VERDICT_NO_DURATIONS
                        : log_is_closed_loop(&found)    ? VERDICT_CLOSED_LOOP
                        : found.queued                  ? VERDICT_QUEUED
                                                        : VERDICT_HEALTHY;
    return found;
}

const char *log_verdict_name(log_verdict verdict) {
    static const char *const names[] = {[VERDICT_HEALTHY] = "healthy",
                                        [VERDICT_QUEUED] = "queued",
                                        [VERDICT_CLOSED_LOOP] = "closed loop",
                                        [VERDICT_REFUSING] = "refusing",
                                        [VERDICT_NO_DURATIONS] = "no durations"};
    return names[verdict];
}
