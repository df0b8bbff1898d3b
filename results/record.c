#include "results/record.h"

#include "results/formats/json.h"

#include <math.h>

const double curve_percentiles[CURVE_POINTS] = {0,  25,   50,   75,    90,    95,    98,
                                                99, 99.5, 99.9, 99.95, 99.99, 99.999};

static const char *const status_names[TRIAL_STATUS_COUNT] = {
    "ok", "crashed", "hung", "over-memory", "over-threads", "books-failed", "failed",
};

static void withdraw_numbers(trial_record *record) {
    for (metric_id id = 0; id < METRIC_COUNT; id++)
        record->values[id] = NAN;
    for (int i = 0; i < CURVE_POINTS; i++)
        record->curve[i] = NAN;
    if (record->timeline)
        g_array_unref(record->timeline);
    record->timeline = NULL;
}

trial_record *record_new(void) {
    trial_record *record = g_new0(trial_record, 1);
    withdraw_numbers(record);
    return record;
}

void record_free(trial_record *record) {
    if (!record)
        return;
    g_free(record->cause);
    withdraw_numbers(record);
    json_decref(record->in_force);
    g_free(record);
}

void record_set_books(trial_record *record, uint64_t offered, uint64_t completed, uint64_t rejected,
                      uint64_t dropped) {
    record->values[METRIC_OFFERED] = (double)offered;
    record->values[METRIC_COMPLETED] = (double)completed;
    record->values[METRIC_REJECTED] = (double)rejected;
    record->values[METRIC_DROPPED] = (double)dropped;
    record->values[METRIC_LOST_SHARE] = offered ? (double)(rejected + dropped) / offered : 0;
}

void record_set_times(trial_record *record, metric_id mean, const histogram *times_ns) {
    record->values[mean] = round(histogram_mean(times_ns));
    for (int i = 1; i < TIME_STATISTIC_COUNT; i++)
        record->values[mean + i] =
            round(histogram_percentile(times_ns, time_statistics[i].percentile));
    if (mean != METRIC_LATENCY_MEAN)
        return;
    for (int i = 0; i < CURVE_POINTS; i++) {
        double tasks_beyond = (double)times_ns->count * (1 - curve_percentiles[i] / 100);
        record->curve[i] = tasks_beyond > 0.999
                               ? round(histogram_percentile(times_ns, curve_percentiles[i]))
                               : NAN;
    }
}

void record_add_sample(trial_record *record, timeline_sample sample) {
    if (!record->timeline)
        record->timeline = g_array_new(FALSE, FALSE, sizeof sample);
    g_array_append_val(record->timeline, sample);
}

void record_fail(trial_record *record, trial_status status, const char *cause_format, ...) {
    va_list arguments;
    va_start(arguments, cause_format);
    char *cause = g_strdup_vprintf(cause_format, arguments);
    va_end(arguments);
    g_free(record->cause);
    record->cause = cause;
    record->status = status;
    withdraw_numbers(record);
}

const char *trial_status_name(trial_status status) {
    return status_names[status];
}

static json_t *curve_to_json(const trial_record *record) {
    if (isnan(record->curve[0]))
        return NULL;
    json_t *curve = json_array();
    for (int i = 0; i < CURVE_POINTS && !isnan(record->curve[i]); i++)
        json_array_append_new(curve, json_from_number(record->curve[i]));
    return curve;
}

static json_t *timeline_to_json(const trial_record *record) {
    if (!record->timeline)
        return NULL;
    json_t *pool = json_array(), *queue = json_array(), *rejected = json_array();
    for (unsigned i = 0; i < record->timeline->len; i++) {
        timeline_sample sample = g_array_index(record->timeline, timeline_sample, i);
        json_array_append_new(pool, json_from_number(sample.pool_size));
        json_array_append_new(queue, json_from_number(sample.queue_length));
        json_array_append_new(rejected, json_from_number(sample.rejected));
    }
    return json_pack("{so so so so}", "step_ns", json_from_number(record->timeline_step_ns),
                     "pool_size", pool, "queue_length", queue, "rejected", rejected);
}

