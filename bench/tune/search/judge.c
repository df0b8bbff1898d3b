#include "bench/tune/search/judge.h"

#include "workloads/mix.h"

#include <math.h>

/* A long run shows a backlog that grows slowly and a tail that is rare. Short runs show the luck
 * that a user's own check will have, and the start from an empty pool. */
enum { LONG_RUN_TASKS = 100000, SHORT_RUNS_TASKS = 120000, LEAST_RUNS = 3, RUNS_IN_A_LONG_RUN = 4 };

/* A log and a ramp have a length of their own. */
static bool can_stretch(const workload_spec *spec) {
    return spec->load != LOAD_LOG &&
           (spec->load != LOAD_RATE || spec->arrival.kind != ARRIVAL_RAMP);
}

static double ns_per_task(const tune_question *question, const model_pool *pool, double load) {
    double per_s = question_rate_per_s(question) * load;
    if (question->workload.load == LOAD_FLOOD || question->workload.load == LOAD_CLIENTS)
        per_s = fmin(per_s, question_drain_per_s(question, pool->max));
    return 1e9 / per_s;
}

static void set_length(workload_spec *spec, double duration_ns) {
    if (!can_stretch(spec))
        return;
    spec->duration_ns = (int64_t)fmin(duration_ns, 1e17);
    spec->warmup_ns = MIN(spec->warmup_ns, spec->duration_ns / 4);
}

static double settled_per_s(const workload_timeline *timeline) {
    size_t count = timeline->count;
    while (count > 0 && timeline->points[count - 1].at_ns > timeline->duration_ns)
        count--;
    if (count < 2)
        return NAN;
    const timeline_point *from = &timeline->points[count / 4], *to = &timeline->points[count - 1];
    return (double)(to->completed - from->completed) * 1e9 / (double)(to->at_ns - from->at_ns);
}

static tune_forecast forecast_of(const tune_question *question, const model_result *result) {
    const workload_outcome *books = &result->outcome;
    return (tune_forecast){
        .latency_ns =
            question_latency_ns(question, &result->latency) * question->margin + question->lag_ns,
        .lost_share = (double)(books->rejected + books->dropped) / (double)MAX(books->offered, 1),
        .throughput_per_s = books->throughput_per_s,
        .settled_per_s = settled_per_s(&books->timeline),
        .overloaded = books->overloaded,
    };
}

void judge_long_workload(const tune_question *question, const model_pool *pool, double load,
                         scaled_workload *run) {
    scaled_workload_init(run, &question->workload, load);
    set_length(&run->spec,
               fmax(question->effort * LONG_RUN_TASKS * ns_per_task(question, pool, load),
                    RUNS_IN_A_LONG_RUN * (double)question_least_run_ns(question, load)));
}

tune_forecast judge_forecast(const tune_question *question, const model_pool *pool, double load) {
    g_autofree model_result *result = g_new0(model_result, 1);
    g_auto(scaled_workload) run;
    judge_long_workload(question, pool, load, &run);
    model_run(&run.spec, pool, &question->host, result);
    return forecast_of(question, result);
}

bool forecast_meets(const tune_question *question, tune_forecast forecast) {
    return !(forecast.latency_ns > question->limit_ns) && !forecast.overloaded;
}

double judge_missed_runs(const tune_question *question, const model_pool *pool, double load,
                         double tolerated) {
    g_autofree model_result *result = g_new0(model_result, 1);
    g_auto(scaled_workload) run;
    scaled_workload_init(&run, &question->workload, load);
    double each_ns = ns_per_task(question, pool, load);
    double longest_ns =
        fmax(each_ns * SHORT_RUNS_TASKS / 10, (double)question_least_run_ns(question, load));
    set_length(&run.spec, fmin((double)run.spec.duration_ns, longest_ns));
    double tasks = (double)workload_end_ns(&run.spec) / each_ns;
    unsigned runs = CLAMP(question->effort * SHORT_RUNS_TASKS / tasks, LEAST_RUNS, JUDGE_MOST_RUNS),
             missed = 0;
    for (unsigned i = 0; i < runs && missed <= tolerated * runs; i++) {
        run.spec.seed = mix_nth(question->workload.seed, i);
        model_run(&run.spec, pool, &question->host, result);
        tune_forecast forecast = forecast_of(question, result);
        missed += forecast.latency_ns > question->limit_ns || forecast.lost_share >= TUNE_MOST_LOST;
    }
    return (double)missed / runs;
}

/* Of all but the slowest millionth of draws, since a heavy tail has no finite one. */
static double variance_of(const distribution *d) {
    enum { STEPS = 140 };
    const double step = 0.9;
    double variance = 0;
    for (int i = 0; i < STEPS; i++) {
        double beyond = pow(step, i);
        double ns = (double)distribution_quantile_ns(d, 1 - beyond * (1 + step) / 2);
        variance += beyond * (1 - step) * pow(ns - distribution_mean_ns(d), 2);
    }
    return variance;
}

/* A queue that is busy a share r of the time takes about (1 + c) / (1 - r)^2 tasks to settle,
 * where c is the variance of task times over their squared mean. The long run must see it settle
 * several times. */
double judge_most_busy(const tune_question *question) {
    enum { SETTLINGS = 8 };
    const task_spec *task = &question->workload.task;
    double variance = variance_of(&task->cpu) + variance_of(&task->lock) +
                      variance_of(&task->downstream) + variance_of(&task->block);
    double c = variance / pow(question_task_ns(question), 2);
    return fmax(1 - sqrt(SETTLINGS * (1 + c) / LONG_RUN_TASKS), 0.8);
}

/* Under a quota, a pool that has once fallen behind is throttled, and its threads then spend part
 * of each period neither computing nor blocked. It can stay behind for good, under a load that it
 * carried until then. */
static bool recovers(const tune_question *question, const model_pool *pool, double load) {
    if (question->host.quota_cpus == 0 || question->workload.load != LOAD_RATE)
        return true;
    double flat_out_per_s = judge_forecast(question, pool, 1.5 * load).settled_per_s;
    return flat_out_per_s >= 1.01 * question_rate_per_s(question) * load;
}

bool judge_holds_given(const tune_question *question, const model_pool *pool, double load,
                       double tolerated, tune_forecast forecast) {
    return forecast_meets(question, forecast) && recovers(question, pool, load) &&
           judge_missed_runs(question, pool, load, tolerated) <= tolerated;
}

bool judge_holds(const tune_question *question, const model_pool *pool, double load,
                 double tolerated) {
    return judge_holds_given(question, pool, load, tolerated, judge_forecast(question, pool, load));
}
