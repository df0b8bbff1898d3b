#include "bench/settings/dotted.h"

#include "bench/settings/parts.h"

typedef struct {
    const dotted_key *key;
    unsigned owner; /* its place in the section */
    GPtrArray *values;
    bool is_flag;
} dotted_column;

struct dotted_grid {
    GPtrArray *owners[SECTION_COUNT]; /* of interned names */
    GArray *columns;                  /* of dotted_column, in the order of the parts' items */
    bool shares_yield;
};

static const dotted_column *column_at(const dotted_grid *self, unsigned index) {
    return &g_array_index(self->columns, dotted_column, index);
}

static void clear_column(void *column) {
    g_ptr_array_unref(((dotted_column *)column)->values);
}

void dotted_grid_free(dotted_grid *self) {
    for (section_id section = 0; section < SECTION_COUNT; section++)
        g_ptr_array_unref(self->owners[section]);
    g_array_unref(self->columns);
    g_free(self);
}

static bool add_owner(dotted_grid *self, const dotted_key *key, GError **error) {
    GPtrArray *owners = self->owners[key->section];
    const section_row *row = &section_table[key->section];
    if (!key->owner || g_ptr_array_find(owners, key->owner, NULL))
        return true;
    if (owners->len == row->most)
        return refuse_setting(error, key->name, NULL, "is past the limit of %u %s", row->most,
                              row->name);
    g_ptr_array_add(owners, (char *)key->owner);
    return true;
}

static bool is_target(const dotted_key *key) {
    return key->id == SETTING_SLO;
}

/* Where a script lists a section's owners, a dotted name cannot add one: it would be a slip. A
 * log's classes are its own, and are named only for their targets. */
static bool find_owners(dotted_grid *self, const request *source, GError **error) {
    bool has_log = source->entries[SETTING_LOG].texts;
    for (unsigned i = 0; i < source->keys->len; i++) {
        const dotted_key *key = source->keys->pdata[i];
        if (key_is_heading(key) && !(has_log && key->section == SECTION_CLASSES) &&
            !add_owner(self, key, error))
            return false;
    }
    bool listed[SECTION_COUNT];
    for (section_id section = 0; section < SECTION_COUNT; section++)
        listed[section] = self->owners[section]->len > 0;
    for (unsigned i = 0; i < source->keys->len; i++) {
        const dotted_key *key = source->keys->pdata[i];
        GPtrArray *owners = self->owners[key->section];
        if (key_is_heading(key) || is_target(key))
            continue;
        if (listed[key->section] && !g_ptr_array_find(owners, key->owner, NULL))
            return refuse_owner(key->name, key->section, key->owner, owners, error);
        if (!add_owner(self, key, error))
            return false;
    }
    return true;
}

/* A name is kept whole if something has it. Otherwise its commas make it a list. */
static GPtrArray *split_names(const dotted_grid *self, section_id section, const GPtrArray *texts) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < texts->len; i++) {
        bool whole = !*(char *)texts->pdata[i] ||
                     g_ptr_array_find_with_equal_func(self->owners[section], texts->pdata[i],
                                                      g_str_equal, NULL);
        g_auto(GStrv) pieces = whole ? NULL : g_strsplit(texts->pdata[i], ",", 64);
        if (whole)
            g_ptr_array_add(names, g_strdup(texts->pdata[i]));
        for (char **piece = pieces; piece && *piece; piece++)
            g_ptr_array_add(names, g_strdup(*piece));
    }
    return names;
}

static bool add_column(dotted_grid *self, const dotted_key *key, const request_entry *entry,
                       double cpus, GError **error) {
    section_id named = setting_refers_to(key->id);
    g_autoptr(GPtrArray) texts = named == SECTION_COUNT ? g_ptr_array_ref(entry->texts)
                                                        : split_names(self, named, entry->texts);
    dotted_column column = {key, 0, values_of_texts(key->id, texts, cpus, error), !entry->origin};
    if (!column.values)
        return key_blame(key, error);
    g_ptr_array_find(self->owners[key->section], key->owner, &column.owner);
    g_array_append_val(self->columns, column);
    return true;
}

static int by_place(const void *one, const void *other) {
    const dotted_column *a = one, *b = other;
    if (a->key->section != b->key->section)
        return (int)a->key->section - (int)b->key->section;
    if (a->owner != b->owner)
        return (int)a->owner - (int)b->owner;
    if (a->key->step != b->key->step)
        return (int)a->key->step - (int)b->key->step;
    return (int)a->key->id - (int)b->key->id;
}

static bool is_leading_share(const dotted_column *column) {
    return column->key->id == SETTING_SHARE && (column->is_flag || column->values->len > 1);
}

dotted_grid *dotted_grid_new(const request *source, double cpus, GError **error) {
    g_autoptr(dotted_grid) self = g_new0(dotted_grid, 1);
    for (section_id section = 0; section < SECTION_COUNT; section++)
        self->owners[section] = g_ptr_array_new();
    self->columns = g_array_new(FALSE, FALSE, sizeof(dotted_column));
    g_array_set_clear_func(self->columns, clear_column);
    if (!find_owners(self, source, error))
        return NULL;
    for (unsigned i = 0; i < source->keys->len; i++) {
        const dotted_key *key = source->keys->pdata[i];
        if (!key_is_heading(key) && !is_target(key) &&
            !add_column(self, key, request_dotted(source, key), cpus, error))
            return NULL;
    }
    g_array_sort(self->columns, by_place);
    for (unsigned i = 0; i < self->columns->len; i++)
        self->shares_yield |= is_leading_share(column_at(self, i));
    return g_steal_pointer(&self);
}

double dotted_grid_size(const dotted_grid *self) {
    double size = 1;
    for (unsigned i = 0; i < self->columns->len; i++)
        size *= column_at(self, i)->values->len;
    return size;
}

unsigned dotted_grid_parts(const dotted_grid *self) {
    unsigned parts = 0;
    for (section_id section = 0; section < SECTION_COUNT; section++)
        parts += self->owners[section]->len;
    return parts;
}

const dotted_key *dotted_grid_axis(const dotted_grid *self) {
    for (unsigned i = 0; i < self->columns->len; i++)
        if (column_at(self, i)->values->len > 1)
            return column_at(self, i)->key;
    return NULL;
}

void dotted_grid_give(const dotted_grid *self, size_t index, settings *point) {
    unsigned count = self->columns->len, next = 0;
    g_autofree dotted_value *items = g_new(dotted_value, count + 1);
    for (unsigned i = count; i-- > 0;) {
        const dotted_column *column = column_at(self, i);
        bool yields =
            self->shares_yield && column->key->id == SETTING_SHARE && !is_leading_share(column);
        items[i] = (dotted_value){column->key, column->values->pdata[index % column->values->len],
                                  !yields, FALSE};
        index /= column->values->len;
    }
    for (section_id section = 0; section < SECTION_COUNT; section++) {
        const GPtrArray *owners = self->owners[section];
        g_autofree settings_part *parts = g_new(settings_part, owners->len);
        for (unsigned owner = 0; owner < owners->len; owner++) {
            unsigned first = next;
            while (next < count && column_at(self, next)->key->section == section &&
                   column_at(self, next)->owner == owner)
                next++;
            parts[owner] = part_of(owners->pdata[owner], items + first, next - first);
        }
        settings_set_section(point, section, parts, owners->len);
    }
}
