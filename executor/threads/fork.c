#include "executor/threads/fork.h"

#include <pthread.h>
#include <stdatomic.h>

unsigned tpe_fork_generation;

static void next_generation(void) {
    tpe_fork_generation++;
}

bool tpe_watch_forks(void) {
    /* Racing first calls may each register; a generation that skips numbers does no harm. */
    static atomic_bool watching;
    if (!atomic_load(&watching) && pthread_atfork(NULL, NULL, next_generation) == 0)
        atomic_store(&watching, true);
    return atomic_load(&watching);
}
