#include "bench/check/show.h"
#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/support/provenance.h"

static bool check(const command *self, int argc, char **argv, GError **error) {
    g_autofree char *command_line = command_line_of(argc, argv);
    g_autofree char *out = NULL;
    gboolean json = FALSE;
    g_autoptr(request) flags = command_parse_for_page(self, &out, &json, &argc, &argv, error);
    g_autoptr(harness) shared = flags ? harness_open(error) : NULL;
    if (!shared)
        return false;
    checked_service service;
    g_auto(check_answer) answer = {0};
    if (!service_open(&service, shared, flags, error) ||
        (out && !page_prepare_folder(out, error)) || !answer_check(&service, &answer, error))
        return false;

    g_auto(check_words) words = words_of_check(&service, &answer);
    if (json)
        print_json(check_json(&service, &answer, &words));
    else
        print_text(check_text(&words));
    g_autoptr(dataset) page = out ? check_page(&service, &answer, &words) : NULL;
    return (!page || page_write(page, "Checking a configuration", command_line, out, error)) &&
           answer.ok;
}

const command check_command = {
    .name = "check",
    .operands = "[FILE]",
    .summary = "say whether a configuration meets its targets, and what breaks it",
    .example = "poolbench check --preset tomcat --block exp:40ms --rate 3000/s --slo p99=300ms\n"
               "poolbench check --config server.xml --log access.log --slo p99=500ms\n"
               "poolbench check shop.yaml --incident slow:4 --retries 2 --out checked",
    .chooses = "duration warmup",
    .common = "slo rate log clients cpu block core max capacity preset config timeout retries "
              "incident out json",
    .run = check,
};
