#include "bench/tune/search/diagnose.h"

#include "workloads/model/generator.h"

#include <math.h>

enum { TASKS_TIMED_ALONE = 100000, MOST_UNITS = 4096, MOST_LOAD_CUTS = 5, MOST_UNIT_STEPS = 8 };

/* A resource this busy, and a target this far above the tasks' own time, leave room to queue. */
static const double comfortable_share = 0.8, comfortable_target = 1.25;
/* So little of the load is near nothing, and it is better to give up some latency. */
static const double least_useful_share = 0.1;

/* For one class; for all requests if `class_name` is NULL. The caller frees it. */
static histogram *times_alone(const tune_question *question, const char *class_name,
                              unsigned class_index) {
    workload_spec spec = question->workload;
    g_autofree task_class *classes =
        g_memdup2(spec.classes, spec.class_count * sizeof *spec.classes);
    for (unsigned i = 0; class_name && i < spec.class_count; i++)
        classes[i].share = i == class_index;
    spec.classes = classes;
    const model_costs *costs = &question->host.costs;
    workload_supply supply = model_supply(&question->host, 1);
    size_t count = spec.load == LOAD_LOG
                       ? spec.log->count
                       : (size_t)(TASKS_TIMED_ALONE / workload_demand_of(&spec, &supply).tasks);
    histogram *times = g_new0(histogram, 1);
    for (size_t i = 0; i < count; i++)
        if (!class_name || generate_class(&spec, i) == class_index)
            histogram_record(times, (uint64_t)(costs->wake_ns + costs->oversleep_ns +
                                               task_alone_ns(&spec, &supply, i)));
    return times;
}

double diagnose_alone_ns(const tune_question *question, unsigned target) {
    const scenario_target *asked = &question->targets[target];
    g_autofree histogram *times = times_alone(question, asked->class_name, asked->class_index);
    return target_statistic_ns(asked, times) * question->corrections[target].margin;
}

bool diagnose_tasks_fit(const tune_question *question) {
    for (unsigned i = 0; i < question->target_count; i++)
        if (diagnose_alone_ns(question, i) >= question->targets[i].ns)
            return false;
    return true;
}

static double timed_out_alone(const tune_question *question) {
    int64_t timeout_ns = question->workload.callers.timeout_ns;
    if (timeout_ns == 0)
        return 0;
    g_autofree histogram *times = times_alone(question, NULL, 0);
    uint64_t late = 0;
    for (unsigned i = histogram_bucket(timeout_ns) + 1; i < HISTOGRAM_BUCKETS; i++)
        late += times->buckets[i];
    return (double)late / (double)times->count;
}

static bottleneck find_scarcest(const tune_question *question) {
    tune_question rough = question_roughly(question);
    tune_pools pools = question_on_demand(question);
    for (unsigned i = 0; i < question->pool_count; i++)
        if (!question->bounds[i].capacity_fixed)
            pools.of[i].capacity = TUNE_MOST_CAPACITY;
    /* Callers that give up would hide where they waited. */
    rough.workload.callers = (caller_spec){0};
    g_auto(scaled_workload) run;
    predict_long_workload(&rough, &pools, question->load, &run);
    g_autofree model_result *result = g_new(model_result, 1);
    model_run(&run.spec, pools.of, &question->host, result);
    return bottleneck_of(&run.spec, pools.of, &question->host, result);
}

/* The share of the load that would just fill it; 1 if it is not full. */
static double fitting_share(const bottleneck *scarcest, double busy) {
    return fmin(1, busy * scarcest->units / scarcest->needed);
}

static bool holds_without_lag(tune_question question) {
    bool lags = false;
    for (unsigned i = 0; i < question.target_count; i++) {
        lags |= question.corrections[i].lag_ns > 0;
        question.corrections[i].lag_ns = 0;
    }
    return lags && size_pools(&question).feasible;
}

