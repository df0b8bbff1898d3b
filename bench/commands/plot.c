/* poolbench plot: figures and the report, again, from stored records. */
#include "bench/commands/command.h"
#include "plots/plots.h"
#include "results/folder.h"

#include <stdio.h>

/* "micro.json" goes to "micro". */
static char *folder_beside(const char *file) {
    return g_str_has_suffix(file, ".json") ? g_strndup(file, strlen(file) - strlen(".json"))
                                           : g_strconcat(file, ".plots", NULL);
}

static void name_figures(sweep_manifest *manifest, char **figures) {
    if (figures)
        g_ptr_array_set_size(manifest->figures, 0);
    for (; figures && *figures; figures++)
        g_ptr_array_add(manifest->figures, g_strdup(*figures));
}

static bool plot(const command *self, int argc, char **argv, GError **error) {
    gboolean png = FALSE, pdf = FALSE;
    g_autofree char *out = NULL;
    g_auto(GStrv) figures = NULL;
    const GOptionEntry flags[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Make a new results folder here", "DIR"},
        {"figure", 0, 0, G_OPTION_ARG_STRING_ARRAY, &figures,
         "Draw this in place of the sweep's own figures; may be repeated", "'KIND OPTION...'"},
        png_flag(&png),
        pdf_flag(&pdf),
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(self, flags, 1, 1, &argc, &argv, error))
        return false;
    g_autoptr(dataset) data = dataset_load(argv[1], error);
    if (!data)
        return false;
    name_figures(data->manifest, figures);
    if (!plots_check(data->manifest, error))
        return false;

    if (!out && g_file_test(argv[1], G_FILE_TEST_IS_REGULAR))
        out = folder_beside(argv[1]);
    const char *folder = out ? out : argv[1];
    plot_formats formats = (png ? PLOT_PNG : 0) | (pdf ? PLOT_PDF : 0);
    if (!(out ? plots_store : plots_publish)(data, folder, formats, error))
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
