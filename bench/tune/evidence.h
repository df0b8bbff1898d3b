/* A pool's real runs, each beside its twin: the model's prediction for the very same tasks. Luck
 * is the same on both sides, so what differs is the model's error. */
#ifndef BENCH_TUNE_EVIDENCE_H
#define BENCH_TUNE_EVIDENCE_H

#include "bench/tune/job.h"
#include "results/record.h"

typedef struct {
    model_pool pool;
    double load, slowdown;
    planned_point real, twin;
    request_log *log; /* as the points play it */
    /* Of trial_record *. A twin is made before its run, and is never revised. */
    GPtrArray *runs, *twins;
} tune_evidence;

/* Each `serial` has seeds of its own. */
tune_evidence *evidence_new(const tune_job *job, const model_pool *pool, double load,
                            unsigned serial, GError **error);
void evidence_free(tune_evidence *evidence);

/* Adds twins alone, for a pool that will have no real run. */
void evidence_add_twins(const tune_job *job, tune_evidence *evidence);

/* Adds a twin and then its real run. A trial that gives no result is an error. */
bool evidence_add_run(tune_job *job, tune_evidence *evidence, GError **error);

/* NAN if there are no records. */
double records_median(const GPtrArray *records, metric_id metric);

/* Whether most meet the target, and so the medians that the user is shown. True of no records. */
bool records_meet(const tune_job *job, const GPtrArray *records);

bool record_meets(const tune_job *job, const trial_record *record);

/* Moves the model's costs toward what the runs showed, and its margin or lag toward the rest. */
void evidence_correct(const tune_job *job, const tune_evidence *evidence, tune_question *question);

#endif
