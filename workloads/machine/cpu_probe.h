/* What a hypervisor is doing with two CPUs just now. It may move them apart, which slows everything
 * that crosses between threads, or run another guest on the other hardware thread of their cores.
 * Neither shows as stolen time. */
#ifndef WORKLOADS_MACHINE_CPU_PROBE_H
#define WORKLOADS_MACHINE_CPU_PROBE_H

#include <sched.h>

typedef struct {
    double distance_ns; /* for a cache line to go from one to the other and back */
    double issue_width; /* the instructions that each can begin in a cycle, on average */
} cpu_probe;

/* Of the first and the last CPU of the set. Takes a few milliseconds at most. Both are NaN with one
 * CPU, or if the two were never free together. */
cpu_probe cpu_probe_take(const cpu_set_t *cpus);

#endif
