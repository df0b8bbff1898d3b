/* Tells objects made in this process from those inherited through fork, whose threads are gone and
 * whose locks may be held for ever. An object remembers the generation that made it. */
#ifndef TPE_FORK_H
#define TPE_FORK_H

#include <stdbool.h>

/* Changes only in a new child, while it has one thread. */
extern __attribute__((visibility("hidden"))) unsigned tpe_fork_generation;

/* Call before making the first object. False if out of memory. */
bool tpe_watch_forks(void);

#endif
