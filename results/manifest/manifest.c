#include "results/manifest.h"

#include <math.h>

static void clear_level(void *level) {
    g_free((char *)((setting_value *)level)->text);
}

static void free_setting(void *pointer) {
    manifest_setting *setting = pointer;
    g_free(setting->name);
    g_free(setting->label);
    g_free(setting->unit);
    g_hash_table_unref(setting->level_by_text);
    g_array_unref(setting->levels);
    g_free(setting);
}

static void free_point(void *pointer) {
    manifest_point *point = pointer;
    g_free(point->levels);
    g_free(point->skipped);
    g_free(point->given);
    g_free(point->mark);
    g_free(point);
}

sweep_manifest *manifest_new(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    sweep_manifest *manifest = g_new(sweep_manifest, 1);
    *manifest = (sweep_manifest){
        .format = RESULTS_FORMAT_VERSION,
        .started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ"),
        .repeat = 1,
        .part = 1,
        .parts = 1,
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .figures = g_ptr_array_new_with_free_func(g_free),
        .settings = g_ptr_array_new_with_free_func(free_setting),
        .points = g_ptr_array_new_with_free_func(free_point),
    };
    return manifest;
}

void manifest_free(sweep_manifest *manifest) {
    if (!manifest)
        return;
    g_free(manifest->title);
    g_free(manifest->command);
    g_free(manifest->started);
    g_free(manifest->machine_name);
    json_decref(manifest->sweep);
    json_decref(manifest->machine);
    json_decref(manifest->build);
    g_ptr_array_unref(manifest->warnings);
    g_ptr_array_unref(manifest->figures);
    json_decref(manifest->calibration);
    json_decref(manifest->page);
    g_ptr_array_unref(manifest->settings);
    g_ptr_array_unref(manifest->points);
    g_free(manifest);
}

void manifest_add_warning(sweep_manifest *manifest, const char *warning) {
    if (!g_ptr_array_find_with_equal_func(manifest->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(manifest->warnings, g_strdup(warning));
}

static guint hash_text_or_null(const void *text) {
    return text ? g_str_hash(text) : 0;
}

static gboolean equal_text_or_null(const void *a, const void *b) {
    return g_strcmp0(a, b) == 0;
}

void manifest_add_setting(sweep_manifest *manifest, const char *name, const char *label,
                          const char *unit, bool derived) {
    g_assert(manifest->points->len == 0);
    manifest_setting *setting = g_new(manifest_setting, 1);
    *setting = (manifest_setting){
        .name = g_strdup(name),
        .label = g_strdup(label ? label : name),
        .unit = g_strdup(unit ? unit : ""),
        .derived = derived,
        .levels = g_array_new(FALSE, FALSE, sizeof(setting_value)),
        .level_by_text = g_hash_table_new(hash_text_or_null, equal_text_or_null),
    };
    g_array_set_clear_func(setting->levels, clear_level);
    g_ptr_array_add(manifest->settings, setting);
}

int setting_find_level(const manifest_setting *setting, const char *text) {
    return GPOINTER_TO_INT(g_hash_table_lookup(setting->level_by_text, text)) - 1;
}

unsigned setting_add_level(manifest_setting *setting, setting_value value) {
    g_autofree char *text = value.text ? g_utf8_make_valid(value.text, -1) : NULL;
    int known = setting_find_level(setting, text);
    if (known >= 0)
        return known;
    if (!text || !isfinite(value.number))
        value.number = NAN;
    value.text = text;
    g_array_append_val(setting->levels, value);
    g_hash_table_insert(
        setting->level_by_text, g_steal_pointer(&text),
        GUINT_TO_POINTER(setting->levels->len)); // NOLINT(performance-no-int-to-ptr)
    return setting->levels->len - 1;
}

manifest_point *manifest_add_blank_point(sweep_manifest *manifest) {
    manifest_point *point = g_new(manifest_point, 1);
    *point = (manifest_point){g_new0(unsigned, manifest->settings->len), .same_as = -1, .part = 1};
    g_ptr_array_add(manifest->points, point);
    return point;
}

manifest_point *manifest_add_point(sweep_manifest *manifest, const setting_value *values) {
    manifest_point *point = manifest_add_blank_point(manifest);
    for (unsigned i = 0; i < manifest->settings->len; i++)
        point->levels[i] = setting_add_level(manifest_setting_at(manifest, i), values[i]);
    return point;
}

bool manifest_measures(const sweep_manifest *manifest, unsigned point) {
    const manifest_point *p = manifest_point_at(manifest, point);
    return !p->skipped && p->same_as < 0 && p->part == manifest->part;
}

const setting_value *manifest_value(const sweep_manifest *manifest, unsigned point,
                                    unsigned setting) {
    return setting_level(manifest_setting_at(manifest, setting),
                         manifest_point_at(manifest, point)->levels[setting]);
}

setting_value manifest_named_value(const sweep_manifest *manifest, unsigned point,
                                   const char *name) {
    int setting = manifest_find_setting(manifest, name);
    return setting < 0 ? (setting_value){.number = NAN} : *manifest_value(manifest, point, setting);
}

int manifest_find_setting(const sweep_manifest *manifest, const char *name) {
    for (unsigned i = 0; i < manifest->settings->len; i++)
        if (g_ascii_strcasecmp(manifest_setting_at(manifest, i)->name, name) == 0)
            return (int)i;
    return -1;
}

bool setting_is_axis(const manifest_setting *setting) {
    return setting->levels->len > 1 && !setting->derived;
}

bool setting_is_numeric(const manifest_setting *setting) {
    for (unsigned i = 0; i < setting->levels->len; i++)
        if (!isnan(setting_level(setting, i)->number))
            return true;
    return false;
}
