#include "plots/rivals.h"

#include "plots/effects.h"
#include "plots/selection.h"

static bool describes_pool(const manifest_setting *setting) {
    static const char *const names[] = {
        "pool",         "preset",   "config",    "core",     "max",    "keep-alive",
        "core-timeout", "prestart", "queue",     "capacity", "reject", "expire",
        "sync",         "counts",   "wait",      "growth",   "shard",  "pacing",
        "membind",      "pin",      "allocator", NULL};
    return g_strv_contains(names, setting->name) || g_str_has_prefix(setting->name, "pools.") ||
           g_str_has_suffix(setting->name, ".pool");
}

static bool describes_work(const manifest_setting *setting) {
    static const char *const names[] = {"rate",   "arrival", "clients",   "think",    "log",
                                        "shape",  "batch",   "producers", "cpu",      "block",
                                        "alloc",  "memory",  "lock",      "incident", "log-speed",
                                        "plugin", NULL};
    return g_strv_contains(names, setting->name) ||
           (g_str_has_prefix(setting->name, "classes.") && !describes_pool(setting));
}

static bool every_case_tries_all(const sweep_manifest *manifest, const GArray *points,
                                 const GPtrArray *cases, unsigned axis) {
    g_autoptr(GArray) all = levels_among(manifest, points, axis);
    for (unsigned i = 0; i < cases->len; i++) {
        g_autoptr(GArray) own = levels_among(manifest, cases->pdata[i], axis);
        if (own->len < all->len)
            return false;
    }
    return true;
}

GArray *rivals_shared_axes(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GPtrArray) cases = split_by_case(manifest, points);
    g_autoptr(GArray) axes = axes_among(manifest, points);
    GArray *shared = index_list_new();
    for (unsigned i = 0; i < axes->len; i++) {
        unsigned axis = index_at(axes, i);
        const manifest_setting *setting = manifest_setting_at(manifest, axis);
        if (describes_pool(setting) ? every_case_tries_all(manifest, points, cases, axis)
                                    : !is_case_name(setting))
            list_add(shared, axis);
    }
    return shared;
}

GArray *rivals_own_axes(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GArray) axes = axes_among(manifest, points);
    g_autoptr(GArray) shared = rivals_shared_axes(manifest, points);
    return list_without(axes, shared);
}

bool cases_are_rivals(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GPtrArray) cases = split_by_case(manifest, points);
    if (cases->len < 2)
        return false;
    bool are_few_and_bare = cases->len == points->len && cases->len <= MOST_CASES_APART;
    g_autoptr(GArray) alike = rivals_shared_axes(manifest, points);
    for (unsigned i = 0; !are_few_and_bare && i < manifest->settings->len; i++)
        if (describes_work(manifest_setting_at(manifest, i)))
            list_add(alike, i);
    g_autoptr(GPtrArray) meetings = split_points(manifest, points, alike);
    for (unsigned i = 0; i < meetings->len; i++) {
        g_autoptr(GPtrArray) present = split_by_case(manifest, meetings->pdata[i]);
        if (present->len == cases->len)
            return true;
    }
    return false;
}
