#include "tests/fuzz/targets.h"

#include "bench/config/config.h"
#include "bench/explain/script.h"
#include "bench/settings/list.h"
#include "bench/settings/script.h"
#include "bench/support/bounds.h"
#include "bench/support/script_file.h"
#include "bench/sweep/describe.h"
#include "bench/tune/snippets/server_xml.h"
#include "plots/gnuplot/script.h"
#include "plots/plots.h"
#include "plots/report/report.h"
#include "plots/specs.h"
#include "results/compare.h"
#include "results/folder.h"
#include "results/google_benchmark.h"
#include "results/summary.h"
#include "workloads/log/log.h"

#include <math.h>
#include <stdio.h>

static void store(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    g_assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* "NAME TEXT". A trial is handed each value as text, so that text must read back as itself. */
static bool read_values(const char *bytes, size_t size, GError **error) {
    g_autofree char *line = g_strndup(bytes, size);
    g_auto(GStrv) words = g_strsplit(line, " ", 2);
    setting_id id = g_strv_length(words) == 2 ? setting_find(words[0]) : SETTING_COUNT;
    if (id == SETTING_COUNT)
        return bad_input(error, "no such setting");
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    if (!list_parse(id, words[1], 4, values, error))
        return false;
    for (unsigned i = 0; i < values->len; i++) {
        const parsed_value *value = values->pdata[i];
        g_assert_cmpstr(value_of_text(id, value->text)->text, ==, value->text);
    }
    return true;
}

/* Through the reader that the commands use, which tidies the text before a parser sees it. */
static char *script_text(const char *bytes, size_t *size, GError **error) {
    store("script", bytes, *size);
    return script_file_read("script", LIMIT_SCRIPT_BYTES, size, error);
}

static bool read_sweep(const char *bytes, size_t size, GError **error) {
    static harness *shared;
    if (!shared) {
        shared = harness_open(NULL);
        shared->elsewhere = true;
    }
    g_autofree char *text = script_text(bytes, &size, error);
    g_autoptr(GPtrArray) cases = text ? script_parse("script.yaml", text, size, error) : NULL;
    g_autoptr(sweep_plan) plan = cases ? sweep_plan_new(shared, cases, error) : NULL;
    g_autoptr(sweep_manifest) manifest = plan ? plan_describe(shared, plan) : NULL;
    return manifest && plots_check(manifest, error);
}

static bool read_explain(const char *bytes, size_t size, GError **error) {
    g_autofree char *text = script_text(bytes, &size, error);
    g_autoptr(explain_script) script = text ? explain_parse("script.txt", text, size, error) : NULL;
    for (unsigned i = 0; script && i < script->steps->len; i++) {
        unsigned task = g_array_index(script->steps, explain_step, i).task;
        g_assert_true(task == 0 || task < script->task_names->len);
    }
    return script != NULL;
}

/* Spring's syntaxes go by the file's name, for which a first line of "---" stands. */
static bool read_config(const char *bytes, size_t size, GError **error) {
    const char *name = size >= 3 && memcmp(bytes, "---", 3) == 0 ? "a.yml" : "a.properties";
    store(name, bytes, size);
    g_autoptr(server_config) config = config_read(name, 0, error);
    if (!config)
        return false;
    g_assert_true(config->core >= 0 && config->max >= MAX(config->core, 1) && config->capacity > 0);
    g_autoptr(GString) snippet = g_string_new(NULL);
    if (config->syntax == CONFIG_SERVER_XML)
        server_xml_write(snippet, config, "", 1);
    return true;
}

static bool read_log_as(const char *bytes, size_t size, log_options options, GError **error) {
    store("log.csv", bytes, size);
    g_autoptr(log_file) file = log_file_read("log.csv", &options, error);
    g_autoptr(request_log) log = file ? log_replay(file, &(log_playback){0}, error) : NULL;
    if (!log)
        return false;
    int64_t last = 0;
    for (const log_request *one = log->requests; one < log->requests + log->count; one++) {
        g_assert_true(one->arrival_ns >= last && one->cpu_ns >= 0 && one->block_ns >= 0);
        g_assert_true(isfinite(one->cpu_ns + one->block_ns));
        last = one->arrival_ns;
    }
    g_assert_true(log->count > 0 && log->span_ns == last);
    return true;
}

static bool read_log(const char *bytes, size_t size, GError **error) {
    return read_log_as(bytes, size, (log_options){0}, error);
}

/* The first line is the pattern, which as a setting is UTF-8. */
static bool read_pattern(const char *bytes, size_t size, GError **error) {
    const char *line_end = memchr(bytes, '\n', size);
    size_t length = line_end ? (size_t)(line_end - bytes) : size;
    g_autofree char *pattern = g_utf8_make_valid(bytes, (gssize)length);
    log_options options = {.format = "access", .pattern = pattern};
    return read_log_as(bytes + length, size - length, options, error);
}

/* All that plot, compare and merge make of stored results, short of starting gnuplot. */
static bool present(const dataset *data, GError **error) {
    g_autoptr(GPtrArray) specs = figures_for(data, error);
    if (!specs)
        return false;
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (unsigned i = 0; i < specs->len; i++) {
        g_autoptr(chart) figure = chart_new(data, specs->pdata[i]);
        if (figure)
            script_write(figure, "figure", script, numbers);
    }
    g_autoptr(GArray) drawings = g_array_new(FALSE, FALSE, sizeof(report_figure));
    g_autoptr(GString) html = report_html(data, drawings);
    /* The page's own script is its only one. */
    g_assert_true(strstr(html->str, "<script") == g_strrstr(html->str, "<script"));
    g_free(summary_sweep_text(data));
    json_decref(summary_sweep_json(data));
    g_string_free(google_benchmark_export(data), TRUE);
    g_autoptr(comparison) with_itself = compare_datasets(data, data, 0.1, NULL);
    if (with_itself)
        g_free(comparison_text(with_itself));
    return true;
}

/* The first line is manifest.json, and the rest is trials.jsonl. */
static bool read_folder(const char *bytes, size_t size, GError **error) {
    const char *newline = memchr(bytes, '\n', size);
    size_t head = newline ? (size_t)(newline - bytes) : size;
    store("manifest.json", bytes, head);
    store("trials.jsonl", bytes + head, size - head);
    g_autoptr(dataset) data = folder_read(".", error);
    return data && present(data, error);
}

static bool read_benchmark(const char *bytes, size_t size, GError **error) {
    store("micro.json", bytes, size);
    g_autoptr(dataset) data = google_benchmark_import("micro.json", error);
    return data && present(data, error);
}

const fuzz_target fuzz_targets[] = {
    {"values", read_values},
    {"sweep", read_sweep},
    {"explain", read_explain},
    {"config", read_config},
    {"log", read_log},
    {"pattern", read_pattern},
    {"folder", read_folder},
    {"benchmark", read_benchmark},
    {0},
};

bool fuzz_feed(const fuzz_target *target, const char *bytes, size_t size, GError **refusal) {
    /* GLib answers a call that breaks its rules with a warning, and carries on. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    bool accepted = target->read(bytes, size, refusal);
    const GError *error = *refusal;
    g_assert_true(accepted == (error == NULL));
    g_assert_true(!error || (*error->message && status_of(error) == STATUS_BAD_INPUT));
    return accepted;
}
