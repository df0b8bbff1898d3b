#include "bench/verdict/verdict.h"

#include <math.h>

const histogram *target_times(const scenario_target *target, const model_result *result) {
    return target->class_name ? &result->classes[target->class_index].latency : &result->latency;
}

double target_statistic_ns(const scenario_target *target, const histogram *times) {
    double percentile = target_percentile(target);
    return percentile > 0 ? histogram_percentile(times, percentile) : histogram_mean(times);
}

verdict_figures figures_of_model(const scenario_target *targets, unsigned count,
                                 const model_result *result) {
    const workload_outcome *outcome = &result->outcome;
    verdict_figures figures = {
        .failed_share = outcome->failed_share,
        .lost_share =
            (double)(outcome->rejected + outcome->dropped) / (double)MAX(outcome->offered, 1),
        .recovery_ns = outcome->recovery_ns,
        .overloaded = outcome->overloaded,
        .deadlocked = outcome->deadlock.length > 0,
    };
    /* A run that was stopped has no late requests, which would look like a recovery. */
    if (result->out_of_memory && !isnan(figures.recovery_ns))
        figures.recovery_ns = INFINITY;
    for (unsigned i = 0; i < count; i++) {
        figures.latency_ns[i] = target_statistic_ns(&targets[i], target_times(&targets[i], result));
        if (targets[i].class_name)
            figures.class_failed_share = fmax(
                figures.class_failed_share, outcome->classes[targets[i].class_index].failed_share);
    }
    return figures;
}

verdict_figures figures_of_trials(const scenario_target *targets, unsigned count,
                                  const dataset *data, unsigned point) {
    verdict_figures figures = {
        .failed_share = dataset_estimate(data, point, METRIC_FAILED_SHARE).median,
        .lost_share = dataset_estimate(data, point, METRIC_LOST_SHARE).median,
        .recovery_ns = dataset_estimate(data, point, METRIC_RECOVERY).median,
        .overloaded = dataset_outcome(data, point).overloaded,
        .deadlocked = dataset_outcome(data, point).deadlocked,
    };
    for (unsigned i = 0; i < count; i++) {
        part_metric latency = {PART_CLASS, targets[i].class_name, targets[i].metric};
        figures.latency_ns[i] = dataset_part_estimate(data, point, latency).median;
        part_metric failed = {PART_CLASS, targets[i].class_name, METRIC_FAILED_SHARE};
        figures.class_failed_share =
            fmax(figures.class_failed_share, dataset_part_estimate(data, point, failed).median);
    }
    return figures;
}

verdict verdict_of(const scenario_target *targets, unsigned count, const verdict_figures *figures) {
    if (figures->deadlocked)
        return (verdict){.misses = MISS_DEADLOCK, .worst_ratio = INFINITY};
    verdict found = {0};
    for (unsigned i = 0; i < count; i++) {
        double latency_ns = figures->latency_ns[i];
        double ratio = isnan(latency_ns) ? INFINITY : latency_ns / targets[i].ns;
        if (!target_is_met(&targets[i], latency_ns))
            found.misses |= MISS_LATENCY;
        if (ratio > found.worst_ratio) {
            found.worst_ratio = ratio;
            found.worst_target = i;
        }
    }
    if (figures->failed_share > VERDICT_MOST_FAILED || figures->lost_share > VERDICT_MOST_FAILED ||
        figures->class_failed_share > VERDICT_MOST_FAILED_OF_A_CLASS)
        found.misses |= MISS_LOSSES;
    else if (figures->overloaded)
        found.misses |= MISS_BACKLOG;
    if (isinf(figures->recovery_ns))
        found.misses |= MISS_RECOVERY;
    return found;
}
