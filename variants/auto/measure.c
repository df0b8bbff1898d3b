#include "variants/auto/measure.h"

#include "variants/auto/arithmetic.h"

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
    window->runnable_ns += tpe_busy_ns_like(sample, sample->runnable);
    window->cpu_ns += sample->cpu_ns;
    window->inspected += sample->inspected;
    window->runnable += sample->runnable;
    window->parked += sample->parked;
    window->contending += sample->contending;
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

/* Half a sighting is added, so that none at all still gives a number. */
static tpe_headcount threads_but(double sightings, const tpe_window *window, double threads) {
    double others = window->inspected - sightings + 0.5, share = others / (window->inspected + 0.5);
    return (tpe_headcount){share * threads, (1 - share) / others};
}

tpe_measure tpe_measure_of(const tpe_window *window, const tpe_sample *latest,
                           bool has_turned_over) {
    double completed = greater(window->completed, 1), spread = spread_of(window);
    double mean = window->busy_ns / window->ns;
    /* This is the mean plus the variance over the mean, which is 1 for random arrivals,
     * or less in a window that is shorter than a task. */
    double as_found = window->busy_squared_ns / window->busy_ns;
    bool is_level = as_found - mean < 0.04 * lesser(completed / (3 * mean), 1);

    /* Two estimates agree in a steady state. Busy time for each completion follows a crowd at once,
     * but tasks that are all alike end in batches, and then their own times are more exact. */
    double by_rate = window->busy_ns / completed, by_times = window->task_ns / completed;
    double share = is_level && has_turned_over ? lesser(square_root(spread), 1) : 1;
    double disagreement = (by_rate - by_times) / (by_rate + by_times);
    /* Tasks that queued are less exact than they look: each one's time is made of the same few
     * others'. */
    spread = greater(greater(spread, share * share), lesser(spread * mean, 1));
    return (tpe_measure){
        .ns = window->ns,
        .threads = as_found,
        .task_ns = by_times + share * (by_rate - by_times),
        .variance = (spread + tasks_taken_as_exponential / completed) / completed + least_variance,
        .doubt = disagreement * disagreement,
        .spread = spread_of(window),
        .held_back = window->held_back_ns / window->ns,
        .demand = 1 + window->unserved / completed,
        .cpus = window->cpu_ns / window->ns,
        .unparked = threads_but(window->parked, window, as_found),
        .uncontending = threads_but(window->contending, window, as_found),
        /* A lock keeps one thread runnable, and a busy machine keeps threads from running. */
        .fills_cpus = window->runnable_ns > greater(0.8 * latest->cpus, 1.3) * window->ns &&
                      window->cpu_ns > 0.6 * latest->quota_cpus * window->ns,
        .is_level = is_level,
    };
}
