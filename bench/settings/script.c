/* Reads libyaml's events and builds no tree, so nesting is refused at its first bracket. */
#include "bench/settings/script.h"

#include "bench/support/bounds.h"
#include "bench/support/suggest.h"
#include "workloads/log/paths.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    const char *path, *text;
    size_t length;
    yaml_parser_t parser;
    yaml_event_t event;
} reader;

static size_t event_line(const reader *self) {
    return self->event.start_mark.line + 1;
}

static bool refuse_syntax(const reader *self, GError **error) {
    const yaml_parser_t *parser = &self->parser;
    size_t line = (parser->error == YAML_SCANNER_ERROR && parser->context ? parser->context_mark
                                                                          : parser->problem_mark)
                      .line;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < MIN(parser->problem_offset, self->length); i++)
            line += self->text[i] == '\n';
        return bad_input(error, "%s:%zu: %s; save the script as UTF-8", self->path, line + 1,
                         parser->problem);
    }
    return bad_input(error,
                     "%s:%zu: %s; each line is `setting: value`, not indented, and text with "
                     "': ' in it needs quotes",
                     self->path, line + 1, parser->problem);
}

static bool advance(reader *self, GError **error) {
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->parser, &self->event) || refuse_syntax(self, error);
}

static const char *scalar(const reader *self) {
    return (const char *)self->event.data.scalar.value;
}

static bool names_files(const char *name) {
    g_auto(GStrv) paths = log_paths(name, NULL);
    return paths;
}

/* A relative path means the file beside the script, if there is one. */
static void add_text(const reader *self, setting_id id, GPtrArray *texts) {
    if (setting_table[id].text != TEXT_PATH) {
        g_ptr_array_add(texts, g_strdup(scalar(self)));
        return;
    }
    g_autofree char *folder = g_path_get_dirname(self->path);
    g_autofree char *whole = g_build_filename(folder, scalar(self), NULL);
    bool one_file =
        g_file_test(whole, G_FILE_TEST_EXISTS) || g_file_test(scalar(self), G_FILE_TEST_EXISTS);
    g_auto(GStrv) names = g_strsplit(scalar(self), ",", one_file ? 1 : LIMIT_VALUES);
    for (char **name = names; *name; name++) {
        g_autofree char *beside = g_build_filename(folder, g_strstrip(*name), NULL);
        bool found =
            **name && !g_path_is_absolute(*name) && strcmp(folder, ".") != 0 && names_files(beside);
        g_ptr_array_add(texts, g_strdup(found ? beside : *name));
    }
}

static bool read_value(reader *self, setting_id id, const char *origin, GPtrArray *texts,
                       GError **error) {
    const char *name = setting_table[id].name;
    if (!advance(self, error))
        return false;
    bool is_list = self->event.type == YAML_SEQUENCE_START_EVENT;
    do {
        if (is_list && !advance(self, error))
            return false;
        if (is_list && self->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        if (self->event.type != YAML_SCALAR_EVENT)
            return bad_input(error,
                             "%s:%zu: %s: nesting is past the limit of one list, and there are no "
                             "aliases; give a value or a list of values",
                             self->path, event_line(self), name);
        if (strlen(scalar(self)) != self->event.data.scalar.length)
            return bad_input(error, "%s: %s: the value holds a NUL character", origin, name);
        if (texts->len == LIMIT_VALUES)
            return bad_input(error, "%s: %s: the list is past the limit of %d values", origin, name,
                             LIMIT_VALUES);
        add_text(self, id, texts);
    } while (is_list);
    return texts->len > 0 || bad_input(error, "%s: %s: the value is missing", origin, name);
}

static bool read_setting(reader *self, request *document, bool is_case, GError **error) {
    g_autofree char *origin = g_strdup_printf("%s:%zu", self->path, event_line(self));
    if (self->event.type != YAML_SCALAR_EVENT)
        return bad_input(error, "%s: expected the name of a setting", origin);
    setting_id id = setting_find(scalar(self));
    if (id == SETTING_COUNT) {
        g_autofree char *hint = did_you_mean(scalar(self), setting_names());
        return bad_input(error, "%s: there is no setting '%.80s'%s (see poolbench sweep --help)",
                         origin, scalar(self), hint);
    }
    const char *name = setting_table[id].name;
    if (document->entries[id].texts)
        return bad_input(error, "%s: %s: already set at %s; give one list", origin, name,
                         document->entries[id].origin);
    if (is_case && !setting_can_vary(id))
        return bad_input(error, "%s: %s: holds for the whole sweep; set it above the first ---",
                         origin, name);
    return read_value(self, id, origin, request_begin(document, id, origin), error);
}

/* Starts on the event that opens the document's content. */
static bool read_document(reader *self, request *document, bool is_case, GError **error) {
    if (self->event.type != YAML_MAPPING_START_EVENT)
        return bad_input(error, "%s:%zu: expected `setting: value`, with a space after the colon",
                         self->path, event_line(self));
    while (advance(self, error)) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!read_setting(self, document, is_case, error))
            break;
    }
    return false;
}

static bool is_content(const reader *self) {
    yaml_event_type_t type = self->event.type;
    if (type == YAML_SCALAR_EVENT)
        return *scalar(self) != '\0';
    return type != YAML_STREAM_START_EVENT && type != YAML_DOCUMENT_START_EVENT &&
           type != YAML_DOCUMENT_END_EVENT;
}

static bool read_documents(reader *self, GPtrArray *documents, GError **error) {
    while (advance(self, error)) {
        if (self->event.type == YAML_STREAM_END_EVENT)
            return documents->len > 0 ||
                   bad_input(error, "%s: the script has no settings", self->path);
        if (!is_content(self))
            continue;
        if (documents->len > LIMIT_CASES)
            return bad_input(error, "%s:%zu: the script is past the limit of %d cases", self->path,
                             event_line(self), LIMIT_CASES);
        request *document = request_new();
        g_ptr_array_add(documents, document);
        if (!read_document(self, document, documents->len > 1, error))
            break;
    }
    return false;
}

GPtrArray *script_parse(const char *path, const char *text, size_t length, GError **error) {
    g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func((GDestroyNotify)request_free);
    reader self = {.path = path, .text = text, .length = length};
    yaml_parser_initialize(&self.parser);
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)text, length);
    bool read = read_documents(&self, documents, error);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    if (!read)
        return NULL;

    const request *shared = g_ptr_array_index(documents, 0);
    if (documents->len > 1 && shared->entries[SETTING_CASE].texts) {
        bad_input(error,
                  "%s: case: the settings above the first --- are shared by all cases; "
                  "start this case with ---",
                  shared->entries[SETTING_CASE].origin);
        return NULL;
    }
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)request_free);
    for (unsigned i = documents->len > 1; i < documents->len; i++) {
        request *one = request_new();
        request_overlay(one, shared);
        request_overlay(one, g_ptr_array_index(documents, i));
        g_ptr_array_add(cases, one);
    }
    return cases;
}
