/* Whether other processes compete for the CPUs, which makes real runs slower than the service would
 * be. */
#ifndef BENCH_TUNE_CROWDING_H
#define BENCH_TUNE_CROWDING_H

#include "workloads/machine/machine.h"

/* Running totals. */
typedef struct {
    double available_ns, busy_ns; /* of the allowed CPUs */
    double own_ns;                /* of this process and its finished trials */
} cpu_tally;

cpu_tally cpu_tally_now(const machine *host);

/* The share of the CPUs that other processes took in between; 0 if they left room. */
double crowding_between(cpu_tally before, cpu_tally after);

#endif
