#include "bench/tune/evidence.h"

#include "bench/pools/simulator.h"
#include "bench/trial/trial.h"
#include "results/statistics.h"

#include <math.h>

/* Near saturation a small error in the costs is a large one in latency, which a few more threads
 * would cure. So one pool's runs may move the margin only this far. */
static const double most_margin_step = 1.3;

static GPtrArray *records_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
}

tune_evidence *evidence_new(const tune_job *job, const model_pool *pool, double load,
                            unsigned serial, GError **error) {
    tune_evidence made = {.pool = *pool, .load = load, .slowdown = job->question.slowdown};
    if (!job_point(job, pool, load, true, serial + 1, &made.twin, error) ||
        !job_point(job, pool, load, !job_can_run(job), serial + 1, &made.real, error))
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
    model_record(&spec, &evidence->pool, host, record);
    return record;
}

static void add_twin(const tune_job *job, tune_evidence *evidence) {
    g_ptr_array_add(evidence->twins,
                    evidence_predict(evidence, &job->question.host, evidence->twins->len));
}

void evidence_add_twins(const tune_job *job, tune_evidence *evidence) {
    while (evidence->twins->len <
           (job->own.log && job->own.log->has_block ? 1 : TUNE_SIMULATED_RUNS))
        add_twin(job, evidence);
}

bool evidence_add_run(tune_job *job, tune_evidence *evidence, GError **error) {
    unsigned done = evidence->runs->len;
    job->runs_left = done < job->passes_needed ? job->passes_needed - done : 1;
    job_show(job, short_format("real run %u, with max %u", done + 1, evidence->pool.max));
    add_twin(job, evidence);
    double began_ns = job_spent_ns(job);
    trial_record *run = trial_run(job->shared, &evidence->real.scenario, done, error);
    job->slowest_run_ns = fmax(job->slowest_run_ns, job_spent_ns(job) - began_ns);
    if (!run)
        return request_locate(job->flags, error);
    g_ptr_array_add(evidence->runs, run);
    return run->status == TRIAL_OK ||
           failure(error, "a real run of %u threads gave no result (%s): %s", evidence->pool.max,
                   trial_status_name(run->status), run->cause);
}

double records_median(const GPtrArray *records, metric_id metric) {
    g_autofree double *values = g_new(double, records->len + 1);
    for (unsigned i = 0; i < records->len; i++)
        values[i] = ((const trial_record *)g_ptr_array_index(records, i))->values[metric];
    return statistics_median(values, records->len).median;
}

bool records_meet(const tune_job *job, const GPtrArray *records) {
    unsigned met = 0;
    for (unsigned i = 0; i < records->len; i++)
        met += record_meets(job, g_ptr_array_index(records, i));
    return records->len == 0 || 2 * met > records->len;
}

bool record_meets(const tune_job *job, const trial_record *record) {
    return record->values[job->metric] <= job->question.limit_ns &&
           record->values[METRIC_LOST_SHARE] < TUNE_MOST_LOST && !record->overloaded;
}

/* The median, over the runs, of the real value over what `host` predicts; 1 if there is none. */
static double real_over_model(const tune_evidence *evidence, const model_machine *host,
                              metric_id metric) {
    g_autofree double *ratios = g_new(double, evidence->runs->len + 1);
    size_t count = 0;
    for (unsigned i = 0; i < evidence->runs->len; i++) {
        const trial_record *run = g_ptr_array_index(evidence->runs, i);
        g_autoptr(trial_record) twin = evidence_predict(evidence, host, i);
        if (run->values[metric] > 0 && twin->values[metric] > 0)
            ratios[count++] = run->values[metric] / twin->values[metric];
    }
    return count ? statistics_median(ratios, count).median : 1;
}

/* In order of cause: CPU time stretches service time, and service time stretches the queue. */
void evidence_correct(const tune_job *job, const tune_evidence *evidence, tune_question *question) {
    model_machine *host = &question->host;
    model_costs *costs = &host->costs;
    workload_demand demand = question_demand(question, 1);
    double cpu_ratio = real_over_model(evidence, host, METRIC_CPU_PER_TASK);
    costs->slowdown = (1 + costs->slowdown) * cpu_ratio - 1;
    costs->switch_cpu_ns *= cpu_ratio;
    costs->dispatch_ns *= cpu_ratio;

    if (demand.held_ns[DEMAND_THREADS] > demand.held_ns[DEMAND_CPU]) {
        double service_ns = records_median(evidence->runs, METRIC_SERVICE_MEAN);
        double service_ratio = real_over_model(evidence, host, METRIC_SERVICE_MEAN);
        costs->extra_block.ns =
            fmax(costs->extra_block.ns + service_ns * (1 - 1 / service_ratio), 0);
    }
    double ratio = real_over_model(evidence, host, job->metric);
    double gap_ns = records_median(evidence->runs, job->metric) * (1 - question->margin / ratio);
    bool lags = ratio > question->margin * most_margin_step && gap_ns <= TUNE_MOST_LAG_NS;
    question->lag_ns = lags ? gap_ns : 0;
    if (!lags)
        question->margin =
            CLAMP(ratio, question->margin / most_margin_step, question->margin * most_margin_step);
}
