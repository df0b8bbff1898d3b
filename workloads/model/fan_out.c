#include "workloads/model/fan_out.h"

#include "workloads/mix.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* Each step goes through its quantiles with another power of this as its stride, which spreads
 * their combinations evenly: a Korobov lattice. */
enum { LATTICE_BASE = 46 };

static const double *times_of(fan_out_memo *memo, const workload_spec *spec, unsigned class_index) {
    double *times = memo->ns[class_index];
    if (memo->known & 1U << class_index)
        return times;
    memo->known |= 1U << class_index;
    memset(times, 0, sizeof memo->ns[class_index]);
    const task_spec *task = workload_task(spec, class_index);
    unsigned stride = 1;
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++) {
        const double *called = step->kind == STEP_CALL ? times_of(memo, spec, step->callee) : NULL;
        for (unsigned i = 0; i < FAN_OUT_POINTS; i++) {
            double p = (i * stride % FAN_OUT_POINTS + 0.5) / FAN_OUT_POINTS;
            times[i] += called ? called[(int)(pow(p, 1.0 / step->count) * FAN_OUT_POINTS)]
                               : (double)distribution_quantile_ns(&step->time, p);
        }
        stride = stride * LATTICE_BASE % FAN_OUT_POINTS;
    }
    gsl_sort(times, 1, FAN_OUT_POINTS);
    return times;
}

static double work_out_delay_ns(fan_out_memo *memo, const workload_spec *spec, unsigned callee,
                                unsigned count) {
    const double *times = times_of(memo, spec, callee);
    double delay_ns = 0;
    /* Each gap counts if the slowest task is beyond it and a given one is not. */
    for (unsigned i = 1; i < FAN_OUT_POINTS; i++) {
        double below = (double)i / FAN_OUT_POINTS;
        delay_ns += (times[i] - times[i - 1]) * (below - pow(below, count));
    }
    return delay_ns;
}

/* Of all that decides the delay. */
static uint64_t fingerprint(const workload_spec *spec, unsigned callee, unsigned count) {
    const task_spec *task = workload_task(spec, callee);
    uint64_t sum = mix_nth(count, task->step_count);
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++) {
        /* The kind apart, since padding follows it. */
        uint64_t words[sizeof step->time / sizeof(uint64_t)];
        memcpy(words, &step->time, sizeof words);
        words[0] = step->time.kind;
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            sum = mix_nth(sum, words[i]);
        if (step->kind == STEP_CALL)
            sum = mix_nth(sum, fingerprint(spec, step->callee, step->count));
    }
    return sum;
}

/* Remembered, since planning asks several times for each point of a sweep. */
double fan_out_delay_ns(fan_out_memo *memo, const workload_spec *spec, unsigned callee,
                        unsigned count) {
    static _Thread_local struct {
        uint64_t key;
        double ns;
    } recent[64];
    if (count < 2)
        return 0;
    uint64_t key = fingerprint(spec, callee, count);
    size_t slot = key % G_N_ELEMENTS(recent);
    if (recent[slot].key != key) {
        recent[slot].key = key;
        recent[slot].ns = work_out_delay_ns(memo, spec, callee, count);
    }
    return recent[slot].ns;
}
