/* Reads libyaml's events and builds no tree, so nesting that has no meaning is refused at its first
 * bracket, and an alias is never expanded. */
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
    request *document; /* being read */
    bool in_case;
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
                     "%s:%zu: %s; each line is `setting: value`, indented (with spaces) only under "
                     "pools, resources and classes, and text with ': ' in it needs quotes",
                     self->path, line + 1, parser->problem);
}

static bool advance(reader *self, GError **error) {
    yaml_event_delete(&self->event);
    if (!yaml_parser_parse(&self->parser, &self->event))
        return refuse_syntax(self, error);
    return self->event.type != YAML_ALIAS_EVENT ||
           bad_input(error, "%s:%zu: a script has no aliases; write the value out", self->path,
                     event_line(self));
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

static bool read_value(reader *self, setting_id id, const char *name, const char *origin,
                       GPtrArray *texts, GError **error) {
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
                             "%s:%zu: %s: nesting is past the limit of one list; give a value or a "
                             "list of values",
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

static char *origin_of(const reader *self) {
    return g_strdup_printf("%s:%zu", self->path, event_line(self));
}

/* For an error of key.h, which knows no line. */
static bool locate(const reader *self, GError **error) {
    g_prefix_error(error, "%s:%zu: ", self->path, event_line(self));
    return false;
}

/* Reads one key of a mapping, on whose event it starts, and its value. */
typedef bool member_reader(reader *self, const dotted_key *heading, GError **error);

/* Starts on the event that opens the mapping. */
static bool read_members(reader *self, const dotted_key *heading, member_reader *read,
                         GError **error) {
    while (advance(self, error)) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (self->event.type != YAML_SCALAR_EVENT ||
            strlen(scalar(self)) != self->event.data.scalar.length)
            return bad_input(error, "%s:%zu: expected a name", self->path, event_line(self));
        if (!read(self, heading, error))
            break;
    }
    return false;
}

static bool refuse_shape(const reader *self, const dotted_key *heading, const char *wanted,
                         GError **error) {
    return bad_input(error, "%s:%zu: %s: expected %s", self->path, event_line(self), heading->name,
                     wanted);
}

/* Enters the key at the current line. NULL if it is there already. */
static GPtrArray *begin_key(reader *self, const dotted_key *key, GError **error) {
    g_autofree char *origin = origin_of(self);
    const request_entry *earlier = request_dotted(self->document, key);
    if (!earlier)
        return request_begin_dotted(self->document, key, origin);
    bad_input(error, "%s: %s: already set at %s", origin, key->name, earlier->origin);
    return NULL;
}

static bool read_dotted(reader *self, const dotted_key *key, GError **error) {
    g_autofree char *origin = origin_of(self);
    GPtrArray *texts = begin_key(self, key, error);
    return texts && read_value(self, key->id, key->name, origin, texts, error);
}

static member_reader read_setting_under;

static bool read_steps(reader *self, const dotted_key *steps, GError **error) {
    static const char wanted[] = "a list of steps, such as `- cpu: 200us`";
    if (!begin_key(self, steps, error) || !advance(self, error))
        return false;
    if (self->event.type != YAML_SEQUENCE_START_EVENT)
        return refuse_shape(self, steps, wanted, error);
    for (unsigned number = 1; advance(self, error); number++) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (self->event.type != YAML_MAPPING_START_EVENT)
            return refuse_shape(self, steps, wanted, error);
        const dotted_key *step = key_of_step(steps, number, error);
        if (!step)
            return locate(self, error);
        if (!begin_key(self, step, error) || !read_members(self, step, read_setting_under, error))
            break;
    }
    return false;
}

static bool read_setting_under(reader *self, const dotted_key *heading, GError **error) {
    const dotted_key *key = key_under(heading, scalar(self), error);
    if (!key)
        return locate(self, error);
    return key->id == SETTING_STEPS ? read_steps(self, key, error) : read_dotted(self, key, error);
}

static bool read_owner(reader *self, const dotted_key *section, GError **error) {
    const dotted_key *owner = key_of_owner(section->section, scalar(self), error);
    if (!owner)
        return locate(self, error);
    if (!begin_key(self, owner, error))
        return false;
    if (owner->section == SECTION_RESOURCES)
        return read_dotted(self, key_of(owner->section, owner->owner, 0, SETTING_UNITS), error);
    if (!advance(self, error))
        return false;
    if (self->event.type == YAML_MAPPING_START_EVENT)
        return read_members(self, owner, read_setting_under, error);
    return (self->event.type == YAML_SCALAR_EVENT && !*scalar(self)) ||
           refuse_shape(self, owner, "its settings, indented under its name", error);
}

static bool read_section(reader *self, section_id section, GError **error) {
    const dotted_key *heading = key_of(section, NULL, 0, SETTING_COUNT);
    if (!begin_key(self, heading, error) || !advance(self, error))
        return false;
    if (self->event.type != YAML_MAPPING_START_EVENT)
        return refuse_shape(self, heading, "lines of `NAME:`, indented under it", error);
    return read_members(self, heading, read_owner, error);
}

static bool refuse_unknown(const reader *self, const char *origin, GError **error) {
    const char *names[SETTING_COUNT + SECTION_COUNT + 1] = {0};
    for (section_id section = 0; section < SECTION_COUNT; section++)
        names[section] = section_table[section].name;
    memcpy(names + SECTION_COUNT, setting_names(), SETTING_COUNT * sizeof *names);
    g_autofree char *hint = did_you_mean(scalar(self), names);
    return bad_input(error, "%s: there is no setting '%.80s'%s (see poolbench sweep --help-all)",
                     origin, scalar(self), hint);
}

static bool read_setting(reader *self, const dotted_key *heading G_GNUC_UNUSED, GError **error) {
    if (section_find(scalar(self)) != SECTION_COUNT)
        return read_section(self, section_find(scalar(self)), error);
    if (key_section_of(scalar(self)) != SECTION_COUNT) {
        const dotted_key *key = key_parse(scalar(self), error);
        return key ? read_dotted(self, key, error) : locate(self, error);
    }
    g_autofree char *origin = origin_of(self);
    setting_id id = setting_find(scalar(self));
    if (id == SETTING_COUNT)
        return refuse_unknown(self, origin, error);
    const char *name = setting_table[id].name;
    if (self->document->entries[id].texts)
        return bad_input(error, "%s: %s: already set at %s; give one list", origin, name,
                         self->document->entries[id].origin);
    if (self->in_case && !setting_can_vary(id))
        return bad_input(error, "%s: %s: holds for the whole sweep; set it above the first ---",
                         origin, name);
    return read_value(self, id, name, origin, request_begin(self->document, id, origin), error);
}

/* Starts on the event that opens the document's content. */
static bool read_document(reader *self, GError **error) {
    if (self->event.type != YAML_MAPPING_START_EVENT)
        return bad_input(error, "%s:%zu: expected `setting: value`, with a space after the colon",
                         self->path, event_line(self));
    return read_members(self, NULL, read_setting, error);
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
        self->in_case = documents->len > 0;
        self->document = request_new();
        g_ptr_array_add(documents, self->document);
        if (!read_document(self, error))
            break;
        if (((request *)documents->pdata[0])->keys->len * documents->len > LIMIT_DOTTED_KEYS)
            return bad_input(error,
                             "%s:%zu: the cases times the dotted settings that they share are past "
                             "the limit of %d",
                             self->path, event_line(self), LIMIT_DOTTED_KEYS);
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
