/* manifest.json. A point lists only the settings that have more than one value. */
#include "results/manifest.h"

#include "results/formats/json.h"

static json_t *setting_to_json(const manifest_setting *setting) {
    json_t *values = json_array();
    for (unsigned i = 0; i < setting->levels->len; i++) {
        const setting_value *level = setting_level(setting, i);
        json_t *value = json_pack("{so}", "text", json_from_text(level->text));
        json_put(value, "number", json_from_number(level->number));
        json_put(value, "peer", level->peer ? json_true() : NULL);
        json_array_append_new(values, value);
    }
    return json_pack("{so so so sb so}", "name", json_from_text(setting->name), "label",
                     json_from_text(setting->label), "unit", json_from_text(setting->unit),
                     "derived", setting->derived, "values", values);
}

json_t *manifest_varying_json(const sweep_manifest *manifest, unsigned point) {
    json_t *json = json_object();
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        if (setting->levels->len > 1)
            json_object_set_new(json, setting->name,
                                json_from_text(manifest_value(manifest, point, i)->text));
    }
    return json;
}

static json_t *point_to_json(const sweep_manifest *manifest, unsigned index) {
    const manifest_point *point = manifest_point_at(manifest, index);
    json_t *json = json_pack("{so}", "settings", manifest_varying_json(manifest, index));
    json_put(json, "skipped", json_from_text(point->skipped));
    json_put(json, "given", json_from_text(point->given));
    json_put(json, "mark", json_from_text(point->mark));
    json_put(json, "same_as", point->same_as >= 0 ? json_integer(point->same_as) : NULL);
    json_put(json, "part", point->part != 1 ? json_integer(point->part) : NULL);
    return json;
}

json_t *manifest_to_json(const sweep_manifest *manifest) {
    json_t *settings = json_array(), *points = json_array(), *json = json_object();
    for (unsigned i = 0; i < manifest->settings->len; i++)
        json_array_append_new(settings, setting_to_json(manifest_setting_at(manifest, i)));
    for (unsigned i = 0; i < manifest->points->len; i++)
        json_array_append_new(points, point_to_json(manifest, i));

    json_put(json, "format_version", json_integer(manifest->format));
    json_put(json, "title", json_from_text(manifest->title));
    json_put(json, "command", json_from_text(manifest->command));
    json_put(json, "started", json_from_text(manifest->started));
    json_put(json, "sweep", json_incref(manifest->sweep));
    json_put(json, "seed", json_integer((json_int_t)manifest->seed));
    json_put(json, "repeat", json_integer(manifest->repeat));
    json_put(json, "part", json_integer(manifest->part));
    json_put(json, "parts", json_integer(manifest->parts));
    json_put(json, "machine_name", json_from_text(manifest->machine_name));
    json_put(json, "machine", json_incref(manifest->machine));
    json_put(json, "build", json_incref(manifest->build));
    json_put(json, "warnings", json_from_texts(manifest->warnings));
    json_put(json, "figures", json_from_texts(manifest->figures));
    json_put(json, "calibration", json_incref(manifest->calibration));
    json_put(json, "page", json_incref(manifest->page));
    json_put(json, "settings", settings);
    json_put(json, "points", points);
    return json;
}

static bool damaged(GError **error, const char *what, size_t index, const char *problem) {
    return bad_input(error, "damaged: %s %zu: %s", what, index, problem);
}

static bool read_setting(sweep_manifest *manifest, json_t *json, GError **error) {
    const char *name, *label, *unit;
    int derived;
    json_t *values, *value;
    json_error_t problem;
    unsigned index = manifest->settings->len;
    if (index == MANIFEST_MAX_SETTINGS)
        return bad_input(error, "it is past the limit of %d settings", MANIFEST_MAX_SETTINGS);
    if (json_unpack_ex(json, &problem, 0, "{ss ss ss sb so}", "name", &name, "label", &label,
                       "unit", &unit, "derived", &derived, "values", &values) != 0)
        return damaged(error, "setting", index, problem.text);
    if (manifest_find_setting(manifest, name) >= 0)
        return damaged(error, "setting", index, "its name is used twice");

    manifest_add_setting(manifest, name, label, unit, derived);
    size_t i;
    json_array_foreach(values, i, value) {
        setting_add_level(manifest_setting_at(manifest, index),
                          (setting_value){json_member_text(value, "text"),
                                          json_to_number(json_object_get(value, "number")),
                                          json_is_true(json_object_get(value, "peer"))});
    }
    return true;
}