static bool try_nearest(tune_diagnosis *found, tune_question nearest) {
    if (question_is_late(&nearest))
        return false;
    tune_sizing sizing = size_pools(&nearest);
    if (sizing.feasible) {
        found->nearest = nearest;
        found->nearest_sizing = sizing;
    }
    return sizing.feasible;
}

/* `pools` has a bit for each that is to be freed of what the user fixed. */
static bool try_unfixed(tune_diagnosis *found, tune_question question, unsigned pools) {
    bool any = false;
    for (unsigned i = 0; i < question.pool_count; i++) {
        pool_bounds *bounds = &question.bounds[i];
        if (bounds->as_given || !(pools >> i & 1))
            continue;
        any |=
            bounds->core_fixed || bounds->max_fixed || bounds->capacity_fixed != bounds->unqueued;
        bounds->core_fixed = bounds->max_fixed = false;
        bounds->capacity_fixed = bounds->unqueued;
        if (!bounds->unqueued && question.pools.of[i].capacity == 0) {
            question.pools.of[i].queue = QUEUE_ARRAY;
            question.pools.of[i].capacity = 1;
        }
        bounds->least_max = 1;
        bounds->most_max = MAX(bounds->most_max, TUNE_MOST_THREADS);
    }
    found->unfixed_pools = pools;
    return any && try_nearest(found, question);
}

/* One pool alone, if that will do. */
static bool try_fewest_unfixed(tune_diagnosis *found, const tune_question *question) {
    if (!try_unfixed(found, *question, ~0U))
        return false;
    for (unsigned i = 0; question->pool_count > 1 && i < question->pool_count; i++)
        if (try_unfixed(found, *question, 1U << i))
            return true;
    found->unfixed_pools = ~0U;
    return true;
}

bool diagnose_blames_settings(const tune_question *question) {
    return try_unfixed(&(tune_diagnosis){0}, question_roughly(question), ~0U);
}

/* Loosens the targets that `reached_ns` misses, or all if it misses none. */
static bool try_looser_targets(tune_diagnosis *found, const tune_question *question,
                               const double *reached_ns) {
    /* Small steps first, since the closest pool is often just short. */
    static const double factors[] = {1.03, 1.15, 1.5, 2, 3, 4, 6, 8, 12, 16};
    bool some_miss = false;
    for (unsigned i = 0; i < question->target_count; i++)
        some_miss |= reached_ns[i] > question->targets[i].ns;
    tune_question looser = *question;
    for (size_t step = 0; step < G_N_ELEMENTS(factors); step++) {
        for (unsigned i = 0; i < question->target_count; i++) {
            double limit_ns = question->targets[i].ns;
            double from_ns = some_miss ? reached_ns[i] : limit_ns;
            if (from_ns * factors[step] > limit_ns)
                looser.targets[i].ns = rounded_up(from_ns * factors[step]);
        }
        if (try_nearest(found, looser))
            return true;
    }
    return false;
}

/* Cuts the load until it is carried, narrows that down roughly, and settles it in full. */
static void try_less_load(tune_diagnosis *found, tune_question question) {
    const double further_cut = 0.4, precision = 1.05;
    tune_question rough = question_roughly(&question);
    double holds = 0, fails = question.load * fitting_share(&found->scarcest, 1);
    for (int cuts = 0; !question_is_late(&question) &&
                       (holds == 0 ? cuts <= MOST_LOAD_CUTS : fails > precision * holds);
         cuts++) {
        rough.load =
            holds > 0 ? sqrt(fails * holds) : fails * (cuts == 0 ? comfortable_share : further_cut);
        *(size_pools(&rough).feasible ? &holds : &fails) = rough.load;
    }
    question.load = holds;
    for (int cuts = 0; holds > 0 && cuts <= MOST_LOAD_CUTS && !try_nearest(found, question); cuts++)
        question.load /= precision;
}

