/* A scenario and its log, from the process that has resolved them to a trial's. */
#ifndef BENCH_TRIAL_HANDOVER_H
#define BENCH_TRIAL_HANDOVER_H

#include "bench/scenario/scenario.h"

typedef struct {
    scenario whole;
    unsigned repeat;
    double cpu_steps_per_ns;
    request_log log; /* if the scenario has one; its summary is not handed over */
} handover;

/* The arguments that carry it, for the caller to free. Its requests go in a file in memory, whose
 * descriptor is the caller's to close, or -1 if there are none. NULL on failure. */
char **handover_write(const handover *order, int *requests_file, GError **error);

/* It lasts until the process ends, and the scenario's log is the whole one. */
const handover *handover_read(char **arguments, int requests_file, GError **error);

#endif
