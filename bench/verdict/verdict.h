/* Whether a scenario met its targets, by one rule for the model and for real runs. */
#ifndef BENCH_VERDICT_VERDICT_H
#define BENCH_VERDICT_VERDICT_H

#include "bench/model/model.h"
#include "bench/support/bounds.h"
#include "results/dataset.h"

/* The share of requests that may go without an answer. */
#define VERDICT_MOST_FAILED 0.001
/* A rare class could fail whole within that, unseen by a latency that counts only answers. */
#define VERDICT_MOST_FAILED_OF_A_CLASS 0.01

/* What a verdict rests on. Adjust it before judging, to allow for a margin. */
typedef struct {
    double latency_ns[LIMIT_TARGETS]; /* for each target; NAN: nothing was answered */
    double failed_share;              /* of requests, after their last attempt */
    double class_failed_share;        /* the highest of a class that has a target */
    double lost_share;                /* of attempts: refused or dropped */
    double recovery_ns;               /* INFINITY: never. NAN without an incident */
    bool overloaded, deadlocked;
} verdict_figures;

/* Of one run of the model. */
verdict_figures figures_of_model(const scenario_target *targets, unsigned count,
                                 const model_result *result);

/* The medians over a point's trials. */
verdict_figures figures_of_trials(const scenario_target *targets, unsigned count,
                                  const dataset *data, unsigned point);

/* The latencies that a target is about, and its statistic of them. */
const histogram *target_times(const scenario_target *target, const model_result *result);
double target_statistic_ns(const scenario_target *target, const histogram *times);

static inline bool target_is_met(const scenario_target *target, double latency_ns) {
    return latency_ns <= target->ns;
}

typedef enum {
    MISS_DEADLOCK = 1 << 0, /* then the only one */
    MISS_LOSSES = 1 << 1,
    MISS_BACKLOG = 1 << 2, /* overloaded, with no losses yet */
    MISS_LATENCY = 1 << 3,
    MISS_RECOVERY = 1 << 4,
} verdict_miss;

/* An incident is meant to hurt. Judge the steady load from a run without it, and take only these
 * from a run with it. */
enum { MISSES_OF_AN_INCIDENT = MISS_DEADLOCK | MISS_RECOVERY };

typedef struct {
    unsigned misses;       /* of verdict_miss; 0: all is met */
    unsigned worst_target; /* the one that is furthest over its limit, or nearest to it */
    double worst_ratio;    /* its latency over its limit; 0 if there is no target */
} verdict;

verdict verdict_of(const scenario_target *targets, unsigned count, const verdict_figures *figures);

#endif
