#include "workloads/log/analysis/ceiling.h"

#include "workloads/log/analysis/congestion.h"
#include "workloads/log/analysis/stall.h"

#include <math.h>

enum { CALM_VISITS = 100 };

/* Of the mean work over the calmest mean duration. The second is beyond the luck of such a mean. */
static const double suspect_swelling = 1.5, sure_swelling = 3;

/* Leaves of each visit only its time in service. */
static void skip_waits(const log_reading *reading, visit_list *visits) {
    int64_t start_ns = 0;
    for (visit *one = visits->at; one < visits->at + visits->count; one++) {
        float service_ns = reading->demand.whole.requests[one->request].block_ns;
        one->start_ns = start_ns = MAX(start_ns, visit_end_ns(one) - (int64_t)service_ns);
        one->ns = service_ns;
    }
}

/* The least mean duration of any stretch. No work takes longer than that, unless it met a limit. */
static double calmest_ns(const visit_list *visits) {
    double calm_ns = INFINITY;
    for (size_t first = 0; first + CALM_VISITS <= visits->count; first += CALM_VISITS)
        calm_ns = fmin(calm_ns, visits_mean_ns(visits->at + first, CALM_VISITS));
    return calm_ns;
}

/* Whether the work took about as long at some time when threads were to spare. */
static bool is_alike_when_calm(const visit_list *visits, unsigned threads, double service_ns) {
    static const double spare_share = 0.8, alike_share = 0.75;
    g_autoptr(GArray) blocks = visits_in_blocks(visits, CALM_VISITS, 0);
    double count = 0, total_ns = 0;
    for (unsigned i = 0; i < blocks->len; i++) {
        const visit_block *block = &g_array_index(blocks, visit_block, i);
        double calm = block_in_flight(block) < spare_share * threads ? (double)block->count : 0;
        count += calm;
        total_ns += calm * block->mean_ns;
    }
    return total_ns > alike_share * service_ns * count;
}

/* Requests that hardly pass one another have all the same work, or stand in one line behind the
 * pool. The first of them, which find free threads, tell which. */
static bool opens_unlike_the_rest(const visit_list *logged, unsigned threads, double service_ns) {
    enum { PASSED_PART = 3 };
    static const double orderly_share = 0.9, tolerance = 0.1;
    double opening_ns = visits_mean_ns(logged->at, MIN(threads, logged->count));
    return fabs(opening_ns - service_ns) > tolerance * service_ns &&
           congestion_least_threads(logged, orderly_share, 0) <= threads / PASSED_PART;
}

/* A pool that is always full has the same number in service throughout. Then only the order of its
 * requests, or a calmer time, shows whether they also waited behind it. */
static void find_limit_behind(log_findings *found, const visit_list *logged) {
    const waiting_result *waiting = &found->reading->waiting;
    visit_list served = log_reading_visits(found->reading, found->window, VISITS_SERVED);
    skip_waits(found->reading, &served);
    double service_ns = visits_mean_ns(served.at, served.count);
    double swelling = service_ns / calmest_ns(logged);
    found->waiting_share = fmax(1 - service_ns / visits_mean_ns(logged->at, logged->count), 0);
    bool is_full = found->waiting_share >= NOTABLE_WAITING_SHARE;
    bool is_blurred = waiting->spread_assumed || (is_full && visits_lack_order(logged));
    if (!waiting->spread_assumed && (!is_blurred || swelling > suspect_swelling))
        found->ceiling_per_s = congestion_ceiling_per_s(&served);
    if (found->ceiling_per_s == 0 && is_blurred && swelling > sure_swelling)
        found->ceiling_per_s = 1e9 * waiting->threads / service_ns;
    g_free(served.at);

    if (waiting->contradicted && found->waiting_share > 0) {
        found->doubt = LOG_DOUBT_THREADS;
    } else if (found->ceiling_per_s == 0 &&
               !is_alike_when_calm(logged, waiting->threads, service_ns)) {
        bool is_suspect = is_full ? is_blurred || swelling > suspect_swelling ||
                                        waiting->unmeasured > 0 ||
                                        opens_unlike_the_rest(logged, waiting->threads, service_ns)
                                  : congestion_ceiling_per_s(logged) > 0;
        found->doubt = is_suspect ? LOG_DOUBT_LIMIT : LOG_DOUBT_NONE;
    }
}

static void find_in(log_findings *found, const visit_list *visits) {
    if (found->reading->waiting.removed && visits_mean_ns(visits->at, visits->count) > 0)
        find_limit_behind(found, visits);
    else if (!found->reading->logged->drawn)
        found->ceiling_per_s = congestion_ceiling_per_s(visits);
}

static double median_work_ns(const log_reading *reading, const visit_list *visits) {
    enum { SAMPLES = 500 };
    double sample[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        sample[i] = reading->demand.whole.requests[visits->at[i * visits->count / SAMPLES].request]
                        .block_ns;
    return quantile_of(sample, SAMPLES, 0.5);
}

/* A limit behind the pool must also show clear of any stall. Requests that pass each other after
 * one can spoil the waits that were taken out, and then no part of the log can tell. */
static void discount_stalls(log_findings *found, const visit_list *visits) {
    const log_reading *reading = found->reading;
    double work_ns = median_work_ns(reading, visits) * reading->threads / reading->waiting.threads;
    stalls met = stalls_find(visits, work_ns);
    if (met.longest_ns == 0)
        return;
    log_findings clear = {.reading = reading};
    if (met.clear_count > 0 && !reading->waiting.contradicted && !reading->waiting.spread_assumed) {
        visit_list part = *visits;
        part.at += met.clear_first;
        part.count = met.clear_count;
        clear.window =
            (log_window){part.at->request, part.at[part.count - 1].request + 1 - part.at->request};
        find_in(&clear, &part);
    }
    found->ceiling_per_s = clear.ceiling_per_s;
    if (clear.ceiling_per_s == 0) {
        found->stall_ns = met.longest_ns;
        found->doubt = LOG_DOUBT_STALL;
    }
}

void ceiling_find(log_findings *found, const visit_list *served) {
    find_in(found, served);
    if (found->ceiling_per_s > 0 && found->reading->threads > 0)
        discount_stalls(found, served);
}
