#include "results/dataset.h"

#include "results/parallel.h"

#include <math.h>

enum { POINTS_PER_BATCH = 1024, POINTS_PER_THREAD = 100 };

dataset *dataset_new(sweep_manifest *manifest) {
    dataset *data = g_new(dataset, 1);
    *data = (dataset){manifest, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    for (unsigned i = 0; i < manifest->points->len; i++)
        g_ptr_array_add(data->trials_by_point,
                        g_ptr_array_new_with_free_func((GDestroyNotify)record_free));
    return data;
}

void dataset_free(dataset *data) {
    if (!data)
        return;
    manifest_free(data->manifest);
    g_ptr_array_unref(data->trials_by_point);
    g_free(data);
}

/* Where this repeat is, or would go. Trials are kept in order so that nothing made from them
 * depends on the order in which they ran. */
static unsigned position_of(const GPtrArray *trials, unsigned repeat) {
    unsigned low = 0, high = trials->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (trial_at(trials, middle)->repeat < repeat)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void dataset_add(dataset *data, trial_record *record) {
    GPtrArray *trials = g_ptr_array_index(data->trials_by_point, record->point);
    g_ptr_array_insert(trials, (int)position_of(trials, record->repeat), record);
}

bool dataset_has(const dataset *data, unsigned point, unsigned repeat) {
    const GPtrArray *trials = g_ptr_array_index(data->trials_by_point, point);
    unsigned position = position_of(trials, repeat);
    return position < trials->len && trial_at(trials, position)->repeat == repeat;
}

unsigned dataset_original(const dataset *data, unsigned point) {
    while (manifest_point_at(data->manifest, point)->same_as >= 0)
        point = manifest_point_at(data->manifest, point)->same_as;
    return point;
}

const GPtrArray *dataset_trials(const dataset *data, unsigned point) {
    return g_ptr_array_index(data->trials_by_point, dataset_original(data, point));
}

static double *samples_of(const dataset *data, unsigned point, part_metric wanted, size_t *count) {
    const GPtrArray *trials = dataset_trials(data, point);
    double *samples = g_new(double, trials->len);
    *count = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        double value = record_value(trial_at(trials, i), wanted);
        if (!isnan(value))
            samples[(*count)++] = value;
    }
    return samples;
}

double *dataset_samples(const dataset *data, unsigned point, metric_id metric, size_t *count) {
    return samples_of(data, point, metric_source(metric), count);
}

static int by_losses_then_completions(const void *a, const void *b) {
    const double *x = (*(trial_record *const *)a)->values, *y = (*(trial_record *const *)b)->values;
    metric_id key = islessgreater(x[METRIC_LOST_SHARE], y[METRIC_LOST_SHARE]) ? METRIC_LOST_SHARE
                                                                              : METRIC_COMPLETED;
    return (x[key] > y[key]) - (x[key] < y[key]);
}

const trial_record *dataset_middle_trial(const dataset *data, unsigned point) {
    const GPtrArray *trials = dataset_trials(data, point);
    g_autoptr(GPtrArray) sound = g_ptr_array_sized_new(trials->len);
    for (unsigned i = 0; i < trials->len; i++)
        if (trial_at(trials, i)->status == TRIAL_OK)
            g_ptr_array_add(sound, trials->pdata[i]);
    g_ptr_array_sort(sound, by_losses_then_completions);
    return sound->len ? trial_at(sound, sound->len / 2) : NULL;
}

static bool is_in_books(metric_id metric) {
    return metric == METRIC_OFFERED || metric == METRIC_COMPLETED || metric == METRIC_REJECTED ||
           metric == METRIC_DROPPED || metric == METRIC_REQUESTS || metric == METRIC_ATTEMPTS ||
           metric == METRIC_TIMED_OUT;
}

median_estimate dataset_part_estimate(const dataset *data, unsigned point, part_metric wanted) {
    size_t count;
    g_autofree double *samples = samples_of(data, point, wanted, &count);
    median_estimate estimate = statistics_median(samples, count);
    if (is_in_books(wanted.metric) && count > 1) {
        estimate.median = record_value(dataset_middle_trial(data, point), wanted);
        estimate.low = fmin(estimate.low, estimate.median);
        estimate.high = fmax(estimate.high, estimate.median);
    }
    return estimate;
}

median_estimate dataset_estimate(const dataset *data, unsigned point, metric_id metric) {
    return dataset_part_estimate(data, point, metric_source(metric));
}

GPtrArray *dataset_part_names(const dataset *data, unsigned first, unsigned count, part_kind kind) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new();
    for (unsigned point = first; point < first + count; point++) {
        const GPtrArray *trials = dataset_trials(data, point);
        for (unsigned i = 0; i < trials->len; i++) {
            const GPtrArray *parts = trial_at(trials, i)->parts[kind];
            for (unsigned j = 0; parts && j < parts->len; j++) {
                char *name = ((record_part *)parts->pdata[j])->name;
                if (g_hash_table_add(seen, name))
                    g_ptr_array_add(names, name);
            }
        }
    }
    return names;
}

