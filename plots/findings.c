#include "plots/plots.h"

#include "plots/contrast.h"
#include "plots/selection.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"

#include <math.h>

enum { MOST_CONTRASTS = 8, MOST_CASES = 4, MOST_LEVELS = 12 };

typedef struct {
    char *text;
    bool of_size; /* variants are what a sweep compares, and come first; sizes are only where */
    double weight;
} finding;

/* The points that one run of sentences speaks of. */
typedef struct {
    const dataset *data;
    const GArray *points;
    const char *prefix; /* "flood: ", or "" */
    GArray *found;      /* of finding */
} scope;

/* Differences within 2% are left unsaid even when clear: under a fixed rate, every pool's
 * throughput is that rate. */
static double append_effect(GString *text, metric_id metric, contrast_summary summary) {
    if (summary.count == 0 || !ratio_is_clear(summary.mean) || fabs(log(summary.mean.ratio)) < 0.02)
        return 0;
    g_string_append_printf(text, "%s%s the %s", text->len ? " and " : "",
                           quantity_ratio(summary.mean).text, metric_table[metric].label);
    return fabs(log(summary.mean.ratio));
}

/* ", as a geometric mean over 6 configurations, 2 with overload" */
static short_text extent_of(contrast_summary summary) {
    if (summary.count < 2)
        return short_format("%s", summary.overloaded ? ", with overload on a side" : "");
    return short_format(
        ", as a geometric mean over %u configurations%s", summary.count,
        summary.overloaded ? short_format(" (%u with overload)", summary.overloaded).text : "");
}

static void describe_level(const scope *in, unsigned axis, unsigned level, const GArray *baseline,
                           GArray *const *pairs) {
    const manifest_setting *setting = manifest_setting_at(in->data->manifest, axis);
    g_autoptr(GString) effects = g_string_new(NULL);
    double weight = 0;
    contrast_summary widest = {0};
    g_autoptr(GString) tested = g_string_new(NULL);
    bool slight = false;
    for (size_t i = 0; i < HEADLINE_COUNT; i++) {
        contrast_summary summary =
            contrast_summarise(in->data, pairs[i], axis, level, headline_metrics[i]);
        weight = fmax(weight, append_effect(effects, headline_metrics[i], summary));
        widest = summary.count > widest.count ? summary : widest;
        if (!isnan(summary.mean.low))
            g_string_append_printf(tested, "%s%s", tested->len ? " or " : "",
                                   metric_table[headline_metrics[i]].label);
        slight |= ratio_is_clear(summary.mean);
    }
    const char *value = level_word(setting, level);
    if (tested->len == 0 || !value)
        return;
    g_autofree char *base = contrast_baseline_name(in->data->manifest, axis, baseline);
    g_autofree char *subject = is_simulation_switch(setting)
                                   ? g_strconcat(in->prefix, value, NULL)
                                   : g_strconcat(in->prefix, setting->name, " ", value, NULL);
    short_text over = extent_of(widest);
    finding found = {
        effects->len ? g_strdup_printf("%s has %s of %s%s.", subject, effects->str, base, over.text)
                     : g_strdup_printf("%s shows no clear difference%s in %s from %s%s.", subject,
                                       slight ? " above 2%" : "", tested->str, base, over.text),
        setting_is_numeric(setting),
        weight,
    };
    g_array_append_val(in->found, found);
}

static void describe_axis(const scope *in, unsigned axis) {
    const sweep_manifest *manifest = in->data->manifest;
    g_autoptr(GArray) baseline = contrast_baseline(manifest, in->points, axis, NULL);
    g_autoptr(GArray) levels = levels_among(manifest, in->points, axis);
    GArray *pairs[HEADLINE_COUNT];
    for (size_t i = 0; i < HEADLINE_COUNT; i++)
        pairs[i] = contrast_pairs(in->data, in->points, axis, baseline, headline_metrics[i]);
    /* Of a range of sizes, only its ends are compared. */
    unsigned first = setting_is_numeric(manifest_setting_at(manifest, axis)) ? levels->len - 1 : 0;
    for (unsigned i = first; i < levels->len && i < first + MOST_LEVELS; i++)
        describe_level(in, axis, index_at(levels, i), baseline, pairs);
    for (size_t i = 0; i < HEADLINE_COUNT; i++)
        g_array_unref(pairs[i]);
}

