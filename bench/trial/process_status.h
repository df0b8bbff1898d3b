#ifndef BENCH_TRIAL_PROCESS_STATUS_H
#define BENCH_TRIAL_PROCESS_STATUS_H

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t peak_resident_bytes;
    uint64_t peak_reserved_bytes;
    uint64_t threads;
} process_status;

/* All zeroes for a process that has ended. Unlike getrusage, the peaks leave out what the process
 * held between fork and exec. */
process_status process_status_of(pid_t process);

#endif
