#include "bench/inspect/profile.h"

#include <math.h>

/* A period's rate means little with fewer. */
enum { LEAST_IN_PERIOD = 10 };

/* A request is in flight in every period that it overlaps, and not only in that of its arrival. */
static void add_in_flight(const visit *one, double length_ns, log_profile *profile) {
    double start = (double)one->start_ns / length_ns, end = start + one->ns / length_ns;
    for (size_t i = (size_t)start; i < profile->period_count && (double)i < end; i++)
        profile->periods[i].in_flight += fmin(end, (double)i + 1) - fmax(start, (double)i);
}

static void fill_periods(const log_findings *found, log_profile *profile) {
    if (found->span_ns == 0)
        return;
    const log_file *logged = found->reading->logged;
    size_t count = CLAMP(found->all.requests / LEAST_IN_PERIOD, 1, PROFILE_PERIODS);
    double length_ns = found->span_ns / (double)count;
    visit_list visits = log_reading_visits(found->reading, found->window, VISITS_ALL);
    const visit *one = visits.at, *end = visits.at + visits.count;
    for (size_t i = 0; i < count; i++) {
        double from_ns = (double)i * length_ns, total_ns = 0, failed = 0, requests = 0;
        /* The last request belongs to the last period, so there is always one to come. */
        double skipped_ns =
            (double)(logged->whole.requests[one->request].arrival_ns - one->start_ns);
        for (; one < end && (i + 1 == count || (double)one->start_ns < from_ns + length_ns);
             one++) {
            requests++;
            failed += logged->tags[one->request].failed;
            total_ns += one->ns;
        }
        profile->periods[profile->period_count++] = (log_period){
            .from_ns = from_ns + skipped_ns,
            .requests = requests,
            .rate_per_s = 1e9 * requests / length_ns,
            .failed_share = requests > 0 ? failed / requests : NAN,
            .mean_duration_ns = requests > 0 ? total_ns / requests : NAN,
        };
    }
    for (one = visits.at; one < end; one++)
        add_in_flight(one, length_ns, profile);
    g_free(visits.at);
}

static void fill_levels(const log_findings *found, log_profile *profile) {
    visit_list visits = log_reading_visits(found->reading, found->window, VISITS_SERVED);
    g_autofree uint32_t *in_flight = visits_in_flight(&visits);
    /* First how many found each number in flight, and then the level of that number. */
    g_autofree uint32_t *by_number = g_new0(uint32_t, visits.count + 1);
    for (size_t i = 0; i < visits.count; i++)
        by_number[in_flight[i]]++;
    for (size_t number = 0, below = 0; below < visits.count; number++) {
        if (by_number[number] == 0)
            continue;
        if (below * PROFILE_LEVELS >= profile->level_count * visits.count)
            profile->levels[profile->level_count++].least = (double)number;
        log_level *level = &profile->levels[profile->level_count - 1];
        level->most = (double)number;
        level->requests += by_number[number];
        below += by_number[number];
        by_number[number] = (uint32_t)profile->level_count - 1;
    }
    const log_request *corrected = found->reading->demand.whole.requests;
    for (size_t i = 0; i < visits.count; i++) {
        log_level *level = &profile->levels[by_number[in_flight[i]]];
        level->mean_duration_ns += visits.at[i].ns / level->requests;
        level->mean_service_ns +=
            log_request_ns(&corrected[visits.at[i].request]) / level->requests;
    }
    g_free(visits.at);
}

log_profile log_profile_of(const log_findings *found) {
    log_profile profile = {0};
    fill_periods(found, &profile);
    if (found->all.mean_duration_ns > 0)
        fill_levels(found, &profile);
    return profile;
}
