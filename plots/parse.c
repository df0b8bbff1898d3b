#include "plots/specs.h"

#include "plots/kinds/kinds.h"

#include <math.h>

static bool not_among(GError **error, const char *what, const char *word, const GString *choices) {
    return bad_input(error, "there is no %s '%s'; choose from%s", what, word, choices->str);
}

/* A log's classes are known only from its trials. Any other part has settings. */
static bool check_part(const sweep_manifest *manifest, part_metric source, GError **error) {
    if (!source.name || (source.kind == PART_CLASS && manifest_find_setting(manifest, "log") >= 0))
        return true;
    g_autofree char *prefix =
        g_strconcat(part_kind_names[source.kind], ".", source.name, ".", NULL);
    for (unsigned i = 0; i < manifest->settings->len; i++)
        if (g_str_has_prefix(manifest_setting_at(manifest, i)->name, prefix))
            return true;
    return bad_input(error, "'%s' is none of the sweep's %s", source.name,
                     part_kind_names[source.kind]);
}

static bool read_metric(const sweep_manifest *manifest, const char *name, metric_id *metric,
                        GError **error) {
    *metric = metric_find(name);
    if (*metric != METRIC_COUNT)
        return check_part(manifest, metric_source(*metric), error);
    g_autoptr(GString) choices = g_string_new(NULL);
    for (metric_id known = 0; known < METRIC_COUNT; known++)
        g_string_append_printf(choices, " %s", metric_table[known].alias);
    g_string_append(choices, ", alone or after classes.NAME. or pools.NAME.");
    return not_among(error, "metric", name, choices);
}

static bool read_setting(const sweep_manifest *manifest, const char *name, int *setting,
                         GError **error) {
    g_autoptr(GString) choices = g_string_new(NULL);
    for (unsigned i = 0; i < manifest->settings->len; i++)
        g_string_append_printf(choices, " %s", manifest_setting_at(manifest, i)->name);
    *setting = manifest_find_setting(manifest, name);
    return *setting >= 0 || not_among(error, "setting", name, choices);
}

static bool read_settings(const sweep_manifest *manifest, char **names, GArray *settings,
                          GError **error) {
    for (int setting; *names; names++) {
        if (!read_setting(manifest, *names, &setting, error))
            return false;
        g_array_append_val(settings, setting);
    }
    return true;
}

static bool read_level(const manifest_setting *setting, const char *text, unsigned *level,
                       GError **error) {
    g_autoptr(GString) choices = g_string_new(NULL);
    for (*level = 0; *level < setting->levels->len; ++*level) {
        const char *known = setting_level(setting, *level)->text;
        if (known && g_ascii_strcasecmp(known, text) == 0)
            return true;
        g_string_append_printf(choices, " %s", known ? known : "");
    }
    return not_among(error, setting->name, text, choices);
}

static bool read_filter(const sweep_manifest *manifest, figure_spec *figure, const char *name,
                        char **values, GError **error) {
    int setting;
    if (!read_setting(manifest, name, &setting, error)) {
        g_prefix_error(error, "the options are y x rows series panels against target scale title "
                              "label, or a setting to filter by, and ");
        return false;
    }
    for (figure_filter filter = {setting, 0}; *values; values++) {
        if (!read_level(manifest_setting_at(manifest, setting), *values, &filter.level, error))
            return false;
        g_array_append_val(figure->where, filter);
    }
    return true;
}

static bool read_target(const char *text, double *target, GError **error) {
    char *end;
    *target = g_ascii_strtod(text, &end);
    return (!*end && isfinite(*target) && *target > 0) ||
           bad_input(error,
                     "target is a positive number in the metric's own unit, such as 50e6 for "
                     "50 ms");
}

static bool read_scale(const char *text, figure_scale *scale, GError **error) {
    *scale = g_ascii_strcasecmp(text, "log") == 0 ? SCALE_LOG : SCALE_LINEAR;
    return *scale == SCALE_LOG || g_ascii_strcasecmp(text, "linear") == 0 ||
           bad_input(error, "scale is log or linear");
}

