/* The results in words. */
#include "plots/plots.h"

#include "plots/contrast.h"
#include "plots/selection.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"

#include <math.h>

enum { MOST_CONTRASTS = 8, MOST_CASES = 4, MOST_LEVELS = 12 };

static const metric_id headlines[] = {METRIC_THROUGHPUT, METRIC_LATENCY_P99, METRIC_TIME_PER_OP};

typedef struct {
    char *text;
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

static void describe_level(const scope *in, unsigned axis, unsigned level, const GArray *baseline,
                           GArray *const *pairs) {
    const manifest_setting *setting = manifest_setting_at(in->data->manifest, axis);
    g_autoptr(GString) effects = g_string_new(NULL);
    double weight = 0;
    unsigned count = 0;
    bool testable = false, slight = false;
    for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++) {
        contrast_summary summary = contrast_summarise(in->data, pairs[i], axis, level);
        weight = fmax(weight, append_effect(effects, headlines[i], summary));
        count = MAX(count, summary.count);
        testable |= !isnan(summary.mean.low);
        slight |= ratio_is_clear(summary.mean);
    }
    const char *value = setting_level(setting, level)->text;
    if (!testable || !value)
        return;
    g_autofree char *values = contrast_baseline_name(in->data->manifest, axis, baseline);
    g_autofree char *base =
        baseline->len > 1 ? g_strdup(values) : g_strconcat(setting->name, " ", values, NULL);
    short_text over = count > 1
                          ? short_format(", as a geometric mean over %u configurations", count)
                          : (short_text){""};
    finding found = {
        effects->len
            ? g_strdup_printf("%s%s %s has %s of %s%s.", in->prefix, setting->name, value,
                              effects->str, base, over.text)
            : g_strdup_printf("%s%s %s shows no clear difference%s from %s%s.", in->prefix,
                              setting->name, value, slight ? " above 2%" : "", base, over.text),
        /* Variants are what a sweep compares; sizes are where it compares them. */
        setting_is_numeric(setting) ? weight - 100 : weight,
    };
    g_array_append_val(in->found, found);
}

static void describe_axis(const scope *in, unsigned axis) {
    const sweep_manifest *manifest = in->data->manifest;
    g_autoptr(GArray) baseline = contrast_baseline(manifest, in->points, axis, NULL);
    g_autoptr(GArray) levels = levels_among(manifest, in->points, axis);
    GArray *pairs[G_N_ELEMENTS(headlines)];
    for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++)
        pairs[i] = contrast_pairs(in->data, in->points, axis, baseline, headlines[i]);
    /* Of a range of sizes, only its ends are compared. */
    unsigned first = setting_is_numeric(manifest_setting_at(manifest, axis)) ? levels->len - 1 : 0;
    for (unsigned i = first; i < levels->len && i < first + MOST_LEVELS; i++)
        describe_level(in, axis, index_at(levels, i), baseline, pairs);
    for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++)
        g_array_unref(pairs[i]);
}

/* Latency where there is any, and then only where the pool kept up: refusing work is quick. */
static char *describe_best(const scope *in, const GArray *axes) {
    static const metric_id telling[] = {METRIC_LATENCY_P99, METRIC_THROUGHPUT, METRIC_TIME_PER_OP};
    for (size_t m = 0; m < G_N_ELEMENTS(telling); m++) {
        const metric_info *metric = &metric_table[telling[m]];
        median_estimate best = {.median = NAN};
        unsigned best_point = 0;
        for (unsigned i = 0; i < in->points->len; i++) {
            unsigned point = index_at(in->points, i);
            median_estimate estimate = dataset_estimate(in->data, point, telling[m]);
            if (estimate.samples == 0 || (m == 0 && dataset_outcome(in->data, point).overloaded))
                continue;
            if (!((estimate.median - best.median) * metric->better <= 0)) {
                best = estimate;
                best_point = point;
            }
        }
        if (best.samples == 0)
            continue;
        g_autofree char *where = point_label(in->data->manifest, best_point, axes);
        short_text interval = quantity_interval(best, metric->unit);
        return g_strdup_printf("%sthe %s%s%s is %s%s%s%s%s%s.", in->prefix, *where ? "best " : "",
                               metric->label, m == 0 && *where ? " without overload" : "",
                               quantity(best.median, metric->unit).text, *interval.text ? " (" : "",
                               interval.text, *interval.text ? ")" : "", *where ? ", with " : "",
                               where);
    }
    return NULL;
}

static int by_weight(const void *a, const void *b) {
    double x = ((const finding *)a)->weight, y = ((const finding *)b)->weight;
    return (x < y) - (x > y);
}

static void add_sentence(GPtrArray *sentences, char *text) {
    if (text)
        g_ptr_array_add(sentences, printable_text(text));
    g_free(text);
}

static void describe_overload(GPtrArray *sentences, const dataset *data) {
    unsigned overloaded = 0, total = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        total += manifest_measures(data->manifest, point);
        overloaded +=
            manifest_measures(data->manifest, point) && dataset_outcome(data, point).overloaded;
    }
    if (overloaded)
        add_sentence(sentences, g_strdup_printf("overload (lost tasks or a growing backlog) was "
                                                "seen at %u of %u points.",
                                                overloaded, total));
}

GPtrArray *plots_findings(const dataset *data) {
    const sweep_manifest *manifest = data->manifest;
    if (manifest->findings->len > 0)
        return g_ptr_array_ref(manifest->findings);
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
            add_sentence(sentences, describe_best(&in, axes));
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
