#include "results/google_benchmark.h"

#include "common/time_units.h"
#include "results/formats/json.h"
#include "results/google_benchmark/runs.h"

#include <math.h>

enum { MOST_SETTINGS = 64 };

/* What Google Benchmark adds to a name to say how it was timed. */
static bool is_timing_note(const char *key) {
    static const char *const notes[] = {"real_time", "manual_time", "process_time",    "iterations",
                                        "min_time",  "repeats",     "min_warmup_time", NULL};
    return g_strv_contains(notes, key);
}

/* Setting names to texts. Bare words after the first are the variant, and bare numbers the size. */
static json_t *settings_in_name(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    json_t *settings = json_object();
    for (char **part = parts; *part; part++) {
        char *colon = strchr(*part, ':');
        const char *key = part == parts             ? "benchmark"
                          : g_ascii_isdigit(**part) ? "size"
                                                    : "variant";
        const char *value = *part;
        if (colon && colon > *part && colon[1] != ':') {
            *colon = '\0';
            key = *part;
            value = colon + 1;
        }
        if (part > parts && is_timing_note(*part)) {
            if (colon)
                *colon = ':';
            key = "timing";
            value = *part;
        }
        g_autofree char *lower = g_ascii_strdown(key, -1);
        const char *earlier = json_member_text(settings, lower);
        json_object_set_new(settings, lower,
                            earlier ? json_sprintf("%s/%s", earlier, value) : json_string(value));
    }
    return settings;
}

static double number_in(const char *text) {
    char *end = NULL;
    double number = text ? g_ascii_strtod(text, &end) : NAN;
    return end && end > text && !*end ? number : NAN;
}

#define TIME_UNIT(ns, symbol, shown, spellings) {(ns), (symbol)},

static double nanoseconds_in(const char *unit) {
    static const struct {
        double ns;
        const char *symbol;
    } units[] = {TIME_UNITS(TIME_UNIT)};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_strcmp0(unit, units[i].symbol) == 0)
            return units[i].ns;
    return NAN;
}

static trial_record *record_of(const json_t *entry) {
    static const metric_id counters[] = GOOGLE_BENCHMARK_COUNTERS;
    trial_record *record = record_new();
    double unit = nanoseconds_in(json_member_text(entry, "time_unit"));
    double time = unit * json_to_number(json_object_get(entry, "real_time"));
    double cpu = unit * json_to_number(json_object_get(entry, "cpu_time"));
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        record->values[counters[i]] =
            json_to_number(json_object_get(entry, metric_table[counters[i]].name));
    /* In a sweep's own export, the times restate throughput and CPU time per task. */
    bool from_sweep = !isnan(record->values[METRIC_THROUGHPUT]);
    record->values[METRIC_TIME_PER_OP] = from_sweep ? NAN : time;
    record->values[from_sweep ? METRIC_CPU_PER_TASK : METRIC_CPU_PER_OP] = cpu;

    const char *cause = json_member_text(entry, "error_message");
    cause = cause ? cause : json_member_text(entry, "skip_message");
    if (cause || isnan(time))
        record_fail(record, TRIAL_FAILED, "%s", cause ? cause : "it has no real_time or time_unit");
    return record;
}

static void read_context(sweep_manifest *manifest, json_t *context) {
    const char *title = json_member_text(context, "title");
    const char *name = json_member_text(context, "machine_name");
    json_int_t cpus = json_integer_value(json_object_get(context, "num_cpus"));
    /* A sweep's export has said its format only since format 2. */
    if (g_strcmp0(json_member_text(context, "executable"), "poolbench") == 0 &&
        json_integer_value(json_object_get(context, "format_version")) < 2)
        manifest->format = 1;
    manifest->title = g_strdup(title ? title : "Per-operation costs");
    manifest->command = g_strdup(json_member_text(context, "command"));
    manifest->machine_name = name   ? g_strdup(name)
                             : cpus ? g_strdup_printf("%lld CPUs", cpus)
                                    : NULL;
    g_free(manifest->started);
    manifest->started = g_strdup(json_member_text(context, "date"));
    manifest->machine = json_copy(context);
    json_object_del(manifest->machine, "caches");
    json_object_del(manifest->machine, "executable");
    if (json_is_true(json_object_get(context, "cpu_scaling_enabled")))
        g_ptr_array_add(manifest->warnings,
                        g_strdup("CPU frequency scaling was on. Use the performance governor."));
}

