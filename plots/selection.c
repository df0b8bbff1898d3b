#include "plots/selection.h"

#include <math.h>

bool list_has(const GArray *list, unsigned index) {
    for (unsigned i = 0; i < list->len; i++)
        if (index_at(list, i) == index)
            return true;
    return false;
}

void list_add(GArray *list, unsigned index) {
    g_array_append_val(list, index);
}

GArray *list_without(const GArray *list, const GArray *unwanted) {
    GArray *kept = index_list_new();
    for (unsigned i = 0; i < list->len; i++)
        if (!list_has(unwanted, index_at(list, i)))
            list_add(kept, index_at(list, i));
    return kept;
}

bool lists_meet(const GArray *a, const GArray *b) {
    for (unsigned i = 0, j = 0; i < a->len && j < b->len;) {
        if (index_at(a, i) == index_at(b, j))
            return true;
        if (index_at(a, i) < index_at(b, j))
            i++;
        else
            j++;
    }
    return false;
}

unsigned level_of(const sweep_manifest *manifest, unsigned point, unsigned setting) {
    return manifest_point_at(manifest, point)->levels[setting];
}

bool point_names(const sweep_manifest *manifest, unsigned point, const manifest_setting *setting) {
    const char *given = manifest_point_at(manifest, point)->given;
    /* A name may hold spaces itself. */
    g_autofree char *all = g_strconcat(" ", given ? given : "", " ", NULL);
    g_autofree char *own = g_strconcat(" ", setting->name, " ", NULL);
    return strstr(all, own) != NULL;
}

GArray *all_points(const sweep_manifest *manifest) {
    GArray *points = index_list_new();
    for (unsigned point = 0; point < manifest->points->len; point++)
        list_add(points, point);
    return points;
}

GArray *sound_points(const dataset *data) {
    GArray *points = index_list_new();
    for (unsigned point = 0; point < data->manifest->points->len; point++)
        if (dataset_outcome(data, point).sound)
            list_add(points, point);
    return points;
}

int extreme_point(const dataset *data, const GArray *points, metric_id metric, int sign) {
    int best = -1;
    double best_merit = -INFINITY;
    for (unsigned i = 0; i < points->len; i++) {
        unsigned point = index_at(points, i);
        double merit = dataset_estimate(data, point, metric).median * sign;
        if (merit > best_merit) {
            best = (int)point;
            best_merit = merit;
        }
    }
    return best;
}

GPtrArray *split_points(const sweep_manifest *manifest, const GArray *points,
                        const GArray *settings) {
    unsigned count;
    g_autofree unsigned *group = manifest_group(manifest, points, settings, &count);
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (groups->len < count)
        g_ptr_array_add(groups, index_list_new());
    for (unsigned i = 0; i < points->len; i++)
        list_add(groups->pdata[group[i]], index_at(points, i));
    return groups;
}

GPtrArray *split_by_case(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GArray) by = case_axis(manifest);
    return split_points(manifest, points, by);
}

GArray *points_like(const sweep_manifest *manifest, const GArray *points, unsigned point,
                    const GArray *settings) {
    GArray *like = index_list_new();
    for (unsigned i = 0; i < points->len; i++) {
        bool agrees = true;
        for (unsigned s = 0; agrees && s < settings->len; s++)
            agrees = level_of(manifest, index_at(points, i), index_at(settings, s)) ==
                     level_of(manifest, point, index_at(settings, s));
        if (agrees)
            list_add(like, index_at(points, i));
    }
    return like;
}

