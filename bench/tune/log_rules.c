#include "bench/tune/log_rules.h"

#include "bench/support/error.h"

/* A ceiling is known to about 5%, and waits grow without bound as it is neared. */
static const double usable_ceiling_share = 0.95;

static double multiple_of_log(const tune_job *job) {
    double speed = job->asked.log.playback.speed;
    return (speed > 0 ? speed : 1) * job->question.load;
}

double log_rules_peak_per_s(const tune_job *job) {
    return job->findings->peak_per_s * multiple_of_log(job);
}

bool log_rules_check(const tune_job *job, GError **error) {
    const log_findings *found = job->findings;
    if (!found)
        return true;
    const log_file *demand = &found->reading->demand;
    if (demand->costs_unknown == demand->whole.count && found->all.mean_duration_ns > 0)
        return bad_input(error, "no request of the log was served, so it does not show what one "
                                "costs; give --log-duration none, with --cpu and --block");
    return !log_needs_threads(found) ||
           bad_input(error, "the log's durations hold time spent waiting, which is not work; give "
                            "--log-threads, the max of the pool that served it, or its --config");
}

bool log_rules_out_advice(const tune_job *job) {
    return job->findings && job->findings->ceiling_per_s > 0 &&
           log_rules_peak_per_s(job) >= usable_ceiling_share * job->findings->ceiling_per_s;
}

bool log_rules_out_confirming(const tune_job *job) {
    const log_findings *found = job->findings;
    return found && (found->ceiling_per_s > 0 || (found->doubt && found->doubt != LOG_DOUBT_PACE) ||
                     ((found->doubt || log_is_closed_loop(found)) && multiple_of_log(job) > 1));
}
