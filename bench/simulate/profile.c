#include "bench/simulate/profile.h"

#include "bench/sweep/point.h"
#include "bench/trial/trial.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* A smaller allocation costs about a microsecond or less. */
enum { LEAST_PROFILED_BYTES = 16 << 10 };

/* One client on one thread, so that a task never waits for another. */
static settings alone(const settings *point) {
    static const setting_id kept[] = {SETTING_MEMORY,     SETTING_ALLOC,     SETTING_PLUGIN,
                                      SETTING_PLUGIN_ARG, SETTING_ALLOCATOR, SETTING_MEMORY_LIMIT};
    settings made = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        settings_give(&made, kept[i], point->values[kept[i]]);
    settings_give(&made, SETTING_CORE, value_of_number(SETTING_CORE, 1));
    settings_give(&made, SETTING_CLIENTS, value_of_number(SETTING_CLIENTS, 1));
    settings_give(&made, SETTING_WARMUP, value_of_text(SETTING_WARMUP, "0"));
    settings_give(&made, SETTING_DURATION, value_of_text(SETTING_DURATION, "300ms"));
    return made;
}

/* The lognormal whose p99 stands to its mean as the measured one does. */
static distribution shaped(double mean_ns, double p99_over_mean) {
    double z = gsl_cdf_ugaussian_Pinv(0.99);
    double sigma = z - sqrt(fmax(z * z - 2 * log(fmax(p99_over_mean, 1)), 0));
    return (distribution){
        .kind = DISTRIBUTION_LOGNORMAL, .ns = mean_ns, .shape = fmax(sigma, 1e-3)};
}

bool profile_task(const settings *point, model_costs *costs, GError **error) {
    if (!point->values[SETTING_PLUGIN] && settings_form(point, SETTING_MEMORY) == MEMORY_NONE &&
        settings_number(point, SETTING_ALLOC) < LEAST_PROFILED_BYTES)
        return true;
    settings trial = alone(point);
    g_autoptr(lab) shared = lab_open(error);
    if (!shared || point_resolve(shared, &trial, error) != POINT_OK)
        return false;
    g_autoptr(trial_record) record = trial_run(shared, &trial, 0, error);
    if (!record)
        return false;
    if (record->status != TRIAL_OK)
        return failure(error, "cannot profile the task for the simulator: %s", record->cause);

    double whole_ns = record->values[METRIC_SERVICE_MEAN];
    double spread = record->values[METRIC_SERVICE_P99] / whole_ns;
    /* Only a plug-in can block. The client and the worker each slept once for each task. */
    double cpu_ns = record->values[METRIC_CPU_PER_TASK] - 2 * costs->switch_cpu_ns;
    if (!point->values[SETTING_PLUGIN] || cpu_ns > 0.8 * whole_ns)
        cpu_ns = whole_ns;
    costs->extra_cpu = shaped(fmax(cpu_ns, 0), spread);
    costs->extra_block = shaped(whole_ns - costs->extra_cpu.ns, spread);
    return true;
}
