/* Settings as the user typed them, in flags or in one document of a script, and where. */
#ifndef BENCH_SETTINGS_REQUEST_H
#define BENCH_SETTINGS_REQUEST_H

#include "bench/settings/settings.h"

typedef struct {
    GPtrArray *texts; /* of char *, each a value, a list or a range; NULL if not given */
    char *origin;     /* "quick.yaml:12"; NULL for a flag */
} request_entry;

typedef struct {
    request_entry entries[SETTING_COUNT];
} request;

request *request_new(void);
void request_free(request *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request, request_free)

/* Replaces the setting's entry with an empty one, whose `texts` it returns. */
GPtrArray *request_begin(request *self, setting_id id, const char *origin);

/* Replaces the setting's entry, as a flag does. */
void request_set(request *self, setting_id id, const char *text);

/* Copies `top` over `self`. A kind of load in `top` also displaces another kind in `self`. */
void request_overlay(request *self, const request *top);

/* The setting's distinct values (const parsed_value *); empty if it is not given. NULL on bad
 * input. */
GPtrArray *request_values(const request *self, setting_id id, double cpus, GError **error);

/* Gives `given` the setting's one value, if it has any. A list is bad input. */
bool request_take(const request *self, setting_id id, double cpus, settings *given, GError **error);

/* The same for every setting. `cpus` is what 1x stands for, unless `cpus` is given. */
bool request_single(const request *self, double cpus, settings *given, GError **error);

/* Puts the file and line, or "--", before the message of a SETTING_ERROR. Returns false. */
bool request_locate(const request *self, GError **error);

#endif
