/* What all the trials of one command share. */
#ifndef BENCH_TRIAL_HARNESS_H
#define BENCH_TRIAL_HARNESS_H

#include "bench/scenario/scenario.h"
#include "workloads/log/analysis/findings.h"

#include <jansson.h>

typedef struct {
    machine *host;
    bool elsewhere;          /* other machines will run the trials, so `host` rules nothing out */
    bool quiet;              /* says nothing more of the logs that it reads */
    double cpu_steps_per_ns; /* calibrated once, so that every trial does the same work */

    /* Optional. Called about twice a second while a trial runs, to move a progress bar. */
    void (*tick)(void *context);
    void *tick_context;

    /* What is slow to find out, by what decides it. */
    GHashTable *log_files, *log_readings, *log_findings, *log_outlines, *placements;
    json_t *calibration;       /* see profile.h */
    GHashTable *log_summaries; /* and the warnings and notices that have been printed */
    bool repeats_logs;         /* the command plays a log for as long as it needs */
} harness;

harness *harness_open(GError **error);
void harness_close(harness *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(harness, harness_close)

/* The requests that are played, for the caller to free; NULL on bad input. The file
 * is read only once, so all trials play the same even if it changes meanwhile. */
request_log *harness_replay(harness *self, const log_origin *origin, GError **error);

/* What the log's window shows, for as long as the harness lasts. */
const log_findings *harness_findings(harness *self, const log_origin *origin, GError **error);

/* The replay without the requests themselves, for as long as the harness lasts. Says on stderr what
 * was read and what it cannot be trusted for, once. */
const request_log *harness_outline(harness *self, const log_origin *origin, GError **error);

/* Why this machine cannot place threads and memory as asked, as placement_check tells it; NULL if
 * it can. */
const GError *harness_obstacle(harness *self, const placement_spec *where);

#endif
