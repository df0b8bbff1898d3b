#include "bench/sweep/describe.h"

#include "bench/support/provenance.h"
#include "bench/sweep/defaults.h"

#include <inttypes.h>
#include <math.h>

static const char *unit_of(setting_id id) {
    static const char *const units[] = {[AMOUNT_TIME] = "ns",
                                        [AMOUNT_RATE] = "/s",
                                        [AMOUNT_BYTES] = "bytes",
                                        [AMOUNT_SHARE] = "share"};
    const value_form *bare = setting_bare_form(id);
    return bare && bare->parts[0] < G_N_ELEMENTS(units) ? units[bare->parts[0]] : NULL;
}

static bool is_set_anywhere(const sweep_plan *plan, setting_id id) {
    for (unsigned i = 0; i < plan->points->len; i++) {
        if (plan_point(plan, i)->point.values[id])
            return true;
    }
    return false;
}

/* An axis is a setting that the user varies within a case. What differs only from one named case
 * to another follows `case`, as max follows core. */
static bool is_axis(const sweep_plan *plan, setting_id id) {
    g_autoptr(GHashTable) first_by_case = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < plan->points->len; i++) {
        const settings *point = &plan_point(plan, i)->point;
        /* That a pool lacks a setting is told by the axis `pool`. */
        if (!pool_honours(pool_find(settings_text(point, SETTING_POOL)), id) && !point->given[id])
            continue;
        void *name = id == SETTING_CASE ? NULL : (void *)point->values[SETTING_CASE];
        const settings *first = g_hash_table_lookup(first_by_case, name);
        if (!first)
            g_hash_table_insert(first_by_case, name, (void *)point);
        else if (first->values[id] != point->values[id] && (first->given[id] || point->given[id]))
            return true;
    }
    return false;
}

/* Those that `run` needs to measure the point again. Alone, it would refuse one with no effect. */
static char *given_names(const settings *point) {
    GString *names = g_string_new(NULL);
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        bool counts = !point->idle[id] || setting_configures_pool(id);
        bool says_nothing = id == SETTING_SIMULATE && !settings_on(point, id);
        if (point->given[id] && setting_can_vary(id) && counts && !says_nothing)
            g_string_append_printf(names, "%s%s", names->len ? " " : "", setting_table[id].name);
    }
    return g_string_free(names, FALSE);
}

static void add_points(const sweep_plan *plan, sweep_manifest *manifest) {
    setting_id ids[SETTING_COUNT];
    unsigned count = 0;
    for (int id = 0; id < SETTING_COUNT; id++) {
        if (!setting_can_vary(id) || !is_set_anywhere(plan, id))
            continue;
        ids[count++] = id;
        manifest_add_setting(manifest, setting_table[id].name, setting_table[id].label, unit_of(id),
                             !is_axis(plan, id));
    }
    for (unsigned i = 0; i < plan->points->len; i++) {
        const planned_point *planned = plan_point(plan, i);
        setting_value values[SETTING_COUNT];
        for (unsigned column = 0; column < count; column++) {
            const parsed_value *one = planned->point.values[ids[column]];
            values[column] =
                (setting_value){one ? one->text : NULL, one ? one->number : NAN,
                                one && ids[column] == SETTING_POOL && pool_find(one->text)->peer};
        }
        manifest_point *added = manifest_add_point(manifest, values);
        added->skipped = planned->reason ? g_strdup(planned->reason->message) : NULL;
        added->given = given_names(&planned->point);
        added->same_as = planned->same_as;
    }
}

/* The logs and plug-ins by content, so that a sweep does not resume after one has changed. */
static json_t *fingerprints(const sweep_plan *plan) {
    json_t *files = json_object();
    for (unsigned i = 0; i < plan->points->len; i++) {
        const settings *point = &plan_point(plan, i)->point;
        const char *plugin = settings_text(point, SETTING_PLUGIN);
        if (point->values[SETTING_LOG]) {
            char key[17];
            g_snprintf(key, sizeof key, "%016" PRIx64,
                       plan_point(plan, i)->scenario.load.log->fingerprint);
            json_object_set_new(files, key, json_string("log"));
        }
        if (plugin && !json_object_get(files, plugin)) {
            g_autofree char *digest = file_digest(plugin);
            json_object_set_new(files, plugin, json_string(digest));
        }
    }
    return files;
}

/* Values as we write them, so that a script that is only spelled differently is the same sweep. */
static json_t *identity(const sweep_plan *plan, const sweep_manifest *manifest) {
    json_t *sweep = json_object();
    const request *first = g_ptr_array_index(plan->cases, 0);
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        if (setting->derived && !first->entries[setting_find(setting->name)].texts)
            continue;
        json_t *texts = json_array();
        for (unsigned level = 0; level < setting->levels->len; level++)
            json_array_append_new(texts, json_string(setting_level(setting, level)->text));
        json_object_set_new(sweep, setting->name, texts);
    }
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (plan->whole.given[id] && setting_is_among(id, "precision max-repeat measure-all"))
            json_object_set_new(sweep, setting_table[id].name,
                                json_string(settings_text(&plan->whole, id)));
    }
    json_auto_t *files = fingerprints(plan);
    if (json_object_size(files) > 0)
        json_object_set(sweep, "files", files);
    return sweep;
}

/* A comma separates figures, except within quotes, as in a title. */
static void add_figures(const request *first, sweep_manifest *manifest) {
    static const char separator[] = "(?:\"[^\"]*\"|'[^']*')(*SKIP)(*FAIL)|,";
    const GPtrArray *texts = first->entries[SETTING_FIGURES].texts;
    for (unsigned i = 0; texts && i < texts->len; i++) {
        g_autofree char *text = g_utf8_make_valid(g_ptr_array_index(texts, i), -1);
        g_auto(GStrv) figures = g_regex_split_simple(separator, text, 0, 0);
        for (char **figure = figures; *figure; figure++)
            g_ptr_array_add(manifest->figures, g_strdup(g_strstrip(*figure)));
    }
}

sweep_manifest *plan_describe(harness *shared, const sweep_plan *plan) {
    sweep_manifest *manifest = manifest_for_machine(shared->host);
    manifest->title = g_strdup(settings_text(&plan->whole, SETTING_TITLE));
    manifest->seed = settings_number(&plan_point(plan, 0)->point, SETTING_SEED);
    manifest->repeat = settings_number(&plan->whole, SETTING_REPEAT);
    add_figures(g_ptr_array_index(plan->cases, 0), manifest);
    add_points(plan, manifest);
    manifest->sweep = identity(plan, manifest);
    return manifest;
}