static bool point_measured(const dataset *data, unsigned point, part_metric wanted) {
    const GPtrArray *trials = dataset_trials(data, point);
    for (unsigned i = 0; i < trials->len; i++)
        if (!isnan(record_value(trial_at(trials, i), wanted)))
            return true;
    return false;
}

bool dataset_point_measured(const dataset *data, unsigned point, metric_id metric) {
    return point_measured(data, point, metric_source(metric));
}

bool dataset_part_measured(const dataset *data, part_metric wanted) {
    for (unsigned point = 0; point < data->trials_by_point->len; point++)
        if (point_measured(data, point, wanted))
            return true;
    return false;
}

bool dataset_measured(const dataset *data, metric_id metric) {
    return dataset_part_measured(data, metric_source(metric));
}

bool dataset_callers_matter(const dataset *data, unsigned point) {
    const GPtrArray *trials = dataset_trials(data, point);
    for (unsigned i = 0; i < trials->len; i++) {
        const double *values = trial_at(trials, i)->values;
        if (values[METRIC_TIMED_OUT] > 0 || values[METRIC_ATTEMPTS] > values[METRIC_REQUESTS] ||
            values[METRIC_FAILED_SHARE] > values[METRIC_LOST_SHARE] ||
            !isnan(values[METRIC_RECOVERY]))
            return true;
    }
    return false;
}

point_outcome dataset_outcome(const dataset *data, unsigned point) {
    const GPtrArray *trials = dataset_trials(data, point);
    point_outcome outcome = {0};
    unsigned overloaded = 0, late = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        const trial_record *trial = trial_at(trials, i);
        outcome.simulated |= trial->simulated;
        bool is_first_deadlock = trial->status == TRIAL_DEADLOCKED && !outcome.deadlocked;
        outcome.deadlocked |= is_first_deadlock;
        if (trial->status == TRIAL_OK) {
            outcome.sound++;
            overloaded += trial->overloaded;
            late += trial->late_generator;
        } else if (outcome.failed++ == 0 || is_first_deadlock) {
            outcome.failure = trial;
        }
    }
    outcome.overloaded = overloaded > 0 && 2 * overloaded >= outcome.sound;
    outcome.late_generator = late > 0 && 2 * late >= outcome.sound;
    return outcome;
}

const char *dataset_status(const dataset *data, unsigned point) {
    point_outcome outcome = dataset_outcome(data, point);
    if (outcome.sound && !outcome.deadlocked)
        return trial_status_name(TRIAL_OK);
    if (outcome.failure)
        return trial_status_name(outcome.failure->status);
    return manifest_point_at(data->manifest, point)->skipped ? "skipped" : "not run";
}

bool dataset_has_old_throughput(const dataset *data, unsigned point) {
    return data->manifest->format == 1 && dataset_point_measured(data, point, METRIC_LATENCY_P50) &&
           !manifest_named_value(data->manifest, point, "log").text;
}

bool dataset_simulated(const dataset *data) {
    for (unsigned point = 0; point < data->trials_by_point->len; point++)
        if (dataset_outcome(data, point).simulated)
            return true;
    return false;
}

typedef struct {
    const dataset *data;
    point_writer *write;
    const void *context;
    unsigned first;
    GString *texts[POINTS_PER_BATCH];
} point_batch;

static void write_step(size_t index, void *pointer) {
    point_batch *batch = pointer;
    batch->texts[index] = g_string_new(NULL);
    batch->write(batch->texts[index], batch->data, batch->first + index, batch->context);
}

void dataset_append_points(const dataset *data, point_writer *write, const void *context,
                           GString *out) {
    unsigned points = data->manifest->points->len;
    for (point_batch batch = {data, write, context, .first = 0}; batch.first < points;
         batch.first += POINTS_PER_BATCH) {
        unsigned count = MIN(points - batch.first, POINTS_PER_BATCH);
        parallel_for(count, POINTS_PER_THREAD, write_step, &batch);
        for (unsigned i = 0; i < count; i++) {
            g_string_append_len(out, batch.texts[i]->str, (gssize)batch.texts[i]->len);
            g_string_free(batch.texts[i], TRUE);
        }
    }
}
