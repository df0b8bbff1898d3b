#include "bench/tune/search/size.h"

#include "bench/scenario/calls.h"
#include "bench/tune/search/deadlock.h"

#include <float.h>
#include <math.h>

enum { MOST_DOUBLINGS = 8, FLAT_RUNGS_TO_STOP = 2, SPARE_STEPS = 3 };
enum { MOST_EXCHANGE_ROUNDS = 6, MOST_RAISES = 5 };

/* One run in thirty, and safely short of two. */
static const double usually_tolerated = 1.5 / PREDICT_MOST_RUNS;
/* The most threads that are added for the sake of short runs, as a share of the least. */
static const double spare_share = 0.06;
/* First steps, as shares: about how far off the mean load is as a guess, and a rough prediction. */
static const double rough_step = 0.06, full_step = 0.01;
/* A loss of this share of the limit stays under it in short runs too. */
static const double negligible_loss = 0.1;
/* If a queue twice as long leaves more of the refusals than this, they come from a lack of threads.
 */
static const double least_cure = 0.8;
/* A step that leaves more of the distance to the target than this has not helped. */
static const double least_progress = 0.995;
/* A rough prediction of a pool with threads to spare is seldom wrong by more than this factor. */
static const double rough_error = 1.1;

/* ---- One pool, with the others as they are ---- */

void size_pool(const tune_question *question, tune_pools *pools, unsigned pool, unsigned max,
               double wait_ns) {
    const pool_bounds *bounds = &question->bounds[pool];
    model_pool *one = &pools->of[pool];
    one->max = max;
    if (!bounds->core_fixed)
        one->core = max;
    if (!bounds->capacity_fixed)
        one->capacity = question_capacity_for(question, pool, max, wait_ns);
}

/* The tightest limit of the classes that need the pool, so that under overload an accepted task
 * takes about twice that at worst. A longer wait than half a time-out could keep retries going. */
static double longest_wait_ns(const tune_question *question, unsigned pool) {
    double wait_ns = question_loosest_ns(question);
    for (unsigned i = 0; i < question->target_count; i++) {
        const scenario_target *target = &question->targets[i];
        if (!target->class_name || calls_reach(&question->workload, target->class_index, pool))
            wait_ns = fmin(wait_ns, target->ns);
    }
    const caller_spec *callers = &question->workload.callers;
    return callers->timeout_ns > 0 ? fmin(wait_ns, (double)callers->timeout_ns / 2) : wait_ns;
}

/* Lower is closer to the targets. Each one that is missed counts, so that a pool's progress shows
 * while another pool holds up another class. */
static double distance(const tune_question *question, const tune_prediction *prediction) {
    if (prediction->figures.deadlocked)
        return DBL_MAX;
    double sum = prediction->verdict.worst_ratio;
    for (unsigned i = 0; i < question->target_count; i++)
        if (i != prediction->verdict.worst_target)
            sum += fmax(prediction->figures.latency_ns[i] / question->targets[i].ns - 1, 0);
    return sum + prediction_loss_ratio(prediction);
}

static tune_sizing better(const tune_question *question, tune_sizing newer, tune_sizing older) {
    bool closer = distance(question, &newer.prediction) < distance(question, &older.prediction);
    return newer.feasible || (!older.feasible && closer) ? newer : older;
}

static tune_sizing try_pools(const tune_question *question, const tune_pools *pools) {
    tune_sizing tried = {.pools = *pools,
                         .prediction = predict_cautiously(question, pools, question->load),
                         .tolerated = usually_tolerated};
    tried.feasible = prediction_meets(&tried.prediction);
    return tried;
}

static bool is_too_slow(const tune_sizing *tried) {
    return tried->prediction.verdict.misses & MISS_LATENCY;
}

/* The queue grows while that cures refusals, and shrinks if it keeps the pool from growing. */
static tune_sizing try_max(const tune_question *question, tune_pools pools, unsigned pool,
                           unsigned max) {
    size_pool(question, &pools, pool, max, longest_wait_ns(question, pool));
    tune_sizing best = try_pools(question, &pools);
    if (question->bounds[pool].capacity_fixed)
        return best;
    /* Long tasks cause refusals for longer than a queue can last, though a short run may not show
     * it. */
    bool queue_helps =
        question->workload.arrival.kind == ARRIVAL_BURSTS || !predict_has_long_tasks(question);
    tune_sizing last = best;
    for (int doublings = 0;
         queue_helps && doublings < MOST_DOUBLINGS && last.prediction.refused_share[pool] > 0 &&
         prediction_loss_ratio(&last.prediction) > negligible_loss && !is_too_slow(&last);
         doublings++) {
        double refused_share = last.prediction.refused_share[pool];
        last.pools.of[pool].capacity *= 2;
        last = try_pools(question, &last.pools);
        if (last.prediction.refused_share[pool] > least_cure * refused_share)
            break;
        best = better(question, last, best);
    }
    bool queue_delays_growth = pools.of[pool].core < max && !pools.of[pool].threads_first;
    for (last = best; queue_delays_growth && !best.feasible && last.pools.of[pool].capacity > 1 &&
                      is_too_slow(&last);) {
        last.pools.of[pool].capacity = last.pools.of[pool].capacity * 2 / 3;
        last = try_pools(question, &last.pools);
        best = better(question, last, best);
    }
    return best;
}

