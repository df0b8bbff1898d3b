#include "results/compare/format1.h"

#include <math.h>

static const double default_duration_ns = 1e9; /* of format 1 */
static const double negligible_share = 0.1;

static double median(compared_point side, metric_id metric) {
    return dataset_estimate(side.data, side.point, metric).median;
}

static setting_value setting(compared_point side, const char *name) {
    return manifest_named_value(side.data->manifest, side.point, name);
}

static bool same_length(compared_point a, compared_point b) {
    return setting(a, "duration").number == setting(b, "duration").number &&
           setting(a, "warmup").number == setting(b, "warmup").number;
}

static bool waited(compared_point side) {
    return !(median(side, METRIC_QUEUE_WAIT_P99) <
             negligible_share * median(side, METRIC_LATENCY_P99));
}

/* A queue takes time to build up, so a short trial can show less waiting than a long one. */
static bool waiting_ignores_length(compared_point old, compared_point new) {
    double duration_ns = setting(old, "duration").number;
    bool settled = !dataset_outcome(old.data, old.point).overloaded &&
                   median(old, METRIC_LATENCY_P99) <
                       negligible_share * (duration_ns > 0 ? duration_ns : default_duration_ns);
    /* Clients that never pause are all in the pool from the first moment. */
    setting_value think = setting(old, "think");
    bool always_full = setting(old, "clients").text && (!think.text || think.number == 0);
    return settled || always_full || (!waited(old) && !waited(new));
}

/* A task that mostly sleeps costs what the kernel's wake-ups cost that day. */
static bool computes(compared_point side) {
    return median(side, METRIC_CPU_PER_TASK) > negligible_share * median(side, METRIC_SERVICE_MEAN);
}

/* Format 1 charged the CPU time of the warm-up's backlog to the measured tasks. */
static bool had_no_backlog(compared_point old) {
    return median(old, METRIC_LATENCY_MEAN) < 0.01 * setting(old, "duration").number;
}

bool format1_agrees(compared_point old, compared_point new, metric_id metric) {
    bool alike = same_length(old, new);
    switch (metric) {
    case METRIC_THROUGHPUT:
        return false;
    case METRIC_COMPLETED:
        return alike;
    case METRIC_CPU_PER_TASK:
        return alike && had_no_backlog(old) && (computes(old) || computes(new));
    case METRIC_LATENCY_P50:
        return alike || waiting_ignores_length(old, new);
    case METRIC_LATENCY_P99: /* of under 100 tasks, it is only the slowest so far */
        return alike ||
               (waiting_ignores_length(old, new) && !(median(old, METRIC_COMPLETED) < 100));
    default:
        return true;
    }
}

/* Format 1 counted the drain, in which threads run dry, and so can be too low by the drain's share.
 * Either can be off by the one task on each thread that an edge cuts. benchmark.json records
 * neither, and then any rise may be the drain's. */
bool format1_explains_flood(compared_point old, compared_point new) {
    double was = median(old, METRIC_THROUGHPUT), now = median(new, METRIC_THROUGHPUT);
    double cut_off = median(new, METRIC_LARGEST_POOL) * 1e9 / setting(new, "duration").number;
    double with_drain = median(old, METRIC_ELAPSED) / setting(old, "duration").number;
    return now >= was - fmax(cut_off, 0) && !(now > was * with_drain + cut_off);
}
