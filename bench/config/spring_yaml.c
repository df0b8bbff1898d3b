/* Reads libyaml's events and builds no tree, so neither nesting nor aliases can multiply. */
#include "bench/config/documents.h"

#include <string.h>
#include <yaml.h>

enum { MOST_DEPTH = 32, LONGEST_KEY = 512 };

typedef struct {
    const config_source *source;
    yaml_parser_t parser;
    yaml_event_t event;
    spring_document *document;
} reader;

static int event_line(const reader *self) {
    return (int)self->event.start_mark.line + 1;
}

static bool refuse(const reader *self, const char *problem, GError **error) {
    return bad_input(error, "%s:%d: %s", self->source->path, event_line(self), problem);
}

static bool advance(reader *self, GError **error) {
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->parser, &self->event) ||
           bad_input(error, "%s:%zu: is not valid YAML, which is indented with spaces: %s",
                     self->source->path, self->parser.problem_mark.line + 1, self->parser.problem);
}

static const char *scalar(const reader *self) {
    return (const char *)self->event.data.scalar.value;
}

/* Whether an alias there could set one of Tomcat's properties. */
static bool bears_on_tomcat(const char *key) {
    g_autofree char *owner = g_strndup(key, strcspn(key, "<"));
    return g_str_has_prefix("server.tomcat.", owner) || g_str_has_prefix(owner, "server.tomcat.");
}

static bool read_node(reader *self, const char *key, int depth, GError **error);

static bool read_mapping(reader *self, const char *key, int depth, GError **error) {
    while (advance(self, error)) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (self->event.type != YAML_SCALAR_EVENT)
            return refuse(self, "expected the name of a property", error);
        g_autofree char *inner = g_strconcat(key, *key ? "." : "", scalar(self), NULL);
        if (!advance(self, error) || !read_node(self, inner, depth + 1, error))
            break;
    }
    return false;
}

static bool read_sequence(reader *self, const char *key, int depth, GError **error) {
    g_autoptr(GString) list = g_string_new(NULL);
    g_autofree char *inner = g_strconcat(key, "[]", NULL);
    while (advance(self, error)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT) {
            document_set(self->document, key, list->str, event_line(self));
            return true;
        }
        if (self->event.type == YAML_SCALAR_EVENT)
            g_string_append_printf(list, "%s%s", list->len ? "," : "", scalar(self));
        else if (!read_node(self, inner, depth + 1, error))
            break;
    }
    return false;
}

static bool read_node(reader *self, const char *key, int depth, GError **error) {
    if (depth > MOST_DEPTH || strlen(key) > LONGEST_KEY)
        return refuse(self, "the nesting is past the limit", error);
    switch (self->event.type) {
    case YAML_MAPPING_START_EVENT:
        return read_mapping(self, key, depth, error);
    case YAML_SEQUENCE_START_EVENT:
        return read_sequence(self, key, depth, error);
    case YAML_SCALAR_EVENT:
        document_set(self->document, key, scalar(self), event_line(self));
        return true;
    default:
        return !bears_on_tomcat(key) ||
               refuse(self, "aliases are not followed; give a copy that has this value", error);
    }
}

static bool read_documents(reader *self, GPtrArray *documents, GError **error) {
    while (advance(self, error)) {
        if (self->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (self->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        self->document = documents_add(documents);
        if (!advance(self, error))
            break;
        bool is_empty = self->event.type == YAML_SCALAR_EVENT && !*scalar(self);
        if (!is_empty && self->event.type != YAML_MAPPING_START_EVENT)
            return refuse(self, "expected `property: value`", error);
        if (!read_node(self, "", 0, error))
            break;
    }
    return false;
}

bool spring_yaml_read(const config_source *source, GPtrArray *documents, GError **error) {
    reader self = {.source = source};
    yaml_parser_initialize(&self.parser);
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)source->text,
                                 strlen(source->text));
    bool read = read_documents(&self, documents, error);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    return read;
}
