#include "workloads/log/paths.h"

#include <glob.h>
#include <string.h>

static bool add_path(const char *path, GStrvBuilder *paths, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return workload_refuse(error, "'%s' is a folder; name its files, as in 'logs/access.log*'",
                               path);
    g_strv_builder_add(paths, path);
    return true;
}

static bool add_matches(const char *name, GStrvBuilder *paths, GError **error) {
    if (g_str_equal(name, LOG_STANDARD_INPUT) || g_file_test(name, G_FILE_TEST_EXISTS))
        return add_path(name, paths, error);
    glob_t found = {0};
    bool added =
        glob(name, 0, NULL, &found) == 0 || workload_refuse(error, "there is no file '%s'", name);
    for (size_t i = 0; added && i < found.gl_pathc; i++)
        added = add_path(found.gl_pathv[i], paths, error);
    globfree(&found);
    return added;
}

char **log_paths(const char *name, GError **error) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_auto(GStrv) parts =
        g_strsplit(name, LOG_PATH_JOINER, g_file_test(name, G_FILE_TEST_EXISTS) ? 1 : 0);
    for (char **part = parts; *part; part++)
        if (!add_matches(*part, paths, error))
            return NULL;
    return g_strv_builder_end(paths);
}

static char *rotation_stem(const char *path) {
    char *stem = g_path_get_basename(path), *end = stem;
    if (g_str_has_suffix(stem, ".gz"))
        stem[strlen(stem) - strlen(".gz")] = '\0';
    for (const char *at = stem; *at; at++)
        if (!strchr("0123456789.-_", *at))
            *end++ = *at;
    *end = '\0';
    return stem;
}

bool log_paths_are_rotations(const char *one, const char *other) {
    g_autofree char *stem = rotation_stem(one), *other_stem = rotation_stem(other);
    return g_str_equal(stem, other_stem);
}
