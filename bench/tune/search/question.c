#include "bench/tune/search/question.h"

#include "workloads/log/stretch.h"

#include <math.h>

/* A cycle is a period of bursts, or a client's think time. */
enum { TASKS_BEYOND_IN_A_RUN = 30, TASK_TIMES_IN_A_RUN = 20, CYCLES_IN_A_RUN = 3 };

workload_demand question_demand(const tune_question *question, unsigned threads) {
    workload_supply supply = model_supply(&question->host, threads);
    supply.extra_cpu_ns = fmax(supply.extra_cpu_ns, 1); /* so that every ceiling is finite */
    return workload_demand_of(&question->workload, &supply);
}

double question_drain_per_s(const tune_question *question, unsigned threads) {
    workload_demand demand = question_demand(question, threads);
    return workload_capacity_per_s(&demand);
}

double question_task_ns(const tune_question *question) {
    return question_demand(question, 1).held_ns[DEMAND_THREADS];
}

/* The span and one mean gap. Requests that all arrive at once come again when they would be done.
 */
double question_log_period_ns(const tune_question *question, const request_log *log) {
    if (log->span_ns == 0)
        return question_task_ns(question);
    return (double)log->span_ns * (double)log->count / (double)MAX(log->count - 1, 1);
}

double question_rate_per_s(const tune_question *question) {
    const workload_spec *spec = &question->workload;
    switch (spec->load) {
    case LOAD_RATE:
        return spec->arrival.kind == ARRIVAL_RAMP
                   ? (spec->arrival.rate_per_s + spec->arrival.final_rate_per_s) / 2
                   : spec->arrival.rate_per_s;
    case LOAD_LOG:
        return (double)spec->log->count * 1e9 / question_log_period_ns(question, spec->log);
    case LOAD_CLIENTS:
        return fmin(spec->clients * 1e9 /
                        (distribution_mean_ns(&spec->think) + question_task_ns(question)),
                    question_drain_per_s(question, spec->clients));
    default:
        return question_drain_per_s(question, question->most_max);
    }
}

double question_busy_threads(const tune_question *question) {
    return question_rate_per_s(question) * question->load * question_task_ns(question) / 1e9;
}

double question_tasks_for(const tune_question *question, double beyond) {
    return beyond * 100 / (100 - CLAMP(question->percentile, 90, 99.9));
}

int64_t question_least_run_ns(const tune_question *question, double load) {
    const arrival_spec *arrivals = &question->workload.arrival;
    double gap_ns = 1e9 / (question_rate_per_s(question) * load);
    /* A load far beyond the largest pool shows itself before its first task ends. */
    double task_ns =
        fmin(question_task_ns(question), 2 * MAX(question->most_max, TUNE_MOST_THREADS) * gap_ns);
    double run_ns = fmax(question_tasks_for(question, TASKS_BEYOND_IN_A_RUN) * gap_ns,
                         TASK_TIMES_IN_A_RUN * task_ns);
    run_ns = fmax(run_ns, CYCLES_IN_A_RUN * distribution_mean_ns(&question->workload.think));
    if (question->workload.load == LOAD_RATE && arrivals->kind == ARRIVAL_BURSTS)
        run_ns = fmax(ceil(run_ns / arrivals->period_ns), CYCLES_IN_A_RUN) * arrivals->period_ns;
    return (int64_t)fmin(run_ns, 1e16);
}

double question_latency_ns(const tune_question *question, const histogram *latency) {
    return question->percentile > 0 ? histogram_percentile(latency, question->percentile)
                                    : histogram_mean(latency);
}

unsigned scaled_clients(const workload_spec *spec, double load) {
    return CLAMP(ceil(spec->clients * load - 1e-6), 1, WORKLOAD_MAX_CLIENTS);
}

void scaled_workload_init(scaled_workload *scaled, const workload_spec *spec, double load) {
    *scaled = (scaled_workload){.spec = *spec};
    scaled->spec.arrival.rate_per_s *= load;
    scaled->spec.arrival.final_rate_per_s *= load;
    if (spec->load == LOAD_CLIENTS)
        scaled->spec.clients = scaled_clients(spec, load);
}

void scaled_workload_play(scaled_workload *scaled, const request_log *log, size_t plays,
                          double period_ns, double load) {
    scaled->log = log_repeated(log, plays, period_ns, load);
    scaled->spec.log = &scaled->log;
}

void scaled_workload_clear(scaled_workload *scaled) {
    g_free(scaled->log.requests);
}

static double second_digit(double value) {
    return pow(10, floor(log10(value)) - 1);
}

double rounded_up(double value) {
    return ceil(value / second_digit(value) - 1e-9) * second_digit(value);
}

double rounded_down(double value) {
    return floor(value / second_digit(value) + 1e-9) * second_digit(value);
}
