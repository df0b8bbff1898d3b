/* poolbench compare: did anything get worse between two sets of results? */
#include "results/compare.h"
#include "bench/commands/command.h"
#include "bench/commands/output.h"
#include "bench/settings/amount.h"
#include "results/folder.h"

/* A bare 0.1 could mean 10% or 0.1%, so the sign is required. */
static bool read_threshold(const char *text, double *share, GError **error) {
    return amount_parse(AMOUNT_SHARE, text, 1, share) ||
           bad_input(error, "--threshold: '%s' is not a percentage, such as 10%% or 2.5%%", text);
}

static bool compare(const command *self, int argc, char **argv, GError **error) {
    gboolean json = FALSE;
    g_autofree char *threshold_text = NULL;
    const GOptionEntry flags[] = {
        {"threshold", 0, 0, G_OPTION_ARG_STRING, &threshold_text,
         "How much worse counts as a regression (10%)", "PERCENT"},
        json_flag(&json),
        G_OPTION_ENTRY_NULL,
    };
    double threshold;
    if (!command_parse(self, flags, 2, 2, &argc, &argv, error) ||
        !read_threshold(threshold_text ? threshold_text : "10%", &threshold, error))
        return false;
    g_autoptr(dataset) before = dataset_load(argv[1], error);
    g_autoptr(dataset) after = before ? dataset_load(argv[2], error) : NULL;
    g_autoptr(comparison) result = after ? compare_datasets(before, after, threshold, error) : NULL;
    if (!result)
        return false;
    if (json)
        print_json(comparison_json(result));
    else
        print_text(comparison_text(result));
    return result->regressions == 0;
}

const command compare_command = {
    .name = "compare",
    .operands = "A B",
    .summary = "give ratios of B to A with intervals; exit 1 on a regression",
    .example = "poolbench compare out/before out/after --threshold 5%\n"
               "poolbench compare micro-before.json micro-after.json",
    .run = compare,
};
