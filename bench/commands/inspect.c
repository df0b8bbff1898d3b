#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/inspect/show.h"
#include "bench/scenario/resolve.h"
#include "bench/sweep/defaults.h"
#include "bench/trial/harness.h"
#include "workloads/log/paths.h"

static bool inspect(const command *self, int argc, char **argv, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry own[] = {json_flag(&json), {0}};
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
    if (!found)
        return false;
    if (json)
        print_json(findings_json(found));
    else
        print_text(findings_text(found));
    return true;
}

const command inspect_command = {
    .name = "inspect",
    .operands = "LOG",
    .summary = "show what a request log holds, and what it can be trusted for",
    .example = "poolbench inspect checkout.jtl\n"
               "poolbench inspect starved.jtl --log-threads 9 --json",
    .run = inspect,
};
