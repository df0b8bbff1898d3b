#include "variants/auto/measure.h"

#include "variants/auto/arithmetic.h"

/* Three standard errors: tests are made many times a second, and a false alarm delays tasks. */
static const double errors_squared = 9;
/* A machine's own speed wanders by a few percent, however many tasks are counted. */
static const double least_variance = 0.03 * 0.03;
/* A few tasks that happen to agree do not show that all would. */
static const double tasks_taken_as_exponential = 2;
/* Somewhat above that of exponential times. */
static const double widest_spread_when_full = 1.5;

void tpe_window_add(tpe_window *window, const tpe_sample *sample) {
    double ns = sample->interval_ns, busy = sample->busy;
    window->samples++;
    window->ns += ns;
    window->held_back_ns += sample->held_back ? ns : 0;
    window->busy_ns += busy * ns;
    window->busy_squared_ns += busy * busy * ns;
    window->runnable_ns += sample->inspected ? busy * ns * sample->runnable / sample->inspected : 0;
    window->cpu_ns += sample->cpu_ns;
    window->inspected += sample->inspected;
    window->runnable += sample->runnable;
    window->unserved += sample->unserved;
    window->completed += sample->completed;
    window->task_ns += sample->task_ns;
    window->task_ns_squared += sample->task_ns_squared;
}

/* The squared coefficient of variation. Tasks that are mostly too short to be seen show a wide one,
 * which stands for the error in counting busy workers; a full pool has no such error. */
static double spread_of(const tpe_window *window) {
    if (window->task_ns <= 0)
        return 1;
    double seen = greater(
        window->task_ns_squared * window->completed / (window->task_ns * window->task_ns) - 1, 0);
    double excess = greater(seen - widest_spread_when_full, 0);
    return seen - excess * window->held_back_ns / window->ns;
}

tpe_measure tpe_measure_of(const tpe_window *window, const tpe_sample *latest,
                           bool may_have_queued) {
    double completed = greater(window->completed, 1), spread = spread_of(window);
    /* Two estimates agree in a steady state. Just after the limit moves, the times of the tasks
     * that ended are right if all are alike, and busy time for each completion if they are
     * exponential. */
    double by_rate = window->busy_ns / completed, by_times = window->task_ns / completed;
    double task_ns = by_times + lesser(square_root(spread), 1) * (by_rate - by_times);

    if (may_have_queued)
        spread = greater(spread, lesser(spread * window->busy_ns / window->ns, 1));

    double runnable = window->runnable_ns / window->ns;
    double not_waiting = 1 - greater(runnable - latest->cpus, 0) * window->ns / window->busy_ns;
    /* This is the mean plus the variance over the mean, which is 1 for random arrivals. */
    double as_found = window->busy_squared_ns / window->busy_ns;
    return (tpe_measure){
        .threads = not_waiting * as_found,
        .task_ns = not_waiting * task_ns,
        .task_ns_by_rate = not_waiting * by_rate,
        .variance = (spread + tasks_taken_as_exponential / completed) / completed + least_variance,
        .held_back = window->held_back_ns / window->ns,
        .demand = 1 + window->unserved / completed,
        .cpus = window->cpu_ns / window->ns,
        .fills_cpus = not_waiting < 0.9 || window->cpu_ns > 0.75 * latest->quota_cpus * window->ns,
        .is_level = as_found - window->busy_ns / window->ns < 0.04,
    };
}

tpe_measure tpe_measure_pooled(tpe_measure a, tpe_measure b) {
    if (a.task_ns == 0)
        return b;
    double weight = a.variance / (a.variance + b.variance);
    b.threads = a.threads + weight * (b.threads - a.threads);
    b.task_ns = a.task_ns + weight * (b.task_ns - a.task_ns);
    b.variance = greater(weight * b.variance, least_variance / 4);
    return b;
}

/* (a - b) / sqrt(ab) is close to the logarithm of their ratio. */
bool tpe_exceeds(double a, double b, double factor, double variance) {
    return a > factor * b && (a - b) * (a - b) > errors_squared * variance * a * b;
}
