/* What all the trials of one command share. */
#ifndef BENCH_TRIAL_LAB_H
#define BENCH_TRIAL_LAB_H

#include "bench/settings/settings.h"
#include "workloads/log/log.h"
#include "workloads/machine/machine.h"

typedef struct {
    machine *host;
    bool elsewhere;          /* other machines will run the trials, so `host` rules nothing out */
    bool quiet;              /* says nothing more of the logs that it reads */
    double cpu_steps_per_ns; /* calibrated once, so that every trial does the same work */

    /* Optional. Called about twice a second while a trial runs, to move a progress bar. */
    void (*tick)(void *context);
    void *tick_context;

    /* What is slow to find out, by the settings that decide it. */
    GHashTable *log_files, *log_facts, *placements;
    GHashTable *log_summaries; /* those that have been printed */
} lab;

lab *lab_open(GError **error);
void lab_close(lab *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lab, lab_close)

/* The requests that a point with a log plays, for the caller to free; NULL on bad input. The file
 * is read only once, so all trials play the same even if it changes meanwhile. */
request_log *lab_replay(lab *self, const settings *point, GError **error);

/* What planning needs of those requests. */
typedef struct {
    double count, span_ns;
    double mean_cpu_ns, mean_block_ns, longest_ns;
    bool has_cpu, has_block;
    uint64_t fingerprint;
} log_facts;

/* The first call for each way to play a log says on stderr what was read. NULL on bad input. */
const log_facts *lab_log(lab *self, const settings *point, GError **error);

/* Why this machine cannot place the point's threads and memory as asked, as placement_check tells
 * it; NULL if it can. */
const GError *lab_obstacle(lab *self, const settings *point);

#endif
