#include "bench/pools/recorder.h"

#include "results/formats/quantity.h"

#include <math.h>

enum { KEPT_SAMPLES = 64 };

/* Large enough to come from fresh pages, of which only those written become resident. */
typedef struct {
    model_times arrivals;
    histogram lateness;
    model_times *classes; /* NULL unless workload_times_classes */
} lane_times;

struct recorder {
    unsigned class_count;
    lane_times lanes[];
};

recorder *recorder_new(const workload_spec *spec) {
    recorder *self = g_malloc0(sizeof *self + workload_lane_count() * sizeof(lane_times));
    self->class_count = workload_times_classes(spec) ? workload_class_count(spec) : 0;
    for (unsigned lane = 0; lane < workload_lane_count(); lane++)
        self->lanes[lane].classes = g_new0(model_times, self->class_count);
    return self;
}

void recorder_free(recorder *self) {
    for (unsigned lane = 0; lane < workload_lane_count(); lane++)
        g_free(self->lanes[lane].classes);
    g_free(self);
}

static inline void add_timing(model_times *times, const task_timing *one) {
    if (one->latency_ns != NO_LATENCY)
        histogram_record(&times->latency, MAX(one->latency_ns, 0));
    histogram_record(&times->queue_wait, MAX(one->queue_wait_ns, 0));
    histogram_record(&times->service, MAX(one->service_ns, 0));
}

void recorder_add(void *self, unsigned lane, const task_timing *timings, size_t count) {
    lane_times *times = &((recorder *)self)->lanes[lane];
    for (const task_timing *one = timings; one < timings + count; one++) {
        if (times->classes)
            add_timing(&times->classes[one->class_index], one);
        if (one->called)
            continue;
        add_timing(&times->arrivals, one);
        histogram_record(&times->lateness, MAX(one->late_ns, 0));
    }
}

static void merge_times(model_times *into, const model_times *from) {
    histogram_merge(&into->latency, &from->latency);
    histogram_merge(&into->queue_wait, &from->queue_wait);
    histogram_merge(&into->service, &from->service);
}

const model_times *recorder_set_times(recorder *self, trial_record *record) {
    lane_times *all = &self->lanes[0];
    for (const lane_times *lane = all + 1; lane < all + workload_lane_count(); lane++) {
        merge_times(&all->arrivals, &lane->arrivals);
        histogram_merge(&all->lateness, &lane->lateness);
        for (unsigned i = 0; i < self->class_count; i++)
            merge_times(&all->classes[i], &lane->classes[i]);
    }
    record_set_times(record, METRIC_LATENCY_MEAN, &all->arrivals.latency);
    record_set_times(record, METRIC_QUEUE_WAIT_MEAN, &all->arrivals.queue_wait);
    record_set_times(record, METRIC_SERVICE_MEAN, &all->arrivals.service);
    record->values[METRIC_GENERATOR_LAG] = histogram_percentile(&all->lateness, 99);
    return all->classes;
}

