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
    [VERDICT_UNKNOWN] = "Nothing shows a fault, but this log could hide one.",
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

/* Takes the table, which may be NULL. */
static void put_table(GString *out, columns *table) {
    if (!table)
        return;
    g_string_append_c(out, '\n');
    columns_append_to(table, out);
    columns_free(table);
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

columns *classes_table(const log_findings *found, size_t most) {
    const log_file *logged = found->reading->logged;
    columns *table = columns_new();
    put_headings(table, "class", (const char *[]){"requests", "failed", "duration", "work", NULL});
    size_t seen = 0;
    for (size_t i = 0; logged->class_count > 1 && i < logged->class_count; i++)
        if (found->classes[i].requests > 0 && ++seen <= most)
            put_class(table, logged->class_names[i], &found->classes[i]);
    put_class(table, logged->class_count > 1 ? "(all)" : logged->class_names[0], &found->all);
    return table;
}

static void put_classes(GString *out, const log_findings *found) {
    size_t seen = 0;
    for (size_t i = 0; i < found->reading->logged->class_count; i++)
        seen += found->classes[i].requests > 0;
    put_table(out, classes_table(found, MOST_CLASSES_SHOWN));
    if (seen > MOST_CLASSES_SHOWN)
        g_string_append_printf(out, "--json has %zu more.\n", seen - MOST_CLASSES_SHOWN);
}

columns *periods_table(const log_profile *profile, bool with_bars) {
    if (profile->period_count == 0)
        return NULL;
    columns *table = columns_new();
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
        if (with_bars)
            columns_left(table, bar);
        columns_end_row(table);
    }
    return table;
}

short_text log_level_name(const log_level *level) {
    return level->least < level->most ? short_format("%.0f to %.0f", level->least, level->most)
                                      : quantity_plain(level->most);
}

columns *levels_table(const log_profile *profile) {
    if (profile->level_count == 0)
        return NULL;
    columns *table = columns_new();
    put_headings(table, "others in flight", (const char *[]){"served", "duration", "work", NULL});
    for (size_t i = 0; i < profile->level_count; i++) {
        const log_level *level = &profile->levels[i];
        columns_left(table, log_level_name(level).text);
        columns_right(table, quantity_plain(level->requests).text);
        put_time(table, level->mean_duration_ns);
        put_time(table, level->mean_service_ns);
        columns_end_row(table);
    }
    return table;
}

char *findings_verdict(const log_findings *found) {
    return g_strdup_printf(
        "Verdict: %s. %s%s", log_verdict_name(found->verdict), meanings[found->verdict],
        found->queued && found->verdict != VERDICT_QUEUED ? " Requests also queued." : "");
}

char *findings_extent(const log_findings *found) {
    const log_file *logged = found->reading->logged;
    g_autofree char *notes = printable_text(logged->notes->str);
    return g_strdup_printf("%s log of %zu request%s over %s%s.", logged->format,
                           found->all.requests, plural((double)found->all.requests),
                           quantity(found->span_ns, "ns").text, notes);
}

char *findings_text(const log_findings *found) {
    g_autofree char *verdict = findings_verdict(found);
    g_autofree char *extent = findings_extent(found);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%s\n", verdict);
    paragraph_append(out, extent);
    put_classes(out, found);
    log_profile profile = log_profile_of(found);
    put_table(out, periods_table(&profile, true));
    put_table(out, levels_table(&profile));
    g_autoptr(GPtrArray) warnings = log_warnings(found);
    g_string_append(out, warnings->len > 0 ? "\n" : "");
    for (unsigned i = 0; i < warnings->len; i++)
        paragraph_append(out, g_ptr_array_index(warnings, i));
    return g_string_free(out, FALSE);
}
