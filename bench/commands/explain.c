#include "bench/commands/flags.h"
#include "bench/explain/transcript.h"
#include "bench/pools/libtpe.h"
#include "bench/scenario/resolve.h"
#include "bench/settings/single.h"
#include "bench/support/script_file.h"
#include "bench/sweep/defaults.h"

/* The script holds every other setting. */
static const char *const variant_settings[] = {"pool",   "sync",  "counts", "wait",
                                               "growth", "shard", NULL};

static bool choose_variant(const request *asked, tpe_variant *variant, GError **error) {
    settings chosen;
    if (!request_single(asked, 1, &chosen, error))
        return false;
    if (!defaults_apply(&chosen, 1, error))
        return request_locate(asked, error);
    const char *name = settings_text(&chosen, SETTING_POOL);
    if (!pool_is_libtpe(pool_find(name)))
        return bad_input(error, "--pool: explain steps only libtpe's pools, and %s is not one",
                         name);
    scenario resolved = scenario_of(&chosen);
    *variant = libtpe_variant(&resolved.pools[0]);
    return true;
}

static bool explain(const command *self, int argc, char **argv, GError **error) {
    g_autoptr(request) asked =
        command_parse_some_settings(self, variant_settings, 1, &argc, &argv, error);
    tpe_variant variant = {0};
    if (!asked || !choose_variant(asked, &variant, error))
        return false;
    size_t length = 0;
    g_autofree char *text = script_file_read(argv[1], LIMIT_EXPLAIN_BYTES, &length, error);
    g_autoptr(explain_script) script = text ? explain_parse(argv[1], text, length, error) : NULL;
    if (!script)
        return false;

    /* One shard, since the order across several would depend on which CPU submits. */
    variant.node_of_cpu = (const int[]){0};
    variant.cpu_count = 1;
    if (variant.shard == &tpe_shard_node && script->config.queue != TPE_QUEUE_ARRAY &&
        script->config.queue != TPE_QUEUE_LINKED)
        variant.shard = NULL;
    return explain_transcribe(argv[1], script, &variant, stdout, error);
}

const command explain_command = {
    .name = "explain",
    .operands = "FILE",
    .summary = "step a real pool through a script, and show its state after each command",
    .example = "poolbench explain --pool fast script.txt\n"
               "printf '%s\\n' 'pool core=1 max=2 queue=array:1' 'execute a' 'execute b' "
               "'execute c' 'finish a' | poolbench explain -",
    .run = explain,
};
