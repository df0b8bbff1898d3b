/* Which of several rivals does best, and where: a sweep's cases, or a setting's values. */
#include "plots/findings/study.h"

#include "plots/findings/standing.h"
#include "plots/rivals.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

#include <math.h>

enum { MOST_NAMED = 8, MOST_APART = 3, MOST_SENTENCES = 6 };

/* By the first metric that tells the cases apart. Among pools that are all overloaded, the one that
 * refuses most may have the least latency, so what they finish comes first. */
static standing *usual_standing(const dataset *data, const GArray *points, unsigned setting) {
    bool callers = false, some_keep_up = false;
    for (unsigned i = 0; i < points->len; i++) {
        callers |= dataset_callers_matter(data, index_at(points, i));
        some_keep_up |= !dataset_outcome(data, index_at(points, i)).overloaded;
    }
    bool by_latency = some_keep_up && has_open_load(data->manifest, index_at(points, 0));
    const metric_id metrics[] = {METRIC_FAILED_SHARE, METRIC_THROUGHPUT, METRIC_LATENCY_P99};
    standing *found = NULL;
    for (size_t i = callers ? 0 : 1; i < G_N_ELEMENTS(metrics) && (!found || is_tie(found)); i++) {
        standing *next = by_latency && metrics[i] == METRIC_THROUGHPUT
                             ? NULL
                             : standing_of(data, points, setting, metrics[i]);
        if (next && (!found || !is_tie(next))) {
            if (found)
                standing_free(found);
            found = next;
        } else if (next) {
            standing_free(next);
        }
    }
    return found;
}

/* How far the last is behind, on a scale that allows for zero. */
static double gap_of(const standing *self) {
    double first = entry_at(self, 0)->value, last = entry_at(self, self->entries->len - 1)->value;
    return fabs(last - first) / (is_share(self->metric) ? 1 : first + last + DBL_MIN);
}

typedef struct {
    const dataset *data;
    GArray *points;
    GArray *shared;     /* axes */
    GArray *conditions; /* those that a sentence names */
} contest;

static const char *extreme_of(metric_id metric) {
    return metric_table[metric].better == BETTER_HIGHER ? "highest" : "lowest";
}

/* "“tuned” (35.1 ms, 2% lost)" */
static char *entry_in_words(const contest *self, const standing *table, const entry *one) {
    const sweep_manifest *manifest = self->data->manifest;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "“%s” (%s", case_name_of(manifest, one->point),
                    quantity(one->value, metric_table[table->metric].unit).text);
    g_autoptr(GArray) fixed = case_axis(manifest);
    g_array_append_vals(fixed, self->shared->data, self->shared->len);
    g_autoptr(GArray) own = points_like(manifest, self->points, one->point, fixed);
    g_autoptr(GArray) means = axes_needed(manifest, own, fixed);
    g_autofree char *best = words_for_point(manifest, one->point, means);
    if (*best)
        g_string_append_printf(out, " at its best, with %s", best);
    double lost = dataset_estimate(self->data, one->point, METRIC_LOST_SHARE).median;
    if (dataset_outcome(self->data, one->point).overloaded && !is_share(table->metric))
        g_string_append(out, lost >= LEAST_SHARE
                                 ? short_format(", %s lost", quantity(lost, "share").text).text
                                 : ", falling behind");
    return g_string_free(g_string_append_c(out, ')'), FALSE);
}

static void put_entries(GString *out, const contest *self, const standing *table, unsigned from,
                        unsigned to) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = from; i < MIN(to, from + MOST_NAMED); i++)
        g_ptr_array_add(words, entry_in_words(self, table, entry_at(table, i)));
    if (to > from + MOST_NAMED)
        lines_add(words, "%u more", to - from - MOST_NAMED);
    g_autofree char *joined = words_joined(words, "and");
    g_string_append(out, joined);
}

/* ", 0.50 times that of the next (0.45 to 0.55)" */
static void put_margin(GString *out, const dataset *data, const standing *table) {
    const entry *next = entry_at(table, 1);
    ratio_estimate ratio = standing_ratio(data, table, entry_at(table, 0), next);
    if (table->leading->len == 1 && !next->is_flattered && !isnan(ratio.low))
        g_string_append_printf(out, ", %s times that of the next (%s to %s)",
                               ratio_number(ratio.ratio).text, ratio_number(ratio.low).text,
                               ratio_number(ratio.high).text);
}

/* Noisy trials tie cases that may be far apart. Small shares have wide ratios that mean nothing. */
static void put_doubt(GString *out, const dataset *data, const standing *table) {
    ratio_span span = RATIO_SPAN_EMPTY;
    for (unsigned i = 1; !is_share(table->metric) && i < table->entries->len; i++)
        ratio_span_add(&span, standing_ratio(data, table, entry_at(table, 0), entry_at(table, i)));
    if (ratio_span_is_wide(span))
        g_string_append_printf(out, ", but %s", ratio_span_in_words(span).text);
}

