#include "workloads/model/run_length.h"

#include <math.h>

enum {
    /* In units of a load's memory. After two, 2% of an exponential's start is left. */
    WARMUP_MEMORIES = 2,
    MOST_SETTLING_MEMORIES = 3,
    FEWEST_MEMORIES = 4,
    MOST_MEMORIES = 10,
    /* A random count of this many is good to 3%. */
    ENOUGH_TASKS = 1000,
    FEWEST_ARRIVALS = 20,
    /* Sleeps keep their period, so a few whole waves give their rate. Work drifts, and needs more.
     */
    FEWEST_WAVES_OF_WORK = 10,
    /* With this many waves in the window, one more or less is 2%. */
    COUNTLESS_WAVES = 50,
    /* In units of the mean wait. Nothing overtakes in the drain, which flatters the last round. */
    WARMUP_ROUNDS = 2,
    FEWEST_ROUNDS = 8,
    MOST_AWAITED_PRIORITIES = 10,
    /* In units of the time for which a request is retried. The last ones meet no new arrivals. */
    FEWEST_RETRY_SPANS = 6,
    /* The time after an incident, in units of its length or of a caller's patience. */
    FEWEST_INCIDENTS = 6,
    MOST_INCIDENTS = 48,
};

/* Waiting for tasks rarer than this would make a heavy tail's run endless. */
static const double rare = 1e-4;

/* Callers and rare classes lengthen a run only so far. */
static const run_length most_for_scenario = {10e9, 20e9};

/* The load as it will be once it has settled. */
typedef struct {
    workload_demand demand;
    bool saturated;
    double per_s;    /* completions */
    double task_ns;  /* on its thread, which is longer than alone if tasks share CPUs */
    double think_ns; /* of a client */
    /* The mean length of the task (and think time) that is under way at a random moment: about
     * how long the load remembers its start. */
    double memory_ns;
    double enough_tasks;
    bool regular; /* tasks and think times do not vary */
} steady_state;

static double length_biased_ns(double mean_ns, double variance) {
    return mean_ns > 0 ? mean_ns + variance / mean_ns : 0;
}

static steady_state steady_state_of(const workload_spec *spec, const workload_supply *supply) {
    steady_state state = {.demand = workload_demand_of(spec, supply)};
    const double *held_ns = state.demand.held_ns, *units = state.demand.units;
    double alone_ns = state.demand.alone_ns, think_variance = 0;
    if (spec->load == LOAD_CLIENTS) {
        state.think_ns = distribution_mean_ns(&spec->think);
        think_variance = distribution_variance(&spec->think, rare);
    }
    double wanted_per_s = spec->load == LOAD_RATE
                              ? workload_offered_per_s(spec, &state.demand)
                              : workload_most_unfinished(spec) * 1e9 / (alone_ns + state.think_ns);
    state.per_s = fmin(wanted_per_s, workload_capacity_per_s(&state.demand));
    state.saturated = state.per_s < wanted_per_s;

    double sharing = fmin(units[DEMAND_THREADS],
                          workload_most_unfinished(spec) -
                              (state.think_ns > 0 ? state.per_s * state.think_ns / 1e9 : 0));
    state.task_ns = alone_ns;
    if (state.saturated && isfinite(sharing))
        state.task_ns = fmax(alone_ns, sharing * held_ns[DEMAND_CPU] / units[DEMAND_CPU]);

    double variance = workload_variance(spec, rare);
    state.memory_ns = length_biased_ns(alone_ns, variance) * state.task_ns / fmax(alone_ns, 1) +
                      length_biased_ns(state.think_ns, think_variance);
    /* The pace of a load that waits for its tasks is as uneven as they are. */
    bool paced_by_tasks = state.saturated || spec->load != LOAD_RATE;
    double spread = (variance + think_variance) / pow(fmax(alone_ns + state.think_ns, 1), 2);
    state.enough_tasks = ENOUGH_TASKS * (paced_by_tasks ? fmax(spread, 1) : 1);
    state.regular = variance + think_variance == 0;
    return state;
}

