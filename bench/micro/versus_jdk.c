#include "bench/micro/versus_jdk.h"

#include "bench/installed.h"
#include "bench/micro/launch.h"
#include "results/formats/columns.h"
#include "results/formats/json.h"
#include "results/formats/quantity.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

/* The benchmarks that JdkMicro.java has too. */
#define SHARED "^(future_|invoke_|completions|schedule_)"

/* One benchmark of libtpe, and the JDK's timings of the same operation. */
typedef struct {
    char *operation, *pool;
    int pending;
    GArray *ours, *jdk; /* of double: nanoseconds for each operation */
} contest;

static void contest_clear(void *item) {
    contest *self = item;
    g_free(self->operation);
    g_free(self->pool);
    g_array_unref(self->ours);
    if (self->jdk)
        g_array_unref(self->jdk);
}

/* The program's own messages go straight to stderr. */
static json_t *json_from_program(char **argv, GError **error) {
    g_autofree char *output = NULL;
    int status;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, NULL, &status, error))
        return NULL;
    json_t *json = status == 0 ? json_loads(output, 0, NULL) : NULL;
    bool refused = WIFEXITED(status) && WEXITSTATUS(status) == STATUS_BAD_INPUT;
    if (!json)
        (refused ? bad_input : failure)(error, "%s gave no timings", argv[0]);
    return json;
}

static contest *find_or_add(GArray *contests, const char *operation, const char *pool,
                            int pending) {
    for (unsigned i = 0; i < contests->len; i++) {
        contest *known = &g_array_index(contests, contest, i);
        if (!strcmp(known->operation, operation) && !strcmp(known->pool, pool) &&
            known->pending == pending)
            return known;
    }
    contest added = {g_strdup(operation), g_strdup(pool), pending,
                     g_array_new(FALSE, FALSE, sizeof(double)), NULL};
    g_array_append_val(contests, added);
    return &g_array_index(contests, contest, contests->len - 1);
}

static bool gather_ours(const json_t *report, GArray *contests, GError **error) {
    const json_t *rows = json_object_get(report, "benchmarks");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = json_member_text(row, "run_name");
        if (g_strcmp0(json_member_text(row, "run_type"), "iteration") != 0 ||
            !g_regex_match_simple(SHARED, name, 0, 0))
            continue;
        char operation[64], pool[64];
        int pending = 0;
        sscanf(name, "%63[^/]/%63[^/]/pending:%d", operation, pool, &pending);
        double time = json_to_number(json_object_get(row, "real_time"));
        g_array_append_val(find_or_add(contests, operation, pool, pending)->ours, time);
    }
    return contests->len > 0 ||
           bad_input(error, "--jdk: the filter selects no benchmark that matches %s", SHARED);
}

/* Fills in every contest of the same operation and size as `wanted`. */
static bool time_jdk(const char *java, const contest *wanted, GArray *contests, json_t *context,
                     GError **error) {
    g_autofree char *source = installed_path("micro/JdkMicro.java");
    short_text pending = short_format("%d", wanted->pending);
    short_text repeats = short_format("%u", wanted->ours->len);
    const char *argv[] = {
        java,         source, wanted->operation, pending.text, json_member_text(context, "workers"),
        repeats.text, NULL};
    json_auto_t *answer = json_from_program((char **)argv, error);
    if (!answer)
        return false;
    json_object_set(context, "java", json_object_get(answer, "version"));

    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    const json_t *samples = json_object_get(answer, "samples");
    for (size_t i = 0; i < json_array_size(samples); i++)
        g_array_append_vals(times, &(double){json_to_number(json_array_get(samples, i))}, 1);
    for (unsigned i = 0; i < contests->len; i++) {
        contest *row = &g_array_index(contests, contest, i);
        if (!strcmp(row->operation, wanted->operation) && row->pending == wanted->pending)
            row->jdk = g_array_ref(times);
    }
    return true;
}

static double median_of(GArray *times) {
    return statistics_median((double *)times->data, times->len).median;
}

static ratio_estimate speedup_of(const contest *row) {
    return statistics_ratio((double *)row->jdk->data, row->jdk->len, (double *)row->ours->data,
                            row->ours->len, 1);
}

static void print_as_table(const GArray *contests, const json_t *context) {
    g_autoptr(columns) table = columns_new();
    columns_left(table, "operation");
    columns_right(table, "pending");
    columns_left(table, "pool");
    columns_right(table, "libtpe");
    columns_right(table, "JDK");
    columns_left(table, "libtpe's speed over the JDK's");
    columns_end_row(table);
    for (unsigned i = 0; i < contests->len; i++) {
        const contest *row = &g_array_index(contests, contest, i);
        ratio_estimate speedup = speedup_of(row);
        columns_left(table, row->operation);
        columns_right(table, row->pending ? quantity_plain(row->pending).text : NULL);
        columns_left(table, row->pool);
        columns_right(table, quantity(median_of(row->ours), "ns").text);
        columns_right(table, quantity(median_of(row->jdk), "ns").text);
        columns_left(table, short_format("%s%s", quantity_ratio(speedup).text,
                                         ratio_is_clear(speedup) ? "" : ", no clear difference")
                                .text);
        columns_end_row(table);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    columns_append_to(table, text);
    printf("%s; %s workers; Java %s\n\n%s", json_member_text(context, "machine"),
           json_member_text(context, "workers"), json_member_text(context, "java"), text->str);
}

static void print_as_json(const GArray *contests, json_t *context) {
    json_t *rows = json_array();
    for (unsigned i = 0; i < contests->len; i++) {
        const contest *row = &g_array_index(contests, contest, i);
        ratio_estimate speedup = speedup_of(row);
        json_t *item = json_pack("{ss si ss}", "operation", row->operation, "pending", row->pending,
                                 "pool", row->pool);
        json_put(item, "libtpe_ns", json_from_number(median_of(row->ours)));
        json_put(item, "jdk_ns", json_from_number(median_of(row->jdk)));
        json_put(item, "speedup.ratio", json_from_number(speedup.ratio));
        json_put(item, "speedup.low", json_from_number(speedup.low));
        json_put(item, "speedup.high", json_from_number(speedup.high));
        json_array_append_new(rows, item);
    }
    json_auto_t *whole = json_pack("{sO so}", "context", context, "comparisons", rows);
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
    g_autoptr(GArray) contests = g_array_new(FALSE, FALSE, sizeof(contest));
    g_array_set_clear_func(contests, contest_clear);
    if (!report || !gather_ours(report, contests, error))
        return false;

    json_t *context = json_object_get(report, "context");
    for (unsigned i = 0; i < contests->len; i++) {
        const contest *row = &g_array_index(contests, contest, i);
        if (row->jdk)
            continue;
        fprintf(stderr, "Timing the JDK: %s\n", row->operation);
        if (!time_jdk(java, row, contests, context, error))
            return false;
    }
    if (json)
        print_as_json(contests, context);
    else
        print_as_table(contests, context);
    return true;
}
