#include "bench/settings/parts.h"

#include "bench/support/intern.h"

#include <string.h>

settings_part part_of(const char *name, const dotted_value *items, size_t count) {
    return (settings_part){name, count, intern_bytes(items, count * sizeof *items)};
}

static const dotted_value *find_item(const settings_part *part, unsigned step, setting_id id) {
    for (size_t i = 0; i < part->count; i++)
        if (part->items[i].key->step == step && part->items[i].key->id == id)
            return &part->items[i];
    return NULL;
}

const parsed_value *part_value(const settings_part *part, unsigned step, setting_id id) {
    const dotted_value *item = find_item(part, step, id);
    return item ? item->value : NULL;
}

unsigned part_step_count(const settings_part *part) {
    return part->count ? part->items[part->count - 1].key->step : 0;
}

void settings_set_section(settings *self, section_id section, const settings_part *parts,
                          unsigned count) {
    self->sections[section].parts = intern_bytes(parts, count * sizeof *parts);
    self->sections[section].count = count;
}

int settings_find_part(const settings *self, section_id section, const char *name) {
    for (unsigned i = 0; i < settings_part_count(self, section); i++)
        if (strcmp(settings_part_at(self, section, i)->name, name) == 0)
            return (int)i;
    return -1;
}

dotted_value settings_dotted(const settings *self, const dotted_key *key) {
    int index = settings_find_part(self, key->section, key->owner);
    const dotted_value *item =
        index < 0 ? NULL
                  : find_item(settings_part_at(self, key->section, index), key->step, key->id);
    return item ? *item : (dotted_value){.key = key};
}

static void replace_part(settings *self, section_id section, unsigned index,
                         const dotted_value *items, size_t item_count) {
    unsigned count = settings_part_count(self, section);
    g_autofree settings_part *parts =
        g_memdup2(settings_part_at(self, section, 0), count * sizeof *parts);
    parts[index] = part_of(parts[index].name, items, item_count);
    settings_set_section(self, section, parts, count);
}

static bool comes_before(const dotted_key *one, const dotted_key *other) {
    return one->step != other->step ? one->step < other->step : one->id < other->id;
}

void settings_put_dotted(settings *self, dotted_value item) {
    unsigned index = settings_find_part(self, item.key->section, item.key->owner), at = 0;
    const settings_part *part = settings_part_at(self, item.key->section, index);
    while (at < part->count && comes_before(part->items[at].key, item.key))
        at++;
    g_autoptr(GArray) items = g_array_sized_new(FALSE, FALSE, sizeof item, part->count + 1);
    g_array_append_vals(items, part->items, part->count);
    if (at < part->count && part->items[at].key == item.key)
        g_array_remove_index(items, at);
    if (item.value)
        g_array_insert_val(items, at, item);
    replace_part(self, item.key->section, index, &g_array_index(items, dotted_value, 0),
                 items->len);
}

settings settings_of_pool(const settings *self, unsigned index) {
    settings pool = *self;
    if (settings_part_count(self, SECTION_POOLS) == 0)
        return pool;
    if (index > 0) {
        settings_give(&pool, SETTING_CONFIG, NULL);
        settings_give(&pool, SETTING_CONFIG_PORT, NULL);
    }
    const settings_part *part = settings_part_at(self, SECTION_POOLS, index);
    for (size_t i = 0; i < part->count; i++) {
        const dotted_value *item = &part->items[i];
        pool.values[item->key->id] = item->value;
        pool.given[item->key->id] |= item->given;
        pool.idle[item->key->id] = item->idle;
    }
    settings_set_section(&pool, SECTION_POOLS, NULL, 0);
    return pool;
}

void settings_store_pool(settings *self, unsigned index, const settings *pool) {
    const settings_part *part = settings_part_at(self, SECTION_POOLS, index);
    dotted_value items[SETTING_COUNT];
    size_t count = 0;
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (!setting_is_of_pool(id) || !pool->values[id])
            continue;
        const dotted_value *own = find_item(part, 0, id);
        items[count++] = (dotted_value){key_of(SECTION_POOLS, part->name, 0, id), pool->values[id],
                                        own && own->given, pool->idle[id]};
    }
    replace_part(self, SECTION_POOLS, index, items, count);
}

/* NULL for flat settings. */
static const dotted_key *pool_key(const settings *self, unsigned index, setting_id id) {
    if (settings_part_count(self, SECTION_POOLS) == 0)
        return NULL;
    return key_of(SECTION_POOLS, settings_part_at(self, SECTION_POOLS, index)->name, 0, id);
}

void settings_give_pool(settings *self, unsigned index, setting_id id, const parsed_value *one) {
    const dotted_key *key = pool_key(self, index, id);
    if (key)
        settings_put_dotted(self, (dotted_value){key, one, TRUE, FALSE});
    else
        settings_give(self, id, one);
}

const char *settings_pool_key(const settings *self, unsigned index, setting_id id) {
    const dotted_key *key = pool_key(self, index, id);
    return key ? key->name : setting_table[id].name;
}

bool settings_blame_pool(const settings *self, unsigned index, GError **error) {
    const setting_fault *fault = error ? setting_fault_of(*error) : NULL;
    setting_id id = fault ? setting_find(fault->setting) : SETTING_COUNT;
    const dotted_key *key = setting_is_of_pool(id) ? pool_key(self, index, id) : NULL;
    return key && key_blame(key, error);
}
