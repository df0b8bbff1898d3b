#include "tests/bench/tune/reference_pool.h"

#include <glib.h>
#include <gsl/gsl_randist.h>
#include <math.h>

static double draw_time(const reference_load *load, gsl_rng *random) {
    switch (load->law) {
    case EXPONENTIAL:
        return gsl_ran_exponential(random, load->time);
    case LOGNORMAL:
        return gsl_ran_lognormal(random, log(load->time) - pow(load->shape, 2) / 2, load->shape);
    case PARETO:
        return gsl_ran_pareto(random, load->shape, load->time * (1 - 1 / load->shape));
    case BIMODAL:
        return gsl_ran_bernoulli(random, load->shape) ? load->slow_time : load->time;
    default:
        return load->time;
    }
}

reference_tasks reference_draw(const reference_load *load, size_t count, unsigned long seed) {
    reference_tasks tasks = {load, count, g_new(double, count), g_new(double, count)};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed);
    bool bursts = load->period > 0;
    double gap = (bursts ? load->burst / load->period : 1) / load->rate, busy_clock = 0;
    for (size_t i = 0; i < count; i++) {
        busy_clock += gsl_ran_exponential(random, gap);
        double pauses = bursts ? floor(busy_clock / load->burst) : 0;
        tasks.arrivals[i] = busy_clock + pauses * (load->period - load->burst);
        tasks.times[i] = draw_time(load, random);
    }
    gsl_rng_free(random);
    return tasks;
}

void reference_clear(reference_tasks *tasks) {
    g_free(tasks->arrivals);
    g_free(tasks->times);
}

/* `free_at` is a heap of the times at which threads come free. */
static void replace_earliest(double *free_at, unsigned threads, double time) {
    unsigned at = 0;
    for (unsigned child = 1; child < threads; at = child, child = 2 * at + 1) {
        child += child + 1 < threads && free_at[child + 1] < free_at[child];
        if (free_at[child] >= time)
            break;
        free_at[at] = free_at[child];
    }
    free_at[at] = time;
}

/* The recursion of Kiefer and Wolfowitz: a task starts on the thread that is free first. */
bool reference_meets(const reference_tasks *tasks, unsigned threads, size_t capacity) {
    g_autofree double *free_at = g_new0(double, threads), *starts = g_new(double, tasks->count);
    size_t accepted = 0, started = 0, late = 0, refused = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        double now = tasks->arrivals[i];
        while (started < accepted && starts[started] <= now)
            started++;
        if (free_at[0] > now && accepted - started >= capacity) {
            refused++;
            continue;
        }
        double start = fmax(now, free_at[0]);
        starts[accepted++] = start;
        replace_earliest(free_at, threads, start + tasks->times[i]);
        late += start + tasks->times[i] - now > tasks->load->limit;
    }
    return refused < 0.001 * tasks->count && late <= (1 - tasks->load->percentile / 100) * accepted;
}
