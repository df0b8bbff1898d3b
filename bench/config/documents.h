/* Spring Boot's settings in either syntax: a list of documents, each a table of flat keys. */
#ifndef BENCH_CONFIG_DOCUMENTS_H
#define BENCH_CONFIG_DOCUMENTS_H

#include "bench/config/readers.h"

typedef GHashTable spring_document;

/* Of spring_document *. */
GPtrArray *documents_new(void);
spring_document *documents_add(GPtrArray *documents);

/* As in Boot's relaxed binding, a key's case, dashes and underscores do not matter. */
void document_set(spring_document *document, const char *key, const char *text, int line);
config_value document_get(spring_document *document, const char *key);

void properties_read(const config_source *source, GPtrArray *documents);

/* Sequences become lists with commas. */
bool spring_yaml_read(const config_source *source, GPtrArray *documents, GError **error);

#endif
