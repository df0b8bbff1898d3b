/* Counts a statically linked libtpe's allocations, threads and reads of the wall clock, and refuses
 * chosen requests. A program that links this needs the --wrap options in meson.build. */
#ifndef TESTS_LIBTPE_SUPPORT_RATION_H
#define TESTS_LIBTPE_SUPPORT_RATION_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct ration {
    atomic_long requests;
    atomic_long first_refused, last_refused; /* counted from 1 */
    atomic_long outstanding;                 /* blocks not freed, or threads not joined */
} ration;

extern ration memory_ration, thread_ration;
extern atomic_long wall_clock_reads;

/* Restarts the count of requests. (0, 0) refuses none. */
void ration_refuse(ration *self, long first, long last);

#endif
