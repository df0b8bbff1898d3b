/* Which comparisons a sweep is there to make. */
#include "plots/findings/study.h"

#include "plots/rivals.h"
#include "plots/selection.h"

static void study_free(study *self) {
    g_array_unref(self->points);
    g_array_unref(self->baseline);
    g_array_unref(self->metrics);
    g_free(self);
}

static study *add_study(GPtrArray *studies, study made) {
    made.points = g_array_ref(made.points);
    made.baseline = g_array_ref(made.baseline);
    made.metrics = index_list_new();
    g_ptr_array_add(studies, g_memdup2(&made, sizeof made));
    return studies->pdata[studies->len - 1];
}

/* A time to recover may be zero or infinite, so it has no ratios. */
static void add_metric(study *self, metric_id metric) {
    if (!list_has(self->metrics, metric) && metric != METRIC_RECOVERY && metric != METRIC_RECOVERED)
        list_add(self->metrics, metric);
}

GPtrArray *scopes_of(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GArray) cases = dividing_axes(manifest, true);
    g_autoptr(GArray) machines = dividing_axes(manifest, false);
    g_autoptr(GPtrArray) by_machine = split_points(manifest, points, machines);
    GPtrArray *scopes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < by_machine->len; i++) {
        g_autoptr(GPtrArray) by_case = split_points(manifest, by_machine->pdata[i], cases);
        if (by_case->len <= MOST_CASES_APART)
            g_ptr_array_extend_and_steal(scopes, g_steal_pointer(&by_case));
        else
            g_ptr_array_add(scopes, g_array_ref(by_machine->pdata[i]));
    }
    return scopes;
}

static bool same_list(const GArray *a, const GArray *b) {
    return a->len == b->len &&
           (!a->len || memcmp(a->data, b->data, a->len * sizeof(unsigned)) == 0);
}

/* Figures that differ only in their metric make one study. */
static void add_drawn(GPtrArray *studies, const chart *figure, const GArray *sound) {
    const sweep_manifest *manifest = figure->data->manifest;
    unsigned setting = index_at(figure->series_settings, 0);
    g_autoptr(GArray) baseline =
        contrast_baseline(manifest, figure->points, setting, figure->spec->against);
    g_autoptr(GArray) points = index_list_new();
    for (unsigned i = 0; i < sound->len; i++)
        if (figure_admits(figure->spec, manifest, index_at(sound, i)))
            list_add(points, index_at(sound, i));
    g_autoptr(GArray) machines = dividing_axes(manifest, false);
    g_autoptr(GPtrArray) scopes = is_case_name(manifest_setting_at(manifest, setting))
                                      ? split_points(manifest, points, machines)
                                      : scopes_of(manifest, points);
    for (unsigned s = 0; s < scopes->len; s++) {
        study *known = NULL;
        for (unsigned i = 0; !known && i < studies->len; i++) {
            study *one = studies->pdata[i];
            if (one->setting == setting && same_list(one->baseline, baseline) &&
                same_list(one->points, scopes->pdata[s]))
                known = one;
        }
        study made = {figure->data, scopes->pdata[s], setting, baseline, .figure = figure};
        add_metric(known ? known : add_study(studies, made), figure->y);
    }
}

static bool is_drawn(const GPtrArray *studies, const GArray *scope, unsigned setting) {
    for (unsigned i = 0; i < studies->len; i++) {
        const study *one = studies->pdata[i];
        if (one->figure && one->setting == setting && lists_meet(scope, one->points))
            return true;
    }
    return false;
}

/* Variants are what a sweep compares, and come first; sizes are only where. Real runs that no
 * figure holds against the simulator are only there to confirm it. */
typedef enum { RANK_VARIANT, RANK_SIZE, RANK_SIMULATION, RANKS } axis_rank;

static axis_rank rank_of(const manifest_setting *setting) {
    return is_simulation_switch(setting) ? RANK_SIMULATION
           : setting_is_numeric(setting) ? RANK_SIZE
                                         : RANK_VARIANT;
}

static void add_undrawn(GPtrArray *studies, const dataset *data, GArray *scope, axis_rank rank) {
    const sweep_manifest *manifest = data->manifest;
    g_autoptr(GArray) cases = dividing_axes(manifest, true);
    g_autoptr(GArray) axes = axes_needed(manifest, scope, cases);
    for (unsigned i = 0; i < axes->len; i++) {
        unsigned axis = index_at(axes, i);
        const manifest_setting *setting = manifest_setting_at(manifest, axis);
        if (rank_of(setting) != rank || is_drawn(studies, scope, axis))
            continue;
        g_autoptr(GArray) baseline = contrast_baseline(manifest, scope, axis, NULL);
        add_study(studies, (study){data, scope, axis, baseline, NULL, NULL});
    }
}

/* Whatever a figure draws of these points is what the sweep's author cares about. */
static void add_metrics(study *self, const GPtrArray *charts) {
    static const metric_id usual[] = {METRIC_THROUGHPUT, METRIC_LATENCY_P99, METRIC_LATENCY_P50,
                                      METRIC_TIME_PER_OP};
    /* Under a rate, any pool that keeps up has the same throughput. */
    if (self->data->manifest->figures->len == 0 && !self->figure &&
        has_open_load(self->data->manifest, index_at(self->points, 0)) &&
        !dataset_callers_matter(self->data, index_at(self->points, 0)))
        add_metric(self, METRIC_LATENCY_P99);
    for (unsigned i = 0; i < charts->len; i++) {
        const chart *figure = charts->pdata[i];
        if (!figure->spec->kind->has_data && !figure->spec->kind->has_baseline &&
            figure->y != METRIC_LOST_SHARE && lists_meet(self->points, figure->points))
            add_metric(self, figure->y);
    }
    /* Where callers give up, finished tasks are not yet answers. */
    if (manifest_find_setting(self->data->manifest, "timeout") >= 0)
        add_metric(self, METRIC_GOODPUT);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        add_metric(self, usual[i]);
}

GPtrArray *studies_of(const dataset *data, const GPtrArray *charts) {
    GPtrArray *studies = g_ptr_array_new_with_free_func((GDestroyNotify)study_free);
    g_autoptr(GArray) sound = sound_points(data);
    for (unsigned i = 0; i < charts->len; i++) {
        const chart *figure = charts->pdata[i];
        if (figure->spec->kind->has_baseline)
            add_drawn(studies, figure, sound);
    }
    g_autoptr(GPtrArray) scopes = scopes_of(data->manifest, sound);
    /* With no ratio drawn, the question is about what the first figure shows. */
    const chart *leading = studies->len == 0 && charts->len > 0 ? charts->pdata[0] : NULL;
    /* A mean over many rivals would say nothing of any. */
    g_autoptr(GPtrArray) cases = split_by_case(data->manifest, sound);
    if (cases->len > MOST_CASES_APART && cases_are_rivals(data->manifest, sound))
        g_ptr_array_set_size(scopes, 0);
    for (int leads = 1; leads >= 0; leads--)
        for (axis_rank rank = 0; rank < RANKS; rank++)
            for (unsigned i = 0; i < scopes->len; i++)
                if (leads == (leading && lists_meet(leading->points, scopes->pdata[i])))
                    add_undrawn(studies, data, scopes->pdata[i], rank);
    for (unsigned i = 0; i < studies->len; i++)
        add_metrics(studies->pdata[i], charts);
    return studies;
}
