#include "executor/threads/fork.h"

#include "executor/threads/thread.h"

#include <pthread.h>

unsigned tpe_fork_generation;

static void next_generation(void) {
    tpe_fork_generation++;
    tpe_thread_leave_pools();
}

bool tpe_watch_forks(void) {
    /* Racing first calls may each register; a generation that skips numbers does no harm. */
    static atomic_bool watching;
    if (!atomic_load(&watching) && pthread_atfork(NULL, NULL, next_generation) == 0)
        atomic_store(&watching, true);
    return atomic_load(&watching);
}
