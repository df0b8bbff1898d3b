#include "results/formats/json.h"
#include "bench/inspect/profile.h"
#include "bench/inspect/show.h"

#include <math.h>

static void put_number(json_t *object, const char *name, double value) {
    json_object_set_new(object, name, json_from_number(value));
}

/* Null where the value is 0, which stands for none. */
static void put_known(json_t *object, const char *name, double value) {
    put_number(object, name, value > 0 ? value : NAN);
}

static void put_totals(json_t *object, const log_totals *totals) {
    put_number(object, "requests", (double)totals->requests);
    put_number(object, "failed", (double)totals->failed);
    put_number(object, "costs_drawn", (double)totals->unserved);
    put_number(object, "mean_duration_ns", round(totals->mean_duration_ns));
    put_number(object, "mean_service_ns", round(totals->mean_service_ns));
}

static json_t *classes_json(const log_findings *found) {
    const log_file *logged = found->reading->logged;
    json_t *classes = json_object();
    for (size_t i = 0; i < logged->class_count; i++) {
        if (found->classes[i].requests == 0)
            continue;
        json_t *one = json_object();
        put_totals(one, &found->classes[i]);
        /* Names that differ only in bytes that are not UTF-8 must not replace each other. */
        g_autofree char *valid = g_utf8_make_valid(logged->class_names[i], -1);
        g_autofree char *numbered = g_strdup_printf("%s (%zu)", valid, i + 1);
        json_object_set_new(classes, json_object_get(classes, valid) ? numbered : valid, one);
    }
    return classes;
}

static json_t *periods_json(const log_profile *profile) {
    json_t *periods = json_array();
    for (size_t i = 0; i < profile->period_count; i++) {
        const log_period *period = &profile->periods[i];
        json_t *one = json_object();
        put_number(one, "from_ns", round(period->from_ns));
        put_number(one, "requests", period->requests);
        put_number(one, "rate_per_s", period->rate_per_s);
        put_number(one, "failed_share", period->failed_share);
        put_number(one, "mean_duration_ns", round(period->mean_duration_ns));
        put_number(one, "in_flight", period->in_flight);
        json_array_append_new(periods, one);
    }
    return periods;
}

static json_t *levels_json(const log_profile *profile) {
    json_t *levels = json_array();
    for (size_t i = 0; i < profile->level_count; i++) {
        const log_level *level = &profile->levels[i];
        json_t *one = json_object();
        put_number(one, "least_in_flight", level->least);
        put_number(one, "most_in_flight", level->most);
        put_number(one, "requests", level->requests);
        put_number(one, "mean_duration_ns", round(level->mean_duration_ns));
        put_number(one, "mean_service_ns", round(level->mean_service_ns));
        json_array_append_new(levels, one);
    }
    return levels;
}

json_t *findings_json(const log_findings *found) {
    const log_file *logged = found->reading->logged;
    json_t *json = json_pack("{ss ss sb sb}", "format", logged->format, "verdict",
                             log_verdict_name(found->verdict), "queued", found->queued,
                             "closed_loop", log_is_closed_loop(found));
    put_totals(json, &found->all);
    put_number(json, "left_out", (double)logged->left_out);
    put_number(json, "span_ns", found->span_ns);
    put_number(json, "idle_ns", found->idle_ns);
    put_known(json, "rate_per_s", found->rate_per_s);
    put_known(json, "peak_per_s", found->peak_per_s);
    put_known(json, "ceiling_per_s", found->ceiling_per_s);
    put_known(json, "callers", found->callers);
    json_object_set_new(json, "cannot_show",
                        found->doubt ? json_string(log_doubt_text(found->doubt)) : json_null());
    json_object_set_new(json, "classes", classes_json(found));
    log_profile profile = log_profile_of(found);
    json_object_set_new(json, "periods", periods_json(&profile));
    json_object_set_new(json, "concurrency", levels_json(&profile));
    g_autoptr(GPtrArray) warnings = log_warnings(found);
    json_object_set_new(json, "warnings", json_from_texts(warnings));
    return json;
}
