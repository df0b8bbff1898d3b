#include "bench/config/documents.h"

static char *canonical(const char *key) {
    GString *out = g_string_new(NULL);
    for (; *key; key++)
        if (*key != '-' && *key != '_')
            g_string_append_c(out, g_ascii_tolower(*key));
    return g_string_free(out, FALSE);
}

static void value_free(void *value) {
    g_free((char *)((config_value *)value)->text);
    g_free(value);
}

GPtrArray *documents_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
}

spring_document *documents_add(GPtrArray *documents) {
    spring_document *document = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, value_free);
    g_ptr_array_add(documents, document);
    return document;
}

void document_set(spring_document *document, const char *key, const char *text, int line) {
    config_value value = {.text = g_strdup(text), .line = line};
    g_hash_table_replace(document, canonical(key), g_memdup2(&value, sizeof value));
}

config_value document_get(spring_document *document, const char *key) {
    g_autofree char *wanted = canonical(key);
    const config_value *found = g_hash_table_lookup(document, wanted);
    return (config_value){key, found ? found->text : NULL, found ? found->line : 0};
}
