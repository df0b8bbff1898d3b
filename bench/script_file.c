#include "bench/script_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

char *script_file_read(const char *path, size_t limit, size_t *length, GError **error) {
    g_autofree char *text = g_malloc(limit + 1);
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    *length = file ? fread(text, 1, limit + 1, file) : 0;
    int problem = !file || ferror(file) ? errno : 0;
    if (file && file != stdin)
        fclose(file);
    if (problem)
        bad_input(error, "cannot read %s: %s", path, g_strerror(problem));
    else if (*length > limit)
        bad_input(error, "%s: the script is past the limit of %zu MiB", path, limit >> 20);
    else
        return g_steal_pointer(&text);
    return NULL;
}