static bool read_option(const sweep_manifest *manifest, figure_spec *figure, const char *key,
                        const char *value, GError **error) {
    g_auto(GStrv) list = g_strsplit(value, "+", -1);
    if (g_str_equal(key, "y"))
        return read_metric(manifest, value, &figure->y, error);
    if (g_str_equal(key, "x"))
        return read_setting(manifest, value, &figure->x, error);
    if (g_str_equal(key, "rows"))
        return read_setting(manifest, value, &figure->rows, error);
    if (g_str_equal(key, "series"))
        return read_settings(manifest, list, figure->series, error);
    if (g_str_equal(key, "panels"))
        return read_settings(manifest, list, figure->panels, error);
    if (g_str_equal(key, "target"))
        return read_target(value, &figure->target, error);
    if (g_str_equal(key, "scale"))
        return read_scale(value, &figure->scale, error);
    if (g_str_equal(key, "against")) {
        g_strfreev(figure->against);
        figure->against = g_steal_pointer(&list);
    } else if (g_str_equal(key, "title")) {
        g_free(figure->title);
        figure->title = g_strdup(value);
    } else if (g_str_equal(key, "label")) {
        g_free(figure->label);
        figure->label = g_strdup(value);
    } else {
        return read_filter(manifest, figure, key, list, error);
    }
    return true;
}

static bool check_options(const sweep_manifest *manifest, const figure_spec *figure,
                          GError **error) {
    if (figure->kind->check && !figure->kind->check(figure, error))
        return false;
    if (figure->kind->has_baseline && figure->series->len > 1)
        return bad_input(error, "a ratio has one series setting");
    if (!figure->against)
        return true;
    if (!figure->kind->has_baseline || figure->series->len == 0)
        return bad_input(error, "against goes with a ratio that names its series");
    unsigned level;
    for (char **text = figure->against; *text; text++)
        if (!read_level(manifest_setting_at(manifest, index_at(figure->series, 0)), *text, &level,
                        error))
            return false;
    return true;
}

static const figure_kind *read_kind(const char *name, GError **error) {
    g_autoptr(GString) choices = g_string_new(NULL);
    for (const figure_kind *const *kind = figure_kinds; *kind; kind++) {
        if (g_ascii_strcasecmp(name, (*kind)->name) == 0)
            return *kind;
        g_string_append_printf(choices, " %s", (*kind)->name);
    }
    not_among(error, "kind of figure", name, choices);
    return NULL;
}

static figure_spec *parse_words(const sweep_manifest *manifest, char **words, GError **error) {
    const figure_kind *kind = read_kind(words[0], error);
    if (!kind)
        return NULL;
    g_autoptr(figure_spec) figure = figure_new(kind);
    while (*++words) {
        const char *equals = strchr(*words, '=');
        if (!equals || !equals[1]) {
            bad_input(error, "'%s' should be NAME=VALUE", *words);
            return NULL;
        }
        /* A dotted name holds a name of the user's, whose letter case counts. */
        size_t length = equals - *words;
        g_autofree char *key = memchr(*words, '.', length)
                                   ? g_strndup(*words, length)
                                   : g_ascii_strdown(*words, (gssize)length);
        if (!read_option(manifest, figure, key, equals + 1, error))
            return NULL;
    }
    return check_options(manifest, figure, error) ? g_steal_pointer(&figure) : NULL;
}

figure_spec *figure_parse(const sweep_manifest *manifest, const char *text, GError **error) {
    g_auto(GStrv) words = NULL;
    figure_spec *figure = NULL;
    if (g_shell_parse_argv(text, NULL, &words, NULL))
        figure = parse_words(manifest, words, error);
    else
        bad_input(error, "it is empty, or a quote is not closed");
    if (!figure)
        g_prefix_error(error, "figure '%s': ", text);
    return figure;
}
