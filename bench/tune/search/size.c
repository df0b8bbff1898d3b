#include "bench/tune/search/size.h"

#include <math.h>

enum { LARGEST_CAPACITY = 100000, MOST_DOUBLINGS = 8, FLAT_RUNGS_TO_STOP = 2, SPARE_STEPS = 3 };

/* One run in thirty, and safely short of two. */
static const double usually_tolerated = 1.5 / PREDICT_MOST_RUNS;
/* The most threads that are added for the sake of short runs, as a share of the least. */
static const double spare_share = 0.06;
/* First steps, as shares: about how far off the mean load is as a guess, and a rough prediction. */
static const double rough_step = 0.06, full_step = 0.01;
/* A loss this far under the limit stays under it in short runs too. */
static const double negligible_loss = TUNE_MOST_LOST / 10;
/* If a queue twice as long leaves more of the refusals than this, they come from a lack of threads.
 */
static const double least_cure = 0.8;
/* A step that leaves more of the distance to the target than this has not helped. */
static const double least_progress = 0.995;
/* A rough prediction of a pool with threads to spare is seldom wrong by more than this factor. */
static const double rough_error = 1.1;

model_pool size_pool_of(const tune_question *question, unsigned max, double wait_ns) {
    model_pool pool = question->pool;
    pool.max = max;
    if (!question->core_fixed)
        pool.core = max;
    double capacity =
        fmax(question_drain_per_s(question, max) * wait_ns / 1e9, (double)question->least_capacity);
    if (!question->capacity_fixed)
        pool.capacity = (size_t)llround(rounded_up(CLAMP(ceil(capacity), 1, LARGEST_CAPACITY)));
    return pool;
}

/* Lower is closer to the target. */
static double distance(const tune_question *question, tune_prediction prediction) {
    return prediction.latency_ns / question->limit_ns + prediction.lost_share / TUNE_MOST_LOST;
}

static tune_sizing better(const tune_question *question, tune_sizing newer, tune_sizing older) {
    bool closer = distance(question, newer.prediction) < distance(question, older.prediction);
    return newer.feasible || (!older.feasible && closer) ? newer : older;
}

static tune_sizing try_pool(const tune_question *question, model_pool pool) {
    tune_prediction prediction = predict_cautiously(question, &pool, question->load);
    return (tune_sizing){prediction_meets(question, prediction), pool, prediction,
                         usually_tolerated, 0};
}

/* Starts from a queue that empties within the target, so that under overload an accepted task
 * takes about twice that at worst. The queue grows while that cures refusals, and shrinks if it
 * keeps the pool from growing. */
static tune_sizing try_max(const tune_question *question, unsigned max) {
    tune_sizing best = try_pool(question, size_pool_of(question, max, question->limit_ns));
    if (question->capacity_fixed)
        return best;
    /* Long tasks cause refusals for longer than a queue can last, though a short run may not show
     * it. */
    bool queue_helps =
        question->workload.arrival.kind == ARRIVAL_BURSTS || !predict_has_long_tasks(question);
    tune_sizing last = best;
    for (int doublings = 0; queue_helps && doublings < MOST_DOUBLINGS &&
                            last.prediction.lost_share > negligible_loss &&
                            last.prediction.latency_ns <= question->limit_ns;
         doublings++) {
        double lost_share = last.prediction.lost_share;
        last.pool.capacity *= 2;
        last = try_pool(question, last.pool);
        if (last.prediction.lost_share > least_cure * lost_share)
            break;
        best = better(question, last, best);
    }
    bool queue_delays_growth = best.pool.core < max && !best.pool.threads_first;
    for (last = best; queue_delays_growth && !best.feasible && last.pool.capacity > 1 &&
                      last.prediction.latency_ns > question->limit_ns;) {
        last.pool.capacity = last.pool.capacity * 2 / 3;
        last = try_pool(question, last.pool);
        best = better(question, last, best);
    }
    return best;
}

static unsigned least_possible(const tune_question *question) {
    double least = question->workload.load == LOAD_CLIENTS
                       ? 1
                       : ceil(question_busy_threads(question) / predict_most_busy(question));
    return CLAMP(least, question->least_max, question->most_max);
}

/* More threads can also make latency worse, once they share CPUs. So this climbs from `max` in
 * steps that start small, until a pool holds or more threads have stopped helping. `*failed` is the
 * last size that did not hold. */
static tune_sizing climb(const tune_question *question, unsigned max, unsigned step,
                         unsigned *failed) {
    tune_sizing closest = {0};
    for (int flat = 0;; step *= 2) {
        tune_sizing tried = try_max(question, max);
        if (tried.feasible)
            return tried;
        bool closer =
            !closest.pool.max || distance(question, tried.prediction) <
                                     least_progress * distance(question, closest.prediction);
        closest = closer ? tried : closest;
        flat = closer ? 0 : flat + 1;
        *failed = max;
        /* Well past the mean load, hardly a task still waits for a thread. */
        if (max == question->most_max ||
            (flat >= FLAT_RUNGS_TO_STOP && max >= 2 * question_busy_threads(question) + 4))
            return closest;
        max = MIN(max + step, question->most_max);
    }
}

