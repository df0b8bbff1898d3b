/* A folder that a sweep adds to, trial by trial. */
#include "results/folder.h"

#include "results/folder/files.h"
#include "results/folder/trials.h"
#include "results/formats/json.h"

#include <errno.h>
#include <unistd.h>

struct results_folder {
    char *path;
    int trials_fd; /* also carries the lock */
    off_t trials_size;
    unsigned trial_count;
    bool unsynced;
    dataset *data;
    GPtrArray *pending_warnings; /* of a resumed run: they count only once it adds a trial */
};

/* Compares the two as they would be stored. */
static bool check_same_sweep(const char *path, const sweep_manifest *stored,
                             const sweep_manifest *wanted, GError **error) {
    static const struct {
        const char *key, *difference;
    } identity[] = {
        {"format_version", "results of format 1, whose throughput is defined differently; plot and "
                           "compare still read them"},
        {"title", "a different sweep (its title differs)"},
        {"machine_name", "a sweep from a different machine"},
        {"settings", "a different sweep (its settings differ)"},
        {"part", "a different part of the sweep"},
        {"parts", "a sweep split into a different number of parts"},
        {"points", "a different sweep (its points differ)"},
        {"seed", "a different sweep (its seed differs)"},
        {"sweep", "a different sweep (its script, log or plug-in differs)"},
        {"build", "a sweep from a different build of poolbench"},
    };
    json_auto_t *a = manifest_to_json(stored);
    json_auto_t *b = manifest_to_json(wanted);
    for (size_t i = 0; i < G_N_ELEMENTS(identity); i++) {
        g_autoptr(GString) was = g_string_new(NULL);
        g_autoptr(GString) now = g_string_new(NULL);
        size_t flags = JSON_SORT_KEYS | MANIFEST_JSON_FLAGS;
        json_append_line(was, json_object_get(a, identity[i].key), flags);
        json_append_line(now, json_object_get(b, identity[i].key), flags);
        if (!g_string_equal(was, now))
            return bad_input(error, "%s holds %s; choose another folder, or remove this one", path,
                             identity[i].difference);
    }
    return wanted->repeat >= stored->repeat ||
           bad_input(error,
                     "%s holds this sweep with %u repeats; ask for at least as many, or "
                     "choose another folder",
                     path, stored->repeat);
}

/* All of `text` is written, or none of it stays. */
static bool append_text(results_folder *folder, const char *text, size_t size, bool sync,
                        GError **error) {
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(folder->trials_fd, text + done, size - done);
        if (written < 0 && errno != EINTR)
            break;
        done += MAX(written, 0);
    }
    if (done == size && (!sync || fdatasync(folder->trials_fd) == 0)) {
        folder->unsynced = !sync;
        folder->trials_size += (off_t)size;
        return true;
    }
    const char *cause = g_strerror(errno);
    bool restored = ftruncate(folder->trials_fd, folder->trials_size) == 0;
    return failure(error,
                   "cannot write %s/%s: %s; earlier trials are kept%s, and the same command "
                   "resumes",
                   folder->path, TRIALS_FILE, cause, restored ? "" : " before a torn line");
}

static bool resume_trials(results_folder *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder->path, TRIALS_FILE, NULL);
    sound_extent sound;
    if (!trials_read(path, folder->data, &sound, error))
        return false;
    folder->trials_size = (off_t)sound.size;
    folder->trial_count = sound.trials;
    if (ftruncate(folder->trials_fd, folder->trials_size) != 0)
        return failure(error, "cannot mend %s: %s", path, g_strerror(errno));
    return !sound.unterminated || append_text(folder, "\n", 1, true, error);
}

static bool resume(results_folder *folder, GError **error) {
    sweep_manifest *wanted = folder->data->manifest;
    g_autoptr(sweep_manifest) stored = folder_read_manifest(folder->path, error);
    if (!stored || !check_same_sweep(folder->path, stored, wanted, error) ||
        !resume_trials(folder, error))
        return false;

    /* The stored manifest stands, but for more repeats and how the script now wants it drawn. */
    bool extended = wanted->repeat > stored->repeat;
    if (extended) {
        stored->repeat = wanted->repeat;
        g_free(stored->command);
        stored->command = g_steal_pointer(&wanted->command);
    }
    json_auto_t *old_figures = json_from_texts(stored->figures);
    json_auto_t *new_figures = json_from_texts(wanted->figures);
    g_ptr_array_unref(stored->figures);
    stored->figures = g_ptr_array_ref(wanted->figures);
    folder->pending_warnings = g_ptr_array_ref(wanted->warnings);
    manifest_free(wanted);
    folder->data->manifest = g_steal_pointer(&stored);
    return (!extended && json_equal(old_figures, new_figures)) ||
           folder_write_manifest(folder->path, folder->data->manifest, error);
}

results_folder *folder_open(const char *path, sweep_manifest *manifest, GError **error) {
    g_autoptr(results_folder) folder = g_new(results_folder, 1);
    *folder =
        (results_folder){g_strdup(path), folder_claim(path, error), .data = dataset_new(manifest)};
    if (folder->trials_fd < 0)
        return NULL;
    bool ready = folder_has_manifest(path) ? resume(folder, error)
                                           : folder_write_manifest(path, manifest, error);
    return ready ? g_steal_pointer(&folder) : NULL;
}

void folder_close(results_folder *folder) {
    if (!folder)
        return;
    if (folder->unsynced)
        fdatasync(folder->trials_fd);
    if (folder->trials_fd >= 0)
        close(folder->trials_fd);
    if (folder->pending_warnings)
        g_ptr_array_unref(folder->pending_warnings);
    dataset_free(folder->data);
    g_free(folder->path);
    g_free(folder);
}

const dataset *folder_dataset(const results_folder *folder) {
    return folder->data;
}

bool folder_keep_calibration(results_folder *folder, const json_t *calibration, GError **error) {
    sweep_manifest *manifest = folder->data->manifest;
    if (json_equal(manifest->calibration, calibration))
        return true;
    json_decref(manifest->calibration);
    manifest->calibration = json_deep_copy(calibration);
    return folder_write_manifest(folder->path, manifest, error);
}

static bool store_pending_warnings(results_folder *folder, GError **error) {
    g_autoptr(GPtrArray) pending = g_steal_pointer(&folder->pending_warnings);
    if (!pending)
        return true;
    sweep_manifest *manifest = folder->data->manifest;
    unsigned known = manifest->warnings->len;
    for (unsigned i = 0; i < pending->len; i++)
        manifest_add_warning(manifest, pending->pdata[i]);
    return manifest->warnings->len == known || folder_write_manifest(folder->path, manifest, error);
}

bool folder_append(results_folder *folder, const trial_record *record, GError **error) {
    /* A sweep that repeats until it is sure can get here, and its folder must stay readable. */
    if (folder->trial_count == MOST_TRIALS)
        return bad_input(error, "%s has reached the limit of %d trials", folder->path, MOST_TRIALS);
    g_autoptr(GString) line = g_string_new(NULL);
    trials_append_line(line, folder->data->manifest, record);
    g_autoptr(trial_record) stored = trials_parse_line(folder->data, line->str, line->len, error);
    if (!stored || !append_text(folder, line->str, line->len, !record->simulated, error))
        return false;
    folder->trial_count++;
    dataset_add(folder->data, g_steal_pointer(&stored));
    return store_pending_warnings(folder, error);
}
