#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/inspect/show.h"
#include "bench/scenario/resolve.h"
#include "bench/settings/single.h"
#include "bench/support/provenance.h"
#include "bench/sweep/defaults.h"
#include "bench/trial/harness.h"
#include "results/formats/shell.h"
#include "workloads/log/paths.h"

/* NULL if the log cannot be read a second time. */
static char *tune_command_line(const request *flags) {
    const char *log = flags->entries[SETTING_LOG].texts->pdata[0];
    if (g_str_equal(log, "-") || g_str_has_prefix(log, "/dev/"))
        return NULL;
    GString *line = g_string_new("poolbench tune");
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (!flags->entries[id].texts)
            continue;
        g_string_append_printf(line, " --%s", setting_table[id].name);
        shell_append_word(line, flags->entries[id].texts->pdata[0]);
    }
    return g_string_free(line, FALSE);
}

static bool inspect(const command *self, int argc, char **argv, GError **error) {
    gboolean json = FALSE;
    g_autofree char *command_line = command_line_of(argc, argv);
    g_autofree char *out = NULL;
    const GOptionEntry own[] = {page_flag(&out), json_flag(&json), {0}};
    g_autoptr(request) flags = command_parse_log_settings(self, own, &argc, &argv, error);
    g_autoptr(harness) shared = flags ? harness_open(error) : NULL;
    if (!shared)
        return false;
    if ((argc > 1) == (flags->entries[SETTING_LOG].texts != NULL))
        return bad_input(error, "usage: poolbench inspect %s", self->operands);
    g_autofree char *files = g_strjoinv(LOG_PATH_JOINER, argv + 1);
    if (argc > 1)
        request_set(flags, SETTING_LOG, files);
    settings point;
    if (!request_single(flags, shared->host->usable_cpus, &point, error) ||
        !defaults_apply(&point, shared->host->usable_cpus, error))
        return request_locate(flags, error);
    scenario asked = scenario_of(&point);
    const log_findings *found = harness_findings(shared, &asked.log, error);
    if (!found || (out && !page_prepare_folder(out, error)))
        return false;
    if (json)
        print_json(findings_json(found));
    else
        print_text(findings_text(found));
    if (!out)
        return true;
    g_autofree char *tune = tune_command_line(flags);
    g_autoptr(dataset) data = findings_page(found, settings_text(&point, SETTING_LOG), tune);
    return page_write(data, "What a request log shows", command_line, out, error);
}

const command inspect_command = {
    .name = "inspect",
    .operands = "LOG",
    .summary = "show what a request log holds, and what it can be trusted for",
    .example = "poolbench inspect checkout.jtl --out checkout\n"
               "poolbench inspect starved.jtl --log-threads 9 --json",
    .common = "log-threads config log-format log-pattern log-unit out json",
    .run = inspect,
};
