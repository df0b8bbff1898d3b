/* A pool's real runs, each beside its twin: the model's prediction for the very same tasks. Luck
 * is the same on both sides, so what differs is the model's error. */
#ifndef BENCH_TUNE_EVIDENCE_H
#define BENCH_TUNE_EVIDENCE_H

#include "bench/tune/points.h"
#include "results/record.h"

typedef struct {
    tune_pools pools;
    double load, slowdown;
    planned_point real, twin;
    request_log *log; /* as the points play it */
    /* Of trial_record *. A twin is made before its run, and is never revised. */
    GPtrArray *runs, *twins;
    bool crowded;      /* by other processes: the latest run */
    bool ever_crowded; /* any run */
} tune_evidence;

tune_evidence *evidence_new(const tune_job *job, point_order order, GError **error);
void evidence_free(tune_evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tune_evidence, evidence_free)

/* Adds one twin. */
void evidence_add_twin(const tune_job *job, tune_evidence *evidence);

/* Adds twins alone, for a pool that will have no real run. */
void evidence_add_twins(const tune_job *job, tune_evidence *evidence);

/* Adds a twin and then its real run. A trial that gives no result is an error, unless it
 * deadlocked. */
bool evidence_add_run(tune_job *job, tune_evidence *evidence, GError **error);

/* For a latest run that fell short: drops it if other processes may be to blame, and says whether
 * it did. The next run then plays the same tasks. */
bool evidence_set_aside(tune_job *job, tune_evidence *evidence);

/* An unlucky run drew tasks that miss the targets in the model too. */
typedef struct {
    unsigned passes, misses, unlucky;
    unsigned passes_needed; /* two more for each miss, since the machine may have stalled */
} run_tally;

run_tally evidence_tally(const tune_job *job, const tune_evidence *evidence);

/* Owns its records. */
GPtrArray *records_new(void);

/* NAN if there are no records. */
double records_median(const GPtrArray *records, metric_id metric);

double records_part_median(const GPtrArray *records, part_metric wanted);

static inline part_metric target_metric(const scenario_target *target) {
    return (part_metric){PART_CLASS, target->class_name, target->metric};
}

/* By the medians, the target that is furthest over its limit or nearest to it. */
verdict records_verdict(const tune_question *question, const GPtrArray *records);

/* Whether most meet the targets, and so do the medians that the user is shown. True of no records.
 */
bool records_meet(const tune_question *question, const GPtrArray *records);

/* A class that has no request in the run is not judged by it. */
bool record_meets(const tune_question *question, const trial_record *record);

static inline bool record_recovers(const trial_record *record) {
    return record->status == TRIAL_OK && record->values[METRIC_RECOVERED] == 1;
}

/* Moves the model's costs toward what the runs showed, and each target's correction toward the
 * rest. */
void evidence_correct(const tune_evidence *evidence, tune_question *question);

#endif
