#include "plots/gnuplot/draw.h"

#include "plots/gnuplot/edits.h"
#include "plots/gnuplot/flaw.h"
#include "plots/gnuplot/script.h"
#include "results/formats/file.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Only a new page makes the SVG driver forget its last colour, which would show in the bytes. */
static const char start_afresh[] = "set output '/dev/null'; clear; unset output; reset; ";

static char *path_of(const char *folder, const char *name, const char *extension) {
    return g_strdup_printf("%s/%s.%s", folder, name, extension);
}

char *draw_write_sources(const char *folder, const char *name, const chart *figure,
                         GError **error) {
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) data = g_string_new(NULL);
    g_autofree char *script_name = g_strconcat(name, ".gp", NULL);
    g_autofree char *data_name = g_strconcat(name, ".dat", NULL);
    script_write(figure, name, script, data);
    edits_seal(script, data->str);
    bool written = file_write(folder, script_name, script, error) &&
                   file_write(folder, data_name, data, error);
    return written ? g_strdup(data->str) : NULL;
}

/* One process draws them all, since starting gnuplot takes longer than most figures do. */
static bool run_gnuplot(const char *folder, const GString *commands, GError **error) {
    /* The user's locale and ~/.gnuplot would change the bytes. */
    char *argv[] = {"gnuplot", "--default-settings", "-e", commands->str, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *complaint = NULL;
    g_autoptr(GError) problem = NULL;
    int status;
    if (!g_spawn_sync(folder, argv, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, &complaint, &status, &problem))
        return failure(error,
                       "cannot draw the figures: %s. The results are saved; install gnuplot "
                       "(Debian: gnuplot-nox), then run `poolbench plot` on the folder",
                       problem->message);
    return g_spawn_check_wait_status(status, NULL) ||
           failure(error, "gnuplot failed in %s (the results are saved): %s", folder,
                   g_strstrip(complaint));
}

/* gnuplot exits with 0 on a full disk, and whatever its drivers make of a text. */
static bool check_drawing(const char *path, const char *format, GError **error) {
    g_autofree char *contents = NULL;
    size_t size;
    const char *flaw = g_file_get_contents(path, &contents, &size, NULL)
                           ? drawing_flaw(format, contents, size)
                           : "is missing";
    if (!flaw)
        return true;
    g_remove(path);
    return failure(error, "gnuplot's drawing %s %s (the results are saved)", path, flaw);
}

bool draw_figures(const char *folder, const GPtrArray *names, const char *format, bool all,
                  GError **error) {
    enum { MOST_COMMAND_BYTES = 1 << 16 }; /* half of what Linux allows in an argument */
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    g_autoptr(GString) commands = g_string_new(NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = path_of(folder, name, format);
        if (all || g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_string_append_printf(commands, "format='%s'; load '%s.gp'; %s", format, name,
                                   start_afresh);
            if (gnuplot) /* lest an older drawing pass for the new one */
                g_remove(path);
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
        if (commands->len == 0 || (i + 1 < names->len && commands->len < MOST_COMMAND_BYTES))
            continue;
        if (!run_gnuplot(folder, commands, error))
            return false;
        g_string_truncate(commands, 0);
    }
    bool sound = true;
    for (unsigned i = 0; i < paths->len; i++)
        sound &= check_drawing(paths->pdata[i], format, sound ? error : NULL);
    return sound;
}

static bool is_ours(const char *folder, const char *name) {
    g_autofree char *path = path_of(folder, name, "gp");
    g_autofree char *script = NULL;
    g_autofree char *first_line = g_strdup_printf(SCRIPT_FIRST_LINE, name);
    return g_file_get_contents(path, &script, NULL, NULL) && g_str_has_prefix(script, first_line);
}

/* Moves a figure's files to `shelter`, or with none, removes them. */
static bool clear_away(const char *folder, const char *name, const char *shelter, GError **error) {
    static const char *const extensions[] = {"svg", "png", "pdf", "dat", "gp"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_autofree char *path = path_of(folder, name, extensions[i]);
        g_autofree char *kept = shelter ? path_of(shelter, name, extensions[i]) : NULL;
        if (!kept)
            g_remove(path);
        else if (g_rename(path, kept) != 0 && errno != ENOENT)
            return file_refused("cannot set aside", path, error);
    }
    return true;
}

bool draw_make_room(const char *folder, const GPtrArray *names, char **shelter, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(file, ".gp"))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(".gp"));
        bool wanted = g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL);
        if (!wanted && !is_ours(folder, name))
            continue;
        if (edits_found(folder, name)) {
            *shelter = *shelter ? *shelter : edits_new_shelter(folder, error);
            if (!*shelter || !clear_away(folder, name, *shelter, error))
                return false;
        } else if (!wanted) {
            clear_away(folder, name, NULL, NULL);
        }
    }
    return true;
}
