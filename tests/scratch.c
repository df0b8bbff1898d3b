#include "tests/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

int enter_scratch(void **state) {
    *state = g_dir_make_tmp("poolbench-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED) {
    return remove(path);
}

int leave_scratch(void **state) {
    g_autofree char *folder = *state;
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

char *read_file(const char *path) {
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}
