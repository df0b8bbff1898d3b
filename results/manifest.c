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
    g_free(point);
}

sweep_manifest *manifest_new(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    sweep_manifest *manifest = g_new(sweep_manifest, 1);
    *manifest = (sweep_manifest){
        .started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ"),
        .repeat = 1,
        .part = 1,
        .parts = 1,
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .figures = g_ptr_array_new_with_free_func(g_free),
        .findings = g_ptr_array_new_with_free_func(g_free),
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
    g_ptr_array_unref(manifest->findings);
    g_ptr_array_unref(manifest->settings);
    g_ptr_array_unref(manifest->points);
    g_free(manifest);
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

manifest_point *manifest_add_point(sweep_manifest *manifest, const setting_value *values) {
    manifest_point *point = g_new(manifest_point, 1);
    *point = (manifest_point){g_new(unsigned, manifest->settings->len), .same_as = -1, .part = 1};
    for (unsigned i = 0; i < manifest->settings->len; i++)
        point->levels[i] = setting_add_level(manifest_setting_at(manifest, i), values[i]);
    g_ptr_array_add(manifest->points, point);
    return point;
}

void manifest_split(sweep_manifest *manifest, unsigned part, unsigned parts) {
    g_autoptr(GArray) dividing = manifest_axes(manifest);
    for (unsigned i = dividing->len; i-- > 0;)
        if (!setting_is_numeric(manifest_setting_at(manifest, index_at(dividing, i))))
            g_array_remove_index(dividing, i);

    /* A duplicate goes where its original is, and so must the points that it is compared with:
     * groups are joined into sets, each known by its lowest group. */
    unsigned count;
    g_autofree unsigned *group = manifest_group(manifest, NULL, dividing, &count);
    g_autofree unsigned *joined_to = g_new(unsigned, count);
    for (unsigned i = 0; i < count; i++)
        joined_to[i] = i;
    for (unsigned i = 0; i < manifest->points->len; i++) {
        int same_as = manifest_point_at(manifest, i)->same_as;
        unsigned a = group[i], b = same_as < 0 ? a : group[same_as];
        while (joined_to[a] != a)
            a = joined_to[a];
        while (joined_to[b] != b)
            b = joined_to[b];
        joined_to[MAX(a, b)] = MIN(a, b);
    }

    g_autofree unsigned *share = g_new(unsigned, count);
    for (unsigned i = 0, dealt = 0; i < count; i++)
        share[i] = joined_to[i] == i ? dealt++ % parts + 1 : share[joined_to[i]];
    for (unsigned i = 0; i < manifest->points->len; i++)
        manifest_point_at(manifest, i)->part = share[group[i]];
    manifest->part = part;
    manifest->parts = parts;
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

int manifest_find_setting(const sweep_manifest *manifest, const char *name) {
    for (unsigned i = 0; i < manifest->settings->len; i++)
        if (g_ascii_strcasecmp(manifest_setting_at(manifest, i)->name, name) == 0)
            return (int)i;
    return -1;
}

bool setting_is_numeric(const manifest_setting *setting) {
    for (unsigned i = 0; i < setting->levels->len; i++)
        if (!isnan(setting_level(setting, i)->number))
            return true;
    return false;
}

GArray *manifest_axes(const sweep_manifest *manifest) {
    GArray *axes = index_list_new();
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        if (setting->levels->len > 1 && !setting->derived)
            g_array_append_val(axes, i);
    }
    return axes;
}

unsigned *manifest_group(const sweep_manifest *manifest, const GArray *points,
                         const GArray *settings, unsigned *count) {
    unsigned length = points ? points->len : manifest->points->len;
    unsigned *group = g_new(unsigned, length);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    *count = 0;
    for (unsigned point = 0; point < length; point++) {
        const unsigned *levels =
            manifest_point_at(manifest, points ? index_at(points, point) : point)->levels;
        g_string_truncate(key, 0);
        for (unsigned i = 0; i < settings->len; i++)
            g_string_append_printf(key, "%u,", levels[index_at(settings, i)]);
        const unsigned *earlier = g_hash_table_lookup(known, key->str);
        group[point] = earlier ? *earlier : (*count)++;
        if (!earlier)
            g_hash_table_insert(known, g_strdup(key->str), &group[point]);
    }
    return group;
}

char *manifest_describe(const sweep_manifest *manifest, unsigned point, const GArray *settings) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < settings->len; i++) {
        unsigned setting = index_at(settings, i);
        const char *value = manifest_value(manifest, point, setting)->text;
        if (value)
            g_string_append_printf(text, "%s%s=%s", text->len ? " " : "",
                                   manifest_setting_at(manifest, setting)->name, value);
    }
    return g_string_free(text, FALSE);
}
