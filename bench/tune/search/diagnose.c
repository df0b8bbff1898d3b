#include "bench/tune/search/diagnose.h"

#include <math.h>

enum { TASKS_TIMED_ALONE = 100000, MOST_UNITS = 4096, MOST_LOAD_CUTS = 5, MOST_UNIT_STEPS = 8 };

/* A resource this busy, and a target this far above the tasks' own time, leave room to queue. */
static const double comfortable_share = 0.8, comfortable_target = 1.25;
/* So little of the load is near nothing, and it is better to give up some latency. */
static const double least_useful_share = 0.1;

double diagnose_alone_ns(const tune_question *question) {
    const workload_spec *spec = &question->workload;
    const model_costs *costs = &question->host.costs;
    g_autofree histogram *times = g_new0(histogram, 1);
    size_t count = spec->load == LOAD_LOG ? spec->log->count : TASKS_TIMED_ALONE;
    workload_supply supply = model_supply(&question->host, 1);
    for (size_t i = 0; i < count; i++)
        histogram_record(times, (uint64_t)(costs->wake_ns + costs->oversleep_ns +
                                           task_alone_ns(spec, &supply, i)));
    return question_latency_ns(question, times) * question->margin;
}

static bool holds_without_lag(tune_question question) {
    bool lags = question.lag_ns > 0;
    question.lag_ns = 0;
    return lags && size_max(&question).feasible;
}

static bool try_nearest(tune_diagnosis *found, tune_question nearest) {
    tune_sizing sizing = size_max(&nearest);
    if (sizing.feasible) {
        found->nearest = nearest;
        found->nearest_sizing = sizing;
    }
    return sizing.feasible;
}

static bool try_unfixed(tune_diagnosis *found, tune_question question) {
    if (!question.core_fixed && !question.max_fixed && !question.capacity_fixed)
        return false;
    question.core_fixed = question.max_fixed = question.capacity_fixed = false;
    question.least_max = 1;
    question.most_max = MAX(question.most_max, TUNE_MOST_THREADS);
    return try_nearest(found, question);
}

bool diagnose_blames_settings(const tune_question *question) {
    return try_unfixed(&(tune_diagnosis){0}, question_roughly(question));
}

static bool try_looser_target(tune_diagnosis *found, tune_question question, double from_ns) {
    /* Small steps first, since the closest pool is often just short. */
    static const double factors[] = {1.03, 1.15, 1.5, 2, 3, 4, 6, 8, 12, 16};
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        question.limit_ns = rounded_up(from_ns * factors[i]);
        if (try_nearest(found, question))
            return true;
    }
    return false;
}

/* Cuts the load until it is carried, narrows that down roughly, and settles it in full. */
static void try_less_load(tune_diagnosis *found, tune_question question) {
    const double further_cut = 0.4, precision = 1.05;
    tune_question rough = question_roughly(&question);
    double holds = 0, fails = question.load * fmin(1, found->units / found->needed_units);
    for (int cuts = 0; holds == 0 ? cuts <= MOST_LOAD_CUTS : fails > precision * holds; cuts++) {
        rough.load =
            holds > 0 ? sqrt(fails * holds) : fails * (cuts == 0 ? comfortable_share : further_cut);
        *(size_max(&rough).feasible ? &holds : &fails) = rough.load;
    }
    question.load = holds;
    for (int cuts = 0; holds > 0 && cuts <= MOST_LOAD_CUTS && !try_nearest(found, question); cuts++)
        question.load /= precision;
}

static unsigned enough_units(tune_question question, const tune_diagnosis *found) {
    if (found->resource != DEMAND_CPU && found->resource != DEMAND_DOWNSTREAM)
        return 0;
    double least = floor(fmax(found->units, found->needed_units)) + 1;
    unsigned units = (unsigned)fmin(least, MOST_UNITS);
    /* Each step is a tenth larger than the last. */
    for (int tries = 0; tries < MOST_UNIT_STEPS && units < MOST_UNITS;
         tries++, units += 1 + units * tries / 10) {
        if (found->resource == DEMAND_CPU)
            question.host = (model_machine){.cpus = units, .costs = question.host.costs};
        else
            question.workload.task.downstream_slots = units;
        if (size_max(&question).feasible)
            return units;
    }
    return 0;
}

tune_diagnosis diagnose(const tune_question *question, const tune_sizing *closest) {
    workload_demand demand = question_demand(question, question->most_max);
    demand_resource scarcest = workload_bottleneck(&demand, DEMAND_THREADS);
    tune_diagnosis found = {
        .alone_ns = diagnose_alone_ns(question),
        .resource = scarcest,
        .units = demand.units[scarcest],
        .needed_units =
            question_rate_per_s(question) * question->load * demand.held_ns[scarcest] / 1e9,
    };
    if (found.alone_ns > question->limit_ns) {
        found.obstacle = OBSTACLE_TASK;
        bool carries_load = !closest->prediction.overloaded && found.needed_units < found.units;
        if (!try_looser_target(&found, *question,
                               carries_load ? closest->prediction.latency_ns : found.alone_ns)) {
            tune_question looser = *question;
            looser.limit_ns = rounded_up(comfortable_target * found.alone_ns);
            found.resource_is_short = true;
            found.enough_units = enough_units(looser, &found);
            try_less_load(&found, looser);
        }
    } else if (holds_without_lag(*question)) {
        found.obstacle = OBSTACLE_SCHEDULER;
        try_looser_target(&found, *question,
                          fmax(closest->prediction.latency_ns, question->limit_ns));
    } else if (try_unfixed(&found, *question)) {
        found.obstacle = OBSTACLE_SETTINGS;
    } else {
        found.obstacle = OBSTACLE_RESOURCE;
        found.resource_is_short = true;
        found.enough_units = enough_units(*question, &found);
        try_less_load(&found, *question);
    }
    tune_question bearable = *question;
    bearable.load *= fmin(1, comfortable_share * found.units / found.needed_units);
    if (found.nearest.load < least_useful_share * bearable.load)
        try_looser_target(&found, bearable, fmax(found.alone_ns, question->limit_ns));
    size_core(&found.nearest, &found.nearest_sizing);
    return found;
}
