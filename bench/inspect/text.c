#include "bench/inspect/profile.h"
#include "bench/inspect/show.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"

#include <math.h>

/* To fit one screen; the JSON has every class, with its whole name. */
enum { MOST_CLASSES_SHOWN = 8, LONGEST_NAME = 40, BAR_WIDTH = 20 };

static const char *const meanings[] = {
    [VERDICT_HEALTHY] = "Nothing shows that requests waited for one another.",
    [VERDICT_QUEUED] = "Durations hold time spent waiting, and not only work.",
    [VERDICT_CLOSED_LOOP] = "Requests came only as fast as earlier ones were answered.",
    [VERDICT_REFUSING] = "Part of the demand was not served.",
    [VERDICT_NO_DURATIONS] = "The log shows when requests came, but not how they fared.",
};

static void put_headings(columns *table, const char *first, const char *const *others) {
    columns_left(table, first);
    for (; *others; others++)
        columns_right(table, *others);
    columns_end_row(table);
}

static void put_time(columns *table, double ns) {
    columns_right(table, ns > 0 ? quantity(ns, "ns").text : NULL);
}

static void put_table(GString *out, const columns *table) {
    g_string_append_c(out, '\n');
    columns_append_to(table, out);
}

static void put_class(columns *table, const char *name, const log_totals *totals) {
    g_autofree char *printable = printable_text(name);
    g_autofree char *start =
        g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), LONGEST_NAME));
    g_autofree char *shown = g_strconcat(start, g_str_equal(start, printable) ? "" : "...", NULL);
    columns_left(table, shown);
    columns_right(table, quantity_plain((double)totals->requests).text);
    columns_right(table, quantity_plain((double)totals->failed).text);
    put_time(table, totals->mean_duration_ns);
    put_time(table, totals->mean_service_ns);
    columns_end_row(table);
}

static void put_classes(GString *out, const log_findings *found) {
    const log_file *logged = found->reading->logged;
    g_autoptr(columns) table = columns_new();
    put_headings(table, "class", (const char *[]){"requests", "failed", "duration", "work", NULL});
    size_t seen = 0;
    for (size_t i = 0; logged->class_count > 1 && i < logged->class_count; i++)
        if (found->classes[i].requests > 0 && ++seen <= MOST_CLASSES_SHOWN)
            put_class(table, logged->class_names[i], &found->classes[i]);
    put_class(table, logged->class_count > 1 ? "(all)" : logged->class_names[0], &found->all);
    put_table(out, table);
    if (seen > MOST_CLASSES_SHOWN)
        g_string_append_printf(out, "--json has %zu more.\n", seen - MOST_CLASSES_SHOWN);
}

static void put_periods(GString *out, const log_profile *profile) {
    g_autoptr(columns) table = columns_new();
    put_headings(table, "from",
                 (const char *[]){"failed", "duration", "in flight", "arrivals", NULL});
    double most_per_s = 0;
    for (size_t i = 0; i < profile->period_count; i++)
        most_per_s = fmax(most_per_s, profile->periods[i].rate_per_s);
    for (size_t i = 0; i < profile->period_count; i++) {
        const log_period *period = &profile->periods[i];
        g_autofree char *bar = g_strnfill(lround(BAR_WIDTH * period->rate_per_s / most_per_s), '#');
        columns_left(table, short_format("%.1f s", period->from_ns / 1e9).text);
        columns_right(table, period->requests > 0
                                 ? quantity_round(period->failed_share, "share").text
                                 : NULL);
        put_time(table, period->mean_duration_ns);
        columns_right(table, quantity(period->in_flight, "").text);
        columns_right(table, quantity(period->rate_per_s, "/s").text);
        columns_left(table, bar);
        columns_end_row(table);
    }
    put_table(out, table);
}

static void put_levels(GString *out, const log_profile *profile) {
    g_autoptr(columns) table = columns_new();
    put_headings(table, "others in flight", (const char *[]){"served", "duration", "work", NULL});
    for (size_t i = 0; i < profile->level_count; i++) {
        const log_level *level = &profile->levels[i];
        short_text range = short_format("%.0f to %.0f", level->least, level->most);
        columns_left(table,
                     level->least < level->most ? range.text : quantity_plain(level->most).text);
        columns_right(table, quantity_plain(level->requests).text);
        put_time(table, level->mean_duration_ns);
        put_time(table, level->mean_service_ns);
        columns_end_row(table);
    }
    put_table(out, table);
}

char *findings_text(const log_findings *found) {
    const log_file *logged = found->reading->logged;
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out, "Verdict: %s. %s%s\n", log_verdict_name(found->verdict), meanings[found->verdict],
        found->queued && found->verdict != VERDICT_QUEUED ? " Requests also queued." : "");
    g_autofree char *notes = printable_text(logged->notes->str);
    g_autofree char *read = g_strdup_printf(
        "%s log of %zu request%s over %s%s.", logged->format, found->all.requests,
        plural((double)found->all.requests), quantity(found->span_ns, "ns").text, notes);
    paragraph_append(out, read);
    put_classes(out, found);
    log_profile profile = log_profile_of(found);
    if (profile.period_count > 0)
        put_periods(out, &profile);
    if (profile.level_count > 0)
        put_levels(out, &profile);
    g_autoptr(GPtrArray) warnings = log_warnings(found);
    g_string_append(out, warnings->len > 0 ? "\n" : "");
    for (unsigned i = 0; i < warnings->len; i++)
        paragraph_append(out, g_ptr_array_index(warnings, i));
    return g_string_free(out, FALSE);
}