static unsigned within_bounds(const tune_question *question, unsigned pool, double max) {
    return CLAMP(max, question->bounds[pool].least_max, question->bounds[pool].most_max);
}

static unsigned least_possible(const tune_question *question, unsigned pool) {
    if (question->workload.load == LOAD_CLIENTS)
        return within_bounds(question, pool, 1);
    return within_bounds(question, pool,
                         ceil(question_busy_threads(question, pool) / predict_most_busy(question)));
}

/* Well past the mean load and the widest call, hardly a task still waits for a thread. */
static double ample_threads(const tune_question *question, unsigned pool) {
    return 2 * (question_busy_threads(question, pool) + calls_widest(&question->workload, pool)) +
           4;
}

/* More threads can also make latency worse, once they share CPUs. So this climbs from `max` in
 * steps that start small, until the pools hold or more threads have stopped helping. `*failed` is
 * the last size that did not hold. */
static tune_sizing climb(const tune_question *question, const tune_pools *pools, unsigned pool,
                         unsigned max, unsigned step, unsigned *failed) {
    unsigned most = question->bounds[pool].most_max;
    tune_sizing closest = {0};
    for (int flat = 0;; step *= 2) {
        tune_sizing tried = try_max(question, *pools, pool, max);
        if (tried.feasible)
            return tried;
        bool closer = !closest.pools.of[pool].max ||
                      distance(question, &tried.prediction) <
                          least_progress * distance(question, &closest.prediction);
        closest = closer ? tried : closest;
        flat = closer ? 0 : flat + 1;
        *failed = max;
        if (max == most || (flat >= FLAT_RUNGS_TO_STOP && max >= ample_threads(question, pool)))
            return closest;
        max = MIN(max + step, most);
    }
}

/* Looks between a max that failed and `best`, in steps that start at `step` and double. */
static tune_sizing descend(const tune_question *question, tune_sizing best, unsigned pool,
                           unsigned failed, unsigned step) {
    while (best.feasible && failed + 1 < best.pools.of[pool].max && !question_is_late(question)) {
        unsigned gap = (best.pools.of[pool].max - failed) / 2;
        unsigned max = best.pools.of[pool].max - MIN(step, gap);
        tune_sizing tried = try_max(question, best.pools, pool, max);
        best = tried.feasible ? tried : best;
        failed = tried.feasible ? failed : max;
        step = 2 * MIN(step, gap);
    }
    return best;
}

static unsigned step_from(unsigned max, double share) {
    return MAX(max * share, 1);
}

/* The least max that holds in the long run, looking about `guess` in steps that start at this share
 * of it. */
static tune_sizing least_max(const tune_question *question, const tune_pools *pools, unsigned pool,
                             unsigned guess, double share) {
    unsigned failed = least_possible(question, pool) - 1, step = step_from(guess, share);
    tune_sizing best = climb(question, pools, pool, guess, step, &failed);
    return descend(question, best, pool, failed,
                   best.pools.of[pool].max == guess ? step : UINT_MAX);
}

/* A pool at the edge of the long run misses in many short ones. It gets the threads that cure
 * that, if a few will do. `*missed` is the share that miss. */
static tune_sizing steady_short_runs(const tune_question *question, tune_sizing best, unsigned pool,
                                     double *missed) {
    unsigned least = best.pools.of[pool].max;
    unsigned most = within_bounds(question, pool, least * (1 + spare_share) + 0.5);
    unsigned step = MAX((most - least) / SPARE_STEPS, 1);
    for (unsigned max = least + step;
         *missed > usually_tolerated && max <= most && !question_is_late(question); max += step) {
        tune_sizing tried = try_max(question, best.pools, pool, max);
        double now_missed = predict_missed_runs(question, &tried.pools, question->load, *missed);
        if (tried.feasible &&
            (now_missed <= usually_tolerated || now_missed < *missed - usually_tolerated)) {
            best = tried;
            *missed = now_missed;
        }
    }
    return best;
}

