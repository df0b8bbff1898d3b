#include "bench/sweep/defaults.h"

#include "bench/pools/pool.h"
#include "bench/pools/queues.h"
#include "bench/settings/classes.h"
#include "bench/settings/presets.h"
#include "bench/support/suggest.h"
#include "bench/sweep/server.h"
#include "bench/trial/allocator.h"

#include <math.h>
#include <string.h>

static const char *const preset_settings[] = {
    [PRESET_FIXED] = "keep-alive=0 queue=linked capacity=unbounded",
    [PRESET_SINGLE] = "core=1 max=1 keep-alive=0 queue=linked capacity=unbounded",
    [PRESET_CACHED] = "core=0 max=unbounded keep-alive=60s queue=synchronous",
    [PRESET_SCHEDULED] = "keep-alive=10ms queue=delay capacity=unbounded",
    [PRESET_TOMCAT] = TOMCAT_DEFAULTS,
};

typedef struct {
    bool holds;
    const char *needs;
} condition;

static condition condition_of(const settings *point, setting_id id) {
    bool rate = point->values[SETTING_RATE], clients = point->values[SETTING_CLIENTS];
    bool log = point->values[SETTING_LOG];
    int shape = settings_form(point, SETTING_SHAPE), queue = settings_form(point, SETTING_QUEUE);
    bool has_roots = shape == LOAD_TREE || shape == LOAD_FORK_JOIN;
    /* With an unbounded queue, an offer never fails, so the pool never grows past core. */
    bool grows =
        queue == QUEUE_SYNCHRONOUS || !settings_unbounded(point, SETTING_CAPACITY) ||
        (settings_form(point, SETTING_GROWTH) != GROWTH_QUEUE_FIRST && queue != QUEUE_DELAY);
    const condition conditions[] = {
        [NEEDS_NOTHING] = {true, NULL},
        [NEEDS_CONFIG] = {point->values[SETTING_CONFIG], "a config"},
        [NEEDS_ROOM] = {queue != QUEUE_SYNCHRONOUS, "a queue that is not synchronous"},
        [NEEDS_GROWTH] = {grows, "a bounded queue, or threads-first growth"},
        [NEEDS_NO_DELAY] = {queue != QUEUE_DELAY, "a queue other than delay"},
        [NEEDS_LOCK_FREE] = {settings_form(point, SETTING_SYNC) == SYNC_LOCK_FREE &&
                                 (queue == QUEUE_ARRAY || queue == QUEUE_LINKED ||
                                  queue == QUEUE_DELAY),
                             "a lock-free array, linked or delay queue"},
        [NEEDS_DISPATCH] = {!rate && !clients && !log, "a load without rate, clients or log"},
        [NEEDS_BATCHES] = {shape == LOAD_BURST || has_roots || shape == LOAD_BATCHES,
                           "the shape burst, tree, fork-join or batches"},
        [NEEDS_RATE] = {rate, "a rate"},
        [NEEDS_CLIENTS] = {clients, "clients"},
        [NEEDS_LOG] = {log, "a log"},
        [NEEDS_PRODUCERS] = {!clients && !has_roots, "a load other than clients or a tree"},
        [NEEDS_NO_LOG] = {!log, "a load other than a log, which plays whole"},
        [NEEDS_RETRIES] = {settings_number(point, SETTING_RETRIES) > 0, "retries"},
        [NEEDS_INCIDENT] = {settings_form(point, SETTING_INCIDENT) != INCIDENT_NONE, "an incident"},
        [NEEDS_DOWNSTREAM] = {settings_number(point, SETTING_DOWNSTREAM) > 0, "downstream slots"},
        [NEEDS_PLUGIN] = {point->values[SETTING_PLUGIN], "a plugin"},
        [NEEDS_SIMULATOR] = {settings_on(point, SETTING_SIMULATE), "simulate"},
    };
    return conditions[setting_table[id].needs];
}

const char *setting_needs(setting_id id) {
    return condition_of(&(settings){0}, id).needs;
}

bool pool_honours(const pool_kind *pool, setting_id id) {
    return !pool->honours || !setting_configures_pool(id) || setting_is_among(id, pool->honours);
}

/* Parsed once, because a large sweep asks for every point. */
static const settings *settings_of_pairs(const char *pairs) {
    static GHashTable *parsed;
    if (!parsed)
        parsed = g_hash_table_new(NULL, NULL);
    settings *found = g_hash_table_lookup(parsed, pairs);
    if (found)
        return found;
    found = g_new0(settings, 1);
    g_auto(GStrv) words = g_strsplit_set(pairs ? pairs : "", " =", -1);
    for (char **word = words; *word; word += 2)
        found->values[setting_find(word[0])] = value_of_text(setting_find(word[0]), word[1]);
    g_hash_table_insert(parsed, (char *)pairs, found);
    return found;
}

const parsed_value *implied_value(const char *pairs, setting_id id) {
    return settings_of_pairs(pairs)->values[id];
}

static const settings *table_defaults(void) {
    static settings defaults;
    if (defaults.values[SETTING_POOL])
        return &defaults;
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (setting_table[id].fallback)
            defaults.values[id] = value_of_text(id, setting_table[id].fallback);
    }
    if (allocator_is_sanitized())
        defaults.values[SETTING_ALLOCATOR] =
            value_of_form(SETTING_ALLOCATOR, ALLOCATOR_SYSTEM, NULL);
    return &defaults;
}

static void fill_one(settings *point, setting_id id, const parsed_value *one) {
    if (!point->values[id])
        point->values[id] = one;
}

static void fill(settings *point, const settings *from) {
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        fill_one(point, id, from->values[id]);
}