/* Equal tasks that start together end together. This is the period of those waves, or 0. */
static double wave_ns(const workload_spec *spec, const steady_state *state) {
    if (spec->load == LOAD_RATE && !state->saturated)
        return spec->arrival.kind == ARRIVAL_EVEN ? 1e9 / state->per_s : 0;
    if (!state->regular)
        return 0;
    if (!state->saturated)
        return state->task_ns + state->think_ns;
    demand_resource scarcest = workload_bottleneck(&state->demand, DEMAND_THREADS);
    bool queues = scarcest != DEMAND_THREADS && scarcest != DEMAND_CPU;
    double turn_ns = queues ? state->demand.held_ns[scarcest] : state->task_ns;
    if (spec->load != LOAD_BURST)
        return turn_ns;
    double at_once = state->demand.units[queues ? scarcest : DEMAND_THREADS];
    return state->task_ns + (fmax(ceil(workload_most_unfinished(spec) / at_once), 1) - 1) * turn_ns;
}

/* A queue that is busy a share r of the time takes about 1 / (1 - r)^2 turns to settle. */
static double settling_ns(const workload_spec *spec, const steady_state *state) {
    if (spec->load != LOAD_RATE || state->saturated || spec->arrival.kind == ARRIVAL_EVEN)
        return 0;
    double capacity_per_s = workload_capacity_per_s(&state->demand);
    double busy = state->per_s / capacity_per_s;
    return fmin(busy * 1e9 / capacity_per_s / pow(1 - busy, 2),
                MOST_SETTLING_MEMORIES * state->memory_ns);
}

static double whole(double ns, double unit_ns) {
    return ceil(ns / unit_ns - 1e-9) * unit_ns;
}

/* To two digits. */
static double tidy(double ns) {
    return ns > 0 ? whole(ns, pow(10, floor(log10(ns)) - 1)) : 0;
}

/* Any stretch of whole periods is as good as another, so the warm-up need only see the first burst
 * through, and not the quiet time after it. */
static run_length fit_bursts(const arrival_spec *arrivals, const steady_state *state,
                             run_length length) {
    double period_ns = (double)arrivals->period_ns;
    double work_ns = period_ns * state->per_s / workload_capacity_per_s(&state->demand);
    double first_ns =
        fmax((double)arrivals->burst_ns, work_ns) + WARMUP_MEMORIES * state->memory_ns;
    return (run_length){fmax(length.warmup_ns, fmin(tidy(first_ns), period_ns)),
                        whole(length.duration_ns, period_ns)};
}

/* The window holds whole waves, and its edges fall between two. */
static run_length fit_waves(double period_ns, const steady_state *state, run_length length) {
    const double *held_ns = state->demand.held_ns;
    bool works = 2 * held_ns[DEMAND_CPU] > state->demand.alone_ns ||
                 workload_bottleneck(&state->demand, DEMAND_THREADS) == DEMAND_CPU;
    double duration_ns =
        fmax(length.duration_ns, works ? FEWEST_WAVES_OF_WORK * state->task_ns : 0);
    double half_ns = state->task_ns > 0 ? fmin(period_ns, state->task_ns) / 2 : period_ns / 2;
    double first_ns = state->task_ns + half_ns;
    return (run_length){first_ns + whole(fmax(length.warmup_ns - first_ns, 0), period_ns),
                        whole(duration_ns, period_ns)};
}

/* Retries must be under way, and a backlog that grows must be long enough for callers to give up.
 */
static run_length length_for_callers(const workload_spec *spec, const steady_state *state) {
    static const double few = 0.01;
    double timeout_ns = (double)spec->callers.timeout_ns;
    bool times_out =
        timeout_ns > 0 && (state->saturated || workload_longest_ns(spec, few) > timeout_ns);
    double span_ns =
        workload_retry_span_ns(spec) - (times_out ? 0 : spec->callers.retries * timeout_ns);
    double excess_per_s = workload_offered_per_s(spec, &state->demand) - state->per_s;
    double filling_ns = excess_per_s > 0 ? timeout_ns * state->per_s / excess_per_s : 0;
    return (run_length){filling_ns + span_ns, FEWEST_RETRY_SPANS * span_ns};
}

static double rarest_class_ns(const workload_spec *spec, const steady_state *state) {
    double per_s = fmax(workload_offered_per_s(spec, &state->demand), state->per_s), share = 1;
    for (unsigned i = 0; i < spec->class_count; i++)
        if (spec->classes[i].share > 0)
            share = fmin(share, spec->classes[i].share);
    return share < 1 ? FEWEST_ARRIVALS * 1e9 / (share * per_s) : 0;
}

