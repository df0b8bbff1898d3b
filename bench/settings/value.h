/* One value of one setting. Values are immutable, live as long as the process, and are interned:
 * two of one setting are equal exactly when their addresses are. Use them from one thread. */
#ifndef BENCH_SETTINGS_VALUE_H
#define BENCH_SETTINGS_VALUE_H

#include "bench/settings/table.h"
#include "bench/support/error.h"

typedef struct {
    const char *text; /* the one way that we write it; reads back as the same value */
    int form;         /* the index among its setting's forms; past them all for text */
    double parts[FORM_MAX_PARTS];
    double number;   /* a bare amount; otherwise NAN */
    bool millicores; /* whole CPUs, written as a quota: 2000m */
} parsed_value;

/* `cpus` is what 1x stands for. On bad input, NULL and a SETTING_ERROR. */
const parsed_value *value_parse(setting_id id, const char *text, double cpus, GError **error);

/* For text that the program itself holds, and that must be valid. */
const parsed_value *value_of_text(setting_id id, const char *text);

/* From a form and its parts, which may be NULL for a word. Nothing is checked. */
const parsed_value *value_of_form(setting_id id, int form, const double *parts);

const parsed_value *value_of_number(setting_id id, double number);

/* `one`, unless it is a whole number of CPUs and `text` is in millicores, which makes it a quota.
 */
const parsed_value *value_as_written(setting_id id, const parsed_value *one, const char *text);

/* For a setting whose values are text. Nothing is checked. */
const parsed_value *value_of_name(setting_id id, const char *name);

/* `hint` is from did_you_mean. */
bool refuse_word(setting_id id, const char *text, const char *allowed, const char *hint,
                 GError **error);

/* The setting's words, with `between` each two: "mutex|lock-free". The caller frees it. */
char *setting_words(setting_id id, const char *between);

#endif
