#include "bench/micro/versus_jdk.h"

#include "bench/micro/launch.h"
#include "bench/support/installed.h"
#include "results/formats/columns.h"
#include "results/formats/json.h"
#include "results/formats/quantity.h"
#include "results/google_benchmark/runs.h"

#include <stdio.h>
#include <sys/wait.h>

/* The benchmarks that JdkMicro.java has too. */
#define SHARED "^(future_|invoke_|completions|schedule_)"

/* One benchmark of libtpe, and the JDK's timing of the same operation. */
typedef struct {
    char operation[64], pool[64];
    int pending;
    double libtpe_ns, jdk_ns; /* medians */
    ratio_estimate speedup;
} comparison_row;

/* The program's own messages go straight to stderr. */
static json_t *json_from_program(char **argv, GError **error) {
    g_autofree char *output = NULL;
    int status;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, NULL, &status, error))
        return NULL;
    json_t *json = status == 0 ? json_loads(output, 0, NULL) : NULL;
    bool refused = WIFEXITED(status) && WEXITSTATUS(status) == STATUS_BAD_INPUT;
    if (!json)
        error_set(error, STATUS_ERROR, refused ? STATUS_BAD_INPUT : STATUS_FAILED,
                  "%s gave no timings", argv[0]);
    return json;
}

/* The numbers in an array, or each element's member `key`. */
static GArray *numbers_in(const json_t *array, const char *key) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *element = json_array_get(array, i);
        double number = json_to_number(key ? json_object_get(element, key) : element);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

/* `answers` keeps each, since both of libtpe's pools are held against the same one. */
static const json_t *time_jdk(const char *java, const comparison_row *row, unsigned repeats,
                              json_t *context, json_t *answers, GError **error) {
    short_text key = short_format("%s %d", row->operation, row->pending);
    if (json_object_get(answers, key.text))
        return json_object_get(answers, key.text);
    fprintf(stderr, "Timing the JDK: %s\n", row->operation);
    g_autofree char *source = installed_path("micro/JdkMicro.java");
    short_text pending = short_format("%d", row->pending), samples = short_format("%u", repeats);
    const char *argv[] = {
        java,         source, row->operation, pending.text, json_member_text(context, "workers"),
        samples.text, NULL};
    json_t *answer = json_from_program((char **)argv, error);
    json_object_set(context, "java", json_object_get(answer, "version"));
    json_object_set_new(answers, key.text, answer);
    return answer;
}

static bool compare_all(const char *java, const json_t *report, GArray *rows, GError **error) {
    json_auto_t *runs = google_benchmark_runs(json_object_get(report, "benchmarks"));
    json_auto_t *answers = json_object();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const char *name = json_member_text(json_array_get(runs, i), "name");
        if (!g_regex_match_simple(SHARED, name, 0, 0))
            continue;
        comparison_row row = {0};
        sscanf(name, "%63[^/]/%63[^/]/pending:%d", row.operation, row.pool, &row.pending);
        g_autoptr(GArray) ours =
            numbers_in(json_object_get(json_array_get(runs, i), "trials"), "real_time");
        const json_t *answer =
            time_jdk(java, &row, ours->len, json_object_get(report, "context"), answers, error);
        if (!answer)
            return false;
        g_autoptr(GArray) jdk = numbers_in(json_object_get(answer, "samples"), NULL);
        row.libtpe_ns = statistics_median((double *)ours->data, ours->len).median;
        row.jdk_ns = statistics_median((double *)jdk->data, jdk->len).median;
        row.speedup =
            statistics_ratio((double *)jdk->data, jdk->len, (double *)ours->data, ours->len, 1);
        g_array_append_val(rows, row);
    }
    return rows->len > 0 ||
           bad_input(error, "--jdk: the filter selects no benchmark that matches %s", SHARED);
}

static void print_as_table(const GArray *rows, const json_t *context) {
    g_autoptr(columns) table = columns_new();
    columns_left(table, "operation");
    columns_right(table, "pending");
    columns_left(table, "pool");
    columns_right(table, "libtpe");
    columns_right(table, "JDK");
    columns_left(table, "libtpe's speed over the JDK's");
    columns_end_row(table);
    for (unsigned i = 0; i < rows->len; i++) {
        const comparison_row *row = &g_array_index(rows, comparison_row, i);
        columns_left(table, row->operation);
        columns_right(table, row->pending ? quantity_plain(row->pending).text : NULL);
        columns_left(table, row->pool);
        columns_right(table, quantity(row->libtpe_ns, "ns").text);
        columns_right(table, quantity(row->jdk_ns, "ns").text);
        columns_left(table,
                     short_format("%s%s", quantity_ratio(row->speedup).text,
                                  ratio_is_clear(row->speedup) ? "" : ", no clear difference")
                         .text);
        columns_end_row(table);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    columns_append_to(table, text);
    printf("%s; %s workers; Java %s\n\n%s", json_member_text(context, "machine"),
           json_member_text(context, "workers"), json_member_text(context, "java"), text->str);
}

static void print_as_json(const GArray *rows, json_t *context) {
    json_t *items = json_array();
    for (unsigned i = 0; i < rows->len; i++) {
        const comparison_row *row = &g_array_index(rows, comparison_row, i);
        json_t *item = json_pack("{ss si ss}", "operation", row->operation, "pending", row->pending,
                                 "pool", row->pool);
        json_put(item, "libtpe_ns", json_from_number(row->libtpe_ns));
        json_put(item, "jdk_ns", json_from_number(row->jdk_ns));
        json_put(item, "speedup.ratio", json_from_number(row->speedup.ratio));
        json_put(item, "speedup.low", json_from_number(row->speedup.low));
        json_put(item, "speedup.high", json_from_number(row->speedup.high));
        json_array_append_new(items, item);
    }
    json_auto_t *whole = json_pack("{sO so}", "context", context, "comparisons", items);
    json_dumpf(whole, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    putchar('\n');
}

static json_t *time_libtpe(const char *const *flags, GError **error) {
    static const char *const defaults[] = {("--benchmark_filter=" SHARED),
                                           "--benchmark_repetitions=6", NULL};
    /* What is read below must not depend on the user's flags. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)flags);
    g_strv_builder_add_many(builder, "--benchmark_format=json", "--benchmark_time_unit=ns",
                            "--benchmark_report_aggregates_only=false",
                            "--benchmark_display_aggregates_only=false", NULL);
    g_auto(GStrv) fixed = g_strv_builder_end(builder);
    g_auto(GStrv) argv = micro_command_line(defaults, (const char *const *)fixed);
    return json_from_program(argv, error);
}

bool micro_versus_jdk(const char *const *flags, bool json, GError **error) {
    g_autofree char *java = g_find_program_in_path("java");
    if (!java)
        return bad_input(error, "--jdk: java is missing; on Debian, install default-jdk-headless");

    fputs("Timing libtpe\n", stderr);
    json_auto_t *report = time_libtpe(flags, error);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(comparison_row));
    if (!report || !compare_all(java, report, rows, error))
        return false;
    json_t *context = json_object_get(report, "context");
    if (json)
        print_as_json(rows, context);
    else
        print_as_table(rows, context);
    return true;
}