static void describe_point(GPtrArray *sentences, const scope *in, unsigned point, metric_id id,
                           const GArray *axes) {
    const metric_info *metric = &metric_table[id];
    median_estimate estimate = dataset_estimate(in->data, point, id);
    short_text value = quantity(estimate.median, metric->unit);
    if (!isnan(estimate.low))
        value = short_format("%s (%s)", value.text, quantity_interval(estimate, metric->unit).text);
    g_autofree char *where = point_label(in->data->manifest, point, axes);
    if (!*where)
        lines_add(sentences, "%sthe %s is %s.", in->prefix, metric->label, value.text);
    else
        lines_add(sentences, "%sthe best %s%s is %s, with %s.", in->prefix, metric->label,
                  id == METRIC_LATENCY_P99 ? " without overload" : "", value.text, where);
}

/* Latency where there is any, and then only where the pool kept up: refusing work is quick. */
static void describe_best(GPtrArray *sentences, const scope *in, const GArray *axes) {
    static const metric_id telling[] = {METRIC_LATENCY_P99, METRIC_THROUGHPUT, METRIC_TIME_PER_OP};
    g_autoptr(GArray) kept_up = index_list_new();
    for (unsigned i = 0; i < in->points->len; i++)
        if (!dataset_outcome(in->data, index_at(in->points, i)).overloaded)
            list_add(kept_up, index_at(in->points, i));
    int best = -1;
    for (size_t i = 0; best < 0 && i < G_N_ELEMENTS(telling); i++) {
        const GArray *among = telling[i] == METRIC_LATENCY_P99 ? kept_up : in->points;
        best = best_point(in->data, among, telling[i]);
        if (best >= 0)
            describe_point(sentences, in, best, telling[i], axes);
    }
}

static int by_weight(const void *a, const void *b) {
    const finding *x = a, *y = b;
    if (x->of_size != y->of_size)
        return x->of_size - y->of_size;
    return (x->weight < y->weight) - (x->weight > y->weight);
}

static void describe_overload(GPtrArray *sentences, const dataset *data) {
    unsigned overloaded = 0, total = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        bool measured = manifest_measures(data->manifest, point);
        total += measured;
        overloaded += measured && dataset_outcome(data, point).overloaded;
    }
    if (overloaded)
        lines_add(sentences,
                  "overload (lost tasks or a growing backlog) was seen at %u of %u points.",
                  overloaded, total);
}

GPtrArray *plots_findings(const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) points = sound_points(data);
    g_autoptr(GArray) all_dividing = dividing_axes(manifest, true);
    g_autoptr(GPtrArray) cases = split_points(manifest, points, all_dividing);
    bool by_case = cases->len <= MOST_CASES;
    g_autoptr(GArray) dividing = dividing_axes(manifest, by_case);
    g_autoptr(GPtrArray) groups = split_points(manifest, points, dividing);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(finding));
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);

    for (unsigned g = 0; g < groups->len; g++) {
        const GArray *group = groups->pdata[g];
        g_autofree char *name = point_label(manifest, index_at(group, 0), dividing);
        g_autofree char *prefix = g_strconcat(name, *name ? ": " : "", NULL);
        g_autoptr(GArray) axes = axes_needed(manifest, group, all_dividing);
        scope in = {data, group, prefix, found};
        for (unsigned i = 0; i < axes->len; i++)
            describe_axis(&in, index_at(axes, i));
        if (by_case)
            describe_best(sentences, &in, axes);
    }
    describe_overload(sentences, data);

    g_array_sort(found, by_weight);
    for (unsigned i = 0; i < found->len; i++) {
        g_autofree char *text = g_array_index(found, finding, i).text;
        if (i < MOST_CONTRASTS)
            g_ptr_array_insert(sentences, (int)i, printable_text(text));
    }
    return sentences;
}