/* ---- The pools together ---- */

static bool is_open(const tune_question *question, unsigned pool) {
    return !bounds_fix_all(&question->bounds[pool]);
}

static bool can_shrink(const tune_question *question, const tune_sizing *sizing, unsigned pool) {
    return sizing->pools.of[pool].max > least_possible(question, pool);
}

/* Sizes each pool in turn, from a start at which none holds up another. If that misses, a second
 * turn lets each pool answer to the others: a class may need another's pool to be small. */
static tune_sizing size_in_turn(const tune_question *question) {
    const double roomy = 4;
    tune_sizing best = {.pools = question->pools};
    for (unsigned i = 0; i < question->pool_count; i++)
        if (is_open(question, i))
            size_pool(question, &best.pools, i,
                      within_bounds(question, i, roomy * ample_threads(question, i)),
                      longest_wait_ns(question, i));
    bool searched = false;
    for (unsigned turn = 0; turn < MIN(question_open_pools(question), 2) && !best.feasible; turn++)
        for (unsigned i = question->pool_count; i-- > 0;) {
            if (!is_open(question, i) || (turn > 0 && question_is_late(question)))
                continue;
            tune_sizing tried =
                least_max(question, &best.pools, i, least_possible(question, i), rough_step);
            best = best.feasible && !tried.feasible ? best : tried;
            searched = true;
        }
    return searched ? best : try_pools(question, &best.pools);
}

/* Takes from every pool but `kept` the threads that it can spare. */
static tune_sizing trim(const tune_question *question, tune_sizing best, unsigned kept,
                        double share) {
    for (unsigned i = 0; i < question->pool_count; i++)
        if (i != kept && can_shrink(question, &best, i))
            best = descend(question, best, i, least_possible(question, i) - 1,
                           step_from(best.pools.of[i].max, share));
    return best;
}

/* The pool that was sized first took all the slack in the targets. So each is given a few threads
 * back, for as long as that saves more in the others. */
static tune_sizing exchange(const tune_question *question, tune_sizing best) {
    bool saved = question_open_pools(question) > 1;
    for (int round = 0; saved && round < MOST_EXCHANGE_ROUNDS; round++) {
        saved = false;
        for (unsigned i = 0; i < question->pool_count && !question_is_late(question); i++) {
            unsigned max = best.pools.of[i].max;
            unsigned more = within_bounds(question, i, max + step_from(max, rough_step));
            if (more == max)
                continue;
            tune_sizing tried =
                trim(question, try_max(question, best.pools, i, more), i, rough_step);
            if (tried.feasible &&
                pools_threads(question, &tried.pools) < pools_threads(question, &best.pools)) {
                best = tried;
                saved = true;
            }
        }
    }
    return best;
}

/* From what rough predictions found. Any of several pools may be the one that is short, so all are
 * raised until they hold, and then trimmed. */
static tune_sizing settle(const tune_question *question, const tune_pools *rough) {
    tune_sizing best = {.pools = *rough};
    bool several = question_open_pools(question) != 1, searched = several;
    if (several)
        best = try_pools(question, rough);
    for (unsigned raise = 0; several && !best.feasible && raise < MOST_RAISES; raise++) {
        tune_pools raised = *rough;
        for (unsigned i = 0; i < question->pool_count; i++) {
            unsigned max = rough->of[i].max;
            if (!question->bounds[i].max_fixed)
                size_pool(
                    question, &raised, i,
                    within_bounds(question, i, max + (step_from(max, 2 * full_step) << raise)),
                    longest_wait_ns(question, i));
            raised.of[i].capacity = MAX(raised.of[i].capacity, rough->of[i].capacity);
        }
        best = better(question, try_pools(question, &raised), best);
    }
    if (best.feasible)
        return trim(question, best, WORKLOAD_MAX_POOLS, full_step);
    for (unsigned i = 0; i < question->pool_count && !best.feasible; i++) {
        if (!is_open(question, i) || (searched && question_is_late(question)))
            continue;
        tune_sizing tried = least_max(question, rough, i, rough->of[i].max, full_step);
        best = searched ? better(question, tried, best) : tried;
        searched = true;
    }
    return searched ? best : try_pools(question, rough);
}

static void tolerate(tune_sizing *sizing, double missed) {
    sizing->unavoidable = missed > usually_tolerated ? missed : 0;
    sizing->tolerated = usually_tolerated + sizing->unavoidable;
}

