#include "bench/sweep/equal.h"

#include "bench/settings/parts.h"

/* These only name other settings, which the point holds too. */
static bool is_label(setting_id id) {
    return id == SETTING_CASE || id == SETTING_PRESET || id == SETTING_WORKLOAD;
}

static const parsed_value *effective(const settings *point, int id) {
    bool held_by_pools = setting_is_of_pool(id) && settings_part_count(point, SECTION_POOLS) > 0;
    return is_label(id) || held_by_pools || !setting_can_vary(id) || point->idle[id]
               ? NULL
               : point->values[id];
}

/* The item from `*at` on that has an effect, or NULL. Moves `*at` past it. */
static const dotted_value *next_effective(const settings_part *part, size_t *at) {
    while (*at < part->count) {
        const dotted_value *item = &part->items[(*at)++];
        if (!item->idle && !is_label(item->key->id))
            return item;
    }
    return NULL;
}

static unsigned point_hash(const void *point) {
    const unsigned prime = 16777619U;
    unsigned hash = 0;
    for (int id = 0; id < SETTING_COUNT; id++)
        hash = hash * prime + g_direct_hash(effective(point, id));
    for (section_id section = 0; section < SECTION_COUNT; section++) {
        for (unsigned i = 0; i < settings_part_count(point, section); i++) {
            size_t at = 0;
            for (const dotted_value *item;
                 (item = next_effective(settings_part_at(point, section, i), &at));)
                hash = hash * prime + g_direct_hash(item->value);
        }
    }
    return hash;
}

static bool parts_equal(const settings_part *one, const settings_part *other) {
    for (size_t i = 0, j = 0;;) {
        const dotted_value *a = next_effective(one, &i), *b = next_effective(other, &j);
        if (!a || !b)
            return a == b;
        if (a->key != b->key || a->value != b->value)
            return false;
    }
}

static int point_equal(const void *one, const void *other) {
    for (int id = 0; id < SETTING_COUNT; id++) {
        if (effective(one, id) != effective(other, id))
            return false;
    }
    for (section_id section = 0; section < SECTION_COUNT; section++) {
        if (settings_part_count(one, section) != settings_part_count(other, section))
            return false;
        for (unsigned i = 0; i < settings_part_count(one, section); i++)
            if (!parts_equal(settings_part_at(one, section, i),
                             settings_part_at(other, section, i)))
                return false;
    }
    return true;
}

void plan_find_equal_points(sweep_plan *plan) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(point_hash, point_equal);
    for (unsigned i = 0; i < plan->points->len; i++) {
        planned_point *one = g_ptr_array_index(plan->points, i);
        void *first = NULL;
        if (one->verdict != POINT_OK)
            continue;
        if (g_hash_table_lookup_extended(firsts, &one->point, NULL, &first)) {
            one->same_as = GPOINTER_TO_INT(first);
            plan->equal++;
        } else {
            g_hash_table_insert(firsts, &one->point, GINT_TO_POINTER(i)); // NOLINT(*-int-to-ptr)
        }
    }
}
