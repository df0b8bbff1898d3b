#include "results/folder.h"

#include "results/formats/file.h"
#include "results/formats/json.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static const char manifest_name[] = "manifest.json";
static const char trials_name[] = "trials.jsonl";

enum { TRIALS_MOST_MIB = 16384, LINE_MOST_MIB = 1 };

struct results_folder {
    char *path;
    int trials_fd; /* also carries the lock */
    off_t trials_size;
    dataset *data;
};

/* How much of trials.jsonl is whole records, and whether the last of them lacks its newline. */
typedef struct {
    size_t size;
    bool unterminated;
} sound_extent;

static bool has_file(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static sweep_manifest *read_manifest(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, manifest_name, NULL);
    json_auto_t *json = json_read_file(path, 0, error);
    if (!json)
        return NULL;
    sweep_manifest *manifest = manifest_from_json(json, error);
    if (!manifest)
        g_prefix_error(error, "%s: ", path);
    return manifest;
}

static bool write_manifest(const char *folder, const sweep_manifest *manifest, GError **error) {
    json_auto_t *json = manifest_to_json(manifest);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_line(text, json, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    return file_write_durably(folder, manifest_name, text, error);
}

static trial_record *parse_trial(const dataset *data, const json_t *json, GError **error) {
    g_autoptr(trial_record) record = record_from_json(json, error);
    if (!record)
        return NULL;
    if (record->point >= data->manifest->points->len)
        results_fail(error, RESULTS_ERROR_INPUT, "the manifest has no point %u", record->point);
    else if (dataset_has(data, record->point, record->repeat))
        results_fail(error, RESULTS_ERROR_INPUT, "repeat %u of point %u is there twice",
                     record->repeat, record->point);
    else
        return g_steal_pointer(&record);
    return NULL;
}

/* Most trials ran under the same conditions as the one before, and share its copy of them. */
static void share_conditions(trial_record *record, json_t **previous) {
    if (json_equal(record->in_force, *previous)) {
        json_decref(record->in_force);
        record->in_force = json_incref(*previous);
    }
    *previous = record->in_force;
}

static bool is_blank(const char *line, const char *end) {
    while (line < end && g_ascii_isspace(*line))
        line++;
    return line == end;
}

/* A last line that has no newline and does not parse was cut short by a crash, and is no damage. */
static bool read_trials(const char *folder, dataset *data, sound_extent *sound, GError **error) {
    g_autofree char *path = g_build_filename(folder, trials_name, NULL);
    g_autoptr(GMappedFile) file = file_map(path, TRIALS_MOST_MIB, error);
    if (!file)
        return false;
    size_t size, number = 1;
    const char *line = file_text(file, &size), *end = line + size;
    json_t *conditions = NULL;
    *sound = (sound_extent){g_mapped_file_get_length(file), false};
    for (const char *next; line < end; line = next, number++) {
        const char *newline = memchr(line, '\n', end - line);
        next = newline ? newline + 1 : end;
        if (is_blank(line, next))
            continue;
        if (next - line > LINE_MOST_MIB << 20)
            return results_fail(error, RESULTS_ERROR_INPUT,
                                "%s:%zu: the line is past the limit of %d MiB", path, number,
                                LINE_MOST_MIB);
        json_error_t problem;
        json_auto_t *json = json_loadb(line, next - line, 0, &problem);
        if (!json && !newline) {
            sound->size -= next - line;
            break;
        }
        trial_record *record = json ? parse_trial(data, json, error) : NULL;
        if (!record) {
            if (!json)
                results_fail(error, RESULTS_ERROR_INPUT, "%s", problem.text);
            g_prefix_error(
                error, "%s:%zu: damaged trial (delete the line to do without it): ", path, number);
            return false;
        }
        share_conditions(record, &conditions);
        dataset_add(data, record);
        sound->unterminated = !newline;
    }
    return true;
}

dataset *folder_read(const char *path, GError **error) {
    if (!has_file(path, manifest_name)) {
        results_fail(error, RESULTS_ERROR_INPUT, "%s: %s", path,
                     g_file_test(path, G_FILE_TEST_EXISTS)
                         ? "not a results folder: it has no manifest.json"
                         : "no such file or folder");
        return NULL;
    }
    sweep_manifest *manifest = read_manifest(path, error);
    if (!manifest)
        return NULL;
    g_autoptr(dataset) data = dataset_new(manifest);
    sound_extent sound;
    return read_trials(path, data, &sound, error) ? g_steal_pointer(&data) : NULL;
}

/* Compares the two as they would be stored. */
static bool check_same_sweep(const char *path, const sweep_manifest *stored,
                             const sweep_manifest *wanted, GError **error) {
    static const struct {
        const char *key, *difference;
    } identity[] = {
        {"title", "a different sweep (its title differs)"},
        {"machine_name", "a sweep from a different machine"},
        {"settings", "a different sweep (its settings differ)"},
        {"part", "a different part of the sweep"},
        {"parts", "a sweep split into a different number of parts"},
        {"points", "a different sweep (its points differ)"},
        {"seed", "a different sweep (its seed differs)"},
        {"repeat", "a different sweep (its number of repeats differs)"},
        {"sweep", "a different sweep (its script, log or plug-in differs)"},
        {"build", "a sweep from a different build of poolbench"},
    };
    json_auto_t *a = manifest_to_json(stored);
    json_auto_t *b = manifest_to_json(wanted);
    for (size_t i = 0; i < G_N_ELEMENTS(identity); i++) {
        g_autoptr(GString) was = g_string_new(NULL);
        g_autoptr(GString) now = g_string_new(NULL);
        size_t flags = JSON_SORT_KEYS | JSON_REAL_PRECISION(15);
        json_append_line(was, json_object_get(a, identity[i].key), flags);
        json_append_line(now, json_object_get(b, identity[i].key), flags);
        if (!g_string_equal(was, now))
            return results_fail(error, RESULTS_ERROR_INPUT,
                                "%s holds %s; choose another folder, or remove this one", path,
                                identity[i].difference);
    }
    return true;
}

static bool foreign_file(const char *path, const char *name, GError **error) {
    return results_fail(error, RESULTS_ERROR_INPUT,
                        "%s has no manifest.json but holds %s, which would be overwritten; "
                        "choose another folder",
                        path, name);
}

static bool lock(results_folder *folder, GError **error) {
    static const char *const derived[] = {"summary.csv", "benchmark.json", "report.html", "plots"};
    for (size_t i = 0; i < G_N_ELEMENTS(derived); i++)
        if (has_file(folder->path, derived[i]) && !has_file(folder->path, manifest_name))
            return foreign_file(folder->path, derived[i], error);
    if (!has_file(folder->path, trials_name) && has_file(folder->path, manifest_name)) {
        /* Leave no new file beside a manifest that is someone else's. */
        g_autoptr(sweep_manifest) stored = read_manifest(folder->path, error);
        if (!stored)
            return false;
    }
    if (!file_make_folder(folder->path, error))
        return false;

    g_autofree char *path = g_build_filename(folder->path, trials_name, NULL);
    folder->trials_fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (folder->trials_fd < 0)
        return results_fail(error, errno == ENOSPC ? RESULTS_ERROR_FAILED : RESULTS_ERROR_INPUT,
                            "cannot write %s: %s", path, g_strerror(errno));
    if (flock(folder->trials_fd, LOCK_EX | LOCK_NB) != 0)
        return results_fail(error, RESULTS_ERROR_INPUT, "cannot lock %s: %s", folder->path,
                            errno == EWOULDBLOCK ? "it is in use by another poolbench"
                                                 : g_strerror(errno));
    folder->trials_size = lseek(folder->trials_fd, 0, SEEK_END);
    return true;
}

/* All of `text` reaches the disk, or none of it stays. */
static bool append_text(results_folder *folder, const char *text, size_t size, GError **error) {
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(folder->trials_fd, text + done, size - done);
        if (written < 0 && errno != EINTR)
            break;
        done += MAX(written, 0);
    }
    if (done == size && fdatasync(folder->trials_fd) == 0) {
        folder->trials_size += (off_t)size;
        return true;
    }
    const char *cause = g_strerror(errno);
    bool restored = ftruncate(folder->trials_fd, folder->trials_size) == 0;
    return results_fail(error, RESULTS_ERROR_FAILED,
                        "cannot write %s/%s: %s; earlier trials are kept%s, and the same command "
                        "resumes",
                        folder->path, trials_name, cause, restored ? "" : " before a torn line");
}

