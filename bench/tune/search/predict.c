#include "bench/tune/search/predict.h"

#include "bench/tune/search/tail.h"
#include "workloads/mix.h"

#include <math.h>

/* A long run shows a backlog that grows slowly and a tail that is rare. Short runs show the luck
 * that a user's own check will have, and the start from an empty pool. */
enum {
    LONG_RUN_TASKS = 1000000,
    SHORT_RUNS_TASKS = 120000,
    LEAST_RUNS = 3,
    RUNS_IN_A_LONG_RUN = 4
};

/* A task is long if it outlasts this many targets, so that no queue rides it out, and if the long
 * run has no room for this many in a row. */
enum { TARGETS_IN_A_LONG_TASK = 6, LONG_TASKS_IN_A_RUN = 1000 };

/* The allowance for luck, in standard errors. */
static const double caution = 3;
/* It comes to more load than this only on a heavy tail, whose strata are allowance enough. */
static const double most_extra_load = 0.01;

/* A log and a ramp have a length of their own. */
static bool can_stretch(const workload_spec *spec) {
    return spec->load != LOAD_LOG &&
           (spec->load != LOAD_RATE || spec->arrival.kind != ARRIVAL_RAMP);
}

static bool draws_costs(const workload_spec *spec) {
    return spec->load != LOAD_LOG || !spec->log->has_block;
}

static double ns_per_task(const tune_question *question, unsigned max, double load) {
    double per_s = question_rate_per_s(question) * load;
    if (!workload_is_open_loop(&question->workload))
        per_s = fmin(per_s, question_drain_per_s(question, max));
    return 1e9 / per_s;
}

static void set_length(workload_spec *spec, double duration_ns) {
    if (!can_stretch(spec))
        return;
    spec->duration_ns = (int64_t)fmin(duration_ns, 1e17);
    spec->warmup_ns = MIN(spec->warmup_ns, spec->duration_ns / 4);
}

/* INFINITY if no task counts as long. */
static double long_task_ns(const tune_question *question) {
    const workload_spec *spec = &question->workload;
    if (question->limit_ns == 0 || !can_stretch(spec))
        return INFINITY;
    double run_ns = LONG_RUN_TASKS * 1e9 / (question_rate_per_s(question) * question->load);
    /* What is left of a task after two periods no longer follows the bursts. */
    return fmax(fmax(TARGETS_IN_A_LONG_TASK * question->limit_ns, run_ns / LONG_TASKS_IN_A_RUN),
                2 * (double)spec->arrival.period_ns);
}

/* By how much the work in a long run is off its mean, as a share of that. Both the number of tasks
 * and their times vary. */
static double work_error(const tune_question *question) {
    const task_spec *task = &question->workload.task;
    double variance = 0, cut_ns = long_task_ns(question);
    for (size_t i = 0; i < task->step_count; i++)
        variance += tail_beyond(&task->steps[i].time, cut_ns).variance;
    return sqrt((1 + variance / pow(question_task_ns(question), 2)) / LONG_RUN_TASKS);
}

/* However even the tasks, a real machine takes a percent. However uneven, a fifth will do. Strata
 * show what long tasks add. */
double predict_most_busy(const tune_question *question) {
    double unseen = predict_has_long_tasks(question) ? 0 : caution * work_error(question);
    return CLAMP(1 - unseen, 0.8, 0.99);
}

static const request_log *long_run_log(const tune_question *question) {
    return question->rough ? &question->log_sample : question->workload.log;
}

/* A log that has its costs is the same in every play, so a rough number of them will do. */
double predict_long_run_ns(const tune_question *question, unsigned max, double load) {
    const workload_spec *spec = &question->workload;
    bool rough = question->rough || !draws_costs(spec);
    double tasks = question->effort * LONG_RUN_TASKS * (rough ? TUNE_ROUGH_SHARE : 1);
    double length_ns = fmax(tasks * ns_per_task(question, max, load),
                            RUNS_IN_A_LONG_RUN * (double)question_least_run_ns(question, load));
    if (spec->load != LOAD_LOG)
        return can_stretch(spec) ? length_ns : (double)spec->duration_ns;
    double period_ns = question_log_period_ns(question, long_run_log(question)) / load;
    return ceil(length_ns / period_ns) * period_ns;
}

void predict_long_workload(const tune_question *question, const model_pool *pool, double load,
                           scaled_workload *run) {
    double length_ns = predict_long_run_ns(question, pool->max, load);
    scaled_workload_init(run, &question->workload, load);
    set_length(&run->spec, length_ns);
    if (question->workload.load != LOAD_LOG)
        return;
    const request_log *log = long_run_log(question);
    double period_ns = question_log_period_ns(question, log);
    scaled_workload_play(run, log, (size_t)llround(length_ns * load / period_ns), period_ns, load);
}

