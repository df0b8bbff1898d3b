/* How far apart two CPUs are just now. A hypervisor may move them at any time, and with them the
 * cost of everything that crosses from one thread to another. */
#ifndef WORKLOADS_MACHINE_DISTANCE_H
#define WORKLOADS_MACHINE_DISTANCE_H

#include <sched.h>

/* The time for a cache line to go from the first CPU of the set to the last and back. Takes a few
 * milliseconds at most. NaN with one CPU, or if the two were never free together. */
double cpu_distance_ns(const cpu_set_t *cpus);

#endif
