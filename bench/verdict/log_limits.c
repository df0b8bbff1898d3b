#include "bench/verdict/log_limits.h"

#include "bench/support/error.h"

#include <math.h>

/* A ceiling is known to about 5%, and waits grow without bound as it is neared. */
static const double usable_ceiling_share = 0.95;

bool log_shows_costs(const log_findings *found, GError **error) {
    const log_file *demand = &found->reading->demand;
    if (demand->costs_unknown == demand->whole.count && found->all.mean_duration_ns > 0)
        return bad_input(error, "no request of the log was served, so it does not show what one "
                                "costs; give --log-duration none, with --cpu and --block");
    return !log_needs_threads(found) ||
           bad_input(error, "the log's durations hold time spent waiting, which is not work; give "
                            "--log-threads, the max of the pool that served it, or its --config");
}

double log_ceiling_multiple(const log_findings *found) {
    return found->ceiling_per_s > 0
               ? usable_ceiling_share * found->ceiling_per_s / found->peak_per_s
               : INFINITY;
}

bool log_hides_higher_loads(const log_findings *found) {
    return found->doubt == LOG_DOUBT_PACE || log_is_closed_loop(found);
}

char *log_pool_assumption(const log_findings *found) {
    if (!found || found->fewer_threads == 0)
        return NULL;
    return g_strdup_printf(
        "This assumes that a pool of %u threads wrote the log, but its waits begin at about %u in "
        "service. If the pool was smaller then, give its max, as in --log-threads %u.",
        found->reading->threads, found->fewer_threads, found->fewer_threads);
}
