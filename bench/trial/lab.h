/* What all the trials of one command share. */
#ifndef BENCH_TRIAL_LAB_H
#define BENCH_TRIAL_LAB_H

#include "bench/settings/settings.h"
#include "workloads/machine/machine.h"

typedef struct {
    machine *host;
    bool elsewhere;          /* other machines will run the trials, so `host` rules nothing out */
    double cpu_steps_per_ns; /* calibrated once, so that every trial does the same work */
    GHashTable *logs;
    bool quiet; /* says nothing more of the logs that it reads */
} lab;

lab *lab_open(GError **error);
void lab_close(lab *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lab, lab_close)

/* What planning needs of a log, whose requests only the trials hold in memory. */
typedef struct {
    double count, span_ns;
    double mean_cpu_ns, mean_block_ns, longest_ns;
    bool has_cpu, has_block;
    uint64_t fingerprint;
} log_facts;

/* For a point that has a log. The first call for each way to read it loads the log, and says on
 * stderr what was read. NULL on bad input. */
const log_facts *lab_log(lab *self, const settings *point, GError **error);

#endif
