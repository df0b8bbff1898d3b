#include "bench/tune/search/diagnose.h"

#include "workloads/model/generator.h"

#include <math.h>

enum { TASKS_TIMED_ALONE = 100000, MOST_UNITS = 4096, MOST_LOAD_CUTS = 5 };

static double latency_alone_ns(const tune_question *question) {
    const workload_spec *spec = &question->workload;
    const model_costs *costs = &question->host.costs;
    g_autofree histogram *times = g_new0(histogram, 1);
    size_t count = spec->load == LOAD_LOG ? spec->log->count : TASKS_TIMED_ALONE;
    double added_ns = costs->wake_ns + costs->oversleep_ns +
                      distribution_mean_ns(&costs->extra_cpu) +
                      distribution_mean_ns(&costs->extra_block);
    for (size_t i = 0; i < count; i++) {
        task_costs task = generate_costs(spec, i);
        double work_ns = (double)(task.cpu_ns + task.lock_ns) * (1 + costs->slowdown);
        histogram_record(times,
                         (uint64_t)(added_ns + work_ns) + task.downstream_ns + task.block_ns);
    }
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

static bool try_unfixed(tune_diagnosis *found, tune_question question, unsigned most_max) {
    if (!question.core_fixed && !question.max_fixed && !question.capacity_fixed)
        return false;
    question.core_fixed = question.max_fixed = question.capacity_fixed = false;
    question.least_max = 1;
    question.most_max = most_max;
    return try_nearest(found, question);
}

static bool try_looser_target(tune_diagnosis *found, tune_question question, double from_ns) {
    static const double factors[] = {1.03, 1.15, 1.5, 2, 3, 4, 6, 8, 12, 16};
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        question.limit_ns = rounded_up(from_ns * factors[i]);
        if (try_nearest(found, question))
            return true;
    }
    return false;
}

static void try_less_load(tune_diagnosis *found, tune_question question) {
    double fails = question.load * fmin(1, found->units / found->needed_units);
    for (int tries = 0;; tries++, fails = question.load) {
        question.load = fails * (tries == 0 ? 0.8 : 0.4);
        if (try_nearest(found, question))
            break;
        if (tries == MOST_LOAD_CUTS)
            return;
    }
    while (fails > 1.06 * found->nearest.load) {
        question.load = sqrt(fails * found->nearest.load);
        if (!try_nearest(found, question))
            fails = question.load;
    }
}

static unsigned enough_units(tune_question question, const tune_diagnosis *found) {
    if (found->resource != RESOURCE_CPU && found->resource != RESOURCE_DOWNSTREAM)
        return 0;
    double least = floor(fmax(found->units, found->needed_units)) + 1;
    unsigned units = (unsigned)fmin(least, MOST_UNITS);
    for (int tries = 0; tries < 8 && units < MOST_UNITS; tries++, units += 1 + units * tries / 10) {
        if (found->resource == RESOURCE_CPU)
            question.host = (model_machine){.cpus = units, .costs = question.host.costs};
        else
            question.workload.task.downstream_slots = units;
        if (size_max(&question).feasible)
            return units;
    }
    return 0;
}

tune_diagnosis diagnose(const tune_question *question, const tune_sizing *closest) {
    tune_demand demand = question_demand(question, question->most_max);
    tune_resource scarcest = demand_scarcest(&demand, RESOURCE_THREADS);
    tune_diagnosis found = {
        .alone_ns = latency_alone_ns(question),
        .resource = scarcest,
        .units = demand.units[scarcest],
        .needed_units =
            question_rate_per_s(question) * question->load * demand.held_ns[scarcest] / 1e9,
    };
    if (found.alone_ns > question->limit_ns) {
        found.obstacle = OBSTACLE_TASK;
        bool carries_load = !closest->forecast.overloaded && found.needed_units < found.units;
        if (!try_looser_target(&found, *question,
                               carries_load ? closest->forecast.latency_ns : found.alone_ns)) {
            tune_question looser = *question;
            looser.limit_ns = rounded_up(1.25 * found.alone_ns);
            found.resource_is_short = true;
            found.enough_units = enough_units(looser, &found);
            try_less_load(&found, looser);
        }
    } else if (holds_without_lag(*question)) {
        found.obstacle = OBSTACLE_SCHEDULER;
        try_looser_target(&found, *question,
                          fmax(closest->forecast.latency_ns, question->limit_ns));
    } else if (try_unfixed(&found, *question, MAX(question->most_max, TUNE_MOST_THREADS))) {
        found.obstacle = OBSTACLE_SETTINGS;
    } else {
        found.obstacle = OBSTACLE_RESOURCE;
        found.resource_is_short = true;
        found.enough_units = enough_units(*question, &found);
        try_less_load(&found, *question);
    }
    /* So little load is near nothing: give up some latency instead. */
    tune_question bearable = *question;
    bearable.load *= fmin(1, 0.8 * found.units / found.needed_units);
    if (found.nearest.load < 0.1 * bearable.load)
        try_looser_target(&found, bearable, fmax(found.alone_ns, question->limit_ns));
    size_core(&found.nearest, &found.nearest_sizing);
    return found;
}
