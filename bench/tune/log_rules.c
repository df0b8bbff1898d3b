#include "bench/tune/log_rules.h"

#include "bench/verdict/log_limits.h"

static double multiple_of_log(const tune_job *job) {
    double speed = job->asked.log.playback.speed;
    return (speed > 0 ? speed : 1) * job->question.load;
}

double log_rules_peak_per_s(const tune_job *job) {
    return job->findings->peak_per_s * multiple_of_log(job);
}

bool log_rules_check(const tune_job *job, GError **error) {
    return !job->findings || log_shows_costs(job->findings, error);
}

bool log_rules_out_advice(const tune_job *job) {
    return job->findings && multiple_of_log(job) >= log_ceiling_multiple(job->findings);
}

bool log_rules_out_confirming(const tune_job *job) {
    const log_findings *found = job->findings;
    return found && (found->ceiling_per_s > 0 || (found->doubt && found->doubt != LOG_DOUBT_PACE) ||
                     (log_hides_higher_loads(found) && multiple_of_log(job) > 1));
}