/* Rough predictions find the neighbourhood, so that few full ones are needed. */
static tune_sizing size_threads(const tune_question *question) {
    tune_question rough = question_roughly(question);
    tune_sizing best = size_in_turn(&rough);
    if (best.feasible)
        best = exchange(&rough, best);
    if (!question->rough && (best.feasible || size_misses_within(&best, rough_error)))
        best = settle(question, &best.pools);
    if (!best.feasible)
        return best;
    double missed = predict_missed_runs(question, &best.pools, question->load, 1);
    for (unsigned i = 0; i < question->pool_count; i++)
        best = steady_short_runs(question, best, i, &missed);
    tolerate(&best, missed);
    return best;
}

bool size_misses_within(const tune_sizing *closest, double factor) {
    return !prediction_is_overloaded(&closest->prediction) && !closest->never_recovers &&
           closest->prediction.verdict.worst_ratio < factor;
}

/* ---- Core ---- */

/* A pool that grows only once its queue is full is at its slowest just before it grows. So its core
 * threads must meet the target by themselves, and a larger max is only a reserve. */
static void size_core_below_reserve(const tune_question *question, tune_sizing *sizing,
                                    unsigned pool) {
    tune_question alone = *question;
    alone.pools = sizing->pools;
    for (unsigned i = 0; i < question->pool_count; i++)
        if (i != pool)
            alone.bounds[i] = bounds_fixed_at(sizing->pools.of[i].max);
    alone.bounds[pool].least_max = MAX(question->bounds[pool].least_core, 1);
    tune_sizing found = size_threads(&alone);
    found.pools.of[pool].max = sizing->pools.of[pool].max;
    if (found.feasible && predict_holds(question, &found.pools, question->load, found.tolerated))
        *sizing = found;
}

/* In a pool that adds a thread before it queues, core only saves starting threads. One nearly
 * always does, so it is tried first. */
static void size_spare_core(const tune_question *question, tune_sizing *sizing, unsigned pool) {
    tune_pools pools = sizing->pools;
    unsigned *core = &pools.of[pool].core, failed = MAX(question->bounds[pool].least_core, 1) - 1;
    for (*core = failed + 1;
         failed + 1 < sizing->pools.of[pool].core && !question_is_late(question);
         *core = (failed + sizing->pools.of[pool].core) / 2) {
        if (predict_holds(question, &pools, question->load, sizing->tolerated))
            sizing->pools = pools;
        else
            failed = *core;
    }
}

/* Lowers core, where the pool does not depend on a full queue for the threads that it needs. */
static void size_core(const tune_question *question, tune_sizing *sizing, unsigned pool) {
    const model_pool *one = &sizing->pools.of[pool];
    if (question->bounds[pool].core_fixed)
        return;
    if (one->threads_first || one->capacity == 0)
        size_spare_core(question, sizing, pool);
    else if (question->bounds[pool].max_fixed && !deadlock_is_possible(question, one, pool) &&
             !question_is_late(question))
        size_core_below_reserve(question, sizing, pool);
}

tune_sizing size_pools(const tune_question *question) {
    tune_question safe = deadlock_kept_away(question);
    tune_sizing sizing = size_threads(&safe);
    for (unsigned i = 0; sizing.feasible && i < question->pool_count; i++)
        size_core(&safe, &sizing, i);
    sizing.untroubled = sizing.pools;
    if (sizing.feasible && question_has_incident(question)) {
        sizing.feasible = incident_size(&safe, &sizing.pools);
        sizing.never_recovers = !sizing.feasible;
        if (!pools_equal(question, &sizing.pools, &sizing.untroubled))
            tolerate(&sizing, predict_missed_runs(question, &sizing.pools, question->load, 1));
    }
    sizing.hurried = question_is_late(question);
    return sizing;
}

double size_highest_load(const tune_question *question, const tune_sizing *sizing) {
    const workload_spec *spec = &question->workload;
    double holds = question->load, fails;
    tune_question rough = question_roughly(question);
    if (spec->load == LOAD_CLIENTS)
        fails = (WORKLOAD_MAX_CLIENTS + 1.0) / spec->clients;
    else
        fails = predict_most_busy(question) * question_drain_per_s(question, &sizing->pools) /
                question_rate_per_s(question);
    while (fails > (1 + full_step) * holds && !question_is_late(question)) {
        double load = fmin(sqrt(holds * fails), 2 * holds);
        if (predict_holds(&rough, &sizing->pools, load, sizing->tolerated))
            holds = load;
        else
            fails = load;
    }
    return holds;
}
