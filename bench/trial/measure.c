#include "bench/trial/measure.h"

#include "bench/pools/pool.h"
#include "bench/pools/recorder.h"
#include "bench/support/machine_json.h"
#include "bench/trial/allocator.h"
#include "bench/trial/arenas.h"
#include "bench/trial/process_status.h"
#include "bench/trial/profile.h"
#include "bench/trial/supervisor.h"
#include "workloads/clock.h"
#include "workloads/machine/distance.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static bool check_allocator(bool jemalloc, GError **error) {
    const char *wanted = jemalloc ? "jemalloc" : "system", *got = allocator_in_force();
    if (strcmp(wanted, got) == 0)
        return true;
    return failure(error, "asked for the %s allocator but got %s; %s", wanted, got,
                   strcmp(got, "system") == 0 ? "install libjemalloc2, or use --allocator system"
                                              : "unset LD_PRELOAD");
}

static bool drive(const pool_kind *pool, const trial_context *trial, trial_record *record,
                  GError **error) {
    workload_pool driven;
    if (!pool->open(trial, &driven, error))
        return false;
    g_autofree lane_times *times = g_new0(lane_times, workload_lane_count());
    workload_options options = {.context = times,
                                .record = recorder_add,
                                .placement = trial->placement,
                                .cpu_steps_per_ns = trial->cpu_steps_per_ns,
                                .supply =
                                    scenario_supply(trial->scenario, trial->host->usable_cpus),
                                .progress = supervised_progress};
    workload_outcome outcome;
    bool ran = workload_run(trial->workload, &driven, &options, &outcome, error);
    if (ran)
        recorder_finish(trial->workload, &outcome, record);
    if (ran && workload_is_timed(trial->workload))
        recorder_set_times(times, record);
    record->values[METRIC_ALLOCATED] = allocator_allocated_bytes();
    pool->close(&driven, record);
    return ran;
}

static void note_resources(const placement_report *report, double cpu_time_ns,
                           trial_record *record) {
    double *values = record->values;
    process_status self = process_status_of(getpid());
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    values[METRIC_PEAK_RESIDENT] = self.peak_resident_bytes;
    values[METRIC_PEAK_RESERVED] = self.peak_reserved_bytes;
    values[METRIC_CONTEXT_SWITCHES] = usage.ru_nvcsw + usage.ru_nivcsw;
    values[METRIC_STEAL_SHARE] = fmin(report->steal_ns / cpu_time_ns, 1);
    if (report->quota_cpus > 0)
        values[METRIC_THROTTLED] = report->throttled_ns;
}

static bool measure_for_real(const pool_kind *pool, trial_context *trial, trial_record *record,
                             GError **error) {
    placement_spec where = trial->scenario->placement;
    where.memory_bound = arenas_enter;
    int64_t started_ns = clock_now_ns();
    if (!check_allocator(trial->scenario->jemalloc, error))
        return false;
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    g_autoptr(placement) placed = placement_begin(trial->host, &where, error);
    if (!placed)
        return false;
    trial->placement = placed;
    bool ran = drive(pool, trial, record, error);

    placement_report report;
    ran = placement_finish(placed, &report, ran ? error : NULL) && ran;
    if (!record->in_force)
        record->in_force = json_object();
    json_object_set_new(record->in_force, "allocator", json_string(allocator_in_force()));
    json_object_update_new(record->in_force, placement_report_to_json(&report));
    if (arenas_count() > 0)
        json_object_set_new(record->in_force, "arenas", json_integer(arenas_count()));
    if (ran && record->status == TRIAL_OK) {
        double cpus = scenario_supply(trial->scenario, trial->host->usable_cpus).cpus;
        note_resources(&report, (clock_now_ns() - started_ns) * ceil(cpus), record);
        if (cpus > 1)
            record->values[METRIC_CPU_DISTANCE] = cpu_distance_ns(&allowed);
    }
    placement_report_clear(&report);
    return ran;
}

static bool measure(const handover *order, trial_record *record, GError **error) {
    const scenario *whole = &order->whole;
    g_autoptr(machine) host = machine_open(error);
    if (!host)
        return false;
    workload_spec workload = scenario_workload(whole, order->repeat);
    trial_context trial = {.scenario = whole,
                           .pool = &whole->pools[0],
                           .workload = &workload,
                           .host = host,
                           .cpu_steps_per_ns = order->cpu_steps_per_ns};
    if (!whole->simulated)
        return measure_for_real(pool_backend(whole), &trial, record, error);
    if (!profile_machine(whole, host, &trial.modelled, error))
        return false;
    simulated_pool.play(&trial, record);
    return true;
}

trial_record *trial_measure(const handover *order, GError **error) {
    g_autoptr(trial_record) record = record_new();
    g_autoptr(GError) problem = NULL;
    if (measure(order, record, &problem))
        return g_steal_pointer(&record);
    if (status_of(problem) == STATUS_BAD_INPUT) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    /* A failure that the pool has already reported is the cause of this one. */
    bool books = g_error_matches(problem, WORKLOAD_ERROR, WORKLOAD_ERROR_BOOKS);
    if (record->status == TRIAL_OK)
        record_fail(record, books ? TRIAL_BOOKS_FAILED : TRIAL_FAILED, "%s", problem->message);
    return g_steal_pointer(&record);
}
