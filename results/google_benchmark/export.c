#include "results/google_benchmark.h"

#include "results/formats/json.h"

#include <math.h>

static const metric_id counters[] = GOOGLE_BENCHMARK_COUNTERS;

/* "pool:fast/core:2" */
static char *run_name(const sweep_manifest *manifest, unsigned point, const GArray *axes) {
    GString *name = g_string_new(NULL);
    for (unsigned i = 0; i < axes->len; i++) {
        const char *text = manifest_value(manifest, point, index_at(axes, i))->text;
        if (!text)
            continue;
        g_autofree char *value = g_strdelimit(g_strdup(text), "/", '_');
        g_string_append_printf(name, "%s%s:%s", name->len ? "/" : "",
                               manifest_setting_at(manifest, index_at(axes, i))->name, value);
    }
    if (name->len == 0)
        g_string_append(name, "run");
    return g_string_free(name, FALSE);
}

static double first_known(double a, double b) {
    return isfinite(a) ? a : b;
}

/* Takes `entry`, which says which repetition or aggregate these values are. */
static void append_entry(GString *out, json_t *entry, const double *values) {
    double real_time = first_known(values[METRIC_TIME_PER_OP], 1e9 / values[METRIC_THROUGHPUT]);
    double cpu_time = first_known(values[METRIC_CPU_PER_OP], values[METRIC_CPU_PER_TASK]);
    if (isfinite(real_time)) {
        json_put(entry, "iterations", json_from_number(first_known(values[METRIC_COMPLETED], 1)));
        json_put(entry, "real_time", json_real(real_time));
        json_put(entry, "cpu_time", json_real(first_known(cpu_time, 0)));
        json_put(entry, "time_unit", json_string("ns"));
        for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
            if (isfinite(values[counters[i]]))
                json_object_set_new(entry, metric_table[counters[i]].name,
                                    json_from_number(values[counters[i]]));
        g_string_append_c(out, ',');
        json_append_line(out, entry, JSON_COMPACT | RECORD_JSON_FLAGS);
    }
    json_decref(entry);
}

static void append_point(GString *out, const dataset *data, unsigned point, const void *axes) {
    if (!manifest_measures(data->manifest, point))
        return;
    g_autofree char *name = run_name(data->manifest, point, axes);
    const GPtrArray *trials = dataset_trials(data, point);
    int sound = (int)dataset_outcome(data, point).sound, index = 0;
    for (unsigned i = 0; i < trials->len; i++)
        if (trial_at(trials, i)->status == TRIAL_OK)
            append_entry(out,
                         json_pack("{ss ss ss si si si}", "name", name, "run_name", name,
                                   "run_type", "iteration", "repetitions", sound,
                                   "repetition_index", index++, "threads", 1),
                         trial_at(trials, i)->values);
    if (sound < 2)
        return;
    double medians[METRIC_COUNT];
    for (metric_id metric = 0; metric < METRIC_COUNT; metric++)
        medians[metric] = dataset_estimate(data, point, metric).median;
    append_entry(out,
                 json_pack("{ss+ ss ss si si ss ss}", "name", name, "_median", "run_name", name,
                           "run_type", "aggregate", "repetitions", sound, "threads", 1,
                           "aggregate_name", "median", "aggregate_unit", "time"),
                 medians);
}

GString *google_benchmark_export(const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    json_auto_t *context = json_pack("{ss si sb}", "executable", "poolbench", "format_version",
                                     manifest->format, "simulated", dataset_simulated(data));
    json_put(context, "date", json_from_text(manifest->started));
    json_put(context, "title", json_from_text(manifest->title));
    json_put(context, "machine_name", json_from_text(manifest->machine_name));

    /* One entry at a time: a tree of them all would take ten times the memory. */
    GString *out = g_string_new("{\"context\": ");
    json_append_line(out, context, 0);
    g_string_append(out, ",\"benchmarks\": [\n");
    g_autoptr(GArray) axes = manifest_axes(manifest);
    size_t first_comma = out->len;
    dataset_append_points(data, append_point, axes, out);
    if (out->len > first_comma)
        out->str[first_comma] = ' ';
    return g_string_append(out, "]}\n");
}
