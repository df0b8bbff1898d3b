/* What disturbs timings on this machine, and what to do about it. */
#ifndef WORKLOADS_MACHINE_NOISE_H
#define WORKLOADS_MACHINE_NOISE_H

#include "workloads/machine/machine.h"

typedef struct {
    const char *name; /* "governor", "boost", "smt", "steal", "quota", "load" or "synthetic" */
    char *finding;
    const char *remedy;
} noise_source;

/* An array of noise_source, empty on a quiet machine. It does not wait or sample. */
GArray *noise_survey(const machine *host);

/* Whether a hypervisor has ever taken time from this machine. */
bool noise_host_is_shared(const machine *host);

typedef struct {
    uint64_t busy_ns; /* steal included */
    uint64_t steal_ns;
    uint64_t all_ns; /* busy or idle */
} cpu_times;

/* Since boot, summed over `cpus`. */
struct hwloc_bitmap_s;
cpu_times noise_cpu_times(const machine *host, const struct hwloc_bitmap_s *cpus);

#endif