/* The least max that holds in the long run, looking about `guess` in steps that start at `step`. */
static tune_sizing least_max(const tune_question *question, unsigned guess, unsigned step) {
    unsigned failed = least_possible(question) - 1;
    tune_sizing best = climb(question, guess, step, &failed);
    for (bool from_guess = best.pool.max == guess; best.feasible && failed + 1 < best.pool.max;) {
        unsigned gap = (best.pool.max - failed) / 2;
        unsigned max = best.pool.max - (from_guess ? MIN(step, gap) : gap);
        tune_sizing tried = try_max(question, max);
        best = tried.feasible ? tried : best;
        failed = tried.feasible ? failed : max;
        step = MIN(2 * step, gap);
    }
    return best;
}

/* A pool at the edge of the long run misses in many short ones. It gets the threads that cure
 * that, if a few will do. */
static tune_sizing steady_short_runs(const tune_question *question, tune_sizing least) {
    unsigned most = (unsigned)fmin(least.pool.max * (1 + spare_share) + 0.5, question->most_max);
    unsigned step = MAX((most - least.pool.max) / SPARE_STEPS, 1);
    double missed = predict_missed_runs(question, &least.pool, question->load, 1);
    tune_sizing best = least;
    for (unsigned max = least.pool.max + step; missed > usually_tolerated && max <= most;
         max += step) {
        tune_sizing tried = try_max(question, max);
        double now_missed = predict_missed_runs(question, &tried.pool, question->load, missed);
        if (tried.feasible &&
            (now_missed <= usually_tolerated || now_missed < missed - usually_tolerated)) {
            best = tried;
            missed = now_missed;
        }
    }
    best.unavoidable = missed > usually_tolerated ? missed : 0;
    best.tolerated += best.unavoidable;
    return best;
}

/* Rough predictions find the neighbourhood, so that few full ones are needed. */
tune_sizing size_max(const tune_question *question) {
    tune_question rough = question_roughly(question);
    unsigned least = least_possible(question);
    tune_sizing best = least_max(&rough, least, MAX(least * rough_step, 1));
    if (!question->rough && (best.feasible || size_misses_within(question, &best, rough_error)))
        best = least_max(question, best.pool.max, MAX(best.pool.max * full_step, 1));
    return best.feasible ? steady_short_runs(question, best) : best;
}

bool size_misses_within(const tune_question *question, const tune_sizing *closest, double factor) {
    return !closest->prediction.overloaded &&
           closest->prediction.latency_ns < factor * question->limit_ns;
}

/* A pool that grows only once its queue is full is at its slowest just before it grows. So its core
 * threads must meet the target by themselves, and a larger max is only a reserve. */
static void size_core_below_reserve(const tune_question *question, tune_sizing *sizing) {
    tune_question free_max = *question;
    free_max.least_max = MAX(question->least_core, 1);
    tune_sizing alone = size_max(&free_max);
    alone.pool.max = sizing->pool.max;
    if (alone.feasible && predict_holds(question, &alone.pool, question->load, alone.tolerated))
        *sizing = alone;
}

/* In a pool that adds a thread before it queues, core only saves starting threads. One nearly
 * always does, so it is tried first. */
static void size_spare_core(const tune_question *question, tune_sizing *sizing) {
    model_pool pool = sizing->pool;
    unsigned failed = MAX(question->least_core, 1) - 1;
    for (pool.core = failed + 1; failed + 1 < sizing->pool.core;
         pool.core = (failed + sizing->pool.core) / 2) {
        if (predict_holds(question, &pool, question->load, sizing->tolerated))
            sizing->pool = pool;
        else
            failed = pool.core;
    }
}

void size_core(const tune_question *question, tune_sizing *sizing) {
    if (question->core_fixed || !sizing->feasible)
        return;
    if (sizing->pool.threads_first || sizing->pool.capacity == 0)
        size_spare_core(question, sizing);
    else if (question->max_fixed)
        size_core_below_reserve(question, sizing);
}

double size_highest_load(const tune_question *question, const tune_sizing *sizing) {
    const workload_spec *spec = &question->workload;
    double holds = question->load, fails;
    tune_question rough = question_roughly(question);
    if (spec->load == LOAD_CLIENTS)
        fails = (WORKLOAD_MAX_CLIENTS + 1.0) / spec->clients;
    else
        fails = predict_most_busy(question) * question_drain_per_s(question, sizing->pool.max) /
                question_rate_per_s(question);
    while (fails > (1 + full_step) * holds) {
        double load = fmin(sqrt(holds * fails), 2 * holds);
        if (predict_holds(&rough, &sizing->pool, load, sizing->tolerated))
            holds = load;
        else
            fails = load;
    }
    return holds;
}