static bool resume(results_folder *folder, GError **error) {
    sweep_manifest *wanted = folder->data->manifest;
    g_autoptr(sweep_manifest) stored = read_manifest(folder->path, error);
    sound_extent sound;
    if (!stored || !check_same_sweep(folder->path, stored, wanted, error) ||
        !read_trials(folder->path, folder->data, &sound, error))
        return false;
    folder->trials_size = (off_t)sound.size;
    if (ftruncate(folder->trials_fd, folder->trials_size) != 0)
        return results_fail(error, RESULTS_ERROR_FAILED, "cannot mend %s/%s: %s", folder->path,
                            trials_name, g_strerror(errno));
    if (sound.unterminated && !append_text(folder, "\n", 1, error))
        return false;

    /* The stored manifest stands, but for how the script now wants it drawn. */
    json_auto_t *old_figures = json_from_texts(stored->figures);
    json_auto_t *new_figures = json_from_texts(wanted->figures);
    g_ptr_array_unref(stored->figures);
    stored->figures = g_ptr_array_ref(wanted->figures);
    manifest_free(wanted);
    folder->data->manifest = g_steal_pointer(&stored);
    return json_equal(old_figures, new_figures) ||
           write_manifest(folder->path, folder->data->manifest, error);
}

static bool create(results_folder *folder, GError **error) {
    if (folder->trials_size > 0)
        return foreign_file(folder->path, trials_name, error);
    return write_manifest(folder->path, folder->data->manifest, error);
}

