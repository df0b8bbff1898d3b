#include "workloads/log/analysis/findings.h"

#include "workloads/log/analysis/ceiling.h"
#include "workloads/log/analysis/closed_loop.h"
#include "workloads/log/analysis/congestion.h"
#include "workloads/log/analysis/unit.h"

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
    g_free(visits.at);
}

/* On every request, since a refused caller comes back too. */
static void find_callers(log_findings *found) {
    const log_file *logged = found->reading->logged;
    visit_list visits = log_reading_visits(found->reading, found->window, VISITS_ALL);
    if (logged->callers > 0 &&
        log_in_flight(found) >= least_waiting_callers * (double)logged->callers)
        found->callers = (unsigned)logged->callers;
    else if (logged->only_durations)
        found->callers =
            closed_loop_callers(&visits, found->queued, found->verdict == VERDICT_REFUSING);
    if (!found->doubt && logged->only_durations && !logged->callers && !log_is_closed_loop(found) &&
        closed_loop_may_hide(&visits))
        found->doubt = LOG_DOUBT_PACE;
    g_free(visits.at);
}

static void find_congestion(log_findings *found) {
    const log_reading *reading = found->reading;
    visit_list visits = log_reading_visits(reading, found->window, VISITS_SERVED);
    double logged_ns = visits_mean_ns(visits.at, visits.count);
    ceiling_find(found, &visits);
    found->queued = found->ceiling_per_s > 0 || found->waiting_share >= NOTABLE_WAITING_SHARE;
    found->pool_full =
        reading->threads > 0 && !reading->waiting.contradicted &&
        found->waiting_share < NOTABLE_WAITING_SHARE && found->span_ns > 0 &&
        found->verdict != VERDICT_REFUSING && reading->logged->vantage == TIMED_IN_SERVER &&
        logged_ns * (double)visits.count >= full_pool_share * reading->threads * found->span_ns;
    if (found->queued && reading->threads > 0 && !reading->waiting.contradicted)
        found->fewer_threads = waiting_fewer_threads(&visits, reading->threads);
    g_free(visits.at);
}

log_findings log_findings_of(const log_reading *reading, log_window window) {
    bool drawn = reading->logged->drawn;
    log_findings found = {
        .reading = reading, .window = window, .doubt = drawn ? LOG_DOUBT_DRAWN : LOG_DOUBT_NONE};
    count_requests(&found);
    find_pace(&found);
    if ((double)found.all.refused > least_refusing_share * (double)found.all.requests)
        found.verdict = VERDICT_REFUSING;
    if (reading->logged->only_durations)
        find_congestion(&found);
    if (!drawn)
        find_callers(&found);
    g_autofree char *objection = unit_objection(&found);
    if (objection)
        found.doubt = LOG_DOUBT_UNIT;
    if (found.verdict != VERDICT_REFUSING)
        found.verdict = found.all.mean_duration_ns == 0 ? VERDICT_NO_DURATIONS
                        : log_is_closed_loop(&found)    ? VERDICT_CLOSED_LOOP
                        : found.queued                  ? VERDICT_QUEUED
                        : found.doubt                   ? VERDICT_UNKNOWN
                                                        : VERDICT_HEALTHY;
    return found;
}

const char *log_verdict_name(log_verdict verdict) {
    static const char *const names[] = {
        [VERDICT_HEALTHY] = "healthy",         [VERDICT_QUEUED] = "queued",
        [VERDICT_CLOSED_LOOP] = "closed loop", [VERDICT_REFUSING] = "refusing",
        [VERDICT_UNKNOWN] = "unknown",         [VERDICT_NO_DURATIONS] = "no durations"};
    return names[verdict];
}