static bool read_point(sweep_manifest *manifest, json_t *json, GError **error) {
    json_t *settings;
    const char *skipped = NULL;
    json_int_t same_as = -1, part = 1;
    json_error_t problem;
    unsigned index = manifest->points->len;
    if ((double)index * manifest->settings->len > MANIFEST_MAX_VALUES)
        return bad_input(error, "its points times its settings are past the limit of %.0f",
                         MANIFEST_MAX_VALUES);
    if (json_unpack_ex(json, &problem, 0, "{so s?s s?I s?I}", "settings", &settings, "skipped",
                       &skipped, "same_as", &same_as, "part", &part) != 0)
        return damaged(error, "point", index, problem.text);
    if (same_as < -1 || same_as >= index || part < 1 || part > manifest->parts)
        return damaged(error, "point", index, "same_as or part is out of range");

    manifest_point *point = manifest_add_blank_point(manifest);
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        int level = setting->levels->len == 1
                        ? 0
                        : setting_find_level(setting, json_member_text(settings, setting->name));
        if (level < 0)
            return damaged(error, "point", index, "it has a value that its setting does not list");
        point->levels[i] = level;
    }
    point->skipped = g_strdup(skipped);
    point->given = g_strdup(json_member_text(json, "given"));
    point->mark = g_strdup(json_member_text(json, "mark"));
    point->same_as = (int)same_as;
    point->part = (unsigned)part;
    return true;
}

/* In format 1, a tuning kept only its sentences, the verdict first. */
static json_t *read_page(const json_t *json) {
    json_t *page = json_object_get(json, "page"), *findings = json_object_get(json, "findings");
    if (json_is_object(page))
        return json_incref(page);
    if (json_array_size(findings) == 0)
        return NULL;
    json_t *rest = json_copy(findings);
    json_array_remove(rest, 0);
    return json_pack("{sO so}", "verdict", json_array_get(findings, 0), "support", rest);
}

static bool read_header(sweep_manifest *manifest, const json_t *json, GError **error) {
    json_int_t version = json_integer_value(json_object_get(json, "format_version"));
    if (version < 1)
        return bad_input(error, "not a poolbench manifest: it has no format_version");
    if (version > RESULTS_FORMAT_VERSION)
        return bad_input(error,
                         "format version %lld is newer than this poolbench reads (up to %d); "
                         "upgrade poolbench",
                         version, RESULTS_FORMAT_VERSION);

    json_int_t seed, repeat, part, parts;
    json_error_t problem;
    if (json_unpack_ex((json_t *)json, &problem, 0, "{sI sI sI sI s[] s[]}", "seed", &seed,
                       "repeat", &repeat, "part", &part, "parts", &parts, "settings",
                       "points") != 0)
        return bad_input(error,
                         "damaged: seed, repeat, part and parts must be integers, and settings "
                         "and points lists: %s",
                         problem.text);
    if (repeat < 0 || repeat > G_MAXINT || part < 1 || part > parts || parts > MANIFEST_MAX_PARTS)
        return bad_input(error, "damaged: repeat or part is out of range");

    manifest->format = (int)version;
    manifest->seed = (uint64_t)seed;
    manifest->repeat = (unsigned)repeat;
    manifest->part = (unsigned)part;
    manifest->parts = (unsigned)parts;
    g_free(manifest->started);
    manifest->started = g_strdup(json_member_text(json, "started"));
    manifest->title = g_strdup(json_member_text(json, "title"));
    manifest->command = g_strdup(json_member_text(json, "command"));
    manifest->machine_name = g_strdup(json_member_text(json, "machine_name"));
    manifest->sweep = json_incref(json_object_get(json, "sweep"));
    manifest->machine = json_incref(json_object_get(json, "machine"));
    manifest->build = json_incref(json_object_get(json, "build"));
    json_add_texts(json_object_get(json, "warnings"), manifest->warnings);
    json_add_texts(json_object_get(json, "figures"), manifest->figures);
    manifest->calibration = json_incref(json_object_get(json, "calibration"));
    manifest->page = read_page(json);
    return true;
}

sweep_manifest *manifest_from_json(const json_t *json, GError **error) {
    g_autoptr(sweep_manifest) manifest = manifest_new();
    if (!read_header(manifest, json, error))
        return NULL;
    size_t i;
    json_t *entry;
    json_array_foreach(json_object_get(json, "settings"), i, entry) {
        if (!read_setting(manifest, entry, error))
            return NULL;
    }
    json_array_foreach(json_object_get(json, "points"), i, entry) {
        if (!read_point(manifest, entry, error))
            return NULL;
    }
    return g_steal_pointer(&manifest);
}
