#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/support/provenance.h"
#include "bench/tune/output/records.h"
#include "bench/tune/output/show.h"
#include "plots/plots.h"
#include "results/folder.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Before the work, so that a minute of it is not lost. */
static bool prepare_folder(const char *path, GError **error) {
    if (g_mkdir_with_parents(path, 0777) != 0 || access(path, W_OK) != 0)
        return bad_input(error, "--out: cannot write to %s: %s", path, g_strerror(errno));
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (folder && g_dir_read_name(folder))
        return bad_input(error, "--out: %s is not empty; choose another folder", path);
    return folder;
}

static bool write_folder(const tune_job *job, const tune_answer *answer, const char *path,
                         const char *command_line, GError **error) {
    g_autoptr(dataset) data = records_of_answer(job, answer, error);
    if (!data)
        return false;
    data->manifest->command = g_strdup(command_line);
    if (!data->manifest->title)
        data->manifest->title = g_strdup("Sizing a pool");
    if (!folder_write(path, data, error))
        return false;
    /* From the stored records, so that `plot` draws the same bytes. */
    g_autoptr(dataset) stored = folder_read(path, error);
    if (!stored || !plots_publish(stored, path, PLOT_SVG, error))
        return false;
    fprintf(stderr, "Report: %s/report.html\n", path);
    return true;
}

static void warn_of_noise(const tune_job *job, const tune_answer *answer) {
    const tune_evidence *evidence = answer->closest ? answer->closest : answer->shown;
    if (!evidence || evidence->runs->len == 0 || answer->kind == ANSWER_CONFIRMED)
        return;
    g_autoptr(dataset) runs = records_of_point(job, &evidence->real, evidence->runs);
    print_warnings(runs);
}

static bool run(const command *self, int argc, char **argv, GError **error) {
    g_autofree char *command_line = command_line_of(argc, argv);
    g_autofree char *out = NULL;
    gboolean json = FALSE;
    const GOptionEntry own[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the records and a report here", "DIR"},
        json_flag(&json),
        {0}};
    g_autoptr(request) flags = command_parse_settings(self, own, 0, 0, &argc, &argv, error);
    g_autoptr(harness) shared = flags ? harness_open(error) : NULL;
    g_autoptr(tune_job) job = shared ? job_open(shared, flags, error) : NULL;
    if (!job || (out && !prepare_folder(out, error)))
        return false;

    g_auto(tune_answer) answer = {0};
    bool answered = answer_job(job, &answer, error);
    progress_clear(&job->bar);
    if (!answered)
        return false;
    if (json)
        print_json(answer_json(job, &answer));
    else
        print_text(answer_text(job, &answer));
    fflush(stdout);
    warn_of_noise(job, &answer);
    return (!out || write_folder(job, &answer, out, command_line, error)) &&
           answer_is_feasible(&answer);
}

const command tune_command = {
    .name = "tune",
    .operands = "",
    .summary = "recommend core, max and capacity for a latency target, and prove them",
    .example = "poolbench tune --cpu 300us --block exp:8ms --rate 2000/s --slo p99=60ms\n"
               "poolbench tune --log checkout.jtl --cpu-share 10% --slo p99=2s --out sizing",
    .chooses = "core max capacity duration warmup repeat",
    .run = run,
};