json_t *record_to_json(const trial_record *record) {
    json_t *json = json_pack("{sI sI ss}", "point", (json_int_t)record->point, "repeat",
                             (json_int_t)record->repeat, "status", status_names[record->status]);
    json_put(json, "cause", json_from_text(record->cause));
    if (record->status == TRIAL_OK) {
        for (metric_id id = 0; id < METRIC_COUNT; id++)
            json_put(json, metric_table[id].name, json_from_number(record->values[id]));
        json_put(json, "overloaded", json_boolean(record->overloaded));
        json_put(json, "curve_ns", curve_to_json(record));
        json_put(json, "timeline", timeline_to_json(record));
    }
    json_put(json, "late_generator", record->late_generator ? json_true() : NULL);
    json_put(json, "simulated", record->simulated ? json_true() : NULL);
    json_put(json, "in_force", json_incref(record->in_force));
    return json;
}

double record_stored_value(double value) {
    if (!isfinite(value))
        return NAN;
    if (value == floor(value))
        return value;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.6g", value), NULL);
}

static bool read_index(const json_t *json, const char *key, unsigned *index, GError **error) {
    double value = json_to_number(json_object_get(json, key));
    if (!(value >= 0 && value <= G_MAXINT && value == floor(value)))
        return bad_input(error, "\"%s\" is missing or not an index", key);
    *index = (unsigned)value;
    return true;
}

static bool read_status(const json_t *json, trial_record *record, GError **error) {
    const char *name = json_member_text(json, "status");
    for (record->status = 0; record->status < TRIAL_STATUS_COUNT; record->status++)
        if (g_strcmp0(name, status_names[record->status]) == 0)
            return true;
    return bad_input(error, "\"status\" is missing or unknown");
}

static void read_timeline(const json_t *timeline, trial_record *record) {
    const json_t *pool = json_object_get(timeline, "pool_size");
    const json_t *queue = json_object_get(timeline, "queue_length");
    const json_t *rejected = json_object_get(timeline, "rejected");
    record->timeline_step_ns = json_number_value(json_object_get(timeline, "step_ns"));
    for (size_t i = 0; i < json_array_size(pool); i++)
        record_add_sample(record, (timeline_sample){json_to_number(json_array_get(pool, i)),
                                                    json_to_number(json_array_get(queue, i)),
                                                    json_to_number(json_array_get(rejected, i))});
}

static bool read_numbers(const json_t *json, trial_record *record, GError **error) {
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        const json_t *value = json_get_dotted(json, metric_table[id].name);
        if (value && !json_is_number(value) && !json_is_null(value))
            return bad_input(error, "\"%s\" is not a number", metric_table[id].name);
        record->values[id] = json_to_number(value);
    }
    const json_t *curve = json_object_get(json, "curve_ns");
    for (int i = 0; i < CURVE_POINTS; i++)
        record->curve[i] = json_to_number(json_array_get(curve, i));
    read_timeline(json_object_get(json, "timeline"), record);
    return true;
}

trial_record *record_from_json(const json_t *json, GError **error) {
    g_autoptr(trial_record) record = record_new();
    if (!read_index(json, "point", &record->point, error) ||
        !read_index(json, "repeat", &record->repeat, error) || !read_status(json, record, error) ||
        (record->status == TRIAL_OK && !read_numbers(json, record, error)))
        return NULL;
    record->cause = g_strdup(json_member_text(json, "cause"));
    record->overloaded = json_is_true(json_object_get(json, "overloaded"));
    record->late_generator = json_is_true(json_object_get(json, "late_generator"));
    record->simulated = json_is_true(json_object_get(json, "simulated"));
    record->in_force = json_incref(json_object_get(json, "in_force"));
    return g_steal_pointer(&record);
}
