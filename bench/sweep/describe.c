#include "bench/sweep/describe.h"

#include "bench/settings/parts.h"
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

/* A setting of the manifest. */
typedef struct {
    setting_id id;
    const dotted_key *key; /* NULL for a flat one */
} column;

static dotted_value value_in(const settings *point, column of) {
    return of.key ? settings_dotted(point, of.key)
                  : (dotted_value){NULL, point->values[of.id], point->given[of.id],
                                   point->idle[of.id]};
}

static bool is_set_anywhere(const sweep_plan *plan, setting_id id) {
    for (unsigned i = 0; i < plan->points->len; i++) {
        if (plan_point(plan, i)->point.values[id])
            return true;
    }
    return false;
}

static bool pool_lacks(const settings *point, column of) {
    if (!setting_is_of_pool(of.id))
        return false;
    column kind = {SETTING_POOL,
                   of.key ? key_of(SECTION_POOLS, of.key->owner, 0, SETTING_POOL) : NULL};
    const parsed_value *name = value_in(point, kind).value;
    const pool_kind *pool = name ? pool_find(name->text) : NULL;
    return pool && !pool_honours(pool, of.id);
}

/* An axis is a setting that the user varies within a case. What differs only from one named case
 * to another follows `case`, as max follows core. */
static bool is_axis(const sweep_plan *plan, column of) {
    g_autoptr(GHashTable) first_by_case = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < plan->points->len; i++) {
        const settings *point = &plan_point(plan, i)->point;
        dotted_value own = value_in(point, of);
        /* That a pool lacks a setting is told by the axis `pool`. */
        if (!own.given && pool_lacks(point, of))
            continue;
        void *name = of.id == SETTING_CASE ? NULL : (void *)point->values[SETTING_CASE];
        const settings *first = g_hash_table_lookup(first_by_case, name);
        if (!first)
            g_hash_table_insert(first_by_case, name, (void *)point);
        else if (value_in(first, of).value != own.value && (value_in(first, of).given || own.given))
            return true;
    }
    return false;
}

static const char *name_of(column of) {
    return of.key ? of.key->name : setting_table[of.id].name;
}

/* Those that `run` needs to measure the point again. Alone, it would refuse one with no effect.
 * It needs each pool's kind, to learn of the pool. Classes and resources go without saying. */
static char *given_names(const settings *point, const GArray *columns) {
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < columns->len; i++) {
        column of = g_array_index(columns, column, i);
        if (of.key && of.key->section != SECTION_POOLS)
            continue;
        dotted_value own = value_in(point, of);
        bool counts = !own.idle || setting_configures_pool(of.id);
        bool says_nothing = of.id == SETTING_SIMULATE && !settings_on(point, of.id);
        bool names_pool = of.key && of.id == SETTING_POOL && own.value;
        if (names_pool || (own.given && counts && !says_nothing))
            g_string_append_printf(names, "%s%s", names->len ? " " : "", name_of(of));
    }
    return g_string_free(names, FALSE);
}

static GArray *columns_of(const sweep_plan *plan) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(column));
    for (column flat = {0}; flat.id < SETTING_COUNT; flat.id++)
        if (setting_can_vary(flat.id) && is_set_anywhere(plan, flat.id))
            g_array_append_val(columns, flat);
    g_autoptr(GPtrArray) keys = plan_keys(plan);
    for (unsigned i = 0; i < keys->len; i++) {
        const dotted_key *key = keys->pdata[i];
        column dotted = {key->id, key};
        g_array_append_val(columns, dotted);
    }
    return columns;
}

static void add_points(const sweep_plan *plan, const GArray *columns, sweep_manifest *manifest) {
    for (unsigned i = 0; i < columns->len; i++) {
        column of = g_array_index(columns, column, i);
        g_autofree char *label = of.key ? key_label(of.key) : g_strdup(setting_table[of.id].label);
        manifest_add_setting(manifest, name_of(of), label, unit_of(of.id), !is_axis(plan, of));
    }
    g_autofree setting_value *values = g_new(setting_value, columns->len);
    for (unsigned i = 0; i < plan->points->len; i++) {
        const planned_point *planned = plan_point(plan, i);
        for (unsigned j = 0; j < columns->len; j++) {
            column of = g_array_index(columns, column, j);
            const parsed_value *one = value_in(&planned->point, of).value;
            const pool_kind *kind = one && of.id == SETTING_POOL ? pool_find(one->text) : NULL;
            values[j] = (setting_value){one ? one->text : NULL, one ? one->number : NAN,
                                        kind && kind->peer};
        }
        manifest_point *added = manifest_add_point(manifest, values);
        added->skipped = planned->reason ? g_strdup(planned->reason->message) : NULL;
        added->given = given_names(&planned->point, columns);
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
static json_t *identity(const sweep_plan *plan, const GArray *columns,
                        const sweep_manifest *manifest) {
    json_t *sweep = json_object();
    const request *first = g_ptr_array_index(plan->cases, 0);
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        column of = g_array_index(columns, column, i);
        bool typed =
            of.key ? request_dotted(first, of.key) != NULL : first->entries[of.id].texts != NULL;
        if (setting->derived && !typed)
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
    g_autoptr(GArray) columns = columns_of(plan);
    add_points(plan, columns, manifest);
    manifest->sweep = identity(plan, columns, manifest);
    return manifest;
}