static int by_number(const void *a, const void *b, void *setting) {
    double x = setting_level(setting, *(const unsigned *)a)->number;
    double y = setting_level(setting, *(const unsigned *)b)->number;
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

GArray *levels_among(const sweep_manifest *manifest, const GArray *points, unsigned setting) {
    manifest_setting *described = manifest_setting_at(manifest, setting);
    g_autofree bool *used = g_new0(bool, described->levels->len);
    for (unsigned i = 0; i < points->len; i++)
        used[level_of(manifest, index_at(points, i), setting)] = true;
    GArray *levels = index_list_new();
    for (unsigned level = 0; level < described->levels->len; level++)
        if (used[level])
            list_add(levels, level);
    g_array_sort_with_data(levels, by_number, described);
    return levels;
}

static bool varies(const sweep_manifest *manifest, const GArray *points, unsigned setting) {
    for (unsigned i = 1; i < points->len; i++)
        if (level_of(manifest, index_at(points, i), setting) !=
            level_of(manifest, index_at(points, 0), setting))
            return true;
    return false;
}

GArray *axes_among(const sweep_manifest *manifest, const GArray *points) {
    GArray *axes = manifest_axes(manifest);
    for (unsigned i = axes->len; i-- > 0;)
        if (!varies(manifest, points, index_at(axes, i)))
            g_array_remove_index(axes, i);
    return axes;
}

static unsigned count_groups(const sweep_manifest *manifest, const GArray *points,
                             const GArray *settings) {
    unsigned count;
    g_free(manifest_group(manifest, points, settings, &count));
    return count;
}

GArray *axes_needed(const sweep_manifest *manifest, const GArray *points, const GArray *given) {
    g_autoptr(GArray) varying = axes_among(manifest, points);
    GArray *needed = list_without(varying, given);
    unsigned own = needed->len;
    g_array_append_vals(needed, given->data, given->len);
    unsigned distinct = count_groups(manifest, points, needed);
    for (unsigned i = own; i-- > 0;) {
        unsigned axis = index_at(needed, i);
        g_array_remove_index(needed, i);
        if (count_groups(manifest, points, needed) < distinct)
            g_array_insert_val(needed, i, axis);
    }
    return g_array_set_size(needed, needed->len - given->len);
}

GArray *dividing_axes(const sweep_manifest *manifest, bool cases_too) {
    static const char *const names[] = {"machine", "case", "benchmark"};
    GArray *axes = index_list_new();
    for (size_t i = 0; i < (cases_too ? G_N_ELEMENTS(names) : 1); i++) {
        int setting = manifest_find_setting(manifest, names[i]);
        if (setting >= 0 && manifest_setting_at(manifest, setting)->levels->len > 1)
            list_add(axes, setting);
    }
    return axes;
}

GArray *case_axis(const sweep_manifest *manifest) {
    GArray *axes = index_list_new();
    int setting = manifest_find_setting(manifest, "case");
    if (setting >= 0)
        list_add(axes, setting);
    return axes;
}

const char *case_name_of(const sweep_manifest *manifest, unsigned point) {
    const char *name = manifest_named_value(manifest, point, "case").text;
    return name ? name : "unnamed";
}

bool is_case_name(const manifest_setting *setting) {
    return g_str_equal(setting->name, "case");
}

int best_numeric_axis(const sweep_manifest *manifest, const GArray *points, const GArray *taken) {
    g_autoptr(GArray) axes = axes_among(manifest, points);
    int best = -1;
    unsigned most = 0;
    for (unsigned i = 0; i < axes->len; i++) {
        unsigned axis = index_at(axes, i);
        const manifest_setting *setting = manifest_setting_at(manifest, axis);
        g_autoptr(GArray) levels = levels_among(manifest, points, axis);
        bool is_load = g_str_equal(setting->name, "rate") || g_str_equal(setting->name, "clients");
        unsigned merit = is_load && levels->len > 2 ? G_MAXUINT : levels->len;
        if (setting_is_numeric(setting) && !list_has(taken, axis) && merit > most) {
            best = (int)axis;
            most = merit;
        }
    }
    return best;
}

GArray *categorical_axes(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GArray) axes = axes_among(manifest, points);
    g_autoptr(GArray) unwanted = dividing_axes(manifest, true);
    for (unsigned i = 0; i < axes->len; i++)
        if (setting_is_numeric(manifest_setting_at(manifest, index_at(axes, i))))
            list_add(unwanted, index_at(axes, i));
    return list_without(axes, unwanted);
}

bool is_simulation_switch(const manifest_setting *setting) {
    return g_str_equal(setting->name, "simulate");
}

GArray *without_simulation_switch(const sweep_manifest *manifest, const GArray *settings) {
    GArray *kept = index_list_new();
    for (unsigned i = 0; i < settings->len; i++)
        if (!is_simulation_switch(manifest_setting_at(manifest, index_at(settings, i))))
            list_add(kept, index_at(settings, i));
    return kept;
}

void append_setting_name(GString *out, const manifest_setting *setting) {
    static const char *const evident[] = {"machine",   "case",  "benchmark", "variant",
                                          "pool",      "sync",  "growth",    "reject",
                                          "allocator", "shape", "simulate",  NULL};
    if (!g_strv_contains(evident, setting->name))
        g_string_append_printf(out, "%s ", setting->name);
}

const char *level_word(const manifest_setting *setting, unsigned level) {
    const char *text = setting_level(setting, level)->text;
    if (!text || !is_simulation_switch(setting))
        return text;
    return g_str_equal(text, "yes") ? "simulation" : "measurement";
}

char *points_label(const sweep_manifest *manifest, const GArray *points, const GArray *settings) {
    GString *label = g_string_new(NULL);
    for (unsigned i = 0; i < settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, index_at(settings, i));
        g_autoptr(GArray) levels = levels_among(manifest, points, index_at(settings, i));
        for (unsigned l = 0, named = 0; l < levels->len; l++) {
            const char *word = level_word(setting, index_at(levels, l));
            if (!word)
                continue;
            g_string_append(label, named ? " or " : label->len ? ", " : "");
            if (named++ == 0)
                append_setting_name(label, setting);
            g_string_append(label, word);
        }
    }
    return g_string_free(label, FALSE);
}

char *point_label(const sweep_manifest *manifest, unsigned point, const GArray *settings) {
    g_autoptr(GArray) one = index_list_new();
    list_add(one, point);
    return points_label(manifest, one, settings);
}
