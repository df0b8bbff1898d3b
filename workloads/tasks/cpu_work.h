/* Work that takes a known time on an idle core, and longer on a shared one. */
#ifndef WORKLOADS_TASKS_CPU_WORK_H
#define WORKLOADS_TASKS_CPU_WORK_H

#include <stdint.h>

/* This machine's steps per nanosecond. Takes about 3 ms. */
double cpu_work_calibrate(void);

void cpu_work(uint64_t steps);

#endif
