/* The dotted names of a scenario's settings: "pools.web.max", "resources.db",
 * "classes.item.steps.2.for". Keys are interned like values, and so are the names in them. */
#ifndef BENCH_SETTINGS_KEY_H
#define BENCH_SETTINGS_KEY_H

#include "bench/settings/table.h"
#include "bench/support/error.h"

typedef enum { SECTION_POOLS, SECTION_RESOURCES, SECTION_CLASSES, SECTION_COUNT } section_id;

typedef struct {
    const char *name, *singular;
    unsigned most;
} section_row;

extern const section_row section_table[SECTION_COUNT];

/* A key with no setting is a heading: of its section, its owner or its step. */
typedef struct {
    const char *name;
    section_id section;
    const char *owner; /* the pool, resource or class */
    unsigned step;     /* from 1; 0 outside a step */
    setting_id id;     /* SETTING_COUNT for none */
} dotted_key;

const dotted_key *key_of(section_id section, const char *owner, unsigned step, setting_id id);

static inline bool key_is_heading(const dotted_key *key) {
    return key->id == SETTING_COUNT || key->id == SETTING_STEPS;
}

/* These fail as bad input, with NULL. */

/* The heading of an owner with the name that the user typed. */
const dotted_key *key_of_owner(section_id section, const char *name, GError **error);

/* The heading of a class's step. */
const dotted_key *key_of_step(const dotted_key *owner, guint64 step, GError **error);

/* A setting under the heading of a pool, a class or a step. */
const dotted_key *key_under(const dotted_key *heading, const char *word, GError **error);

/* From a whole name for which key_section_of() finds a section. Never a heading. */
const dotted_key *key_parse(const char *name, GError **error);

/* The section that is this word; SECTION_COUNT if none is. */
section_id section_find(const char *word);

/* The same for what comes before the first dot of a name that has one. */
section_id key_section_of(const char *name);

/* The section whose names are this setting's values; SECTION_COUNT if they are no names. */
section_id setting_refers_to(setting_id id);

/* For an axis: "Maximum threads (web)". The caller frees it. */
char *key_label(const dotted_key *key);

/* Makes a SETTING_ERROR blame the key. Returns false. */
bool key_blame(const dotted_key *key, GError **error);

/* Says that `name` is none of the `known` names (char *) of the section. Returns false. */
bool refuse_owner(const char *setting, section_id section, const char *name, const GPtrArray *known,
                  GError **error);

#endif
