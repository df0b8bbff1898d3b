/* Submits a sweep to Slurm, as an array of parts and a merge that waits for them. */
#ifndef BENCH_SWEEP_SLURM_H
#define BENCH_SWEEP_SLURM_H

#include "bench/support/error.h"

typedef struct {
    const char *count; /* of parts, as typed */
    const char *out;
    char **sweep; /* the arguments as typed, from "sweep" on; NULL-terminated */
    /* Each is split into words as a shell would, with no expansion. NULL-terminated, or NULL. */
    char **sbatch_options;
    bool dry_run; /* prints the commands instead */
    bool json;
} slurm_request;

/* The parts and their logs go to a folder beside `out`, with ".parts" added to its name. */
bool slurm_submit(const slurm_request *request, GError **error);

#endif
