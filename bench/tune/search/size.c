#include "bench/tune/search/size.h"

#include <math.h>

enum { LARGEST_CAPACITY = 100000, MOST_DOUBLINGS = 8, FLAT_RUNGS_TO_STOP = 2 };

static const double usually_tolerated = 1.5 / JUDGE_MOST_RUNS;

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
static double distance(const tune_question *question, tune_forecast forecast) {
    return forecast.latency_ns / question->limit_ns + forecast.lost_share / TUNE_MOST_LOST;
}

/* Starts from a queue that empties within the target, so that under overload an accepted task
 * takes about twice that at worst. The queue grows if refusals are the only fault, and shrinks if
 * it keeps the pool from growing. */
static tune_sizing try_max(const tune_question *question, unsigned max, double tolerated) {
    tune_sizing best = {.tolerated = tolerated};
    model_pool pool = size_pool_of(question, max, question->limit_ns);
    bool queue_delays_growth = pool.core < max && !pool.threads_first;
    for (int doublings = 0;;) {
        tune_forecast forecast = judge_forecast(question, &pool, question->load);
        bool holds = judge_holds_given(question, &pool, question->load, tolerated, forecast);
        if (holds || !best.pool.max ||
            distance(question, forecast) < distance(question, best.forecast))
            best = (tune_sizing){holds, pool, forecast, tolerated, 0};
        if (holds || question->capacity_fixed)
            return best;
        bool only_refuses = forecast.latency_ns <= question->limit_ns && forecast.lost_share > 0;
        if (only_refuses && doublings >= 0 && doublings < MOST_DOUBLINGS) {
            pool.capacity *= 2;
            doublings++;
        } else if (queue_delays_growth && !only_refuses && doublings <= 0 && pool.capacity > 1) {
            pool.capacity = pool.capacity * 2 / 3;
            doublings--;
        } else {
            return best;
        }
    }
}

static unsigned least_possible(const tune_question *question) {
    bool steady = question->workload.load == LOAD_RATE;
    double least =
        steady ? floor(question_busy_threads(question) / judge_most_busy(question)) + 1 : 1;
    return CLAMP(least, question->least_max, question->most_max);
}

/* More threads can also make latency worse, once they share CPUs. So this climbs in steps that
 * start small, until a pool holds or more threads have stopped helping. `*failed` is the last
 * size that did not hold. */
static tune_sizing climb(const tune_question *question, double tolerated, unsigned *failed) {
    unsigned max = least_possible(question);
    unsigned step =
        MAX(1, (unsigned)fmin(question_busy_threads(question), question->most_max) / 16);
    tune_sizing closest = {0};
    *failed = max - 1;
    for (int flat = 0;; step *= 2) {
        tune_sizing tried = try_max(question, max, tolerated);
        if (tried.feasible)
            return tried;
        bool closer = !closest.pool.max || distance(question, tried.forecast) <
                                               0.995 * distance(question, closest.forecast);
        closest = closer ? tried : closest;
        flat = closer ? 0 : flat + 1;
        *failed = max;
        if (max == question->most_max ||
            (flat >= FLAT_RUNGS_TO_STOP && max >= 2 * question_busy_threads(question) + 4))
            return closest;
        max = MIN(max + step, question->most_max);
    }
}

tune_sizing size_max(const tune_question *question) {
    unsigned failed;
    double unavoidable = 0;
    tune_sizing best = climb(question, usually_tolerated, &failed);
    if (!best.feasible && forecast_meets(question, best.forecast)) {
        unavoidable = judge_missed_runs(question, &best.pool, question->load, 1);
        best = climb(question, unavoidable + usually_tolerated, &failed);
    }
    while (best.feasible && failed + 1 < best.pool.max) {
        unsigned middle = (failed + best.pool.max) / 2;
        tune_sizing tried = try_max(question, middle, best.tolerated);
        if (tried.feasible)
            best = tried;
        else
            failed = middle;
    }
    best.unavoidable = unavoidable;
    return best;
}

/* Until the pool grows, the core threads alone empty the queue, so it shrinks with them. */
static model_pool with_core(const tune_question *question, model_pool pool, unsigned core) {
    pool.core = core;
    double share = question_drain_per_s(question, core) / question_drain_per_s(question, pool.max);
    if (!question->capacity_fixed && !pool.threads_first)
        pool.capacity = (size_t)llround(rounded_up(
            fmax(ceil(share * (double)pool.capacity), (double)question->least_capacity)));
    return pool;
}

/* A pool that grows only when its queue is full is at its worst under a load near what its core
 * threads can carry: the queue stays nearly full, and empties slowly. */
static bool core_holds(const tune_question *question, const tune_sizing *sizing, unsigned core) {
    model_pool pool = with_core(question, sizing->pool, core);
    bool may_fall_behind = question->host.quota_cpus > 0 ||
                           core * judge_most_busy(question) < question_busy_threads(question);
    bool queue_fills = !pool.threads_first && may_fall_behind;
    double full_wait_ns = (double)pool.capacity * 1e9 / question_drain_per_s(question, core);
    if (queue_fills && full_wait_ns >= question->limit_ns)
        return false;
    double core_load = question->load * core / question_busy_threads(question);
    double loads[] = {question->load, core_load, 0.85 * core_load, 0.7 * core_load, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        if (i > 0 && (loads[i] >= question->load || pool.threads_first))
            continue;
        if (!judge_holds(question, &pool, loads[i], sizing->tolerated))
            return false;
    }
    return true;
}

/* The answer is nearly always at one end, so the ends are tried first. */
void size_core(const tune_question *question, tune_sizing *sizing) {
    if (question->core_fixed || !sizing->feasible)
        return;
    unsigned failed = MAX(question->least_core, 1) - 1, holds = sizing->pool.max;
    for (unsigned tries = 0; failed + 1 < holds; tries++) {
        unsigned core = tries == 0 ? holds - 1 : tries == 1 ? failed + 1 : (failed + holds) / 2;
        if (core_holds(question, sizing, core))
            holds = core;
        else
            failed = core;
    }
    if (holds == sizing->pool.core)
        return;
    sizing->pool = with_core(question, sizing->pool, holds);
    sizing->forecast = judge_forecast(question, &sizing->pool, question->load);
}

double size_highest_load(const tune_question *question, const tune_sizing *sizing) {
    const workload_spec *spec = &question->workload;
    double holds = question->load, fails = 1000;
    if (spec->load == LOAD_CLIENTS)
        fails = (WORKLOAD_MAX_CLIENTS + 1.0) / spec->clients;
    else if (spec->load == LOAD_RATE)
        fails = judge_most_busy(question) * question_drain_per_s(question, sizing->pool.max) /
                question_rate_per_s(question);
    while (fails > 1.01 * holds) {
        double load = fmin(sqrt(holds * fails), 2 * holds);
        if (judge_holds(question, &sizing->pool, load, sizing->tolerated))
            holds = load;
        else
            fails = load;
    }
    return holds;
}