static bool refuse_name(const settings *point, setting_id id, GPtrArray *names, GError **error) {
    g_ptr_array_add(names, NULL);
    g_autofree char *allowed = g_strjoinv(", ", (char **)names->pdata);
    g_autofree char *hint = did_you_mean(point->values[id]->text, (const char **)names->pdata);
    return refuse_word(id, point->values[id]->text, allowed, hint, error);
}

static bool refuse_pool(const settings *point, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const pool_kind *const *row = pool_table; *row; row++)
        g_ptr_array_add(names, (char *)(*row)->name);
    return refuse_name(point, SETTING_POOL, names, error);
}

static bool check_queue(const settings *point, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const queue_row *row = queue_table; row->name; row++) {
        if (strcmp(row->name, settings_text(point, SETTING_QUEUE)) == 0)
            return true;
        g_ptr_array_add(names, (char *)row->name);
    }
    return refuse_name(point, SETTING_QUEUE, names, error);
}

static bool fill_workload(settings *point, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const workload_preset *row = workload_presets; row->name; row++) {
        if (strcmp(row->name, settings_text(point, SETTING_WORKLOAD)) == 0) {
            fill(point, settings_of_pairs(row->settings));
            return true;
        }
        g_ptr_array_add(names, (char *)row->name);
    }
    return refuse_name(point, SETTING_WORKLOAD, names, error);
}

static void fill_sizes(settings *point, const pool_kind *pool, double cpus) {
    if (point->values[SETTING_CPUS])
        cpus = settings_number(point, SETTING_CPUS);
    double core = ceil(cpus), max = settings_number(point, SETTING_MAX);
    bool is_fixed =
        (point->values[SETTING_PRESET] && settings_form(point, SETTING_PRESET) == PRESET_FIXED) ||
        !pool_honours(pool, SETTING_MAX);
    if (max > 0 && (max < core || is_fixed))
        core = max;
    /* Tomcat too lets its spare threads give way to a lower max. */
    if (!point->given[SETTING_CORE] && max > 0 && settings_number(point, SETTING_CORE) > max)
        point->values[SETTING_CORE] = value_of_number(SETTING_CORE, max);
    fill_one(point, SETTING_CORE, value_of_number(SETTING_CORE, core));
    /* A pool that sizes itself needs room to. */
    bool sizes_itself = !is_fixed && settings_form(point, SETTING_GROWTH) == GROWTH_AUTO;
    fill_one(point, SETTING_MAX,
             value_of_number(SETTING_MAX,
                             MAX(settings_number(point, SETTING_CORE), sizes_itself ? 512 : 1)));

    if (settings_unbounded(point, SETTING_CAPACITY))
        fill_one(point, SETTING_QUEUE, value_of_form(SETTING_QUEUE, QUEUE_LINKED, NULL));
    if (settings_form(point, SETTING_QUEUE) == QUEUE_DELAY)
        fill_one(point, SETTING_CAPACITY, value_of_form(SETTING_CAPACITY, FORM_NO_NUMBER, NULL));
}

static void drop_idle(settings *point, const pool_kind *pool) {
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        point->idle[id] = point->values[id] && !condition_of(point, id).holds;
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        bool honoured = pool_honours(pool, id);
        /* A pool is built with a max, even one that it can never reach. */
        bool unused =
            honoured ? point->idle[id] && id != SETTING_MAX : !implied_value(pool->implies, id);
        if (unused && !point->given[id])
            point->values[id] = NULL;
        point->idle[id] &= point->values[id] != NULL;
    }
}

static bool complete_flat(settings *point, double cpus, GError **error) {
    fill_one(point, SETTING_POOL, table_defaults()->values[SETTING_POOL]);
    const pool_kind *pool = pool_find(settings_text(point, SETTING_POOL));
    if (!pool)
        return refuse_pool(point, error);
    if (point->values[SETTING_QUEUE] && !check_queue(point, error))
        return false;
    settings from_file = {0};
    if (!server_settings(point, &from_file, error))
        return false;
    fill(point, &from_file);
    if (point->values[SETTING_PRESET])
        fill(point, settings_of_pairs(preset_settings[settings_form(point, SETTING_PRESET)]));
    if (point->values[SETTING_WORKLOAD] && !fill_workload(point, error))
        return false;
    fill(point, settings_of_pairs(pool->implies));
    fill_sizes(point, pool, cpus);
    fill(point, table_defaults());
    drop_idle(point, pool);
    return true;
}

/* The flat pool settings stay as given, and are idle if no pool takes them up. All the others are
 * as the first pool left them, since its config may say how to read the log. */
static bool complete_pools(settings *point, double cpus, GError **error) {
    const settings given = *point;
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        point->idle[id] = given.values[id];
    for (unsigned i = 0; i < settings_pool_count(&given); i++) {
        settings pool = settings_of_pool(&given, i);
        if (!complete_flat(&pool, cpus, error))
            return settings_blame_pool(&given, i, error);
        settings_store_pool(point, i, &pool);
        for (setting_id id = 0; id < SETTING_COUNT; id++) {
            if (setting_is_of_pool(id)) {
                bool has_own = part_value(settings_part_at(&given, SECTION_POOLS, i), 0, id);
                point->idle[id] &= has_own || pool.idle[id];
            } else if (i == 0) {
                point->values[id] = pool.values[id];
                point->idle[id] = pool.idle[id];
            }
        }
    }
    return true;
}

bool defaults_apply(settings *point, double cpus, GError **error) {
    bool named = settings_part_count(point, SECTION_POOLS) > 0;
    if (!(named ? complete_pools : complete_flat)(point, cpus, error))
        return false;
    if (settings_part_count(point, SECTION_CLASSES) == 0)
        return true;
    shares_balance(point);
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (setting_describes_task(id) && !point->given[id])
            point->values[id] = NULL;
    return true;
}