static void set_timeline(const workload_spec *spec, const workload_timeline *timeline,
                         trial_record *record) {
    const timeline_point *points = timeline->points;
    uint64_t longest = 0;
    bool changes = spec->incident.kind != INCIDENT_NONE;
    for (size_t i = 0; i < timeline->count; i++) {
        longest = MAX(longest, points[i].queue_length);
        changes |= points[i].pool_size != points[0].pool_size || points[i].rejected > 0 ||
                   points[i].unanswered > 0 || points[i].queue_length > points[i].pool_size;
        record->values[METRIC_LARGEST_QUEUE] = longest;
    }
    /* A steady pool's timeline would be most of its record, and show nothing. */
    if (!workload_is_timed(spec) || !changes || timeline->count == 0)
        return;
    size_t stride = (timeline->count + KEPT_SAMPLES - 1) / KEPT_SAMPLES;
    /* By time and not by index, since the first point is at zero and a late watcher skips some. */
    int64_t step_ns = timeline->interval_ns * (int64_t)stride;
    record->timeline_step_ns = (double)step_ns;
    timeline_point last = {0};
    size_t i = 0;
    for (int64_t at_ns = step_ns; at_ns <= points[timeline->count - 1].at_ns; at_ns += step_ns) {
        while (points[i].at_ns < at_ns)
            i++;
        record_add_sample(record, (timeline_sample){points[i].pool_size, points[i].queue_length,
                                                    points[i].rejected - last.rejected,
                                                    points[i].answered - last.answered,
                                                    points[i].unanswered - last.unanswered});
        last = points[i];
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
    set_timeline(spec, &outcome->timeline, record);
    if (!workload_is_timed(spec)) {
        values[METRIC_RETRIES] = outcome->retries;
        return;
    }
    const request_counts *callers = &outcome->callers;
    values_set_requests(values, callers->requests, outcome->offered, callers->timed_out,
                        callers->unanswered);
    values[METRIC_GOODPUT] = outcome->goodput_per_s;
    if (spec->incident.kind != INCIDENT_NONE)
        record_set_recovery(record, outcome->recovery_ns);
}

/* `times` is NULL for a part that is all of the record. */
static void set_part_times(double *values, const model_times *times, const trial_record *record) {
    static const metric_id groups[] = {METRIC_LATENCY_MEAN, METRIC_QUEUE_WAIT_MEAN,
                                       METRIC_SERVICE_MEAN};
    if (times) {
        values_set_times(values, METRIC_LATENCY_MEAN, &times->latency);
        values_set_times(values, METRIC_QUEUE_WAIT_MEAN, &times->queue_wait);
        values_set_times(values, METRIC_SERVICE_MEAN, &times->service);
    }
    for (size_t i = 0; !times && i < G_N_ELEMENTS(groups); i++)
        memcpy(&values[groups[i]], &record->values[groups[i]],
               TIME_STATISTIC_COUNT * sizeof *values);
}

static void set_part_counts(double *values, const part_outcome *part, bool takes_requests) {
    const task_counts *tasks = &part->tasks;
    values_set_books(values, tasks->offered, tasks->completed, tasks->rejected, tasks->dropped);
    values[METRIC_CALLER_RAN] = tasks->caller_ran;
    values[METRIC_FAILED] = tasks->failed;
    values[METRIC_THROUGHPUT] = part->throughput_per_s;
    if (!takes_requests)
        return;
    const request_counts *callers = &part->callers;
    values_set_requests(values, callers->requests, callers->attempts, callers->timed_out,
                        callers->unanswered);
    values[METRIC_GOODPUT] = part->goodput_per_s;
}

static double *add_pool(const workload_spec *spec, const workload_outcome *outcome,
                        const model_times *classes, const char *name, unsigned pool,
                        trial_record *record) {
    g_autofree model_times *times = workload_times_classes(spec) ? g_new0(model_times, 1) : NULL;
    bool takes_requests = false;
    for (unsigned i = 0; i < workload_class_count(spec); i++) {
        if (workload_pool_of(spec, i) != pool)
            continue;
        takes_requests |= !workload_only_calls(spec, i);
        if (times)
            merge_times(times, &classes[i]);
    }
    double *values = record_add_part(record, PART_POOL, name);
    set_part_counts(values, &outcome->pools[pool], takes_requests);
    set_part_times(values, times, record);
    return values;
}

void recorder_add_parts(const workload_spec *spec, const workload_outcome *outcome,
                        const model_times *classes, const pool_spec *pools, const pool_sizes *sizes,
                        trial_record *record) {
    for (unsigned i = 0; i < workload_class_count(spec) && workload_class_name(spec, i); i++) {
        double *values = record_add_part(record, PART_CLASS, workload_class_name(spec, i));
        set_part_counts(values, &outcome->classes[i], !workload_only_calls(spec, i));
        set_part_times(values, workload_times_classes(spec) ? &classes[i] : NULL, record);
    }
    for (unsigned i = 0; i < workload_pool_count(spec) && pools[i].name; i++) {
        double *values = add_pool(spec, outcome, classes, pools[i].name, i, record);
        values[METRIC_LARGEST_POOL] = sizes[i].largest_pool;
        values[METRIC_THREADS_STARTED] = sizes[i].threads_started;
        values[METRIC_LARGEST_QUEUE] = sizes[i].largest_queue;
    }
}

void recorder_set_deadlock(const pool_spec *pools, const deadlock_cycle *cycle,
                           trial_record *record) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i <= cycle->length; i++) {
        const char *name = pools[cycle->pools[i < cycle->length ? i : 0]].name;
        g_string_append_printf(names, "%s%s", i ? " -> " : "", name ? name : "the pool");
    }
    record_fail(record, TRIAL_DEADLOCKED,
                "%s into the load, every thread waits in a call for tasks that no thread is free "
                "to run: %s",
                quantity((double)cycle->since_ns, "ns").text, names->str);
    record->deadlocked_at_ns = (double)cycle->since_ns;
}
