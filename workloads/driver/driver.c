#include "workloads/driver/driver.h"

#include "workloads/driver/shapes/shapes.h"
#include "workloads/driver/stuck.h"
#include "workloads/driver/submitters.h"
#include "workloads/driver/watch.h"

#include <math.h>
#include <sched.h>

static const load_shape *const shapes[] = {
    [LOAD_FLOOD] = &flood_shape,         [LOAD_TREE] = &tree_shape,
    [LOAD_BURST] = &burst_shape,         [LOAD_ROUND_TRIP] = &burst_shape,
    [LOAD_FORK_JOIN] = &fork_join_shape, [LOAD_BATCHES] = &flood_shape,
    [LOAD_RATE] = &open_loop_shape,      [LOAD_CLIENTS] = &closed_loop_shape,
    [LOAD_LOG] = &open_loop_shape,
};

/* Waiting for a burst outlasts a worker's wake-up, so that no pool pays for the waiter's too. */
static gate_patience patience_for(unsigned usable_cpus) {
    cpu_set_t allowed;
    if (usable_cpus == 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        usable_cpus = CPU_COUNT(&allowed);
    return (gate_patience){.spin_ns = usable_cpus == 1 ? 0 : 2000, .yield_ns = 100000};
}

/* By Little's law, for a saturated pool. */
static int64_t round_ns(const workload_spec *spec, const workload_supply *supply) {
    workload_demand demand = workload_demand_of(spec, supply);
    return llround(fmax(spec->clients * 1e9 / workload_capacity_per_s(&demand), 1));
}

static bool prepare(const workload_spec *spec, const workload_pool *pools,
                    const workload_options *options, GError **error) {
    const workload_pool *pool = &pools[0];
    current_run = (run_state){.spec = spec, .pool_count = workload_pool_count(spec)};
    memcpy(current_run.pools, pools, current_run.pool_count * sizeof *pools);
    if (!workload_check(spec, error))
        return false;
    current_run.shape = shapes[spec->load];
    current_run.bare_tasks = spec->task.alloc_bytes == 0 && spec->priorities < 2;
    current_run.plan.works = spec->load == LOAD_LOG || spec->class_count > 0 ||
                             spec->incident.kind == INCIDENT_PAUSE ||
                             !task_spec_is_empty(&spec->task);
    current_run.one_class = workload_class_count(spec) == 1;
    current_run.long_tickets =
        spec->callers.timeout_ns > 0 || spec->callers.retries > 0 || workload_has_calls(spec);
    current_run.plain = spec->class_count == 0 && current_run.one_class &&
                        !current_run.long_tickets && spec->incident.kind == INCIDENT_NONE;
    if (spec->load == LOAD_CLIENTS && pool->unfair)
        current_run.round_ns = round_ns(spec, &options->supply);
    current_run.may_deadlock = pools_call_in_a_circle(spec);
    current_run.plan.patience = patience_for((unsigned)ceil(options->supply.cpus));
    current_run.plan.joins = spec->load == LOAD_FORK_JOIN;
    if (spec->load == LOAD_TREE || spec->load == LOAD_FORK_JOIN) {
        current_run.plan.tree_size = tree_size(spec, pool->capacity, error);
        if (current_run.plan.tree_size == 0)
            return false;
    }
    current_run.body = task_body_new(spec, options->cpu_steps_per_ns, options->placement, error);
    if (!current_run.body)
        return false;

    current_run.lanes = lanes_new(options);
    if (pool->hosted && !workload_is_timed(spec) && current_run.bare_tasks &&
        !spec->task.plugin_path) {
        current_run.hosted = pool->hosted;
        pool->hosted->begin(pool->handle, &current_run.plan);
    }
    return true;
}

static void report_counts(const watch_report *watched, workload_outcome *outcome) {
    book_totals totals = run_totals();
    for (int column = 0; column < BOOK_COLUMNS; column++)
        totals.of[column] -= watched->warmup.of[column];
    outcome->skipped = current_run.skipped;
    totals.of[BOOK_COMPLETED] -= outcome->skipped;
    outcome->offered = books_finished(&totals);
    outcome->completed = totals.of[BOOK_COMPLETED];
    outcome->rejected = totals.of[BOOK_REJECTED];
    outcome->dropped = totals.of[BOOK_DROPPED];
    outcome->failed = MIN(totals.of[BOOK_FAILED], outcome->completed);
    outcome->retries = totals.of[BOOK_RETRIES];
    outcome->caller_ran =
        totals.caller_ran - watched->warmup.caller_ran - current_run.skipped_by_callers;
    outcome->elapsed_ns = watched->drained_ns - watched->from_ns;
    outcome->throughput_per_s = (double)watched->in_window * 1e9 / (double)watched->window_ns;
}

static void report_cpu(const watch_report *watched, workload_outcome *outcome) {
    book_totals all = run_arrival_totals();
    int64_t cpu_ns = watched->cpu_ns;
    for (unsigned i = 0; i < current_run.submitter_count; i++)
        cpu_ns -= pacer_cpu_ns(&current_run.submitters[i].pacing);
    uint64_t unworked = outcome->skipped;
    for (const ledger *each = books_first_ledger(); each; each = each->next)
        unworked += each->attempts_cut_short;
    double tasks = (double)(all.of[BOOK_COMPLETED] - unworked) - watched->done_before;
    outcome->cpu_ns_per_task = tasks > 0 ? (double)MAX(cpu_ns, 0) / tasks : NAN;
}

static void report_timed(workload_supply supply, workload_outcome *outcome) {
    /* No real pool hands a task over for less, so none can be busy all of the time. */
    static const double least_dispatch_ns = 10;
    const workload_spec *spec = current_run.spec;
    int64_t first_due_ns = INT64_MAX;
    request_tally tally = {0};
    uint64_t very_late_tasks = 0;
    double service_ns = 0;
    for (unsigned i = 0; i < current_run.submitter_count; i++) {
        const pacer *pacing = &current_run.submitters[i].pacing;
        if (pacing->tasks == 0)
            continue;
        first_due_ns = MIN(first_due_ns, pacing->first_due_ns);
        very_late_tasks += pacing->very_late_tasks;
        outcome->late_mean_ns += pacing->late_total_ns / (double)outcome->offered;
    }
    outcome->caller_ran = 0;
    for (ledger *each = books_first_ledger(); each; each = each->next) {
        lanes_flush(current_run.lanes, each);
        outcome->caller_ran += each->attempts_caller_ran;
        tally.last_finished_ns = MAX(tally.last_finished_ns, each->tally.last_finished_ns);
        tally.in_window += each->tally.in_window;
        service_ns += (double)each->service_ns / (double)MAX(outcome->completed, 1);
    }
    books_add_up_classes(workload_class_count(spec), outcome);
    outcome->generator_late = very_late_tasks * 20 > outcome->offered;

    /* What a plug-in or a working set costs is known only now. */
    if (spec->task.plugin_path || spec->task.memory.kind != MEMORY_NONE)
        supply.extra_block_ns =
            fmax(service_ns - workload_demand_of(spec, &supply).held_ns[DEMAND_THREADS], 0);
    supply.extra_cpu_ns += least_dispatch_ns;
    workload_conclude(spec, &supply, current_run.window, first_due_ns, tally, outcome);
}

static bool close_books(const watch_report *watched, const workload_options *options,
                        workload_outcome *outcome, GError **error) {
    book_totals totals = run_all_totals();
    if (!books_check(&totals, error))
        return false;
    if (atomic_load(&current_run.abandoned))
        return workload_fail(
            error, WORKLOAD_ERROR_BOOKS,
            "the pool stalled: for seconds it ran nothing although tasks were waiting");
    if (options->longest_queues)
        memcpy(options->longest_queues, watched->longest_queues,
               current_run.pool_count * sizeof *watched->longest_queues);
    if (watched->stuck.verdict == DEADLOCK_FOUND)
        outcome->deadlock = watched->stuck.watch.cycle;
    report_counts(watched, outcome);
    report_cpu(watched, outcome);
    if (workload_is_timed(current_run.spec))
        report_timed(options->supply, outcome);
    return true;
}

bool workload_run(const workload_spec *spec, const workload_pool *pools,
                  const workload_options *options, workload_outcome *outcome, GError **error) {
    *outcome = (workload_outcome){0};
    watch_report watched = {0};
    bool ran = prepare(spec, pools, options, error) && submitters_start(options->placement, error);
    if (ran) {
        watched = watch_run(&outcome->timeline, options->progress);
        submitters_join();
    }
    for (unsigned i = 0; i < current_run.pool_count; i++)
        pools[i].stop(pools[i].handle);
    bool sound = ran && close_books(&watched, options, outcome, error);
    submitters_free();
    books_reset();
    g_aligned_free(current_run.lanes);
    task_body_free(current_run.body);
    return sound;
}
