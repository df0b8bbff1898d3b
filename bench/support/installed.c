#include "bench/support/installed.h"

#include <glib.h>

static char *find(const char *name, const char *installed_folder) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&beside);
    g_autofree char *installed = g_build_filename("..", installed_folder, name, NULL);
    return g_canonicalize_filename(installed, folder);
}

char *installed_path(const char *name) {
    return find(name, POOLBENCH_DATA_FOLDER);
}

char *installed_program(const char *name) {
    return find(name, POOLBENCH_PROGRAM_FOLDER);
}