static void put_standing(GString *out, const contest *self, const standing *table) {
    const metric_info *metric = &metric_table[table->metric];
    unsigned count = table->entries->len, leaders = table->leading->len, equal = 1;
    const char *end = table->is_unsure ? " (too few comparable trials to be sure)." : ".";
    bool all_flattered = entry_at(table, 0)->is_flattered;
    g_string_append(out, all_flattered ? "every case was overloaded, and " : "");
    if (is_tie(table)) {
        g_string_append_printf(out, "there was no clear difference in %s between ", metric->label);
        if (count > MOST_APART && !all_flattered)
            g_string_append_printf(out, "the %u cases, which had %s to %s", count,
                                   quantity(entry_at(table, 0)->value, metric->unit).text,
                                   quantity(entry_at(table, count - 1)->value, metric->unit).text);
        else
            put_entries(out, self, table, 0, count);
        put_doubt(out, self->data, table);
        g_string_append(out, end);
        return;
    }
    while (equal < leaders && entry_at(table, equal)->value == entry_at(table, 0)->value)
        equal++;
    put_entries(out, self, table, 0, equal);
    g_string_append_printf(
        out, " had the %s %s%s", extreme_of(table->metric), metric->label,
        !all_flattered && entry_at(table, count - 1)->is_flattered ? " without overload" : "");
    put_margin(out, self->data, table);
    if (equal < leaders) {
        put_entries(g_string_append(out, ", with "), self, table, equal, leaders);
        g_string_append(out, " not clearly behind");
    }
    put_entries(g_string_append(out, ". Then came "), self, table, leaders, count);
    g_string_append(out, end);
}

static bool is_simulated(const contest *self, const standing *table) {
    return dataset_outcome(self->data, entry_at(table, 0)->point).simulated;
}

/* The widest gap, and on real threads if there is one. */
static const standing *example_of(const contest *self, const GPtrArray *alike) {
    const standing *best = alike->pdata[0];
    for (unsigned i = 1; i < alike->len; i++) {
        const standing *one = alike->pdata[i];
        if (is_simulated(self, one) != is_simulated(self, best) ? is_simulated(self, best)
                                                                : gap_of(one) > gap_of(best))
            best = one;
    }
    return best;
}

/* The conditions of the other standings that say the same, if they can be named exactly. */
static void put_others(GString *out, const contest *self, const GPtrArray *alike,
                       const standing *example) {
    const sweep_manifest *manifest = self->data->manifest;
    g_autoptr(GArray) points = index_list_new();
    for (unsigned i = 0; i < alike->len; i++)
        list_add(points, entry_at(alike->pdata[i], 0)->point);
    g_autoptr(GArray) same =
        points_like(manifest, points, entry_at(example, 0)->point, self->conditions);
    g_autoptr(GArray) others = list_without(points, same);
    if (others->len == 0)
        return;
    g_autoptr(GPtrArray) distinct = split_points(manifest, others, self->conditions);
    g_autoptr(GPtrArray) all = split_points(manifest, self->points, self->conditions);
    const char *same_again = is_tie(example)             ? "Nor was there one"
                             : example->leading->len > 1 ? "The same cases led"
                                                         : "The same case led";
    g_autofree char *where = words_for_points(manifest, others, self->conditions);
    if (self->conditions->len == 1 || distinct->len == 1)
        g_string_append_printf(out, " %s with %s.", same_again, where);
    else
        g_string_append_printf(out, " %s in %u of the %u other configurations.", same_again,
                               distinct->len, all->len - 1);
}

static char *sentence_on(const contest *self, const GPtrArray *alike) {
    const standing *example = example_of(self, alike);
    g_autofree char *where =
        words_for_circumstances(self->data->manifest, entry_at(example, 0)->point,
                                is_simulated(self, example) ? self->shared : self->conditions);
    GString *out = g_string_new(where);
    put_standing(g_string_append(out, *where ? ", " : ""), self, example);
    put_others(out, self, alike, example);
    return g_string_free(out, FALSE);
}

static bool say_the_same(const standing *a, const standing *b) {
    g_autoptr(GArray) only_a = list_without(a->leading, b->leading);
    return a->metric == b->metric && is_tie(a) == is_tie(b) && only_a->len == 0 &&
           a->leading->len == b->leading->len;
}

/* A few are each told, in order. Of more, those that say the same share a statement, and ties come
 * last. */
