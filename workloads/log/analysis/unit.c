#include "workloads/log/analysis/unit.h"

#include "common/time_units.h"

enum { LEAST_REQUESTS = 50 }; /* fewer may be one batch, or a sample */

/* A server times only requests that have a thread. The rest is for rounding and a few more servers.
 */
static const double most_per_thread = 3;
/* Hardly a web server's mean is longer, or any service's shorter. */
static const double longest_served_ns = 10e9, shortest_mean_ns = 100e3;
/* No web server answers one request in 20 this soon. */
static const double instant_ns = 20e3, most_instant_share = 0.05;

static bool is_timed_in_server(const log_findings *found) {
    return found->reading->logged->vantage == TIMED_IN_SERVER;
}

static char *why_too_long(const log_findings *found) {
    double mean_ns = found->all.mean_duration_ns;
    unsigned threads = found->reading->threads;
    if (mean_ns > 1e9 && mean_ns > found->span_ns)
        return g_strdup_printf("a request takes %.1f s on average, in a log of only %.1f s",
                               mean_ns / 1e9, found->span_ns / 1e9);
    if (!is_timed_in_server(found))
        return NULL;
    if (threads > 0 && log_in_flight(found) > most_per_thread * threads)
        return g_strdup_printf("%.0f requests were in service at once, on only %u threads",
                               log_in_flight(found), threads);
    return mean_ns > longest_served_ns
               ? g_strdup_printf("the server takes %.1f s for a request on average", mean_ns / 1e9)
               : NULL;
}

static double instant_share(const log_findings *found) {
    const log_request *requests = found->reading->logged->whole.requests + found->window.first;
    size_t instant = 0;
    for (size_t i = 0; i < found->window.count; i++)
        instant += log_request_ns(&requests[i]) > 0 && log_request_ns(&requests[i]) < instant_ns;
    return (double)instant / (double)found->window.count;
}

/* A service that is really this quick, and busy enough to need a pool, is believed. */
static char *why_too_short(const log_findings *found) {
    double mean_ns = found->all.mean_duration_ns;
    bool is_too_short = mean_ns < shortest_mean_ns ||
                        (is_timed_in_server(found) && instant_share(found) > most_instant_share);
    return is_too_short && mean_ns < 1e6 && log_in_flight(found) < 1
               ? g_strdup_printf("a request takes only %.3g us on average", mean_ns / 1e3)
               : NULL;
}

static const char *symbol_of(int64_t unit_ns) {
#define SYMBOL_IF(ns, symbol, shown, spellings) unit_ns == (int64_t)(ns) ? (symbol):
    return TIME_UNITS(SYMBOL_IF) NULL;
}

static char *objection(int64_t given_ns, int64_t likely_ns, const char *why) {
    return why && symbol_of(likely_ns)
               ? g_strdup_printf("With log-unit %s, %s. If the log's durations are in %s, give "
                                 "--log-unit %s.",
                                 symbol_of(given_ns), why, symbol_of(likely_ns),
                                 symbol_of(likely_ns))
               : NULL;
}

char *unit_objection(const log_findings *found) {
    int64_t given_ns = found->reading->logged->given_unit_ns;
    if (!given_ns || found->all.requests < LEAST_REQUESTS || found->all.mean_duration_ns == 0)
        return NULL;
    g_autofree char *too_long = why_too_long(found), *too_short = why_too_short(found);
    return too_long ? objection(given_ns, given_ns / 1000, too_long)
                    : objection(given_ns, given_ns * 1000, too_short);
}
