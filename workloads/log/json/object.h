/* The values of one JSON object as text, each under a dotted name such as "request.uri". */
#ifndef WORKLOADS_LOG_JSON_OBJECT_H
#define WORKLOADS_LOG_JSON_OBJECT_H

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

typedef struct json_parser json_parser;

json_parser *json_parser_new(void);
void json_parser_free(json_parser *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_parser, json_parser_free)

/* Adds the names that `names` lacks, until it has `most`. False if the text is no object. */
bool json_list_names(json_parser *self, const char *text, size_t size, GPtrArray *names,
                     size_t most);

/* Chooses the names, ended by NULL, that json_pick looks for. */
void json_want(json_parser *self, const char *const *names);

/* Sets one of `values` for each name wanted, good until the next call. A number keeps all its
 * digits, and what is absent or null is "". False if the text is no object. */
bool json_pick(json_parser *self, const char *text, size_t size, const char **values);

G_END_DECLS

#endif
