/* A value for each setting, and which of them the user gave. Plain data: copy it freely. */
#ifndef BENCH_SETTINGS_SETTINGS_H
#define BENCH_SETTINGS_SETTINGS_H

#include "bench/settings/key.h"
#include "bench/settings/value.h"

typedef struct settings_part settings_part; /* see parts.h */
typedef struct slo_target slo_target;       /* see slo.h */

typedef struct {
    const parsed_value *values[SETTING_COUNT]; /* NULL: not set, or does not apply */
    bool given[SETTING_COUNT];
    bool idle[SETTING_COUNT]; /* set, but with no effect beside the others */

    /* These last as long as the process. */
    struct {
        const settings_part *parts;
        unsigned count;
    } sections[SECTION_COUNT];
    const slo_target *targets;
    unsigned target_count;
} settings;

static inline void settings_give(settings *self, setting_id id, const parsed_value *one) {
    self->values[id] = one;
    self->given[id] = one != NULL;
}

/* NULL if the setting is not set. */
static inline const char *settings_text(const settings *self, setting_id id) {
    return self->values[id] ? self->values[id]->text : NULL;
}

/* The index of its word; 0 if the setting is not set. */
static inline int settings_form(const settings *self, setting_id id) {
    return self->values[id] ? self->values[id]->form : 0;
}

/* Its first amount, in nanoseconds, bytes, tasks a second or parts of 1; 0 if there is none. */
static inline double settings_number(const settings *self, setting_id id) {
    return self->values[id] ? self->values[id]->parts[0] : 0;
}

static inline bool settings_on(const settings *self, setting_id id) {
    return settings_form(self, id) == FORM_YES;
}

/* For `capacity` and `max`. */
static inline bool settings_unbounded(const settings *self, setting_id id) {
    return settings_form(self, id) == FORM_NO_NUMBER;
}

#endif
