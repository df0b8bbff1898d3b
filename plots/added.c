#include "plots/added.h"

#include "plots/specs.h"
#include "results/formats/columns.h"
#include "results/formats/file.h"

static const char list_name[] = "added.txt";

enum { MOST_MIB = 1 };

static bool lists(const GPtrArray *lines, const char *line) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)lines, line, g_str_equal, NULL);
}

static void add_line(GPtrArray *lines, const char *text) {
    g_autofree char *line = g_strstrip(printable_text(text));
    if (*line && !lists(lines, line))
        g_ptr_array_add(lines, g_steal_pointer(&line));
}

static bool read_lines(const char *path, GPtrArray *lines, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GMappedFile) file = file_map(path, MOST_MIB, error);
    if (!file)
        return false;
    size_t size;
    const char *start = file_text(file, &size);
    g_autofree char *text = g_strndup(start, size);
    g_auto(GStrv) all = g_strsplit_set(text, "\r\n", -1);
    for (char **line = all; *line; line++)
        add_line(lines, *line);
    return true;
}

bool added_figures_read(const sweep_manifest *manifest, const char *folder, GPtrArray *specs,
                        GError **error) {
    g_autofree char *path = g_build_filename(folder, "plots", list_name, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (!read_lines(path, lines, error))
        return false;
    for (unsigned i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (*line == '#' || lists(manifest->figures, line))
            continue;
        figure_spec *spec = figure_parse(manifest, line, error);
        if (!spec) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
        spec->is_added = true;
        g_ptr_array_add(specs, spec);
    }
    return true;
}

bool added_figures_extend(const char *folder, const GPtrArray *figures, GError **error) {
    g_autofree char *plots = g_build_filename(folder, "plots", NULL);
    g_autofree char *path = g_build_filename(plots, list_name, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (!read_lines(path, lines, error))
        return false;
    unsigned known = lines->len;
    for (unsigned i = 0; i < figures->len; i++)
        add_line(lines, figures->pdata[i]);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (char *)lines->pdata[i]);
    return lines->len == known ||
           (file_make_folder(plots, error) && file_write_durably(plots, list_name, text, error));
}
