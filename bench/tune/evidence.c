#include "bench/tune/evidence.h"

#include "bench/pools/simulator.h"
#include "bench/trial/trial.h"
#include "bench/tune/budget.h"
#include "bench/tune/crowding.h"
#include "results/statistics.h"

#include <math.h>

/* Near saturation a small error in the costs is a large one in latency, which a few more threads
 * would cure. So one pool's runs may move the margin only this far. */
static const double most_margin_step = 1.3;
/* A run that misses by no more than this over its twin, which also misses, drew unlucky tasks. */
static const double agreement = 1.1;

GPtrArray *records_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
}

tune_evidence *evidence_new(const tune_job *job, point_order order, GError **error) {
    tune_evidence made = {
        .pools = *order.pools, .load = order.load, .slowdown = job->question.slowdown};
    if (!job_point(job, order, true, &made.twin, error) ||
        !job_point(job, order, !job_can_run(job), &made.real, error))
        return NULL;
    if (job->own.log) {
        made.log = harness_replay(job->shared, &made.twin.scenario.log, error);
        if (!made.log)
            return NULL;
    }
    made.runs = records_new();
    made.twins = records_new();
    return g_memdup2(&made, sizeof made);
}

void evidence_free(tune_evidence *evidence) {
    log_free(evidence->log);
    g_ptr_array_unref(evidence->runs);
    g_ptr_array_unref(evidence->twins);
    g_free(evidence);
}

/* What `host` predicts for one of the runs. */
static trial_record *evidence_predict(const tune_evidence *evidence, const model_machine *host,
                                      unsigned repeat) {
    workload_spec spec = scenario_workload(&evidence->twin.scenario, repeat);
    spec.log = evidence->log;
    trial_record *record = record_new();
    record->repeat = repeat;
    model_record(&spec, evidence->pools.of, host, record);
    return record;
}

void evidence_add_twin(const tune_job *job, tune_evidence *evidence) {
    g_ptr_array_add(evidence->twins,
                    evidence_predict(evidence, &job->question.host, evidence->twins->len));
}

void evidence_add_twins(const tune_job *job, tune_evidence *evidence) {
    while (evidence->twins->len <
           (job->own.log && job->own.log->has_block ? 1 : TUNE_SIMULATED_RUNS))
        evidence_add_twin(job, evidence);
}

bool evidence_add_run(tune_job *job, tune_evidence *evidence, GError **error) {
    unsigned done = evidence->runs->len, threads = pools_threads(&job->question, &evidence->pools);
    const workload_spec *load = &evidence->real.scenario.load;
    if (load->incident.kind == INCIDENT_NONE) {
        job->runs_left_ns = fmax((double)job->passes_needed - done, 1) * budget_run_ns(job);
        job_show(job, short_format("real run %u, with %u threads", done + 1, threads));
    } else {
        job->runs_left_ns = (double)workload_end_ns(load);
        job_show(job, short_format("real run through the incident"));
    }
    if (evidence->twins->len == done)
        evidence_add_twin(job, evidence);
    double began_ns = job_spent_ns(job);
    cpu_tally before = cpu_tally_now(job->shared->host);
    trial_record *run = trial_run(job->shared, &evidence->real.scenario, done, error);
    job->slowest_run_ns = fmax(job->slowest_run_ns, job_spent_ns(job) - began_ns);
    double crowding = crowding_between(before, cpu_tally_now(job->shared->host));
    job->crowding = fmax(job->crowding, crowding);
    evidence->crowded = crowding > 0;
    evidence->ever_crowded |= evidence->crowded;
    if (!run)
        return request_locate(job->flags, error);
    g_ptr_array_add(evidence->runs, run);
    return run->status == TRIAL_OK || run->status == TRIAL_DEADLOCKED ||
           failure(error, "a real run of %u threads gave no result (%s): %s", threads,
                   trial_status_name(run->status), run->cause);
}

/* The model knows all that a stand-in does. Only real runs show how a plug-in fares in a pool, so
 * its misses always count. */
bool evidence_set_aside(tune_job *job, tune_evidence *evidence) {
    const trial_record *run = g_ptr_array_index(evidence->runs, evidence->runs->len - 1);
    if (!evidence->crowded || run->status != TRIAL_OK || job->given.values[SETTING_PLUGIN])
        return false;
    g_ptr_array_remove_index(evidence->runs, evidence->runs->len - 1);
    job->set_aside++;
    return true;
}

static bool agrees_with_twin(const tune_job *job, const trial_record *run,
                             const trial_record *twin) {
    for (unsigned i = 0; i < job->question.target_count; i++) {
        const scenario_target *target = &job->question.targets[i];
        double latency_ns = record_value(run, target_metric(target));
        if (latency_ns > fmax(target->ns, agreement * record_value(twin, target_metric(target))))
            return false;
    }
    return run->status == TRIAL_OK && (twin->overloaded || !run->overloaded);
}

run_tally evidence_tally(const tune_job *job, const tune_evidence *evidence) {
    run_tally tally = {0};
    for (unsigned i = 0; i < evidence->runs->len; i++) {
        const trial_record *run = g_ptr_array_index(evidence->runs, i);
        const trial_record *twin = g_ptr_array_index(evidence->twins, i);
        if (record_meets(&job->question, run))
            tally.passes++;
        else if (!record_meets(&job->question, twin) && agrees_with_twin(job, run, twin))
            tally.unlucky++;
        else
            tally.misses++;
    }
    tally.passes_needed = job->passes_needed + 2 * tally.misses;
    return tally;
}

