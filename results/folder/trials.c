#include "results/folder/trials.h"

#include "results/formats/file.h"
#include "results/formats/json.h"
#include "results/parallel.h"

enum { MOST_MIB = 16384, LINE_MOST_MIB = 1 };

/* Jansson takes most of the time, so lines are parsed and written on several CPUs. They go in
 * batches, which bounds what is held twice and how much is read past a damaged line. */
enum { LINES_PER_BATCH = 4096, LINES_PER_THREAD = 512 };

typedef struct {
    const char *text;
    size_t size, number;
    trial_record *record; /* owned; NULL until parsed, and if damaged */
} line;

static void clear_line(void *pointer) {
    record_free(((line *)pointer)->record);
}

static bool is_blank(const char *text, const char *end) {
    while (text < end && g_ascii_isspace(*text))
        text++;
    return text == end;
}

static bool find_lines(const char *path, GMappedFile *file, GArray *lines, GError **error) {
    size_t size;
    const char *text = file_text(file, &size), *end = text + size;
    for (size_t number = 1; text < end; number++) {
        const char *newline = memchr(text, '\n', end - text);
        line found = {text, (newline ? newline + 1 : end) - text, number, NULL};
        text += found.size;
        if (is_blank(found.text, text))
            continue;
        if (found.size > LINE_MOST_MIB << 20)
            return bad_input(error, "%s:%zu: the line is past the limit of %d MiB", path, number,
                             LINE_MOST_MIB);
        if (lines->len == MOST_TRIALS)
            return bad_input(error, "%s: the file is past the limit of %d trials", path,
                             MOST_TRIALS);
        g_array_append_val(lines, found);
    }
    return true;
}

/* A line pasted in from another sweep would otherwise count for whatever point has its number. */
static bool check_point(const sweep_manifest *manifest, unsigned point, const json_t *settings,
                        GError **error) {
    if (point >= manifest->points->len)
        return bad_input(error, "the manifest has no point %u", point);
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        const json_t *given =
            setting->levels->len > 1 ? json_object_get(settings, setting->name) : NULL;
        if (given &&
            g_strcmp0(json_string_value(given), manifest_value(manifest, point, i)->text) != 0)
            return bad_input(error, "its %s is not that of point %u in the manifest", setting->name,
                             point);
    }
    return true;
}

trial_record *trials_parse_line(const dataset *data, const char *text, size_t size,
                                GError **error) {
    json_error_t problem;
    json_auto_t *json = json_loadb(text, size, 0, &problem);
    if (!json) {
        bad_input(error, "%s", problem.text);
        return NULL;
    }
    g_autoptr(trial_record) record = record_from_json(json, error);
    if (!record ||
        !check_point(data->manifest, record->point, json_object_get(json, "settings"), error))
        return NULL;
    if (!dataset_has(data, record->point, record->repeat))
        return g_steal_pointer(&record);
    bad_input(error, "repeat %u of point %u is there twice", record->repeat, record->point);
    return NULL;
}

typedef struct {
    const dataset *data;
    line *lines;
} line_batch;

static void parse_step(size_t index, void *context) {
    const line_batch *batch = context;
    line *one = &batch->lines[index];
    one->record = trials_parse_line(batch->data, one->text, one->size, NULL);
}

/* Most trials ran under the same conditions as the one before, and share its copy of them. */
static void share_conditions(trial_record *record, json_t **previous) {
    if (json_equal(record->in_force, *previous)) {
        json_decref(record->in_force);
        record->in_force = json_incref(*previous);
    }
    *previous = record->in_force;
}

static bool add_lines(const char *path, GArray *lines, dataset *data, GError **error) {
    json_t *conditions = NULL;
    for (unsigned i = 0; i < lines->len; i++) {
        line *one = &g_array_index(lines, line, i);
        if (i % LINES_PER_BATCH == 0)
            parallel_for(MIN(lines->len - i, LINES_PER_BATCH), LINES_PER_THREAD, parse_step,
                         &(line_batch){data, one});
        if (!one->record || dataset_has(data, one->record->point, one->record->repeat)) {
            /* Once more, for the reason. */
            record_free(trials_parse_line(data, one->text, one->size, error));
            g_prefix_error(error,
                           "%s:%zu: damaged trial (delete the line to do without it): ", path,
                           one->number);
            return false;
        }
        share_conditions(one->record, &conditions);
        dataset_add(data, g_steal_pointer(&one->record));
    }
    return true;
}

static sound_extent drop_torn_line(GArray *lines, size_t file_size) {
    const line *last = lines->len ? &g_array_index(lines, line, lines->len - 1) : NULL;
    if (!last || last->text[last->size - 1] == '\n')
        return (sound_extent){file_size, lines->len, false};
    /* A line that starts with a whole record was not torn, and dropping it could lose many: a file
     * whose newlines became carriage returns is one such line. */
    json_auto_t *json = json_loadb(last->text, last->size, JSON_DISABLE_EOF_CHECK, NULL);
    if (json)
        return (sound_extent){file_size, lines->len, true};
    sound_extent before = {file_size - last->size, lines->len - 1, false};
    g_array_set_size(lines, lines->len - 1);
    return before;
}

bool trials_read(const char *path, dataset *data, sound_extent *sound, GError **error) {
    g_autoptr(GMappedFile) file = file_map(path, MOST_MIB, error);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(line));
    g_array_set_clear_func(lines, clear_line);
    if (!file || !find_lines(path, file, lines, error))
        return false;
    *sound = drop_torn_line(lines, g_mapped_file_get_length(file));
    return add_lines(path, lines, data, error);
}

/* The settings are there for other tools, which then need no manifest. */
void trials_append_line(GString *out, const sweep_manifest *manifest, const trial_record *record) {
    json_auto_t *json = record_to_json(record);
    json_put(json, "settings", manifest_varying_json(manifest, record->point));
    json_append_line(out, json, JSON_COMPACT | RECORD_JSON_FLAGS);
}

static void append_point(GString *out, const dataset *data, unsigned point,
                         const void *context G_GNUC_UNUSED) {
    const GPtrArray *trials = data->trials_by_point->pdata[point];
    for (unsigned i = 0; i < trials->len; i++)
        trials_append_line(out, data->manifest, trial_at(trials, i));
}

GString *trials_text(const dataset *data) {
    GString *text = g_string_new(NULL);
    dataset_append_points(data, append_point, NULL, text);
    return text;
}
