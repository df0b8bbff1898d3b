#include "workloads/machine/kernel_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

char *kernel_file_text(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

char **kernel_file_lines(const char *folder, const char *name) {
    g_autofree char *text = kernel_file_text(folder, name);
    return g_strsplit(text, "\n", -1);
}

uint64_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

/* Never creates the file: its absence means that the kernel does not offer the control. */
bool kernel_file_write(const char *folder, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool written = write(file, text, strlen(text)) >= 0;
    int cause = errno;
    close(file);
    errno = cause;
    return written;
}
