#include "workloads/model/outcome.h"

#include <math.h>

static bool backlog_grew(const workload_spec *spec, const workload_outcome *outcome) {
    /* Growth is judged by quarters, and within a quarter a burst must have had time to drain. */
    if (spec->load == LOAD_RATE && spec->arrival.kind == ARRIVAL_BURSTS &&
        spec->duration_ns / 4 < spec->arrival.period_ns)
        return false;
    /* When producers run what does not fit, the backlog builds up in them and not in the queue. */
    static const double scheduling_ns = 10e6; /* a lateness that a busy machine alone can cause */
    bool callers_fell_behind =
        spec->load != LOAD_CLIENTS && outcome->caller_ran * 1000 > outcome->offered &&
        outcome->late_mean_ns > MAX((double)outcome->timeline.duration_ns / 100, scheduling_ns);
    return callers_fell_behind || timeline_backlog_grows(&outcome->timeline);
}

void request_counts_add(request_counts *sum, const request_counts *more) {
    sum->requests += more->requests;
    sum->attempts += more->attempts;
    sum->unanswered += more->unanswered;
    sum->timed_out += more->timed_out;
    sum->in_window += more->in_window;
}

void task_counts_add(task_counts *sum, const task_counts *more) {
    sum->offered += more->offered;
    sum->completed += more->completed;
    sum->rejected += more->rejected;
    sum->dropped += more->dropped;
    sum->caller_ran += more->caller_ran;
    sum->failed += more->failed;
    sum->cut_short += more->cut_short;
    sum->in_window += more->in_window;
}

/* A log's rates are over its whole replay. */
static void set_rates(const workload_spec *spec, double over_ns, part_outcome *part) {
    const request_counts *callers = &part->callers;
    bool whole = spec->load == LOAD_LOG;
    uint64_t completions =
        whole ? part->tasks.completed - part->tasks.cut_short : part->tasks.in_window;
    uint64_t answers = whole ? callers->requests - callers->unanswered : callers->in_window;
    part->throughput_per_s = (double)completions * 1e9 / over_ns;
    part->goodput_per_s = (double)answers * 1e9 / over_ns;
    part->failed_share = (double)callers->unanswered / (double)MAX(callers->requests, 1);
}

static void conclude_parts(const workload_spec *spec, double over_ns, workload_outcome *outcome) {
    for (unsigned i = 0; i < workload_class_count(spec); i++) {
        part_outcome *one = &outcome->classes[i],
                     *pool = &outcome->pools[workload_pool_of(spec, i)];
        set_rates(spec, over_ns, one);
        task_counts_add(&pool->tasks, &one->tasks);
        request_counts_add(&pool->callers, &one->callers);
        request_counts_add(&outcome->callers, &one->callers);
    }
    for (unsigned i = 0; i < workload_pool_count(spec); i++)
        set_rates(spec, over_ns, &outcome->pools[i]);
}

void workload_conclude(const workload_spec *spec, const workload_supply *supply,
                       request_window window, int64_t first_due_ns, request_tally tally,
                       workload_outcome *outcome) {
    int64_t window_ns = MAX(window.end_ns - window.start_ns, 1);
    if (tally.last_finished_ns > first_due_ns)
        outcome->elapsed_ns = tally.last_finished_ns - first_due_ns;
    double over_ns = (double)MAX(spec->load == LOAD_LOG ? outcome->elapsed_ns : 0, window_ns);
    conclude_parts(spec, over_ns, outcome);
    part_outcome all = {.tasks = {.completed = outcome->completed, .in_window = tally.in_window},
                        .callers = outcome->callers};
    all.tasks.cut_short = outcome->pools[0].tasks.cut_short; /* for a log, which has one pool */
    set_rates(spec, over_ns, &all);
    outcome->throughput_per_s = all.throughput_per_s;
    outcome->goodput_per_s = all.goodput_per_s;
    outcome->failed_share = all.failed_share;
    bool exceeds = workload_is_timed(spec) && workload_exceeds(spec, supply);
    outcome->recovery_ns = spec->incident.kind == INCIDENT_NONE
                               ? NAN
                               : recovery_ns(spec, exceeds, &outcome->recovery, &outcome->timeline);
    outcome->overloaded = workload_is_timed(spec) &&
                          ((outcome->rejected + outcome->dropped) * 1000 > outcome->offered ||
                           outcome->callers.unanswered * 1000 > outcome->callers.requests ||
                           backlog_grew(spec, outcome) || exceeds);
}
