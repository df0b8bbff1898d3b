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
    GPtrArray *keys;    /* of const dotted_key *, in the order given */
    GHashTable *dotted; /* from those to request_entry *; a heading's texts are empty */
} request;

request *request_new(void);
void request_free(request *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request, request_free)

/* Replaces the setting's entry with an empty one, whose `texts` it returns. */
GPtrArray *request_begin(request *self, setting_id id, const char *origin);

/* The same for a dotted name. */
GPtrArray *request_begin_dotted(request *self, const dotted_key *key, const char *origin);

/* NULL if it is not given. */
const request_entry *request_dotted(const request *self, const dotted_key *key);

/* Replaces the setting's entry, as a flag does. */
void request_set(request *self, setting_id id, const char *text);

/* Copies `top` over `self`. A kind of load in `top` also displaces another kind in `self`, and a
 * class's list of steps its whole list there. */
void request_overlay(request *self, const request *top);

/* The distinct values (const parsed_value *) in `texts`, which may be NULL. NULL on bad input. */
GPtrArray *values_of_texts(setting_id id, const GPtrArray *texts, double cpus, GError **error);

/* The same for a setting of the request, with the error located. */
GPtrArray *request_values(const request *self, setting_id id, double cpus, GError **error);

/* Says that the setting takes one value. Returns false. */
bool refuse_list(const char *setting, bool can_vary, GError **error);

/* Gives `given` the setting's one value, if it has any. A list is bad input. */
bool request_take(const request *self, setting_id id, double cpus, settings *given, GError **error);

/* Puts the file and line, or "--", before the message of a SETTING_ERROR. A dotted name that was
 * not given has the line of the nearest heading. Returns false. */
bool request_locate(const request *self, GError **error);

#endif
