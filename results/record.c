#include "results/record.h"

#include "results/formats/json.h"

#include <math.h>

const double curve_percentiles[CURVE_POINTS] = {0,  25,   50,   75,    90,    95,    98,
                                                99, 99.5, 99.9, 99.95, 99.99, 99.999};

static const char *const status_names[TRIAL_STATUS_COUNT] = {
    "ok", "crashed", "hung", "over-memory", "over-threads", "books-failed", "failed", "deadlocked",
};

static void clear_values(double *values) {
    for (metric_id id = 0; id < METRIC_COUNT; id++)
        values[id] = NAN;
}

static void withdraw_numbers(trial_record *record) {
    clear_values(record->values);
    for (part_kind kind = 0; kind < PART_KINDS; kind++) {
        if (record->parts[kind])
            g_ptr_array_unref(record->parts[kind]);
        record->parts[kind] = NULL;
    }
    for (int i = 0; i < CURVE_POINTS; i++)
        record->curve[i] = NAN;
    record->deadlocked_at_ns = NAN;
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

static void free_part(void *part) {
    g_free(((record_part *)part)->name);
    g_free(part);
}

double *record_add_part(trial_record *record, part_kind kind, const char *name) {
    record_part *part = g_new(record_part, 1);
    part->name = g_utf8_make_valid(name, -1);
    clear_values(part->values);
    if (!record->parts[kind])
        record->parts[kind] = g_ptr_array_new_with_free_func(free_part);
    g_ptr_array_add(record->parts[kind], part);
    return part->values;
}

const double *record_part_values(const trial_record *record, part_kind kind, const char *name) {
    for (unsigned i = 0; record->parts[kind] && i < record->parts[kind]->len; i++) {
        const record_part *part = record->parts[kind]->pdata[i];
        if (strcmp(part->name, name) == 0)
            return part->values;
    }
    return NULL;
}

double record_value(const trial_record *record, part_metric wanted) {
    const double *values =
        wanted.name ? record_part_values(record, wanted.kind, wanted.name) : record->values;
    double value = values && record->status == TRIAL_OK ? values[wanted.metric] : NAN;
    return isfinite(value) || wanted.metric == METRIC_RECOVERY ? value : NAN;
}

void values_set_books(double *values, uint64_t offered, uint64_t completed, uint64_t rejected,
                      uint64_t dropped) {
    values[METRIC_OFFERED] = (double)offered;
    values[METRIC_COMPLETED] = (double)completed;
    values[METRIC_REJECTED] = (double)rejected;
    values[METRIC_DROPPED] = (double)dropped;
    values[METRIC_LOST_SHARE] = offered ? (double)(rejected + dropped) / offered : 0;
}

void values_set_requests(double *values, uint64_t requests, uint64_t attempts, uint64_t timed_out,
                         uint64_t unanswered) {
    values[METRIC_REQUESTS] = (double)requests;
    values[METRIC_ATTEMPTS] = (double)attempts;
    values[METRIC_TIMED_OUT] = (double)timed_out;
    values[METRIC_FAILED_SHARE] = requests ? (double)unanswered / requests : 0;
}

void values_set_times(double *values, metric_id mean, const histogram *times_ns) {
    values[mean] = round(histogram_mean(times_ns));
    for (int i = 1; i < TIME_STATISTIC_COUNT; i++)
        values[mean + i] = round(histogram_percentile(times_ns, time_statistics[i].percentile));
}

void record_set_books(trial_record *record, uint64_t offered, uint64_t completed, uint64_t rejected,
                      uint64_t dropped) {
    values_set_books(record->values, offered, completed, rejected, dropped);
}

void record_set_recovery(trial_record *record, double recovery_ns) {
    record->values[METRIC_RECOVERY] = round(recovery_ns);
    record->values[METRIC_RECOVERED] = isfinite(recovery_ns) ? 1 : 0;
}

void record_set_times(trial_record *record, metric_id mean, const histogram *times_ns) {
    values_set_times(record->values, mean, times_ns);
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

static const struct {
    const char *name;
    size_t offset;
} timeline_series[] = {
    {"pool_size", offsetof(timeline_sample, pool_size)},
    {"queue_length", offsetof(timeline_sample, queue_length)},
    {"rejected", offsetof(timeline_sample, rejected)},
    {"answered", offsetof(timeline_sample, answered)},
    {"failed", offsetof(timeline_sample, failed)},
};

static double *sample_member(timeline_sample *sample, size_t series) {
    return &G_STRUCT_MEMBER(double, sample, timeline_series[series].offset);
}

static json_t *timeline_to_json(const trial_record *record) {
    if (!record->timeline)
        return NULL;
    timeline_sample *samples = &g_array_index(record->timeline, timeline_sample, 0);
    json_t *timeline = json_pack("{so}", "step_ns", json_from_number(record->timeline_step_ns));
    for (size_t series = 0; series < G_N_ELEMENTS(timeline_series); series++) {
        if (isnan(*sample_member(samples, series)))
            continue;
        json_t *list = json_array();
        for (unsigned i = 0; i < record->timeline->len; i++)
            json_array_append_new(list, json_from_number(*sample_member(&samples[i], series)));
        json_put(timeline, timeline_series[series].name, list);
    }
    return timeline;
}

void record_put_value(json_t *object, metric_id metric, double value) {
    if (metric == METRIC_RECOVERY && isinf(value))
        json_object_set_new(object, metric_table[metric].name, json_null());
    else
        json_put(object, metric_table[metric].name, json_from_number(value));
}

static json_t *put_values(json_t *object, const double *values) {
    for (metric_id id = 0; id < METRIC_COUNT; id++)
        record_put_value(object, id, values[id]);
    return object;
}

static json_t *parts_to_json(const GPtrArray *parts) {
    json_t *by_name = parts ? json_object() : NULL;
    for (unsigned i = 0; parts && i < parts->len; i++) {
        const record_part *part = parts->pdata[i];
        json_object_set_new(by_name, part->name, put_values(json_object(), part->values));
    }
    return by_name;
}

void record_put_deadlock(json_t *object, const trial_record *record) {
    if (!isnan(record->deadlocked_at_ns))
        json_put(object, "deadlocked_at_ns", json_from_number(record->deadlocked_at_ns));
}

json_t *record_to_json(const trial_record *record) {
    json_t *json = json_pack("{sI sI ss}", "point", (json_int_t)record->point, "repeat",
                             (json_int_t)record->repeat, "status", status_names[record->status]);
    json_put(json, "cause", json_from_text(record->cause));
    record_put_deadlock(json, record);
    if (record->status == TRIAL_OK) {
        put_values(json, record->values);
        for (part_kind kind = 0; kind < PART_KINDS; kind++)
            json_put(json, part_kind_names[kind], parts_to_json(record->parts[kind]));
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
    record->timeline_step_ns = json_number_value(json_object_get(timeline, "step_ns"));
    size_t count = json_array_size(json_object_get(timeline, "pool_size"));
    for (size_t i = 0; i < count; i++)
        record_add_sample(record, (timeline_sample){0});
    for (size_t series = 0; series < G_N_ELEMENTS(timeline_series); series++) {
        const json_t *list = json_object_get(timeline, timeline_series[series].name);
        for (size_t i = 0; i < count; i++)
            *sample_member(&g_array_index(record->timeline, timeline_sample, i), series) =
                json_to_number(json_array_get(list, i));
    }
}

static bool read_values(const json_t *json, double *values, GError **error) {
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        const json_t *value = json_get_dotted(json, metric_table[id].name);
        if (value && !json_is_number(value) && !json_is_null(value))
            return bad_input(error, "\"%s\" is not a number", metric_table[id].name);
        values[id] =
            id == METRIC_RECOVERY && json_is_null(value) ? INFINITY : json_to_number(value);
    }
    return true;
}

static bool read_parts(json_t *by_name, part_kind kind, trial_record *record, GError **error) {
    if (by_name && (!json_is_object(by_name) || json_object_size(by_name) > RECORD_MOST_PARTS))
        return bad_input(error, "\"%s\" is not an object of at most %d members",
                         part_kind_names[kind], RECORD_MOST_PARTS);
    const char *name;
    json_t *part;
    json_object_foreach(by_name, name, part) {
        if (!read_values(part, record_add_part(record, kind, name), error))
            return false;
    }
    return true;
}

static bool read_numbers(const json_t *json, trial_record *record, GError **error) {
    if (!read_values(json, record->values, error))
        return false;
    for (part_kind kind = 0; kind < PART_KINDS; kind++)
        if (!read_parts(json_object_get(json, part_kind_names[kind]), kind, record, error))
            return false;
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
    record->deadlocked_at_ns = json_to_number(json_object_get(json, "deadlocked_at_ns"));
    record->overloaded = json_is_true(json_object_get(json, "overloaded"));
    record->late_generator = json_is_true(json_object_get(json, "late_generator"));
    record->simulated = json_is_true(json_object_get(json, "simulated"));
    record->in_force = json_incref(json_object_get(json, "in_force"));
    return g_steal_pointer(&record);
}
