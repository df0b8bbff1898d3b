#include "bench/pools/recorder.h"

#include <math.h>

enum { KEPT_SAMPLES = 64 };

void recorder_add(void *lanes, unsigned lane, const workload_timing *timings, size_t count) {
    histogram *times = ((lane_times *)lanes)[lane];
    for (const workload_timing *one = timings; one < timings + count; one++) {
        histogram_record(&times[LATENCY], MAX(one->latency_ns, 0));
        histogram_record(&times[QUEUE_WAIT], MAX(one->queue_wait_ns, 0));
        histogram_record(&times[SERVICE], MAX(one->latency_ns - one->queue_wait_ns, 0));
        histogram_record(&times[LATENESS], MAX(one->late_ns, 0));
    }
}

void recorder_set_times(lane_times *lanes, trial_record *record) {
    histogram *all = lanes[0];
    for (unsigned lane = 1, count = workload_lane_count(); lane < count; lane++) {
        for (int kind = 0; kind < TIME_KINDS; kind++)
            histogram_merge(&all[kind], &lanes[lane][kind]);
    }
    record_set_times(record, METRIC_LATENCY_MEAN, &all[LATENCY]);
    record_set_times(record, METRIC_QUEUE_WAIT_MEAN, &all[QUEUE_WAIT]);
    record_set_times(record, METRIC_SERVICE_MEAN, &all[SERVICE]);
    record->values[METRIC_GENERATOR_LAG] = histogram_percentile(&all[LATENESS], 99);
}

static void set_timeline(const workload_timeline *timeline, bool timed, trial_record *record) {
    const timeline_point *points = timeline->points;
    uint64_t longest = 0;
    bool changes = false;
    for (size_t i = 0; i < timeline->count; i++) {
        longest = MAX(longest, points[i].queue_length);
        changes |= points[i].pool_size != points[0].pool_size || points[i].rejected > 0 ||
                   points[i].queue_length > points[i].pool_size;
        record->values[METRIC_LARGEST_QUEUE] = longest;
    }
    /* A steady pool's timeline would be most of its record, and show nothing. */
    if (!timed || !changes)
        return;
    size_t stride = (timeline->count + KEPT_SAMPLES - 1) / KEPT_SAMPLES;
    record->timeline_step_ns = (double)timeline->interval_ns * stride;
    uint64_t rejected = 0;
    for (size_t i = stride - 1; i < timeline->count; i += stride) {
        record_add_sample(record, (timeline_sample){points[i].pool_size, points[i].queue_length,
                                                    points[i].rejected - rejected, NAN, NAN});
        rejected = points[i].rejected;
    }
}

void recorder_finish(const workload_spec *spec, const workload_outcome *outcome,
                     trial_record *record) {
    double *values = record->values;
    record_set_books(record, outcome->offered, outcome->completed, outcome->rejected,
                     outcome->dropped);
    values[METRIC_CALLER_RAN] = outcome->caller_ran;
    values[METRIC_FAILED] = outcome->failed;
    values[METRIC_ELAPSED] = outcome->elapsed_ns;
    values[METRIC_THROUGHPUT] = outcome->throughput_per_s;
    values[METRIC_CPU_PER_TASK] = outcome->cpu_ns_per_task;
    record->overloaded = outcome->overloaded;
    record->late_generator = outcome->generator_late;
    if (!workload_is_timed(spec))
        values[METRIC_RETRIES] = outcome->retries;
    set_timeline(&outcome->timeline, workload_is_timed(spec), record);
}
