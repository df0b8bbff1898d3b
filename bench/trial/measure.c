#include "bench/trial/measure.h"

#include "bench/pools/pool.h"
#include "bench/pools/recorder.h"
#include "bench/support/machine_json.h"
#include "bench/trial/allocator.h"
#include "bench/trial/arenas.h"
#include "bench/trial/process_status.h"
#include "bench/trial/supervisor.h"
#include "workloads/clock.h"
#include "workloads/machine/cpu_probe.h"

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

static const pool_kind *kind_of(const trial_context *trial, unsigned pool) {
    return pool_find(trial->scenario->pools[pool].kind);
}

static bool may_come_free(const void *pool, unsigned threads) {
    return pool_may_come_free(pool, threads);
}

/* Returns how many it opened. */
static unsigned open_pools(const trial_context *trial, workload_pool *driven, GError **error) {
    unsigned count = 0;
    for (; count < workload_pool_count(trial->workload); count++) {
        trial_context own = *trial;
        own.pool = &trial->scenario->pools[count];
        if (!kind_of(trial, count)->open(&own, &driven[count], error))
            break;
        driven[count].may_come_free = may_come_free;
        driven[count].unfair = kind_of(trial, count)->unfair;
        driven[count].spec = own.pool;
    }
    return count;
}

/* Leaves the record with the sums. */
static void close_pools(const trial_context *trial, const workload_pool *driven, unsigned count,
                        pool_sizes *sizes, trial_record *record) {
    double *values = record->values, largest = 0, started = 0;
    for (unsigned i = 0; i < count; i++) {
        values[METRIC_THREADS_STARTED] = NAN;
        kind_of(trial, i)->close(&driven[i], record);
        largest += sizes[i].largest_pool = values[METRIC_LARGEST_POOL];
        started += sizes[i].threads_started = values[METRIC_THREADS_STARTED];
    }
    values[METRIC_LARGEST_POOL] = largest;
    values[METRIC_THREADS_STARTED] = started;
}

static bool drive(const trial_context *trial, trial_record *record, GError **error) {
    const workload_spec *spec = trial->workload;
    const pool_spec *pools = trial->scenario->pools;
    workload_pool driven[WORKLOAD_MAX_POOLS];
    unsigned count = open_pools(trial, driven, error);
    g_autoptr(recorder) times = recorder_new(spec);
    size_t longest_queues[WORKLOAD_MAX_POOLS] = {0};
    workload_options options = {.context = times,
                                .record = recorder_add,
                                .placement = trial->placement,
                                .cpu_steps_per_ns = trial->cpu_steps_per_ns,
                                .supply =
                                    scenario_supply(trial->scenario, trial->host->usable_cpus),
                                .progress = supervised_progress,
                                .longest_queues = longest_queues};
    workload_outcome outcome;
    bool opened = count == workload_pool_count(spec);
    bool ran = opened && workload_run(spec, driven, &options, &outcome, error);
    for (unsigned i = 0; i < count && !opened; i++)
        driven[i].stop(driven[i].handle);
    record->values[METRIC_ALLOCATED] = allocator_allocated_bytes();
    pool_sizes sizes[WORKLOAD_MAX_POOLS];
    close_pools(trial, driven, count, sizes, record);
    if (!ran || record->status != TRIAL_OK)
        return ran;

    if (outcome.deadlock.length > 0) {
        recorder_set_deadlock(pools, &outcome.deadlock, record);
        return true;
    }
    recorder_finish(spec, &outcome, record);
    for (unsigned i = 0; i < count; i++)
        sizes[i].largest_queue = longest_queues[i];
    if (workload_is_timed(spec))
        recorder_add_parts(spec, &outcome, recorder_set_times(times, record), pools, sizes, record);
    return true;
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

static bool measure_for_real(trial_context *trial, trial_record *record, GError **error) {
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
    bool ran = drive(trial, record, error);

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
        if (cpus > 1) {
            cpu_probe now = cpu_probe_take(&allowed);
            record->values[METRIC_CPU_DISTANCE] = now.distance_ns;
            record->values[METRIC_ISSUE_WIDTH] = now.issue_width;
        }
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
    return measure_for_real(&trial, record, error);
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