/* How long it takes to work off what the incident leaves, if nothing is refused or retried. */
static double catching_up_ns(const workload_spec *spec, const steady_state *state) {
    const incident_spec *incident = &spec->incident;
    if (spec->load != LOAD_RATE || state->saturated)
        return 0;
    double busy = state->per_s / workload_capacity_per_s(&state->demand);
    double excess = incident->kind == INCIDENT_SURGE  ? busy * incident->factor - 1
                    : incident->kind == INCIDENT_SLOW ? busy - 1 / incident->factor
                                                      : busy;
    return excess > 0 ? (double)incident->for_ns * excess / (1 - busy) : 0;
}

/* A failed share is of the whole run, so the pools that a sweep compares need runs of one length.
 * It doubles only for a service that is too full to catch up in half of it. */
double run_length_after_incident(const workload_spec *spec, const workload_supply *supply,
                                 double least_ns) {
    steady_state state = steady_state_of(spec, supply);
    double patience_ns = workload_retry_span_ns(spec) + (double)spec->callers.timeout_ns;
    double unit_ns = fmax((double)spec->incident.for_ns, patience_ns);
    double after_ns = fmax(FEWEST_INCIDENTS * unit_ns, least_ns);
    double wanted_ns = spec->callers.timeout_ns > 0 ? 2 * catching_up_ns(spec, &state) : 0;
    while (after_ns < fmin(wanted_ns, MOST_INCIDENTS * unit_ns))
        after_ns *= 2;
    return after_ns;
}

static run_length length_for_scenario(const workload_spec *spec, const steady_state *state,
                                      run_length least) {
    run_length wanted = length_for_callers(spec, state);
    double warmup_ns = fmin(wanted.warmup_ns, most_for_scenario.warmup_ns);
    double duration_ns =
        fmin(fmax(wanted.duration_ns, rarest_class_ns(spec, state)), most_for_scenario.duration_ns);
    return (run_length){fmax(least.warmup_ns, tidy(warmup_ns)),
                        fmax(least.duration_ns, tidy(duration_ns))};
}

run_length run_length_for(const workload_spec *spec, const workload_supply *supply,
                          run_length least) {
    steady_state state = steady_state_of(spec, supply);
    least = length_for_scenario(spec, &state, least);
    double period_ns = wave_ns(spec, &state);
    double warmup_ns = WARMUP_MEMORIES * state.memory_ns + settling_ns(spec, &state);
    double duration_ns = FEWEST_MEMORIES * state.memory_ns;
    if (period_ns == 0 || !state.regular)
        duration_ns = fmax(duration_ns, fmin(state.enough_tasks * 1e9 / state.per_s,
                                             MOST_MEMORIES * state.memory_ns));
    if (spec->load == LOAD_RATE)
        duration_ns =
            fmax(duration_ns, FEWEST_ARRIVALS * 1e9 / workload_offered_per_s(spec, &state.demand));

    run_length length = {fmax(least.warmup_ns, tidy(warmup_ns)),
                         fmax(least.duration_ns, tidy(duration_ns))};
    if (spec->load == LOAD_RATE && spec->arrival.kind == ARRIVAL_BURSTS)
        return fit_bursts(&spec->arrival, &state, length);
    if (period_ns * COUNTLESS_WAVES <= length.duration_ns)
        return length;
    if (spec->load == LOAD_RATE && !state.saturated)
        return (run_length){length.warmup_ns, whole(length.duration_ns, period_ns)};
    /* Without chance, the start is forgotten as soon as every task has been round once. */
    return fit_waves(
        period_ns, &state,
        (run_length){fmax(least.warmup_ns, state.memory_ns), fmax(least.duration_ns, duration_ns)});
}

run_length run_length_out_of_order(const workload_spec *spec, const workload_supply *supply,
                                   size_t capacity, run_length least) {
    steady_state state = steady_state_of(spec, supply);
    if (spec->load != LOAD_CLIENTS || !state.saturated)
        return least;
    double waiting = spec->clients - state.per_s * (state.task_ns + state.think_ns) / 1e9;
    /* The queue fills with the last of n priorities, which then waits n times the mean. */
    double stretch = CLAMP(spec->priorities, 2, MOST_AWAITED_PRIORITIES) / 2.0;
    double round_ns = stretch * fmin(waiting, (double)capacity) * 1e9 / state.per_s;
    return (run_length){fmax(least.warmup_ns, tidy(WARMUP_ROUNDS * round_ns)),
                        fmax(least.duration_ns, tidy(FEWEST_ROUNDS * round_ns))};
}
