#include "results/load.h"

#include "results/folder.h"
#include "results/google_benchmark.h"

dataset *dataset_load(const char *path, GError **error) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? google_benchmark_import(path, error)
                                                     : folder_read(path, error);
}