static unsigned enough_units(tune_question question, const bottleneck *scarcest) {
    if (scarcest->kind != BOTTLENECK_CPU && scarcest->kind != BOTTLENECK_RESOURCE)
        return 0;
    double least = floor(fmax(scarcest->units, scarcest->needed)) + 1;
    unsigned units = (unsigned)fmin(least, MOST_UNITS);
    workload_spec *spec = &question.workload;
    /* Each step is a tenth larger than the last. */
    for (int tries = 0;
         tries < MOST_UNIT_STEPS && units < MOST_UNITS && !question_is_late(&question);
         tries++, units += 1 + units * tries / 10) {
        if (scarcest->kind == BOTTLENECK_CPU)
            question.host = (model_machine){.cpus = units, .costs = question.host.costs};
        else if (spec->resource_count > 0)
            spec->resources[scarcest->index].units = units;
        else
            spec->task.downstream_slots = units;
        if (size_pools(&question).feasible)
            return units;
    }
    return 0;
}

static void blame_scarcest(tune_diagnosis *found, const tune_question *question) {
    found->resource_is_short = found->scarcest.kind != BOTTLENECK_TASK;
    found->enough_units = enough_units(*question, &found->scarcest);
    try_less_load(found, *question);
}

static void blame_tasks(tune_diagnosis *found, const tune_question *question,
                        const tune_prediction *closest, const double *alone_ns) {
    found->obstacle = OBSTACLE_TASK;
    bool carries_load =
        !prediction_is_overloaded(closest) && fitting_share(&found->scarcest, 1) == 1;
    if (try_looser_targets(found, question, carries_load ? closest->figures.latency_ns : alone_ns))
        return;
    tune_question looser = *question;
    for (unsigned i = 0; i < looser.target_count; i++)
        looser.targets[i].ns =
            fmax(looser.targets[i].ns, rounded_up(comfortable_target * alone_ns[i]));
    blame_scarcest(found, &looser);
}

tune_diagnosis diagnose(const tune_question *question, const tune_sizing *closest) {
    tune_diagnosis found = {.scarcest = find_scarcest(question),
                            .timed_out_share = timed_out_alone(question),
                            .deadlocks = closest->prediction.figures.deadlocked,
                            .never_recovers = closest->never_recovers};
    double alone_ns[LIMIT_TARGETS] = {0};
    for (unsigned i = 0; i < question->target_count; i++) {
        alone_ns[i] = diagnose_alone_ns(question, i);
        if (alone_ns[i] / question->targets[i].ns >=
            found.alone_ns / question->targets[found.target].ns) {
            found.target = i;
            found.alone_ns = alone_ns[i];
        }
    }
    if (pow(found.timed_out_share, 1 + question->workload.callers.retries) > VERDICT_MOST_FAILED) {
        found.obstacle = OBSTACLE_TIMEOUT;
        return found;
    }
    bool tasks_fit = found.alone_ns <= question->targets[found.target].ns;
    if (tasks_fit && holds_without_lag(*question)) {
        found.obstacle = OBSTACLE_SCHEDULER;
        try_looser_targets(&found, question, closest->prediction.figures.latency_ns);
    } else if (tasks_fit && try_fewest_unfixed(&found, question)) {
        found.obstacle = OBSTACLE_SETTINGS;
    } else if (tasks_fit && closest->never_recovers) {
        found.obstacle = OBSTACLE_RECOVERY;
        try_less_load(&found, *question);
        return found;
    } else if (!tasks_fit || found.scarcest.kind == BOTTLENECK_TASK) {
        blame_tasks(&found, question, &closest->prediction, alone_ns);
    } else {
        found.obstacle = OBSTACLE_RESOURCE;
        blame_scarcest(&found, question);
    }
    tune_question bearable = *question;
    bearable.load *= fitting_share(&found.scarcest, comfortable_share);
    if (found.nearest.load < least_useful_share * bearable.load)
        try_looser_targets(&found, &bearable, alone_ns);
    return found;
}
