#include "bench/installed.h"

#include <glib.h>

char *installed_path(const char *name) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&beside);
    g_autofree char *data = g_build_filename("..", POOLBENCH_DATA_FOLDER, name, NULL);
    return g_canonicalize_filename(data, folder);
}
