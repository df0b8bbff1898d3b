/* tpe_grow_if_wanted in executor/pool/worker.h, and its callers: under threads-first growth, no
 * task waits for want of a thread that max allows. Every task blocks for ever. */
#define TASKS 2

byte max = 1, count, free_workers, queued;
byte newborn; /* started, and yet to look at the queue */

inline grow_if_wanted() {
    seen = (count < max -> queued : 0);
    if
    :: seen > free_workers ->
        d_step { grew = count < max; count = count + grew }
        d_step { free_workers = free_workers + grew; newborn = newborn + grew }
    :: else -> grew = false
    fi;
    seen = 0
}

active[TASKS] proctype worker() {
    byte seen;
    bool grew;
end_unborn:
    d_step { newborn > 0; newborn-- }
end_idle:
    d_step { queued > 0; queued-- }
    free_workers--;
#ifndef WITHOUT_GROWING_AFTER_TAKING
    grow_if_wanted()
#endif
}

active[TASKS] proctype submitter() {
    byte seen;
    bool grew;
    queued++;
    grow_if_wanted()
}

init {
    byte seen;
    bool grew;
    max = TASKS;
#ifndef WITHOUT_GROWING_AFTER_A_SETTER
    do :: grow_if_wanted(); if :: !grew -> break :: else fi od;
#endif
    timeout;
    assert(queued == 0)
}
