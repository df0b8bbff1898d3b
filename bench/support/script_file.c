#include "bench/support/script_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A script pasted from a web page is spaced with no-break spaces. Returns the new length. */
static size_t plain_spaces(char *text, size_t length) {
    if (!g_utf8_validate_len(text, length, NULL))
        return length;
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        bool no_break = text[i] == '\xC2' && text[i + 1] == '\xA0';
        text[kept++] = (char)(no_break ? ' ' : text[i]);
        i += no_break;
    }
    return kept;
}

char *script_file_read(const char *path, size_t limit, size_t *length, GError **error) {
    g_autofree char *text = g_malloc(limit + 1);
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    *length = file ? fread(text, 1, limit + 1, file) : 0;
    int problem = !file || ferror(file) ? errno : 0;
    if (file && file != stdin)
        fclose(file);
    if (problem) {
        bad_input(error, "cannot read %s: %s", path, g_strerror(problem));
        return NULL;
    }
    if (*length > limit) {
        bad_input(error, "%s: the script is past the limit of %zu MiB", path, limit >> 20);
        return NULL;
    }
    *length = plain_spaces(text, *length);
    return g_realloc(g_steal_pointer(&text), MAX(*length, 1));
}