double records_part_median(const GPtrArray *records, part_metric wanted) {
    g_autofree double *values = g_new(double, records->len + 1);
    size_t count = 0;
    for (unsigned i = 0; i < records->len; i++) {
        values[count] = record_value(g_ptr_array_index(records, i), wanted);
        count += !isnan(values[count]);
    }
    return statistics_median(values, count).median;
}

double records_median(const GPtrArray *records, metric_id metric) {
    return records_part_median(records, (part_metric){.metric = metric});
}

verdict records_verdict(const tune_question *question, const GPtrArray *records) {
    verdict_figures figures = {.failed_share = records_median(records, METRIC_FAILED_SHARE),
                               .lost_share = records_median(records, METRIC_LOST_SHARE)};
    unsigned overloaded = 0;
    for (unsigned i = 0; i < records->len; i++) {
        const trial_record *record = g_ptr_array_index(records, i);
        overloaded += record->overloaded;
        figures.deadlocked |= record->status != TRIAL_OK;
    }
    figures.overloaded = 2 * overloaded > records->len;
    for (unsigned i = 0; i < question->target_count; i++) {
        part_metric wanted = target_metric(&question->targets[i]);
        figures.latency_ns[i] = fmax(records_part_median(records, wanted), 0);
        wanted.metric = METRIC_FAILED_SHARE;
        figures.class_failed_share =
            fmax(figures.class_failed_share, records_part_median(records, wanted));
    }
    return verdict_of(question->targets, question->target_count, &figures);
}

bool records_meet(const tune_question *question, const GPtrArray *records) {
    unsigned met = 0;
    for (unsigned i = 0; i < records->len; i++)
        met += record_meets(question, g_ptr_array_index(records, i));
    return records->len == 0 ||
           (2 * met > records->len && !records_verdict(question, records).misses);
}

bool record_meets(const tune_question *question, const trial_record *record) {
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (trial_record *)record);
    return !records_verdict(question, alone).misses;
}

/* What `host` predicts for each of the real runs. */
static GPtrArray *twins_on(const tune_evidence *evidence, const model_machine *host) {
    GPtrArray *twins = records_new();
    for (unsigned i = 0; i < evidence->runs->len; i++)
        g_ptr_array_add(twins, evidence_predict(evidence, host, i));
    return twins;
}

/* The median, over the runs, of the real value over its twin's; 1 if there is none. */
static double real_over_twin(const tune_evidence *evidence, const GPtrArray *twins,
                             part_metric wanted) {
    g_autofree double *ratios = g_new(double, evidence->runs->len + 1);
    size_t count = 0;
    for (unsigned i = 0; i < evidence->runs->len; i++) {
        double real = record_value(g_ptr_array_index(evidence->runs, i), wanted);
        double twin = record_value(g_ptr_array_index(twins, i), wanted);
        if (real > 0 && twin > 0)
            ratios[count++] = real / twin;
    }
    return count ? statistics_median(ratios, count).median : 1;
}

static double real_over_model(const tune_evidence *evidence, const model_machine *host,
                              metric_id metric) {
    g_autoptr(GPtrArray) twins = twins_on(evidence, host);
    return real_over_twin(evidence, twins, (part_metric){.metric = metric});
}

static void correct_latency(const tune_evidence *evidence, const GPtrArray *twins,
                            part_metric wanted, latency_correction *correction) {
    double ratio = real_over_twin(evidence, twins, wanted), margin = correction->margin;
    double gap_ns = records_part_median(evidence->runs, wanted) * (1 - margin / ratio);
    bool lags = ratio > margin * most_margin_step && gap_ns <= TUNE_MOST_LAG_NS;
    correction->lag_ns = lags ? gap_ns : 0;
    if (!lags)
        correction->margin = CLAMP(ratio, margin / most_margin_step, margin * most_margin_step);
}

/* In order of cause: CPU time stretches service time, and service time stretches the queue. */
void evidence_correct(const tune_evidence *evidence, tune_question *question) {
    model_machine *host = &question->host;
    model_costs *costs = &host->costs;
    workload_demand demand = question_demand(question, NULL);
    double cpu_ratio = real_over_model(evidence, host, METRIC_CPU_PER_TASK);
    costs->slowdown = (1 + costs->slowdown) * cpu_ratio - 1;
    costs->switch_cpu_ns *= cpu_ratio;
    costs->dispatch_ns *= cpu_ratio;

    if (demand.alone_ns > demand.held_ns[DEMAND_CPU]) {
        double service_ns = records_median(evidence->runs, METRIC_SERVICE_MEAN);
        double service_ratio = real_over_model(evidence, host, METRIC_SERVICE_MEAN);
        costs->extra_block.ns =
            fmax(costs->extra_block.ns + service_ns * (1 - 1 / service_ratio) / demand.tasks, 0);
    }
    g_autoptr(GPtrArray) twins = twins_on(evidence, host);
    for (unsigned i = 0; i < question->target_count; i++)
        correct_latency(evidence, twins, target_metric(&question->targets[i]),
                        &question->corrections[i]);
}
