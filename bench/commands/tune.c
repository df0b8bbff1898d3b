#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/support/provenance.h"
#include "bench/tune/output/records.h"
#include "bench/tune/output/show.h"

#include <stdio.h>

static bool write_folder(const tune_job *job, const tune_answer *answer, const char *path,
                         const char *command_line, GError **error) {
    g_autoptr(dataset) data = records_of_answer(job, answer, error);
    return data && page_write(data, "Sizing a pool", command_line, path, error);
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
    g_autoptr(request) flags = command_parse_for_page(self, &out, &json, &argc, &argv, error);
    g_autoptr(harness) shared = flags ? harness_open(error) : NULL;
    g_autoptr(tune_job) job = shared ? job_open(shared, flags, error) : NULL;
    if (!job || (out && !page_prepare_folder(out, error)))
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
    .operands = "[FILE]",
    .summary = "recommend core, max and capacity for latency targets, and prove them",
    .example = "poolbench tune --cpu 300us --block exp:8ms --rate 2000/s --slo p99=60ms\n"
               "poolbench tune --log checkout.jtl --cpu-share 10% --slo p99=2s --out sizing\n"
               "poolbench tune shop.yaml --incident slow:4 --retries 2",
    .chooses = "core max capacity duration warmup repeat",
    .common = "slo rate log log-unit clients cpu block cpu-share cpus-busy config cpus headroom "
              "budget out json",
    .run = run,
};