/* Totals over runs, each of which stands for a share of the time. */
typedef struct {
    histogram latency;
    double offered_per_s, lost_per_s, throughput_per_s;
    double scale;
    bool overloaded; /* the first run, which has the fewest long tasks */
} weighted_runs;

static void add_run(weighted_runs *runs, const workload_spec *spec, const model_pool *pool,
                    const model_machine *host, double weight) {
    /* A histogram's counts are whole, so the first run's are scaled up to leave room below. */
    const double first_scale = 1e6;
    g_autofree model_result *result = g_new(model_result, 1);
    model_run(spec, pool, host, result);
    const workload_outcome *books = &result->outcome;
    double per_s = weight * 1e9 / (double)(workload_end_ns(spec) - workload_start_ns(spec));
    if (runs->scale == 0) {
        runs->scale = first_scale / per_s;
        runs->overloaded = books->overloaded;
    }
    runs->offered_per_s += per_s * (double)books->offered;
    runs->lost_per_s += per_s * (double)(books->rejected + books->dropped);
    runs->throughput_per_s += weight * books->throughput_per_s;
    histogram_merge_times(&runs->latency, &result->latency, (uint64_t)ceil(runs->scale * per_s));
}

static tune_prediction prediction_of(const tune_question *question, const weighted_runs *runs) {
    double lost_share = runs->lost_per_s > 0 ? runs->lost_per_s / runs->offered_per_s : 0;
    return (tune_prediction){
        .latency_ns =
            question_latency_ns(question, &runs->latency) * question->margin + question->lag_ns,
        .lost_share = lost_share,
        .throughput_per_s = runs->throughput_per_s,
        .overloaded = runs->overloaded || lost_share >= TUNE_MOST_LOST,
    };
}

static tune_prediction predict_run(const tune_question *question, const workload_spec *spec,
                                   const model_pool *pool) {
    g_autofree weighted_runs *runs = g_new0(weighted_runs, 1);
    add_run(runs, spec, pool, &question->host, 1);
    return prediction_of(question, runs);
}

/* Of the task's times, the one with the most beyond the cut. */
static distribution *longest_tail(task_spec *task, double cut_ns, double *excess_ns) {
    distribution *longest = NULL;
    *excess_ns = 0;
    for (size_t i = 0; i < task->step_count && isfinite(cut_ns); i++) {
        double beyond_ns = tail_beyond(&task->steps[i].time, cut_ns).excess_ns;
        longest = beyond_ns > *excess_ns ? &task->steps[i].time : longest;
        *excess_ns = fmax(*excess_ns, beyond_ns);
    }
    return longest;
}

/* See tail.h. */
static tune_prediction long_run(const tune_question *question, const model_pool *pool, double load,
                                bool wary) {
    /* A rare stratum gets this share of the run. If that is less than a long task's time, or than
     * it takes to fill the queue many times, a pool that is falling behind would not show it. */
    const double least_share = 0.03, fillings = 50;
    g_auto(scaled_workload) run;
    predict_long_workload(question, pool, load, &run);
    double cut_ns = long_task_ns(question), gap_ns = ns_per_task(question, pool->max, load),
           excess_ns;
    distribution *tail = longest_tail(&run.spec.task, cut_ns, &excess_ns);
    if (!tail)
        return predict_run(question, &run.spec, pool);

    tail_stratum strata[TAIL_MOST_STRATA];
    size_t count = tail_strata(excess_ns / gap_ns, wary, strata);
    g_autofree weighted_runs *runs = g_new0(weighted_runs, 1);
    double whole_ns = (double)run.spec.duration_ns, warmup_ns = (double)run.spec.warmup_ns;
    /* Until the cut, tasks in service still grow in number. */
    warmup_ns = fmax(warmup_ns, fmin(cut_ns, whole_ns / 2));
    double period_ns = fmax((double)run.spec.arrival.period_ns, 1);
    double least_ns = fmin(fmax(cut_ns, fillings * (double)pool->capacity * gap_ns), whole_ns);
    for (const tail_stratum *one = strata; one < strata + count; one++) {
        double length_ns = fmax(whole_ns * fmax(one->weight, least_share), least_ns);
        run.spec.duration_ns = (int64_t)(ceil(length_ns / period_ns) * period_ns);
        /* The endless tasks come first, and are not to be counted. */
        run.spec.warmup_ns =
            (int64_t)(warmup_ns + ceil(2 * one->long_tasks * gap_ns / period_ns) * period_ns);
        run.spec.seed = mix_nth(question->workload.seed, one->long_tasks);
        tail->cut = (distribution_cut){cut_ns, one->long_tasks, workload_end_ns(&run.spec)};
        add_run(runs, &run.spec, pool, &question->host, one->weight);
    }
    tune_prediction prediction = prediction_of(question, runs);
    if (question->percentile == 0)
        prediction.latency_ns += excess_ns;
    return prediction;
}

tune_prediction predict_long_run(const tune_question *question, const model_pool *pool,
                                 double load) {
    return long_run(question, pool, load, false);
}

