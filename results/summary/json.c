/* What --json prints. */
#include "results/summary.h"

#include "results/formats/json.h"
#include "results/states.h"

#include <math.h>

static json_t *settings_json(const sweep_manifest *manifest, unsigned point) {
    json_t *settings = json_object();
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const char *text = manifest_value(manifest, point, i)->text;
        if (text)
            json_object_set_new(settings, manifest_setting_at(manifest, i)->name,
                                json_from_text(text));
    }
    return settings;
}

/* Of the whole trial if there is no name. */
static void put_metrics(json_t *json, const dataset *data, unsigned point, part_kind kind,
                        const char *part) {
    json_auto_t *intervals = json_object();
    for (metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        median_estimate estimate =
            dataset_part_estimate(data, point, (part_metric){kind, part, metric});
        const char *name = metric_table[metric].name;
        record_put_value(json, metric, estimate.median);
        if (!isnan(estimate.low))
            json_put(
                intervals, name,
                json_pack("[oo]", json_from_number(estimate.low), json_from_number(estimate.high)));
    }
    if (json_object_size(intervals) > 0) {
        size_t sound = dataset_outcome(data, point).sound;
        json_put(json, "confidence", part ? NULL : json_real(statistics_median_confidence(sound)));
        json_put(json, "intervals", json_incref(intervals));
    }
}

static void put_parts(json_t *json, const dataset *data, unsigned point, part_kind kind) {
    g_autoptr(GPtrArray) names = dataset_part_names(data, point, 1, kind);
    json_t *by_name = names->len ? json_object() : NULL;
    for (unsigned i = 0; i < names->len; i++) {
        json_t *part = json_object();
        put_metrics(part, data, point, kind, names->pdata[i]);
        json_object_set_new(by_name, names->pdata[i], part);
    }
    json_put(json, part_kind_names[kind], by_name);
}

json_t *summary_point_json(const dataset *data, unsigned point) {
    point_outcome outcome = dataset_outcome(data, point);
    json_t *json = json_pack("{so ss si si}", "settings", settings_json(data->manifest, point),
                             "status", dataset_status(data, point), "repeats", (int)outcome.sound,
                             "failed_trials", (int)outcome.failed);
    json_put(json, "cause",
             json_from_text(outcome.failure ? outcome.failure->cause
                                            : manifest_point_at(data->manifest, point)->skipped));
    if (outcome.failure)
        record_put_deadlock(json, outcome.failure);
    json_put(json, "simulated", json_boolean(outcome.simulated));
    const trial_record *middle = dataset_middle_trial(data, point);
    if (middle) {
        json_put(json, "overloaded", json_boolean(outcome.overloaded));
        json_put(json, "late_generator", json_boolean(outcome.late_generator));
        put_metrics(json, data, point, 0, NULL);
        for (part_kind kind = 0; kind < PART_KINDS; kind++)
            put_parts(json, data, point, kind);
        json_put(json, "in_force", json_incref(middle->in_force));
    }
    return json;
}

static json_t *states_json(const dataset *data) {
    cpu_states states = states_of_sweep(data);
    json_t *list = json_array();
    for (unsigned i = 0; i < states.count; i++)
        json_array_append_new(list,
                              json_pack("{sf sb si}", "cpu_distance_ns", states.at[i].distance_ns,
                                        "shares_cores", states.at[i].shares_cores, "trials",
                                        (int)states.at[i].trials));
    return list;
}

json_t *summary_sweep_json(const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    json_t *points = json_array();
    for (unsigned point = 0; point < manifest->points->len; point++) {
        const manifest_point *one = manifest_point_at(manifest, point);
        if (one->same_as < 0 && one->part == manifest->part)
            json_array_append_new(points, summary_point_json(data, point));
    }
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    return json_pack("{so so sb so so so}", "title", json_from_text(manifest->title), "machine",
                     json_from_text(manifest->machine_name), "simulated", dataset_simulated(data),
                     "states", states_json(data), "points", points, "warnings",
                     json_from_texts(warnings));
}
