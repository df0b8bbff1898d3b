/* Tells objects made in this process from those inherited through fork, whose threads are gone and
 * whose locks may be held for ever. An object remembers the generation that made it. */
#ifndef TPE_FORK_H
#define TPE_FORK_H

#include <tpe.h>

/* Changes only in a new child, while it has one thread. */
extern __attribute__((visibility("hidden"))) unsigned tpe_fork_generation;

/* The first thing that every public call does, for anything with a `generation`. */
#define TPE_CHECK(object)                                                                          \
    (!(object) ? TPE_EINVAL : (object)->generation == tpe_fork_generation ? 0 : TPE_EFORKED)

/* Call before making the first object. False if out of memory. */
bool tpe_watch_forks(void);

#endif