/* If they are in service too seldom for any stratum to have one, they do not count. */
bool predict_has_long_tasks(const tune_question *question) {
    task_spec task = question->workload.task;
    double excess_ns;
    tail_stratum strata[TAIL_MOST_STRATA];
    longest_tail(&task, long_task_ns(question), &excess_ns);
    double mean = excess_ns / ns_per_task(question, question->most_max, question->load);
    return mean > 0 && tail_strata(mean, true, strata) > 1;
}

/* Under a quota, a pool that has once fallen behind is throttled, and its threads then spend part
 * of each period neither computing nor blocked. It can stay behind for good, under a load that it
 * carried until then. So it must gain on the load even when flat out. */
bool predict_keeps_up(const tune_question *question, const model_pool *pool, double load) {
    const double flat_out = 1.5, least_gain = 1.01;
    double per_s = question_rate_per_s(question) * load;
    if (!workload_is_open_loop(&question->workload))
        return true;
    if (per_s > predict_most_busy(question) * question_drain_per_s(question, pool->max))
        return false;
    if (question->host.quota_cpus == 0 || question->workload.load != LOAD_RATE)
        return true;
    tune_question rough = question_roughly(question);
    return predict_long_run(&rough, pool, flat_out * load).throughput_per_s >= least_gain * per_s;
}

bool prediction_meets(const tune_question *question, tune_prediction prediction) {
    return !(prediction.latency_ns > question->limit_ns) && !prediction.overloaded;
}

/* Sets up the run that a user would make to check a pool, and returns how many to make. */
static unsigned short_runs(const tune_question *question, const model_pool *pool, double load,
                           scaled_workload *run) {
    scaled_workload_init(run, &question->workload, load);
    double each_ns = ns_per_task(question, pool->max, load);
    double longest_ns =
        fmax(each_ns * SHORT_RUNS_TASKS / 10, (double)question_least_run_ns(question, load));
    set_length(&run->spec, fmin((double)run->spec.duration_ns, longest_ns));
    if (run->spec.load == LOAD_LOG)
        scaled_workload_play(run, &question->log_replayed, 1, 0, load);
    double tasks = run->spec.load == LOAD_LOG ? (double)run->log.count
                                              : (double)workload_end_ns(&run->spec) / each_ns;
    if (!draws_costs(&run->spec))
        return 1;
    return CLAMP(question->effort * SHORT_RUNS_TASKS / tasks, LEAST_RUNS, PREDICT_MOST_RUNS);
}

static tune_prediction predict_replays(const tune_question *question, const model_pool *pool,
                                       double load) {
    g_auto(scaled_workload) run;
    g_autofree weighted_runs *runs = g_new0(weighted_runs, 1);
    for (unsigned i = 0, count = short_runs(question, pool, load, &run); i < count; i++) {
        run.spec.seed = mix_nth(question->workload.seed, i);
        add_run(runs, &run.spec, pool, &question->host, 1.0 / count);
    }
    return prediction_of(question, runs);
}

tune_prediction predict_cautiously(const tune_question *question, const model_pool *pool,
                                   double load) {
    tune_question wary = *question;
    const workload_spec *spec = &question->workload;
    bool is_drawn = draws_costs(spec);
    double beyond = 1 - question->percentile / 100;
    if (is_drawn && question->percentile > 0)
        wary.percentile += 100 * caution * sqrt(beyond * (1 - beyond) / LONG_RUN_TASKS);
    double extra = is_drawn && workload_is_open_loop(spec) ? caution * work_error(question) : 0;
    tune_prediction prediction =
        long_run(&wary, pool, load * (1 + fmin(extra, most_extra_load)), true);
    prediction.overloaded |= !predict_keeps_up(question, pool, load);
    if (question->log_replayed.count == 0)
        return prediction;

    tune_prediction stretch = predict_replays(question, pool, load);
    prediction.latency_ns = fmax(prediction.latency_ns, stretch.latency_ns);
    prediction.lost_share = fmax(prediction.lost_share, stretch.lost_share);
    prediction.overloaded |= stretch.overloaded;
    return prediction;
}

double predict_missed_runs(const tune_question *question, const model_pool *pool, double load,
                           double tolerated) {
    if (question->workload.load == LOAD_LOG && question->log_replayed.count == 0)
        return 0;
    g_auto(scaled_workload) run;
    unsigned runs = short_runs(question, pool, load, &run), missed = 0;
    for (unsigned i = 0; i < runs && missed <= tolerated * runs; i++) {
        run.spec.seed = mix_nth(question->workload.seed, i);
        missed += !prediction_meets(question, predict_run(question, &run.spec, pool));
    }
    return (double)missed / runs;
}

bool predict_holds(const tune_question *question, const model_pool *pool, double load,
                   double tolerated) {
    return predict_missed_runs(question, pool, load, tolerated) <= tolerated &&
           prediction_meets(question, predict_cautiously(question, pool, load));
}
