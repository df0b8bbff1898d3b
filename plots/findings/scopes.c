/* What holds for a case as a whole: where it is overloaded, and its best point. */
#include "plots/findings/study.h"

#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

#include <math.h>

enum { MOST_SCOPES = 8 };

/* " By class, that was none of “page” and 65.8% of “report”." */
static void put_classes(GString *text, const dataset *data, unsigned point, metric_id metric) {
    enum { MOST_CLASSES = 6 };
    g_autoptr(GPtrArray) names = dataset_part_names(data, point, 1, PART_CLASS);
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < names->len; i++) {
        part_metric wanted = {PART_CLASS, names->pdata[i], metric};
        double share = dataset_part_estimate(data, point, wanted).median;
        if (!isnan(share))
            lines_add(shares, "%s of “%s”",
                      share > 0 ? quantity_round(share, "share").text : "none", wanted.name);
    }
    if (shares->len < 2 || shares->len > MOST_CLASSES)
        return;
    g_autofree char *joined = words_joined(shares, "and");
    g_string_append_printf(text, " By class, that was %s.", joined);
}

static bool never_grew(const dataset *data, const GArray *points) {
    for (unsigned i = 0; i < points->len; i++) {
        unsigned point = index_at(points, i);
        double core = manifest_named_value(data->manifest, point, "core").number;
        if (!(dataset_estimate(data, point, METRIC_LARGEST_POOL).median <= core &&
              manifest_named_value(data->manifest, point, "max").number > core))
            return false;
    }
    return true;
}

static void tell_overload(GArray *statements, const dataset *data, const GArray *scope,
                          const GArray *axes) {
    g_autoptr(GArray) overloaded = index_list_new();
    double most_lost = 0;
    unsigned worst = 0;
    bool callers = false;
    for (unsigned i = 0; i < scope->len; i++)
        callers |= dataset_callers_matter(data, index_at(scope, i));
    metric_id loss = callers ? METRIC_FAILED_SHARE : METRIC_LOST_SHARE;
    for (unsigned i = 0; i < scope->len; i++) {
        unsigned point = index_at(scope, i);
        if (!dataset_outcome(data, point).overloaded)
            continue;
        list_add(overloaded, point);
        double lost = dataset_estimate(data, point, loss).median;
        worst = lost > most_lost ? point : worst;
        most_lost = fmax(most_lost, lost);
    }
    if (overloaded->len == 0)
        return;
    g_autoptr(GArray) narrowed = narrowed_axes(data->manifest, scope, overloaded, axes);
    g_autofree char *where = words_for_where(data->manifest, overloaded, narrowed);
    bool several = overloaded->len > 1;
    GString *text = g_string_new("the pool was overloaded");
    g_string_append(text, in_how_many(overloaded->len, scope->len, "configurations").text);
    if (*where)
        g_string_append_printf(text, ", %s%s", several ? "all " : "", where);
    if (most_lost > 0) {
        g_string_append_printf(
            text, callers ? ". It failed %s%s of its requests." : ". It lost %s%s of its tasks.",
            several ? "up to " : "", quantity_round(most_lost, "share").text);
        put_classes(text, data, worst, loss);
    } else if (never_grew(data, overloaded)) {
        g_string_append(text, ". It queued the work instead of adding threads.");
    } else {
        g_string_append(text, callers ? "." : ". It fell ever further behind.");
    }
    add_about(statements, data->manifest, scope, (statement){.text = g_string_free(text, FALSE)});
}

static void put_best(GString *out, const dataset *data, unsigned point, metric_id id,
                     const GArray *axes, bool left_some_out) {
    const metric_info *metric = &metric_table[id];
    median_estimate estimate = dataset_estimate(data, point, id);
    short_text value = quantity(estimate.median, metric->unit);
    if (estimate.low < estimate.high)
        value = short_format("%s (%s)", value.text, quantity_interval(estimate, metric->unit).text);
    g_autoptr(GArray) one = index_list_new();
    list_add(one, point);
    g_autofree char *where = words_for_where(data->manifest, one, axes);
    if (!*where)
        g_string_append_printf(out, "the %s was %s.", metric->label, value.text);
    else
        g_string_append_printf(
            out, "the %s %s%s was %s, %s.", metric->better == BETTER_HIGHER ? "highest" : "lowest",
            metric->label, left_some_out ? " without overload" : "", value.text, where);
}

/* Cases with work of their own are a range, and none of them wins. */
static void put_worst_case(GString *out, const dataset *data, const GArray *points, metric_id id) {
    g_autoptr(GPtrArray) cases = split_by_case(data->manifest, points);
    int worst = extreme_point(data, points, id, -metric_table[id].better);
    if (cases->len > 1)
        g_string_append_printf(
            out, " The %s was %s, in the case “%s”.",
            metric_table[id].better == BETTER_HIGHER ? "lowest" : "highest",
            quantity(dataset_estimate(data, worst, id).median, metric_table[id].unit).text,
            case_name_of(data->manifest, worst));
}

/* Latency where there is any, and then only where the pool kept up: refusing work is quick. */
static void tell_best(GArray *statements, const dataset *data, const GArray *scope,
                      const GArray *axes) {
    bool callers = dataset_callers_matter(data, index_at(scope, 0));
    const metric_id telling[] = {METRIC_LATENCY_P99, callers ? METRIC_GOODPUT : METRIC_THROUGHPUT,
                                 METRIC_TIME_PER_OP};
    for (size_t m = 0; m < G_N_ELEMENTS(telling); m++) {
        g_autoptr(GArray) among = index_list_new();
        for (unsigned i = 0; i < scope->len; i++) {
            unsigned point = index_at(scope, i);
            if (telling[m] == METRIC_LATENCY_P99 ? !dataset_outcome(data, point).overloaded
                                                 : !is_fixed_by_load(data, point, telling[m]))
                list_add(among, point);
        }
        int best = extreme_point(data, among, telling[m], metric_table[telling[m]].better);
        if (best >= 0) {
            GString *text = g_string_new(NULL);
            put_best(text, data, best, telling[m], axes, among->len < scope->len);
            put_worst_case(text, data, among, telling[m]);
            add_about(statements, data->manifest, scope,
                      (statement){.text = g_string_free(text, FALSE)});
            return;
        }
    }
}

void tell_scopes(GArray *overloads, GArray *bests, const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) sound = sound_points(data);
    g_autoptr(GArray) cases = dividing_axes(manifest, true);
    g_autoptr(GPtrArray) scopes = scopes_of(manifest, sound);
    for (unsigned i = 0; i < MIN(scopes->len, MOST_SCOPES); i++) {
        const GArray *scope = scopes->pdata[i];
        g_autoptr(GArray) axes = axes_needed(manifest, scope, cases);
        g_autoptr(GArray) varying = axes_among(manifest, scope);
        g_autoptr(GArray) within_case = list_without(varying, cases);
        bool one_case = within_case->len == varying->len;
        /* An incident is meant to overload the pool. */
        if (!dataset_point_measured(data, index_at(scope, 0), METRIC_RECOVERY))
            tell_overload(overloads, data, scope, one_case ? axes : varying);
        if (one_case || within_case->len == 0)
            tell_best(bests, data, scope, one_case ? axes : varying);
    }
}
