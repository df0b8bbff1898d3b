/* `run` is a sweep of one point whose trials stay in memory; `simulate` is the same in the model.
 */

#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/settings/single.h"
#include "bench/settings/slo.h"
#include "bench/sweep/announce.h"
#include "bench/sweep/describe.h"
#include "bench/verdict/verdict.h"
#include "results/formats/quantity.h"
#include "results/summary.h"

#include <math.h>

/* One failed trial ends the run: the others would most likely fail the same way, as slowly. */
static bool keep_trial(void *data, trial_record *record, GError **error) {
    dataset_add(data, record);
    if (record->status == TRIAL_DEADLOCKED)
        return failure(error, "deadlocked: %s", record->cause);
    return record->status == TRIAL_OK || failure(error, "the trial gave no result (%s): %s",
                                                 trial_status_name(record->status), record->cause);
}

static bool check_latencies(const verdict_figures *figures, const scenario *played,
                            GError **error) {
    g_autoptr(GString) misses = g_string_new(NULL);
    for (unsigned i = 0; i < played->target_count; i++) {
        const scenario_target *target = &played->targets[i];
        double measured = figures->latency_ns[i];
        if (target_is_met(target, measured))
            continue;
        g_string_append_printf(misses, "%sthe target %s is not met: %s%s", misses->len ? "; " : "",
                               target->text,
                               isnan(measured)     ? "nothing was answered"
                               : played->simulated ? "simulated "
                                                   : "measured ",
                               isnan(measured) ? "" : quantity(measured, "ns").text);
    }
    return misses->len == 0 || failure(error, "%s", misses->str);
}

static short_text how_overloaded(const dataset *data, const verdict_figures *figures) {
    double lost = figures->lost_share, failed = figures->failed_share;
    if (failed > 0 && dataset_callers_matter(data, 0))
        return short_format("left %s of requests without an answer",
                            quantity(failed, "share").text);
    return lost > 0 ? short_format("lost %s of tasks", quantity(lost, "share").text)
                    : short_format("falls further behind the longer the load lasts");
}

static void warn_of_few_requests(const dataset *data, const scenario *played) {
    for (unsigned i = 0; i < played->target_count; i++) {
        const scenario_target *target = &played->targets[i];
        part_metric completed = {PART_CLASS, target->class_name, METRIC_COMPLETED};
        double count = dataset_part_estimate(data, 0, completed).median;
        if (target->class_name && count < target_requests_for(target, 1))
            warn("the target %s rests on only %.0f request%s a trial; %s", target->text, count,
                 plural(count),
                 played->log.path ? "a longer log would tell more"
                                  : "give a longer --duration, or use check");
    }
}

static bool check_targets(const dataset *data, const scenario *played, GError **error) {
    verdict_figures figures = figures_of_trials(played->targets, played->target_count, data, 0);
    if (!check_latencies(&figures, played, error))
        return false;
    return played->target_count == 0 || !figures.overloaded ||
           failure(error, "the target %s is not met: the pool is overloaded, and %s",
                   played->targets[0].text, how_overloaded(data, &figures).text);
}

static sweep_plan *plan_one_point(harness *shared, request *flags, GError **error) {
    settings given;
    if (!request_single(flags, shared->host->usable_cpus, &given, error))
        return NULL;
    if (!slo_check(&given, error)) {
        request_locate(flags, error);
        return NULL;
    }
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_ptr_array_add(cases, flags);
    return sweep_plan_new(shared, cases, error);
}

static bool run_one_point(const command *self, bool simulated, int argc, char **argv,
                          GError **error) {
    gboolean json = FALSE;
    const GOptionEntry own[] = {json_flag(&json), {0}};
    g_autoptr(request) flags = command_parse_scenario(self, own, &argc, &argv, error);
    g_autoptr(harness) shared = flags ? harness_open(error) : NULL;
    if (!shared)
        return false;
    if (simulated)
        request_set(flags, SETTING_SIMULATE, "yes");
    g_autoptr(sweep_plan) plan = plan_one_point(shared, flags, error);
    if (!plan)
        return false;

    g_autoptr(dataset) data = dataset_new(plan_describe(shared, plan));
    sweep_runner runner = {shared, plan, data, keep_trial, data, .fills_states = false};
    announce_if_long(&runner, stderr);
    bool measured = runner_run(&runner, error);
    if (json && dataset_trials(data, 0)->len > 0) {
        json_t *result = summary_point_json(data, 0);
        json_object_set_new(result, "synthetic", json_boolean(shared->host->synthetic));
        print_json(result);
    }
    if (!measured)
        return false;
    if (!json)
        print_text(summary_point_text(data, 0));
    print_warnings(data);
    warn_of_few_requests(data, &plan_point(plan, 0)->scenario);
    return check_targets(data, &plan_point(plan, 0)->scenario, error);
}

static bool run(const command *self, int argc, char **argv, GError **error) {
    return run_one_point(self, false, argc, argv, error);
}

const command run_command = {
    .name = "run",
    .operands = "[FILE]",
    .summary = "measure one configuration",
    .example = "poolbench run --core 16 --cpu 100us --block exp:5ms --rate 2000/s\n"
               "poolbench run --pool fast --producers 2 --json\n"
               "poolbench run shop.yaml --pools.web.max 40 --resources.db 16",
    .common = "core max queue capacity pool rate clients log cpu block duration slo json",
    .run = run,
};

static bool simulate(const command *self, int argc, char **argv, GError **error) {
    return run_one_point(self, true, argc, argv, error);
}

const command simulate_command = {
    .name = "simulate",
    .operands = "[FILE]",
    .summary = "predict what run would measure, also on CPUs that are not here",
    .example = "poolbench simulate --core 64 --cpus 16 --cpu 2ms --block exp:8ms --rate 5000/s\n"
               "poolbench simulate --core 2 --block exp:500ms --rate 3/s --duration 24h",
    .common = "core max queue capacity cpus rate clients log cpu block duration slo json",
    .run = simulate,
};
