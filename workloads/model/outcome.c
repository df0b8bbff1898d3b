#include "workloads/model/outcome.h"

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

void workload_conclude(const workload_spec *spec, const workload_supply *supply,
                       request_window window, int64_t first_due_ns, request_tally tally,
                       workload_outcome *outcome) {
    int64_t window_ns = MAX(window.end_ns - window.start_ns, 1);
    if (outcome->completed > 0)
        outcome->elapsed_ns = tally.last_finished_ns - first_due_ns;
    outcome->throughput_per_s =
        spec->load == LOAD_LOG
            ? (double)outcome->completed * 1e9 / (double)MAX(outcome->elapsed_ns, window_ns)
            : (double)tally.in_window * 1e9 / (double)window_ns;
    outcome->overloaded = workload_is_timed(spec) &&
                          ((outcome->rejected + outcome->dropped) * 1000 > outcome->offered ||
                           backlog_grew(spec, outcome) || workload_exceeds(spec, supply));
}
