#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/support/bounds.h"
#include "bench/support/provenance.h"
#include "bench/sweep/announce.h"
#include "bench/sweep/catalog.h"
#include "bench/sweep/describe.h"
#include "bench/sweep/slurm.h"
#include "plots/plots.h"
#include "results/folder.h"
#include "results/summary.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char **typed; /* the arguments */
    char *name;   /* of the script, for the default title and folder */
    char *out;
    gboolean dry_run, table, brief, json, png, pdf;
    char *share; /* "I/N" */
    unsigned part, parts;
    char *slurm, **sbatch;
} sweep_options;

static void sweep_options_clear(sweep_options *options) {
    g_free(options->out);
    g_free(options->share);
    g_strfreev(options->typed);
    g_free(options->name);
    g_free(options->slurm);
    g_strfreev(options->sbatch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_options, sweep_options_clear)

static bool read_part(sweep_options *options, GError **error) {
    if (options->slurm ? options->share != NULL : options->sbatch != NULL)
        return bad_input(error, "--slurm goes without --part, and --sbatch only with --slurm");
    g_auto(GStrv) halves = g_strsplit(options->share ? options->share : "1/1", "/", -1);
    guint64 part = 0, parts = 0;
    if (g_strv_length(halves) != 2 ||
        !g_ascii_string_to_unsigned(halves[1], 10, 1, LIMIT_PARTS, &parts, NULL) ||
        !g_ascii_string_to_unsigned(halves[0], 10, 1, parts, &part, NULL))
        return bad_input(error,
                         "--part: cannot read '%s'; allowed: I/N, with I from 1 to N and N "
                         "up to the limit of %d",
                         options->share, LIMIT_PARTS);
    options->part = part;
    options->parts = parts;
    return true;
}

/* The script's cases, or one empty case, with the flags over each. */
static GPtrArray *read_cases(const char *script, const request *flags, GError **error) {
    GPtrArray *cases = script ? catalog_load(script, error)
                              : g_ptr_array_new_with_free_func((GDestroyNotify)request_free);
    if (!script)
        g_ptr_array_add(cases, request_new());
    for (unsigned i = 0; cases && i < cases->len; i++)
        request_overlay(g_ptr_array_index(cases, i), flags);
    return cases;
}

static sweep_manifest *describe(harness *shared, const sweep_plan *plan,
                                const sweep_options *options, GError **error) {
    g_autoptr(sweep_manifest) manifest = plan_describe(shared, plan);
    manifest->command = command_line_of((int)g_strv_length(options->typed), options->typed);
    if (!manifest->title)
        manifest->title = g_utf8_make_valid(options->name, -1);
    if (options->parts > 1)
        manifest_split(manifest, options->part, options->parts);
    if (plots_check(manifest, error))
        return g_steal_pointer(&manifest);
    request_locate(g_ptr_array_index(plan->cases, 0), error);
    return NULL;
}

static bool store_trial(void *folder, trial_record *record, GError **error) {
    g_autoptr(trial_record) stored = record;
    return folder_append(folder, stored, error);
}

static bool store_calibration(void *folder, const json_t *calibration, GError **error) {
    return folder_keep_calibration(folder, calibration, error);
}

/* A deadlock, or passing a limit, is a finding about the pool. A crash or broken books is a
 * failure. */
static bool check_trials(const dataset *data, GError **error) {
    unsigned sound = 0, limited = 0, broken = 0;
    for (unsigned point = 0; point < data->manifest->points->len; point++) {
        const GPtrArray *trials = dataset_trials(data, point);
        for (unsigned i = 0; manifest_measures(data->manifest, point) && i < trials->len; i++) {
            trial_status status = ((const trial_record *)g_ptr_array_index(trials, i))->status;
            if (status == TRIAL_OK || status == TRIAL_DEADLOCKED)
                sound++;
            else if (status == TRIAL_HUNG || status == TRIAL_OVER_MEMORY ||
                     status == TRIAL_OVER_THREADS)
                limited++;
            else
                broken++;
        }
    }
    return (broken == 0 && (sound > 0 || limited == 0)) ||
           failure(error, "%u of %u trials gave no result", broken + limited,
                   sound + broken + limited);
}

static bool publish(const dataset *data, const sweep_options *options, GError **error) {
    plot_formats formats = plot_formats_of(options->png, options->pdf);
    bool published = publish_folder(data, options->out, formats, error);
    if (options->json)
        print_json(summary_sweep_json(data));
    else
        print_answer(data, options->table   ? ANSWER_WHOLE
                           : options->brief ? ANSWER_BRIEF
                                            : ANSWER_FITTED);
    (options->brief && published ? print_warning_count : print_warnings)(data);
    if (published)
        print_report_path(options->out);
    return published && check_trials(data, error);
}

static bool carry_out(harness *shared, const sweep_plan *plan, const sweep_options *options,
                      GError **error) {
    sweep_manifest *manifest = describe(shared, plan, options, error);
    if (!manifest)
        return false;
    if (options->slurm) {
        manifest_free(manifest);
        return slurm_submit(&(slurm_request){options->slurm, options->out, options->typed,
                                             options->sbatch, options->dry_run, options->json},
                            error);
    }
    if (options->dry_run) {
        g_autoptr(dataset) nothing = dataset_new(manifest);
        sweep_runner runner = {.shared = shared, .plan = plan, .data = nothing};
        if (options->json)
            print_json(announce_json(&runner));
        else
            announce(&runner, stdout);
        return true;
    }
    g_autoptr(results_folder) folder = folder_open(options->out, manifest, error);
    if (!folder)
        return false;
    sweep_runner runner = {shared,
                           plan,
                           folder_dataset(folder),
                           store_trial,
                           folder,
                           .fills_states = true,
                           .store_calibration = store_calibration};
    announce(&runner, stderr);
    return runner_run(&runner, error) && publish(runner.data, options, error);
}

/* "studies/cpus-1.5.yaml" gives "cpus-1.5". */
static char *name_of(const char *script) {
    char *name = g_path_get_basename(script ? script : "sweep");
    char *extension = strrchr(name, '.');
    if (extension && extension > name && g_ascii_isalpha(extension[1]))
        *extension = '\0';
    return name;
}

static bool sweep(const command *self, int argc, char **argv, GError **error) {
    g_auto(sweep_options) options = {.typed = g_strdupv(argv)};
    const GOptionEntry own[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &options.out,
         "The results folder, new or to resume (out/NAME)", "DIR"},
        {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &options.dry_run,
         "Say how many trials and how long, and stop", NULL},
        {"part", 0, 0, G_OPTION_ARG_STRING, &options.share, "Run share I of N; see merge", "I/N"},
        {"slurm", 0, 0, G_OPTION_ARG_STRING, &options.slurm,
         "Submit it to Slurm as N jobs and a merge", "N"},
        {"sbatch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.sbatch,
         "Options for sbatch, such as '--time=30'", "OPTIONS"},
        {"table", 0, 0, G_OPTION_ARG_NONE, &options.table,
         "Print every row and finding, however many", NULL},
        {"brief", 0, 0, G_OPTION_ARG_NONE, &options.brief,
         "Print only the answer, and leave the warnings to the report", NULL},
        json_flag(&options.json),
        png_flag(&options.png),
        pdf_flag(&options.pdf),
        {0},
    };
    if (argc == 1)
        return bad_input(error, "sweep needs a script or some flags, as in: poolbench sweep quick");
    g_autoptr(request) flags = command_parse_settings(self, own, 0, 1, &argc, &argv, error);
    if (!flags || !read_part(&options, error))
        return false;
    const char *script = argc > 1 ? argv[1] : NULL;
    options.name = name_of(script);
    if (!options.out)
        options.out = g_build_filename("out", options.name, NULL);

    g_autoptr(GPtrArray) cases = read_cases(script, flags, error);
    if (!cases)
        return false;
    g_autoptr(harness) shared = harness_open(error);
    if (shared)
        shared->elsewhere = options.slurm != NULL;
    g_autoptr(sweep_plan) plan = shared ? sweep_plan_new(shared, cases, error) : NULL;
    return plan && carry_out(shared, plan, &options, error);
}

const command sweep_command = {
    .name = "sweep",
    .operands = "[FILE|NAME] --out DIR",
    .summary = "measure every combination of settings, then plot and report",
    .example = "poolbench sweep quick --out out/quick\n"
               "poolbench sweep --pool faithful,fast --core '1..4x times 2' --out out/cores\n"
               "poolbench sweep shop.yaml --pools.web.max 10..40 --resources.db 8,16",
    .common = "out dry-run pool core max capacity rate cpu block repeat title table json",
    .note = "Any setting takes a list (1,2,4) or a range (1..4).",
    .run = sweep,
};