results_folder *folder_open(const char *path, sweep_manifest *manifest, GError **error) {
    g_autoptr(results_folder) folder = g_new(results_folder, 1);
    *folder = (results_folder){g_strdup(path), .trials_fd = -1, .data = dataset_new(manifest)};
    if (!lock(folder, error))
        return NULL;
    bool ready = has_file(path, manifest_name) ? resume(folder, error) : create(folder, error);
    return ready ? g_steal_pointer(&folder) : NULL;
}

void folder_close(results_folder *folder) {
    if (!folder)
        return;
    if (folder->trials_fd >= 0)
        close(folder->trials_fd);
    dataset_free(folder->data);
    g_free(folder->path);
    g_free(folder);
}

const dataset *folder_dataset(const results_folder *folder) {
    return folder->data;
}

/* The settings are there for other tools, which then need no manifest. */
static void append_trial_line(GString *out, const sweep_manifest *manifest,
                              const trial_record *record) {
    json_auto_t *json = record_to_json(record);
    json_put(json, "settings", manifest_varying_json(manifest, record->point));
    json_append_line(out, json, JSON_COMPACT | RECORD_JSON_FLAGS);
}

bool folder_append(results_folder *folder, const trial_record *record, GError **error) {
    g_autoptr(GString) line = g_string_new(NULL);
    append_trial_line(line, folder->data->manifest, record);
    json_auto_t *json = json_loads(line->str, 0, NULL);
    g_autoptr(trial_record) stored = parse_trial(folder->data, json, error);
    if (!stored || !append_text(folder, line->str, line->len, error))
        return false;
    dataset_add(folder->data, g_steal_pointer(&stored));
    return true;
}

/* The same text for a trial before and after it is stored, which rounds its numbers. The point is
 * left out, since a merge with one more part may number it differently. */
static char *trial_content(const trial_record *record) {
    json_auto_t *exact = record_to_json(record);
    json_object_del(exact, "point");
    g_autofree char *text = json_dumps(exact, JSON_COMPACT | RECORD_JSON_FLAGS);
    json_auto_t *rounded = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    return json_dumps(rounded, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

static GHashTable *trial_contents(const dataset *data) {
    GHashTable *contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned point = 0; point < data->trials_by_point->len; point++) {
        const GPtrArray *trials = data->trials_by_point->pdata[point];
        for (unsigned i = 0; i < trials->len; i++)
            g_hash_table_add(contents, trial_content(trial_at(trials, i)));
    }
    return contents;
}

static bool check_nothing_lost(const char *path, const dataset *data, GError **error) {
    g_autoptr(dataset) stored = folder_read(path, error);
    if (!stored)
        return false;
    g_autoptr(GHashTable) old = trial_contents(stored);
    g_autoptr(GHashTable) kept = trial_contents(data);
    GHashTableIter each;
    g_hash_table_iter_init(&each, old);
    for (void *trial; g_hash_table_iter_next(&each, &trial, NULL);)
        if (!g_hash_table_contains(kept, trial))
            return results_fail(error, RESULTS_ERROR_INPUT,
                                "%s holds other trials, which would be lost; choose another folder",
                                path);
    return true;
}

bool folder_write(const char *path, const dataset *data, GError **error) {
    g_autoptr(results_folder) folder = g_new(results_folder, 1);
    *folder = (results_folder){g_strdup(path), .trials_fd = -1};
    if (!lock(folder, error))
        return false;
    if (folder->trials_size > 0 && !has_file(path, manifest_name))
        return foreign_file(path, trials_name, error);
    if (has_file(path, manifest_name) && !check_nothing_lost(path, data, error))
        return false;

    g_autoptr(GString) lines = g_string_new(NULL);
    for (unsigned point = 0; point < data->trials_by_point->len; point++) {
        const GPtrArray *trials = data->trials_by_point->pdata[point];
        for (unsigned i = 0; i < trials->len; i++)
            append_trial_line(lines, data->manifest, trial_at(trials, i));
    }
    return write_manifest(path, data->manifest, error) &&
           file_write_durably(path, trials_name, lines, error);
}
