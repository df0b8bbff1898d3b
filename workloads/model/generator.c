#include "workloads/model/generator.h"

#include "workloads/mix.h"
#include "workloads/model/incident.h"

#include <math.h>
#include <stdlib.h>

/* Each quantity has its own sequence, so changing one setting leaves the other draws alone. */
enum { GAP, FIRST_STEP, THINK = FIRST_STEP + STEP_MEMORY, PRIORITY, QUANTITIES };
enum { CLASS = TASK_MAX_STEPS * QUANTITIES, RETRY_WAIT };

/* Strictly between 0 and 1. */
static inline double uniform(const workload_spec *spec, unsigned what, uint64_t number) {
    uint64_t bits = mix_nth(mix_nth(spec->seed, what), number);
    return ((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-52;
}

static inline bool is_past_long_tasks(const distribution_cut *cut, uint64_t id) {
    return cut->long_tasks == 0 || id > cut->long_ids[cut->long_tasks - 1];
}

static inline int64_t draw(const workload_spec *spec, unsigned what, const distribution *d,
                           uint64_t number) {
    if (d->kind == DISTRIBUTION_CONSTANT)
        return (int64_t)d->ns;
    if (!is_past_long_tasks(&d->cut, number) &&
        bsearch(&number, d->cut.long_ids, d->cut.long_tasks, sizeof number, task_id_compare))
        return d->cut.long_ns;
    return distribution_quantile_ns(d, uniform(spec, what, number));
}

static unsigned quantity_of(const task_step *step) {
    return FIRST_STEP + step->kind + step->nth * QUANTITIES;
}

static int64_t step_ns(const workload_spec *spec, const task_step *step, uint64_t id) {
    if (!step_is_logged(spec, step))
        return draw(spec, quantity_of(step), &step->time, id);
    const log_request *request = &spec->log->requests[task_id_number(id)];
    return (int64_t)(step->kind == STEP_COMPUTE ? request->cpu_ns : request->block_ns);
}

unsigned generate_class(const workload_spec *spec, uint64_t id) {
    if (spec->load == LOAD_LOG)
        return spec->log && spec->log->classes ? spec->log->classes[task_id_number(id)] : 0;
    if (spec->class_count < 2)
        return 0;
    if (task_id_number(id) < spec->first_class_count)
        return spec->first_classes[task_id_number(id)];
    double left = uniform(spec, CLASS, task_id_number(id));
    unsigned drawn = 0;
    for (unsigned i = 0; i < spec->class_count && left > 0; i++) {
        drawn = spec->classes[i].share > 0 ? i : drawn;
        left -= spec->classes[i].share;
    }
    return drawn;
}

void generate_class_costs(const workload_spec *spec, unsigned class_index, uint64_t id,
                          task_costs *costs) {
    const task_spec *task = workload_task(spec, class_index);
    for (unsigned i = 0; i < task->step_count; i++)
        costs->step_ns[i] = step_ns(spec, &task->steps[i], id);
}

void generate_batch(const workload_spec *spec, const task_step *step, uint64_t first_id,
                    uint64_t stride, draw_batch *batch) {
    if (step->time.kind == DISTRIBUTION_CONSTANT ||
        !is_past_long_tasks(&step->time.cut, first_id)) {
        for (unsigned i = 0; i < DRAWS_PER_BATCH; i++)
            batch->ns[i] = draw(spec, quantity_of(step), &step->time, first_id + i * stride);
        return;
    }
    double p[DRAWS_PER_BATCH];
    for (unsigned i = 0; i < DRAWS_PER_BATCH; i++)
        p[i] = uniform(spec, quantity_of(step), first_id + i * stride);
    distribution_quantiles_ns(&step->time, p, DRAWS_PER_BATCH, batch->ns);
}

void generate_costs(const workload_spec *spec, uint64_t id, task_costs *costs) {
    generate_class_costs(spec, spec->class_count ? generate_class(spec, id) : 0, id, costs);
}

int64_t generate_retry_wait_ns(const workload_spec *spec, uint64_t id) {
    return draw(spec, RETRY_WAIT, &spec->callers.retry_wait, id);
}

int generate_priority(const workload_spec *spec, uint64_t id) {
    if (spec->priorities < 2)
        return 0;
    return (int)(uniform(spec, PRIORITY, task_id_number(id)) * spec->priorities);
}

int64_t generate_think_ns(const workload_spec *spec, uint64_t number) {
    int64_t think_ns = draw(spec, THINK, &spec->think, number);
    /* Clients that all think equally long would otherwise arrive as one herd, again and again. */
    if (spec->think.kind == DISTRIBUTION_CONSTANT && number < spec->clients)
        return (int64_t)((double)think_ns * (double)number / spec->clients);
    return think_ns;
}

/* Every kind of arrival is a process of rate 1, seen on a clock that runs at the wanted rate.
 * These functions give the time by which `expected` arrivals are predicted. */

static double steady_time_ns(const arrival_spec *arrivals, double expected) {
    return expected * 1e9 / arrivals->rate_per_s;
}

static double burst_time_ns(const arrival_spec *arrivals, double expected) {
    double periods = steady_time_ns(arrivals, expected) / (double)arrivals->period_ns;
    double whole = floor(periods);
    return whole * (double)arrivals->period_ns + (periods - whole) * (double)arrivals->burst_ns;
}

static double ramp_time_ns(const workload_spec *spec, double expected) {
    double rate = spec->arrival.rate_per_s * 1e-9;
    double after_warmup = expected - rate * (double)spec->warmup_ns;
    if (after_warmup < 0)
        return steady_time_ns(&spec->arrival, expected);
    /* Solves rate * t + slope * t^2 / 2 = after_warmup, in a form that holds for no slope too. */
    double slope = (spec->arrival.final_rate_per_s * 1e-9 - rate) / (double)spec->duration_ns;
    double square = rate * rate + 2 * slope * after_warmup;
    if (square < 0)
        return INFINITY;
    return (double)spec->warmup_ns + 2 * after_warmup / (rate + sqrt(square));
}

static double time_ns(const workload_spec *spec, double expected) {
    switch (spec->arrival.kind) {
    case ARRIVAL_EVEN:
        return steady_time_ns(&spec->arrival, expected) + 0.5;
    case ARRIVAL_BURSTS:
        return burst_time_ns(&spec->arrival, expected);
    case ARRIVAL_RAMP:
        return ramp_time_ns(spec, expected);
    default:
        return steady_time_ns(&spec->arrival, expected);
    }
}

/* In passes, each of which is short enough for the processor to overlap its turns. */
void arrival_stream_draw(arrival_stream *stream) {
    const workload_spec *spec = stream->spec;
    double *due = stream->due_ns, gaps[DRAWS_PER_BATCH];
    if (spec->arrival.kind == ARRIVAL_EVEN) {
        for (unsigned i = 0; i < DRAWS_PER_BATCH; i++)
            due[i] = (double)(stream->next_number + i);
    } else {
        for (unsigned i = 0; i < DRAWS_PER_BATCH; i++)
            gaps[i] = uniform(spec, GAP, stream->next_number + i);
        for (unsigned i = 0; i < DRAWS_PER_BATCH; i++)
            due[i] = stream->expected -= log(gaps[i]);
    }
    for (unsigned i = 0; i < DRAWS_PER_BATCH; i++)
        due[i] = time_ns(spec, due[i]);
    for (unsigned i = 0; spec->incident.kind == INCIDENT_SURGE && i < DRAWS_PER_BATCH; i++)
        due[i] = incident_arrival_ns(spec, due[i]);
}

arrival_stream arrival_stream_of(const workload_spec *spec) {
    arrival_stream stream = {.spec = spec, .end_ns = workload_end_ns(spec)};
    if (spec->load == LOAD_RATE)
        arrival_stream_draw(&stream);
    return stream;
}

bool arrival_stream_next_logged(arrival_stream *stream, arrival *next) {
    const workload_spec *spec = stream->spec;
    if (stream->next_number == spec->log->count)
        return false;
    *next = (arrival){stream->next_number, spec->log->requests[stream->next_number].arrival_ns};
    if (spec->incident.kind == INCIDENT_SURGE)
        next->due_ns = (int64_t)incident_arrival_ns(spec, (double)next->due_ns);
    stream->next_number++;
    return true;
}
