/* `run` is a sweep of one point whose trials stay in memory; `simulate` is the same in the model.
 */

#include "bench/commands/flags.h"
#include "bench/commands/output.h"
#include "bench/settings/slo.h"
#include "bench/sweep/announce.h"
#include "bench/sweep/describe.h"
#include "results/formats/quantity.h"
#include "results/summary.h"

/* One failed trial ends the run: the others would most likely fail the same way, as slowly. */
static bool keep_trial(void *data, trial_record *record, GError **error) {
    dataset_add(data, record);
    return record->status == TRIAL_OK || failure(error, "the trial gave no result (%s): %s",
                                                 trial_status_name(record->status), record->cause);
}

static bool check_target(const dataset *data, const settings *whole, GError **error) {
    if (!whole->values[SETTING_SLO])
        return true;
    metric_id metric = slo_metric(whole);
    double measured = dataset_estimate(data, 0, metric).median;
    double lost = dataset_estimate(data, 0, METRIC_LOST_SHARE).median;
    if (!(measured <= settings_number(whole, SETTING_SLO)))
        return failure(error, "the target %s is not met: measured %s",
                       settings_text(whole, SETTING_SLO), quantity(measured, "ns").text);
    if (!dataset_outcome(data, 0).overloaded)
        return true;
    short_text how = lost > 0 ? short_format("lost %s of tasks", quantity(lost, "share").text)
                              : short_format("falls further behind the longer the load lasts");
    return failure(error, "the target %s is not met: the pool is overloaded, and %s",
                   settings_text(whole, SETTING_SLO), how.text);
}

static sweep_plan *plan_one_point(harness *shared, request *flags, GError **error) {
    settings given;
    if (!request_single(flags, shared->host->usable_cpus, &given, error) ||
        !slo_check(&given, error))
        return NULL;
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_ptr_array_add(cases, flags);
    return sweep_plan_new(shared, cases, error);
}

static bool run_one_point(const command *self, bool simulated, int argc, char **argv,
                          GError **error) {
    gboolean json = FALSE;
    const GOptionEntry own[] = {json_flag(&json), {0}};
    g_autoptr(request) flags = command_parse_settings(self, own, 0, 0, &argc, &argv, error);
    g_autoptr(harness) shared = flags ? harness_open(error) : NULL;
    if (!shared)
        return false;
    warn_of_unused_targets(self, flags, true);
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
    return check_target(data, &plan->whole, error);
}

static bool run(const command *self, int argc, char **argv, GError **error) {
    return run_one_point(self, false, argc, argv, error);
}

const command run_command = {
    .name = "run",
    .operands = "",
    .summary = "measure one configuration",
    .example = "poolbench run --core 16 --cpu 100us --block exp:5ms --rate 2000/s\n"
               "poolbench run --pool fast --producers 2 --json",
    .run = run,
};

static bool simulate(const command *self, int argc, char **argv, GError **error) {
    return run_one_point(self, true, argc, argv, error);
}

const command simulate_command = {
    .name = "simulate",
    .operands = "",
    .summary = "predict what run would measure, also on CPUs that are not here",
    .example = "poolbench simulate --core 64 --cpus 16 --cpu 2ms --block exp:8ms --rate 5000/s\n"
               "poolbench simulate --core 2 --block exp:500ms --rate 3/s --duration 24h",
    .run = simulate,
};
