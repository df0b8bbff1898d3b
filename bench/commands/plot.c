/* poolbench plot: figures and the report, again, from stored records. */
#include "bench/commands/command.h"
#include "bench/commands/output.h"
#include "plots/added.h"
#include "plots/plots.h"
#include "results/folder.h"

#include <stdio.h>

/* "micro.json" goes to "micro". */
static char *folder_beside(const char *file) {
    return g_str_has_suffix(file, ".json") ? g_strndup(file, strlen(file) - strlen(".json"))
                                           : g_strconcat(file, ".plots", NULL);
}

static void replace_figures(sweep_manifest *manifest, const GPtrArray *figures) {
    g_ptr_array_set_size(manifest->figures, 0);
    for (unsigned i = 0; i < figures->len; i++)
        g_ptr_array_add(manifest->figures, g_strdup(figures->pdata[i]));
}

/* A new folder has only the figures that are asked for. An earlier copy keeps all that it had. */
static bool copy_records(dataset *data, const char *out, GPtrArray *to_add, GError **error) {
    g_autoptr(dataset) earlier = folder_read(out, NULL);
    if (earlier && to_add->len > 0) {
        replace_figures(data->manifest, earlier->manifest->figures);
    } else if (earlier) {
        const GPtrArray *had = earlier->manifest->figures;
        for (unsigned i = 0; i < had->len; i++)
            if (!g_ptr_array_find_with_equal_func(data->manifest->figures, had->pdata[i],
                                                  g_str_equal, NULL))
                g_ptr_array_add(to_add, g_strdup(had->pdata[i]));
    } else if (to_add->len > 0) {
        replace_figures(data->manifest, to_add);
        g_ptr_array_set_size(to_add, 0);
    }
    return folder_write(out, data, error);
}

static bool plot(const command *self, int argc, char **argv, GError **error) {
    gboolean png = FALSE, pdf = FALSE;
    g_autofree char *out = NULL;
    g_auto(GStrv) figures = NULL;
    const GOptionEntry flags[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Make a new results folder here", "DIR"},
        {"figure", 0, 0, G_OPTION_ARG_STRING_ARRAY, &figures,
         "Add this figure, or in a new folder draw only this; may be repeated", "'KIND OPTION...'"},
        png_flag(&png),
        pdf_flag(&pdf),
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(self, flags, 1, 1, &argc, &argv, error))
        return false;
    g_autoptr(dataset) data = dataset_load(argv[1], error);
    if (!data)
        return false;
    g_autoptr(GPtrArray) to_add = g_ptr_array_new_with_free_func(g_free);
    for (char **figure = figures; figure && *figure; figure++)
        g_ptr_array_add(to_add, g_strdup(*figure));
    if (!plots_check_drawable(data, to_add, error) ||
        (!figures && !plots_check(data->manifest, error)))
        return false;

    if (!out && g_file_test(argv[1], G_FILE_TEST_IS_REGULAR))
        out = folder_beside(argv[1]);
    /* Drawn from the copy, so that drawing that again gives the same bytes. */
    g_autoptr(dataset) copy = NULL;
    if (out && copy_records(data, out, to_add, error))
        copy = folder_read(out, error);
    if (out && !copy)
        return false;
    const char *folder = out ? out : argv[1];
    if (!added_figures_extend(folder, to_add, error) ||
        !publish_folder(copy ? copy : data, folder, plot_formats_of(png, pdf), error))
        return false;
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    puts(report);
    return true;
}

const command plot_command = {
    .name = "plot",
    .operands = "DIR | MICRO.json",
    .summary = "redraw figures and report from stored records",
    .example = "poolbench plot out/quick --png\n"
               "poolbench plot out/quick --figure 'lines y=cpu-per-task x=core series=sync'",
    .run = plot,
};
