#include "results/formats/file.h"

#include <errno.h>
#include <sys/stat.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static bool check_readable(const char *path, unsigned most_mib, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return bad_input(error, "%s: %s", path,
                         errno == ENOENT ? "no such file or folder" : g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return bad_input(error, "%s: not a regular file", path);
    return status.st_size <= (gint64)most_mib << 20 ||
           bad_input(error, "%s: the file is past the limit of %u MiB", path, most_mib);
}

GMappedFile *file_map(const char *path, unsigned most_mib, GError **error) {
    if (!check_readable(path, most_mib, error))
        return NULL;
    g_autoptr(GError) problem = NULL;
    GMappedFile *file = g_mapped_file_new(path, FALSE, &problem);
    if (!file)
        bad_input(error, "%s", problem->message);
    return file;
}

const char *file_text(GMappedFile *file, size_t *size) {
    *size = g_mapped_file_get_length(file);
    const char *text = *size ? g_mapped_file_get_contents(file) : "";
    size_t mark = sizeof byte_order_mark - 1;
    if (*size < mark || memcmp(text, byte_order_mark, mark) != 0)
        return text;
    *size -= mark;
    return text + mark;
}

static bool replace(const char *folder, const char *name, const GString *contents,
                    GFileSetContentsFlags flags, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) problem = NULL;
    return g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | flags, 0666, &problem) ||
           failure(error, "cannot write %s: %s", path, problem->message);
}

bool file_write(const char *folder, const char *name, const GString *contents, GError **error) {
    return replace(folder, name, contents, G_FILE_SET_CONTENTS_ONLY_EXISTING, error);
}

bool file_write_durably(const char *folder, const char *name, const GString *contents,
                        GError **error) {
    return replace(folder, name, contents, G_FILE_SET_CONTENTS_DURABLE, error);
}

bool file_refused(const char *what, const char *path, GError **error) {
    bool full = errno == ENOSPC || errno == EDQUOT;
    return error_set(error, STATUS_ERROR, full ? STATUS_FAILED : STATUS_BAD_INPUT, "%s %s: %s",
                     what, path, g_strerror(errno));
}

bool file_make_folder(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           file_refused("cannot make the folder", path, error);
}
