/* The settings of a scenario's named pools, resources and classes. Parts are immutable and
 * interned, so the points of a sweep share all those that do not vary. */
#ifndef BENCH_SETTINGS_PARTS_H
#define BENCH_SETTINGS_PARTS_H

#include "bench/settings/settings.h"

typedef struct {
    const dotted_key *key;
    const parsed_value *value; /* NULL: not set */
    gboolean given, idle;      /* as in `settings` */
} dotted_value;

struct settings_part {
    const char *name; /* interned */
    size_t count;
    const dotted_value *items; /* by step, and then in the order of the table */
};

/* From items in that order, which are copied. */
settings_part part_of(const char *name, const dotted_value *items, size_t count);

/* NULL if it is not set. */
const parsed_value *part_value(const settings_part *part, unsigned step, setting_id id);

/* The number of a class's last step. */
unsigned part_step_count(const settings_part *part);

/* Replaces all the parts of a section with a copy of these. */
void settings_set_section(settings *self, section_id section, const settings_part *parts,
                          unsigned count);

static inline const settings_part *settings_part_at(const settings *self, section_id section,
                                                    unsigned index) {
    return &self->sections[section].parts[index];
}

static inline unsigned settings_part_count(const settings *self, section_id section) {
    return self->sections[section].count;
}

/* Its index, or -1. */
int settings_find_part(const settings *self, section_id section, const char *name);

dotted_value settings_dotted(const settings *self, const dotted_key *key);

/* Sets one value of a part that exists. */
void settings_put_dotted(settings *self, dotted_value item);

/* What follows treats flat settings as the one pool 0. */

static inline unsigned settings_pool_count(const settings *self) {
    return MAX(settings_part_count(self, SECTION_POOLS), 1);
}

/* The settings as if that pool were the only one, and flat. Flat pool settings hold for every pool
 * that does not set its own, and a `config` for the first. `given` tells which the user fixed. */
settings settings_of_pool(const settings *self, unsigned index);

/* The way back for a named pool, once `pool` has been completed. */
void settings_store_pool(settings *self, unsigned index, const settings *pool);

/* As settings_give, for one pool. */
void settings_give_pool(settings *self, unsigned index, setting_id id, const parsed_value *one);

/* "pools.web.max", or "max". */
const char *settings_pool_key(const settings *self, unsigned index, setting_id id);

/* Makes a SETTING_ERROR about a pool setting name the pool. Returns false. */
bool settings_blame_pool(const settings *self, unsigned index, GError **error);

#endif
