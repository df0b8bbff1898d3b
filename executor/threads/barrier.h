/* A memory barrier that one thread runs for all, so that the others need none of their own. */
#ifndef TPE_BARRIER_H
#define TPE_BARRIER_H

#include <stdbool.h>

/* False if the kernel lacks it, or a sandbox denies it. */
bool tpe_enable_process_barrier(void);

/* Every thread of the process passes a full fence during the call, which takes microseconds. False
 * if a sandbox has since denied it: do not count on it again. */
bool tpe_process_barrier(void);

#endif