/* A benchmark whose settings are those of an earlier one becomes "NAME #2". */
static void number_namesake(json_t *settings, json_t *seen) {
    g_autoptr(GString) key = g_string_new(NULL);
    json_append_line(key, settings, JSON_SORT_KEYS);
    json_int_t count = json_integer_value(json_object_get(seen, key->str)) + 1;
    json_object_set_new(seen, key->str, json_integer(count));
    const char *name = json_member_text(settings, "benchmark");
    if (count > 1)
        json_object_set_new(settings, "benchmark",
                            json_sprintf("%s #%lld", name ? name : "", count));
}

/* How a benchmark was timed is an axis only if it alone tells two of them apart. */
static void settle_timing(sweep_manifest *manifest) {
    int timing = manifest_find_setting(manifest, "timing");
    if (timing < 0)
        return;
    manifest_setting_at(manifest, timing)->derived = true;
    g_autoptr(GArray) others = manifest_axes(manifest);
    unsigned distinct;
    g_free(manifest_group(manifest, NULL, others, &distinct));
    manifest_setting_at(manifest, timing)->derived = distinct == manifest->points->len;
}

static bool add_points(sweep_manifest *manifest, json_t *runs, GError **error) {
    if (json_array_size(runs) == 0)
        return bad_input(error,
                         "neither a results folder nor Google Benchmark output with timings");
    json_auto_t *points = json_array();
    json_auto_t *seen = json_object();
    const char *key;
    size_t point;
    json_t *run, *value, *settings;
    json_array_foreach(runs, point, run) {
        settings = settings_in_name(json_member_text(run, "name"));
        number_namesake(settings, seen);
        json_array_append_new(points, settings);
        json_object_foreach(settings, key, value) {
            if (manifest_find_setting(manifest, key) < 0)
                manifest_add_setting(manifest, key, key, "", false);
            if (manifest->settings->len > MOST_SETTINGS)
                return bad_input(error, "its benchmark names are past the limit of %d settings",
                                 MOST_SETTINGS);
        }
    }
    json_array_foreach(points, point, settings) {
        setting_value values[MOST_SETTINGS] = {0};
        for (unsigned i = 0; i < manifest->settings->len; i++) {
            const char *text = json_member_text(settings, manifest_setting_at(manifest, i)->name);
            values[i] = (setting_value){text, number_in(text), false};
        }
        manifest_add_point(manifest, values);
    }
    settle_timing(manifest);
    return true;
}

dataset *google_benchmark_import(const char *path, GError **error) {
    json_auto_t *json = json_read_file(path, true, error);
    if (!json)
        return NULL;
    json_auto_t *runs = google_benchmark_runs(json_object_get(json, "benchmarks"));
    json_t *context = json_object_get(json, "context");
    g_autoptr(sweep_manifest) manifest = manifest_new();
    read_context(manifest, context);
    if (!add_points(manifest, runs, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }

    dataset *data = dataset_new(g_steal_pointer(&manifest));
    size_t point, i;
    json_t *run, *entry;
    json_array_foreach(runs, point, run) {
        json_array_foreach(json_object_get(run, "trials"), i, entry) {
            trial_record *record = record_of(entry);
            record->point = (unsigned)point;
            record->repeat = (unsigned)i;
            record->simulated = json_is_true(json_object_get(context, "simulated"));
            dataset_add(data, record);
        }
    }
    return data;
}
