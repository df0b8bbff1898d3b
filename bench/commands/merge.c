/* poolbench merge: one results folder from the parts of a sweep. */
#include "results/merge.h"
#include "bench/commands/command.h"
#include "bench/commands/output.h"
#include "plots/plots.h"
#include "results/folder.h"
#include "results/summary.h"

#include <sys/stat.h>

static bool same_folder(const char *a, const char *b) {
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool merge(const command *self, int argc, char **argv, GError **error) {
    gboolean json = FALSE;
    g_autofree char *out = NULL;
    const GOptionEntry flags[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The folder to make or bring up to date", "DIR"},
        json_flag(&json),
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(self, flags, 1, G_MAXINT, &argc, &argv, error))
        return false;
    if (!out)
        return bad_input(error, "merge needs --out DIR");
    for (int i = 1; i < argc; i++)
        if (same_folder(argv[i], out))
            return bad_input(error, "--out %s is one of the parts; choose another folder", out);

    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(dataset) merged = merge_folders(argv + 1, missing, error);
    if (!merged || !folder_write(out, merged, error))
        return false;
    if (json)
        print_json(summary_sweep_json(merged));
    else
        print_answer(merged, ANSWER_WHOLE);
    print_warnings(merged);
    for (unsigned i = 0; i < missing->len; i++)
        warn("%s", (char *)missing->pdata[i]);
    return publish_folder(merged, out, PLOT_SVG, error) &&
           (missing->len == 0 ||
            failure(error, "%s is incomplete; finish the parts named above and merge again", out));
}

const command merge_command = {
    .name = "merge",
    .operands = "DIR... --out DIR",
    .summary = "join the parts of a sweep that ran on several machines",
    .example = "poolbench merge out/part1 out/part2 --out out/all",
    .run = merge,
};
