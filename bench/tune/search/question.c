#include "bench/tune/search/question.h"

#include <math.h>

/* A cycle is a period of bursts, or a client's think time. */
enum { TASKS_BEYOND_IN_A_RUN = 30, TASK_TIMES_IN_A_RUN = 20, CYCLES_IN_A_RUN = 3 };

static void mean_costs(const workload_spec *spec, double *cpu_ns, double *block_ns) {
    *cpu_ns = distribution_mean_ns(&spec->task.cpu);
    *block_ns = distribution_mean_ns(&spec->task.block);
    if (spec->load != LOAD_LOG)
        return;
    double cpu_sum = 0, block_sum = 0;
    for (size_t i = 0; i < spec->log->count; i++) {
        cpu_sum += spec->log->requests[i].cpu_ns;
        block_sum += spec->log->requests[i].block_ns;
    }
    if (spec->log->has_cpu)
        *cpu_ns = cpu_sum / (double)spec->log->count;
    if (spec->log->has_block)
        *block_ns = block_sum / (double)spec->log->count;
}

tune_demand question_demand(const tune_question *question, unsigned threads) {
    const task_spec *task = &question->workload.task;
    const model_machine *host = &question->host;
    const model_costs *costs = &host->costs;
    double cpu_ns, block_ns;
    mean_costs(&question->workload, &cpu_ns, &block_ns);
    block_ns += distribution_mean_ns(&costs->extra_block);
    double lock_ns = distribution_mean_ns(&task->lock) * (1 + costs->slowdown);
    double downstream_ns = distribution_mean_ns(&task->downstream);
    cpu_ns = (cpu_ns + distribution_mean_ns(&costs->extra_cpu)) * (1 + costs->slowdown) + lock_ns +
             fmax(costs->dispatch_ns, 1);
    int sleeps = (block_ns > 0) + (downstream_ns > 0);
    return (tune_demand){
        .held_ns = {[RESOURCE_THREADS] = cpu_ns + downstream_ns + block_ns,
                    [RESOURCE_CPU] = cpu_ns + sleeps * costs->switch_cpu_ns,
                    [RESOURCE_LOCK] = lock_ns,
                    [RESOURCE_DOWNSTREAM] = downstream_ns},
        .units = {[RESOURCE_THREADS] = threads,
                  [RESOURCE_CPU] = host->quota_cpus > 0 ? host->quota_cpus : host->cpus,
                  [RESOURCE_LOCK] = 1,
                  [RESOURCE_DOWNSTREAM] = task->downstream_slots},
    };
}

double demand_ceiling_per_s(const tune_demand *demand, tune_resource resource) {
    double held_ns = demand->held_ns[resource];
    return held_ns > 0 ? demand->units[resource] * 1e9 / held_ns : INFINITY;
}

tune_resource demand_scarcest(const tune_demand *demand, tune_resource first) {
    tune_resource scarcest = first;
    for (int other = (int)first + 1; other < RESOURCE_COUNT; other++)
        if (demand_ceiling_per_s(demand, other) < demand_ceiling_per_s(demand, scarcest))
            scarcest = other;
    return scarcest;
}

double question_drain_per_s(const tune_question *question, unsigned threads) {
    tune_demand demand = question_demand(question, threads);
    return demand_ceiling_per_s(&demand, demand_scarcest(&demand, RESOURCE_THREADS));
}

double question_task_ns(const tune_question *question) {
    return question_demand(question, 1).held_ns[RESOURCE_THREADS];
}

double question_rate_per_s(const tune_question *question) {
    const workload_spec *spec = &question->workload;
    switch (spec->load) {
    case LOAD_RATE:
        return spec->arrival.kind == ARRIVAL_RAMP
                   ? (spec->arrival.rate_per_s + spec->arrival.final_rate_per_s) / 2
                   : spec->arrival.rate_per_s;
    case LOAD_LOG:
        return (double)spec->log->count * 1e9 /
               fmax((double)spec->log->span_ns, question_task_ns(question));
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
    if (spec->load != LOAD_LOG)
        return;
    request_log *log = &scaled->log;
    *log = *spec->log;
    log->requests = g_memdup2(log->requests, log->count * sizeof *log->requests);
    int64_t first_ns = log->requests[0].arrival_ns;
    for (size_t i = 0; i < log->count; i++)
        log->requests[i].arrival_ns = llround((log->requests[i].arrival_ns - first_ns) / load);
    log->span_ns = log->requests[log->count - 1].arrival_ns;
    scaled->spec.log = log;
}

void scaled_workload_clear(scaled_workload *scaled) {
    g_free(scaled->log.requests);
}

request_log log_busiest(const request_log *log, int64_t span_ns) {
    request_log busiest = *log;
    busiest.count = 0;
    for (size_t first = 0, last = 0; last < log->count; last++) {
        while (log->requests[last].arrival_ns - log->requests[first].arrival_ns > span_ns)
            first++;
        if (last - first + 1 > busiest.count) {
            busiest.requests = log->requests + first;
            busiest.count = last - first + 1;
            busiest.span_ns = log->requests[last].arrival_ns - log->requests[first].arrival_ns;
        }
    }
    return busiest;
}

bool log_is_one_by_one(const request_log *log) {
    static const double rounding_ns = 2e6; /* of JMeter's two clocks */
    double busy_ns = 0;
    for (size_t i = 1; i < log->count; i++) {
        const log_request *last = &log->requests[i - 1];
        double took_ns = (double)last->cpu_ns + last->block_ns;
        if (took_ns >
            (double)(last[1].arrival_ns - last->arrival_ns) + fmin(rounding_ns, took_ns / 4))
            return false;
        busy_ns += took_ns;
    }
    return log->count >= 20 && busy_ns > (double)log->span_ns / 4;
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
