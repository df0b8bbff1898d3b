/* What another thread of this process is doing, as the kernel sees it. */
#ifndef TPE_ACTIVITY_H
#define TPE_ACTIVITY_H

#include <stdint.h>
#include <sys/types.h>

typedef enum tpe_activity {
    TPE_UNSEEN,   /* it has ended, or there is no /proc */
    TPE_RUNNABLE, /* on a CPU, or waiting for one */
    TPE_PARKED,   /* in a futex: at a mutex, a semaphore or a condition variable */
    TPE_BLOCKED,  /* in any other wait, or in one that the kernel does not name */
} tpe_activity;

/* Sets *futex to the address at which it is parked, or to 0 if that is not known. */
tpe_activity tpe_activity_of(pid_t thread, uintptr_t *futex);

#endif
