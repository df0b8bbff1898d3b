#include "results/folder/files.h"

#include "results/formats/file.h"
#include "results/formats/json.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static bool has_file(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool folder_has_manifest(const char *folder) {
    return has_file(folder, MANIFEST_FILE);
}

sweep_manifest *folder_read_manifest(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
    json_auto_t *json = json_read_file(path, false, error);
    if (!json)
        return NULL;
    sweep_manifest *manifest = manifest_from_json(json, error);
    if (!manifest)
        g_prefix_error(error, "%s: ", path);
    return manifest;
}

bool folder_write_manifest(const char *folder, const sweep_manifest *manifest, GError **error) {
    json_auto_t *json = manifest_to_json(manifest);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_line(text, json, JSON_INDENT(1) | MANIFEST_JSON_FLAGS);
    return file_write_durably(folder, MANIFEST_FILE, text, error);
}

static bool refuse_foreign(const char *folder, const char *name, GError **error) {
    return bad_input(error,
                     "%s has no manifest.json but holds %s, which would be overwritten; "
                     "choose another folder",
                     folder, name);
}

/* Comes before anything is made, so that a refusal leaves no new file. */
static bool check_ours(const char *folder, GError **error) {
    static const char *const derived[] = {"summary.csv", "benchmark.json", "report.html", "plots"};
    if (!folder_has_manifest(folder)) {
        for (size_t i = 0; i < G_N_ELEMENTS(derived); i++)
            if (has_file(folder, derived[i]))
                return refuse_foreign(folder, derived[i], error);
        return true;
    }
    if (has_file(folder, TRIALS_FILE))
        return true;
    g_autoptr(sweep_manifest) stored = folder_read_manifest(folder, error);
    return stored != NULL;
}

static bool lock(const char *folder, int trials, GError **error) {
    if (flock(trials, LOCK_EX | LOCK_NB) != 0)
        return bad_input(error, "cannot lock %s: %s", folder,
                         errno == EWOULDBLOCK ? "it is in use by another poolbench"
                                              : g_strerror(errno));
    return folder_has_manifest(folder) || lseek(trials, 0, SEEK_END) == 0 ||
           refuse_foreign(folder, TRIALS_FILE, error);
}

int folder_claim(const char *folder, GError **error) {
    if (!check_ours(folder, error) || !file_make_folder(folder, error))
        return -1;
    g_autofree char *path = g_build_filename(folder, TRIALS_FILE, NULL);
    int trials = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (trials < 0) {
        file_refused("cannot write", path, error);
        return -1;
    }
    if (lock(folder, trials, error))
        return trials;
    close(trials);
    return -1;
}
