#include "bench/tune/search/predict.h"

#include "bench/scenario/calls.h"
#include "bench/tune/search/tail.h"
#include "workloads/mix.h"

#include <math.h>

/* A long run shows a backlog that grows slowly and a tail that is rare. Short runs show the luck
 * that a user's own check will have, and the start from an empty pool. */
enum {
    LONG_RUN_TASKS = 1000000,
    SHORT_RUNS_TASKS = 120000,
    LEAST_RUNS = 3,
    RUNS_IN_A_LONG_RUN = 4,
    /* For a rare class, a long run has up to this many times the tasks, to put this many of the
     * class's own past its target. A short run judges it only if it has the last number there. */
    MOST_LENGTHENING = 3,
    WANTED_BEYOND = 300,
    LEAST_BEYOND = 10,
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

static double request_gap_ns(const tune_question *question, const tune_pools *pools, double load) {
    double per_s = question_rate_per_s(question) * load;
    if (!workload_is_open_loop(&question->workload))
        per_s = fmin(per_s, question_drain_per_s(question, pools));
    return 1e9 / per_s;
}

/* Every pool that is searched and every called task adds to the work, so they shorten the run. */
double predict_long_run_requests(const tune_question *question) {
    double usual =
        LONG_RUN_TASKS / (question_demand(question, NULL).tasks * question_open_pools(question));
    double wanted =
        draws_costs(&question->workload) ? question_class_requests_for(question, WANTED_BEYOND) : 0;
    return fmax(CLAMP(wanted, usual, MOST_LENGTHENING * usual),
                RUNS_IN_A_LONG_RUN * question_tasks_for(question, 3 * LEAST_BEYOND));
}

bool predict_is_short_of(const tune_question *question, unsigned target) {
    return question->targets[target].class_name && draws_costs(&question->workload) &&
           question->effort * predict_long_run_requests(question) <
               question_requests_for(question, target, WANTED_BEYOND);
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
    if (!question_has_target(question) || !can_stretch(spec))
        return INFINITY;
    double run_ns = predict_long_run_requests(question) * 1e9 /
                    (question_rate_per_s(question) * question->load);
    /* What is left of a task after two periods no longer follows the bursts. */
    return fmax(
        fmax(TARGETS_IN_A_LONG_TASK * question_loosest_ns(question), run_ns / LONG_TASKS_IN_A_RUN),
        2 * (double)spec->arrival.period_ns);
}

/* By how much the work in a long run is off its mean, as a share of that. Both the number of tasks
 * and their times vary. */
static double work_error(const tune_question *question) {
    double variance = tail_variance(&question->workload, long_task_ns(question));
    return sqrt((1 + variance / pow(question_task_ns(question), 2)) /
                predict_long_run_requests(question));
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
double predict_long_run_ns(const tune_question *question, const tune_pools *pools, double load) {
    const workload_spec *spec = &question->workload;
    bool rough = question->rough || !draws_costs(spec);
    double requests =
        question->effort * predict_long_run_requests(question) * (rough ? TUNE_ROUGH_SHARE : 1);
    /* Called tasks count toward the work of a rough run. */
    double runs =
        RUNS_IN_A_LONG_RUN / (question->rough ? question_demand(question, NULL).tasks : 1);
    double length_ns = fmax(requests * request_gap_ns(question, pools, load),
                            ceil(runs) * (double)question_least_run_ns(question, load));
    length_ns = fmax(length_ns, (double)question_telling_run_ns(question, load));
    if (spec->load != LOAD_LOG)
        return can_stretch(spec) ? length_ns : (double)spec->duration_ns;
    double period_ns = question_log_period_ns(question, long_run_log(question)) / load;
    return ceil(length_ns / period_ns) * period_ns;
}

void predict_long_workload(const tune_question *question, const tune_pools *pools, double load,
                           scaled_workload *run) {
    double length_ns = predict_long_run_ns(question, pools, load);
    scaled_workload_init(run, &question->workload, load);
    set_length(&run->spec, length_ns);
    if (question->workload.load != LOAD_LOG)
        return;
    const request_log *log = long_run_log(question);
    double period_ns = question_log_period_ns(question, log);
    scaled_workload_play(run, log, (size_t)llround(length_ns * load / period_ns), period_ns, load);
}

typedef struct {
    double lost, all;
} losses;

static void add_losses(losses *sum, double weight, uint64_t lost, uint64_t all) {
    sum->lost += weight * (double)lost;
    sum->all += weight * (double)all;
}

static double share_lost(losses sum) {
    return sum.lost > 0 ? sum.lost / sum.all : 0;
}

/* Totals over runs, each of which stands for a share of the time. */
typedef struct {
    tune_prediction so_far; /* overloaded as the first run is, which has the fewest long tasks */
    double scale;
    losses attempts, requests, pools[WORKLOAD_MAX_POOLS], classes[WORKLOAD_MAX_CLASSES];
    histogram latency[]; /* for each target */
} weighted_runs;

static weighted_runs *weighted_runs_new(const tune_question *question) {
    return g_malloc0(sizeof(weighted_runs) + question->target_count * sizeof(histogram));
}

static void add_books(weighted_runs *runs, const tune_question *question,
                      const model_result *result, double per_s, double weight) {
    const workload_outcome *books = &result->outcome;
    tune_prediction *sum = &runs->so_far;
    add_losses(&runs->attempts, per_s, books->rejected + books->dropped, books->offered);
    add_losses(&runs->requests, per_s, books->callers.unanswered, books->callers.requests);
    for (unsigned i = 0; i < workload_class_count(&question->workload); i++) {
        const request_counts *own = &books->classes[i].callers;
        add_losses(&runs->classes[i], per_s, own->unanswered, own->requests);
    }
    for (unsigned i = 0; i < question->pool_count; i++) {
        const task_counts *own = &books->pools[i].tasks;
        add_losses(&runs->pools[i], per_s, own->rejected + own->dropped, own->offered);
        sum->busy_threads[i] += weight * result->pools[i].usage.busy;
        sum->largest_pool[i] = MAX(sum->largest_pool[i], result->pools[i].largest_pool);
    }
    sum->throughput_per_s += weight * books->throughput_per_s;
    sum->figures.deadlocked |= books->deadlock.length > 0;
}

static void add_run(weighted_runs *runs, const tune_question *question, const workload_spec *spec,
                    const tune_pools *pools, double weight) {
    /* A histogram's counts are whole, so the first run's are scaled up to leave room below. */
    const double first_scale = 1e6;
    g_autofree model_result *result = g_new(model_result, 1);
    model_run(spec, pools->of, &question->host, result);
    double per_s = weight * 1e9 / (double)(workload_end_ns(spec) - workload_start_ns(spec));
    if (runs->scale == 0) {
        runs->scale = first_scale / per_s;
        runs->so_far.figures.overloaded = result->outcome.overloaded;
    }
    add_books(runs, question, result, per_s, weight);
    for (unsigned i = 0; i < question->target_count; i++)
        histogram_merge_times(&runs->latency[i], target_times(&question->targets[i], result),
                              (uint64_t)ceil(runs->scale * per_s));
}

static void judge(const tune_question *question, tune_prediction *prediction) {
    prediction->verdict =
        verdict_of(question->targets, question->target_count, &prediction->figures);
}

double prediction_loss_ratio(const tune_prediction *prediction) {
    const verdict_figures *figures = &prediction->figures;
    return fmax(fmax(figures->lost_share, figures->failed_share) / VERDICT_MOST_FAILED,
                figures->class_failed_share / VERDICT_MOST_FAILED_OF_A_CLASS);
}

/* A wary percentile is raised for the luck of a long run, though never by half of what is left. */
static double latency_of(const tune_question *question, unsigned target, const histogram *times,
                         bool wary) {
    double percentile = target_percentile(&question->targets[target]);
    if (!wary || percentile == 0 || !draws_costs(&question->workload))
        return target_statistic_ns(&question->targets[target], times);
    double beyond = 1 - percentile / 100;
    double count = predict_long_run_requests(question) * question->shares[target];
    double luck = fmin(caution * sqrt(beyond * (1 - beyond) / count), beyond / 2);
    return histogram_percentile(times, percentile + 100 * luck);
}

static tune_prediction prediction_of(const tune_question *question, const weighted_runs *runs,
                                     bool wary) {
    tune_prediction made = runs->so_far;
    verdict_figures *figures = &made.figures;
    figures->lost_share = share_lost(runs->attempts);
    figures->failed_share = share_lost(runs->requests);
    for (unsigned i = 0; i < question->target_count; i++) {
        const scenario_target *target = &question->targets[i];
        const latency_correction *correction = &question->corrections[i];
        double latency_ns = latency_of(question, i, &runs->latency[i], wary);
        figures->latency_ns[i] = fmax(latency_ns * correction->margin + correction->lag_ns,
                                      wary ? correction->least_ns : 0);
        if (target->class_name)
            figures->class_failed_share =
                fmax(figures->class_failed_share, share_lost(runs->classes[target->class_index]));
    }
    for (unsigned i = 0; i < question->pool_count; i++)
        made.refused_share[i] = share_lost(runs->pools[i]);
    judge(question, &made);
    return made;
}

static tune_prediction predict_run(const tune_question *question, const workload_spec *spec,
                                   const tune_pools *pools, bool wary) {
    g_autofree weighted_runs *runs = weighted_runs_new(question);
    add_run(runs, question, spec, pools, 1);
    return prediction_of(question, runs, wary);
}

/* The time in which arrivals would fill the longest queue that a long task can hold up. */
static double filling_ns(const workload_spec *spec, const workload_tails *tails,
                         const tune_pools *pools, double gap_ns) {
    double requests = 0;
    for (unsigned i = 0; i < workload_distinct_classes(spec); i++) {
        unsigned pool = workload_pool_of(spec, i);
        if (tails->of[i].request_excess_ns > 0)
            requests =
                fmax(requests, (double)pools->of[pool].capacity / calls_tasks_in_pool(spec, pool));
    }
    return requests * gap_ns;
}

/* What the cut takes from a target's mean latency. */
static double mean_excess_ns(const workload_spec *spec, const workload_tails *tails,
                             const scenario_target *target) {
    if (!target->class_name)
        return tails->request_excess_ns;
    double excess_ns = 0;
    for (unsigned i = 0; i < spec->class_count; i++)
        excess_ns += calls_tasks_under(spec, target->class_index, i) * tails->of[i].excess_ns;
    return excess_ns;
}

/* See tail.h. */
static tune_prediction long_run(const tune_question *question, const tune_pools *pools, double load,
                                bool wary) {
    /* A rare stratum gets this share of the run. If that is less than a long task's time, or than
     * it takes to fill the queue many times, a pool that is falling behind would not show it. */
    const double least_share = 0.03, fillings = 50;
    g_auto(scaled_workload) run;
    predict_long_workload(question, pools, load, &run);
    double cut_ns = long_task_ns(question), gap_ns = request_gap_ns(question, pools, load);
    workload_tails tails = tails_of(&run.spec, cut_ns);
    if (tails.request_excess_ns == 0)
        return predict_run(question, &run.spec, pools, wary);

    tail_stratum strata[TAIL_MOST_STRATA];
    size_t count = tail_strata(&run.spec, &tails, gap_ns, wary, strata);
    g_autofree weighted_runs *runs = weighted_runs_new(question);
    double whole_ns = (double)run.spec.duration_ns, warmup_ns = (double)run.spec.warmup_ns;
    /* Until the cut, tasks in service still grow in number. */
    warmup_ns = fmax(warmup_ns, fmin(cut_ns, whole_ns / 2));
    double period_ns = fmax((double)run.spec.arrival.period_ns, 1);
    double least_ns =
        fmin(fmax(cut_ns, fillings * filling_ns(&run.spec, &tails, pools, gap_ns)), whole_ns);
    for (const tail_stratum *one = strata; one < strata + count; one++) {
        double length_ns = fmax(whole_ns * fmax(one->weight, least_share), least_ns);
        run.spec.duration_ns = (int64_t)(ceil(length_ns / period_ns) * period_ns);
        /* The endless tasks come first, and are not to be counted. */
        run.spec.warmup_ns =
            (int64_t)(warmup_ns + ceil(2 * one->all_long_tasks * gap_ns / period_ns) * period_ns);
        run.spec.seed = mix_nth(question->workload.seed, one->all_long_tasks);
        g_auto(stratum_workload) cut = stratum_workload_of(&run.spec, &tails, one);
        add_run(runs, question, &cut.spec, pools, one->weight);
    }
    tune_prediction prediction = prediction_of(question, runs, wary);
    for (unsigned i = 0; i < question->target_count; i++)
        if (question->targets[i].metric == METRIC_LATENCY_MEAN)
            prediction.figures.latency_ns[i] +=
                mean_excess_ns(&run.spec, &tails, &question->targets[i]);
    judge(question, &prediction);
    return prediction;
}

tune_prediction predict_long_run(const tune_question *question, const tune_pools *pools,
                                 double load) {
    return long_run(question, pools, load, false);
}

/* If they are in service too seldom for any stratum to have one, they do not count. */
bool predict_has_long_tasks(const tune_question *question) {
    const workload_spec *spec = &question->workload;
    workload_tails tails = tails_of(spec, long_task_ns(question));
    tail_stratum strata[TAIL_MOST_STRATA];
    return tails.request_excess_ns > 0 &&
           tail_strata(spec, &tails, request_gap_ns(question, NULL, question->load), true, strata) >
               1;
}

/* Under a quota, a pool that has once fallen behind is throttled, and its threads then spend part
 * of each period neither computing nor blocked. It can stay behind for good, under a load that it
 * carried until then. So it must gain on the load even when flat out. */
bool predict_keeps_up(const tune_question *question, const tune_pools *pools, double load) {
    const double flat_out = 1.5, least_gain = 1.01;
    double per_s = question_rate_per_s(question) * load;
    if (!workload_is_open_loop(&question->workload))
        return true;
    if (per_s > predict_most_busy(question) * question_drain_per_s(question, pools))
        return false;
    if (question->host.quota_cpus == 0 || question->workload.load != LOAD_RATE)
        return true;
    tune_question rough = question_roughly(question);
    return predict_long_run(&rough, pools, flat_out * load).throughput_per_s >= least_gain * per_s;
}

/* Sets up the run that a user would make to check a pool, and returns how many to make. */
static unsigned short_runs(const tune_question *question, const tune_pools *pools, double load,
                           scaled_workload *run) {
    scaled_workload_init(run, &question->workload, load);
    double each_ns = request_gap_ns(question, pools, load) / question_demand(question, NULL).tasks;
    double longest_ns =
        fmax(each_ns * SHORT_RUNS_TASKS / 10, (double)question_telling_run_ns(question, load));
    set_length(&run->spec, fmin((double)run->spec.duration_ns, longest_ns));
    if (run->spec.load == LOAD_LOG)
        scaled_workload_play(run, &question->log_replayed, 1, 0, load);
    double tasks = run->spec.load == LOAD_LOG ? (double)run->log.count
                                              : (double)workload_end_ns(&run->spec) / each_ns;
    if (!draws_costs(&run->spec))
        return 1;
    return CLAMP(question->effort * SHORT_RUNS_TASKS / tasks, LEAST_RUNS, PREDICT_MOST_RUNS);
}

static tune_prediction predict_replays(const tune_question *question, const tune_pools *pools,
                                       double load) {
    g_auto(scaled_workload) run;
    g_autofree weighted_runs *runs = weighted_runs_new(question);
    for (unsigned i = 0, count = short_runs(question, pools, load, &run); i < count; i++) {
        run.spec.seed = mix_nth(question->workload.seed, i);
        add_run(runs, question, &run.spec, pools, 1.0 / count);
    }
    return prediction_of(question, runs, false);
}

static void take_worse(const tune_question *question, tune_prediction *into,
                       const tune_prediction *from) {
    verdict_figures *worse = &into->figures;
    const verdict_figures *other = &from->figures;
    for (unsigned i = 0; i < question->target_count; i++)
        worse->latency_ns[i] = fmax(worse->latency_ns[i], other->latency_ns[i]);
    worse->lost_share = fmax(worse->lost_share, other->lost_share);
    worse->failed_share = fmax(worse->failed_share, other->failed_share);
    worse->class_failed_share = fmax(worse->class_failed_share, other->class_failed_share);
    worse->overloaded |= other->overloaded;
    into->refused_share[0] = fmax(into->refused_share[0], from->refused_share[0]);
}

tune_prediction predict_cautiously(const tune_question *question, const tune_pools *pools,
                                   double load) {
    const workload_spec *spec = &question->workload;
    double extra =
        draws_costs(spec) && workload_is_open_loop(spec) ? caution * work_error(question) : 0;
    tune_prediction prediction =
        long_run(question, pools, load * (1 + fmin(extra, most_extra_load)), true);
    prediction.figures.overloaded |= !predict_keeps_up(question, pools, load);
    if (question->log_replayed.count > 0) {
        tune_prediction stretch = predict_replays(question, pools, load);
        take_worse(question, &prediction, &stretch);
    }
    judge(question, &prediction);
    return prediction;
}

/* Leaves out the classes that have too few requests in it for their targets. */
static bool short_run_meets(const tune_question *question, const workload_spec *spec,
                            const tune_pools *pools, double load) {
    tune_prediction prediction = predict_run(question, spec, pools, false);
    double requests = spec->load == LOAD_LOG
                          ? INFINITY
                          : (double)spec->duration_ns / request_gap_ns(question, pools, load);
    for (unsigned i = 0; i < question->target_count; i++)
        if (question->targets[i].class_name &&
            requests < question_requests_for(question, i, LEAST_BEYOND))
            prediction.figures.latency_ns[i] = 0;
    judge(question, &prediction);
    return prediction_meets(&prediction);
}

double predict_missed_runs(const tune_question *question, const tune_pools *pools, double load,
                           double tolerated) {
    if (question->workload.load == LOAD_LOG && question->log_replayed.count == 0)
        return 0;
    g_auto(scaled_workload) run;
    unsigned runs = short_runs(question, pools, load, &run), missed = 0;
    for (unsigned i = 0; i < runs && missed <= tolerated * runs; i++) {
        run.spec.seed = mix_nth(question->workload.seed, i);
        missed += !short_run_meets(question, &run.spec, pools, load);
    }
    return (double)missed / runs;
}

bool predict_lasts(const tune_question *question, const tune_pools *pools, double load) {
    tune_prediction prediction = predict_cautiously(question, pools, load);
    return prediction_meets(&prediction);
}

bool predict_holds(const tune_question *question, const tune_pools *pools, double load,
                   double tolerated) {
    return predict_missed_runs(question, pools, load, tolerated) <= tolerated &&
           predict_lasts(question, pools, load);
}
