#include "bench/sweep/catalog.h"

#include "bench/settings/script.h"
#include "bench/support/bounds.h"
#include "bench/support/installed.h"
#include "bench/support/script_file.h"
#include "bench/support/suggest.h"

#include <dirent.h>
#include <string.h>

static const char extension[] = ".yaml";

GPtrArray *catalog_names(void) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = installed_path("sweeps");
    g_autofree struct dirent **files = NULL;
    for (int i = 0, count = scandir(folder, &files, NULL, alphasort); i < count; i++) {
        const char *file = files[i]->d_name;
        if (g_str_has_suffix(file, extension))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(extension)));
        g_free(files[i]);
    }
    return names;
}

static GPtrArray *load_file(const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = script_file_read(path, LIMIT_SCRIPT_BYTES, &length, error);
    return text ? script_parse(path, text, length, error) : NULL;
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

static const char *case_name(const request *one) {
    const GPtrArray *texts = one->entries[SETTING_CASE].texts;
    return texts ? texts->pdata[0] : NULL;
}

request *catalog_load_one(const char *name_or_path, const request *flags, GError **error) {
    g_autoptr(GPtrArray) cases = catalog_load(name_or_path, error);
    if (!cases)
        return NULL;
    const char *wanted = case_name(flags);
    for (unsigned i = 0; i < cases->len; i++) {
        if (cases->len == 1 || (wanted && g_strcmp0(wanted, case_name(cases->pdata[i])) == 0)) {
            request_overlay(cases->pdata[i], flags);
            return g_ptr_array_steal_index(cases, i);
        }
    }
    bad_input(error, "%s has %u cases%s; name one with --case, or use sweep", name_or_path,
              cases->len, wanted ? ", and none of that name" : "");
    return NULL;
}