static void tell_standings(const contest *self, const GPtrArray *standings, GArray *answer,
                           GArray *rest) {
    bool are_few = standings->len <= MOST_APART;
    g_autofree bool *told = g_new0(bool, standings->len);
    for (int ties = 0; ties <= 1; ties++) {
        GArray *statements = ties && answer->len > 0 ? rest : answer;
        for (unsigned i = 0; i < standings->len && statements->len < MOST_SENTENCES; i++) {
            if (told[i] || (!are_few && is_tie(standings->pdata[i]) != ties))
                continue;
            g_autoptr(GPtrArray) alike = g_ptr_array_new();
            for (unsigned j = i; j < (are_few ? i + 1 : standings->len); j++) {
                if (say_the_same(standings->pdata[i], standings->pdata[j])) {
                    g_ptr_array_add(alike, standings->pdata[j]);
                    told[j] = true;
                }
            }
            add_plain(statements, sentence_on(self, alike));
        }
    }
}

/* What the script's own figures draw is what its author judges by. */
static GArray *metrics_asked(const dataset *data, const GPtrArray *charts) {
    GArray *metrics = index_list_new();
    for (unsigned i = 0; data->manifest->figures->len > 0 && i < charts->len; i++) {
        const chart *figure = charts->pdata[i];
        if (!figure->spec->kind->has_data && figure->y != METRIC_RECOVERY &&
            metric_table[figure->y].better != BETTER_NEITHER && !list_has(metrics, figure->y))
            list_add(metrics, figure->y);
    }
    return metrics;
}

metric_id tell_ranking(GArray *answer, GArray *rest, const dataset *data, const GPtrArray *charts) {
    g_autoptr(GArray) points = sound_points(data);
    if (!cases_are_rivals(data->manifest, points))
        return METRIC_COUNT;
    g_autoptr(GArray) shared = rivals_shared_axes(data->manifest, points);
    g_autoptr(GArray) conditions = without_simulation_switch(data->manifest, shared);
    g_autoptr(GPtrArray) meetings = split_points(data->manifest, points, shared);
    unsigned setting = manifest_find_setting(data->manifest, "case");
    g_autoptr(GArray) asked = metrics_asked(data, charts);
    g_autoptr(GPtrArray) standings = g_ptr_array_new_with_free_func((GDestroyNotify)standing_free);
    for (unsigned m = 0; m < MAX(asked->len, 1); m++) {
        for (unsigned i = 0; i < meetings->len; i++) {
            standing *one = asked->len
                                ? standing_of(data, meetings->pdata[i], setting, index_at(asked, m))
                                : usual_standing(data, meetings->pdata[i], setting);
            if (one)
                g_ptr_array_add(standings, one);
        }
    }
    tell_standings(&(contest){data, points, shared, conditions}, standings, answer, rest);
    for (unsigned i = 0; i < standings->len; i++)
        if (!is_tie(standings->pdata[i]))
            return ((standing *)standings->pdata[i])->metric;
    return standings->len > 0 ? ((standing *)standings->pdata[0])->metric : METRIC_COUNT;
}

void tell_leader(GArray *statements, const dataset *data, const GArray *points, unsigned setting,
                 metric_id metric) {
    const manifest_setting *rivals = manifest_setting_at(data->manifest, setting);
    g_autoptr(GArray) levels = levels_among(data->manifest, points, setting);
    if (levels->len < 3 || setting_is_numeric(rivals))
        return;
    g_autoptr(GArray) row_axes = contrast_row_axes(data->manifest, points, setting);
    g_autoptr(GPtrArray) rows = split_points(data->manifest, points, row_axes);
    g_autofree unsigned *leads = g_new0(unsigned, rivals->levels->len);
    g_autoptr(GArray) contested = index_list_new(); /* a point of each row */
    unsigned all_leads = 0, most = 0;
    for (unsigned r = 0; r < rows->len; r++) {
        g_autoptr(standing) one = standing_of(data, rows->pdata[r], setting, metric);
        if (one && one->is_unsure && rows->len == 1)
            return;
        if (one)
            list_add(contested, entry_at(one, 0)->point);
        for (unsigned i = 0; one && i < one->leading->len; i++, all_leads++) {
            leads[index_at(one->leading, i)]++;
            most = MAX(most, leads[index_at(one->leading, i)]);
        }
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < levels->len; i++)
        if (leads[index_at(levels, i)] == most)
            g_ptr_array_add(names, words_for_level(rivals, index_at(levels, i)));
    if (2 * most <= contested->len || names->len == levels->len)
        return;
    g_autofree char *subject = words_joined(names, "and");
    g_autoptr(GPtrArray) cases = split_by_case(data->manifest, contested);
    short_text where = in_how_many(most, contested->len,
                                   cases->len == contested->len ? "cases" : "configurations");
    const char *verb = all_leads == contested->len ? "had"
                       : contested->len == 1       ? "shared"
                                                   : "had or shared";
    add_plain(statements, g_strdup_printf("%s %s the %s %s%s.", subject, verb, extreme_of(metric),
                                          metric_table[metric].label, where.text));
}
