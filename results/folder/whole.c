/* A folder read or written in one go. */
#include "results/folder.h"

#include "results/folder/files.h"
#include "results/folder/trials.h"
#include "results/formats/file.h"
#include "results/google_benchmark.h"

#include <unistd.h>

dataset *folder_read(const char *path, GError **error) {
    if (!folder_has_manifest(path)) {
        bad_input(error, "%s: %s", path,
                  g_file_test(path, G_FILE_TEST_EXISTS)
                      ? "not a results folder: it has no manifest.json"
                      : "no such file or folder");
        return NULL;
    }
    sweep_manifest *manifest = folder_read_manifest(path, error);
    if (!manifest)
        return NULL;
    g_autoptr(dataset) data = dataset_new(manifest);
    g_autofree char *trials = g_build_filename(path, TRIALS_FILE, NULL);
    sound_extent sound;
    return trials_read(trials, data, &sound, error) ? g_steal_pointer(&data) : NULL;
}

dataset *dataset_load(const char *path, GError **error) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? google_benchmark_import(path, error)
                                                     : folder_read(path, error);
}

/* The point is left out, since a merge with one more part may number it differently. */
static GBytes *fingerprint(const trial_record *record) {
    double facts[METRIC_COUNT + 2] = {[METRIC_COUNT] = record->repeat, record->status};
    for (metric_id id = 0; id < METRIC_COUNT; id++)
        facts[id] = record_stored_value(record->values[id]);
    return g_bytes_new(facts, sizeof facts);
}

/* Returns how many were new. */
static unsigned add_fingerprints(GHashTable *all, const dataset *data) {
    unsigned added = 0;
    for (unsigned point = 0; point < data->trials_by_point->len; point++) {
        const GPtrArray *trials = data->trials_by_point->pdata[point];
        for (unsigned i = 0; i < trials->len; i++)
            added += g_hash_table_add(all, fingerprint(trial_at(trials, i)));
    }
    return added;
}

static bool check_nothing_lost(const char *path, const dataset *data, GError **error) {
    g_autoptr(dataset) stored = folder_read(path, error);
    if (!stored)
        return false;
    g_autoptr(GHashTable) kept =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    add_fingerprints(kept, data);
    return add_fingerprints(kept, stored) == 0 ||
           bad_input(error, "%s holds other trials, which would be lost; choose another folder",
                     path);
}

static bool replace_records(const char *path, const dataset *data, GError **error) {
    if (folder_has_manifest(path) && !check_nothing_lost(path, data, error))
        return false;
    g_autoptr(GString) lines = trials_text(data);
    return folder_write_manifest(path, data->manifest, error) &&
           file_write_durably(path, TRIALS_FILE, lines, error);
}

bool folder_write(const char *path, const dataset *data, GError **error) {
    int lock = folder_claim(path, error);
    if (lock < 0)
        return false;
    bool written = replace_records(path, data, error);
    close(lock);
    return written;
}
