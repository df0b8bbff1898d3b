#include "bench/sweep/catalog.h"

#include "bench/bounds.h"
#include "bench/installed.h"
#include "bench/settings/script.h"
#include "bench/suggest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char extension[] = ".yaml";

static int compare_names(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

GPtrArray *catalog_names(void) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = installed_path("sweeps");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        if (g_str_has_suffix(file, extension))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(extension)));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

/* Reads no more than the limit, since the file may be a pipe or a device with no end. */
static GPtrArray *load_file(const char *path, GError **error) {
    FILE *file = fopen(path, "re");
    g_autofree char *text = g_malloc(LIMIT_SCRIPT_BYTES + 1);
    size_t length = file ? fread(text, 1, LIMIT_SCRIPT_BYTES + 1, file) : 0;
    int problem = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (problem)
        bad_input(error, "%s: %s", path, g_strerror(problem));
    else if (length > LIMIT_SCRIPT_BYTES)
        bad_input(error, "%s: the script is past the limit of 1 MiB", path);
    else
        return script_parse(path, text, length, error);
    return NULL;
}

GPtrArray *catalog_load(const char *name_or_path, GError **error) {
    /* A results folder may well have the name of its script. */
    bool is_file = g_file_test(name_or_path, G_FILE_TEST_EXISTS) &&
                   !g_file_test(name_or_path, G_FILE_TEST_IS_DIR);
    if (is_file || strchr(name_or_path, '/'))
        return load_file(name_or_path, error);

    g_autofree char *folder = installed_path("sweeps");
    g_autofree char *shipped =
        g_strconcat(folder, "/", name_or_path,
                    g_str_has_suffix(name_or_path, extension) ? "" : extension, NULL);
    if (g_file_test(shipped, G_FILE_TEST_EXISTS))
        return load_file(shipped, error);
    g_autoptr(GPtrArray) names = catalog_names();
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = did_you_mean(name_or_path, (const char *const *)names->pdata);
    bad_input(error, "%s: no such file, and no shipped sweep of that name%s (see poolbench list)",
              name_or_path, hint);
    return NULL;
}
