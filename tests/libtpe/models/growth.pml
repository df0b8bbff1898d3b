/* tpe_grow_if_wanted in executor/pool/worker.h, and its callers: under threads-first growth, no
 * task waits for want of a thread that max allows. Every task blocks for ever.
 *
 * The store of a submitter that owns the tail (counter.pml) shows late to the others. */
#define TASKS 2

byte max = 1, count, free_workers, queued, sent;
byte unseen; /* offered, and not yet in `queued` */
byte newborn; /* started, and yet to look at the queue */

inline revoke() {
    d_step { queued = queued + unseen; unseen = 0 }
}

inline count_tasks(own) {
    seen = queued + own;
#ifndef WITHOUT_AN_EXACT_ZERO
    if :: seen == 0 -> revoke(); seen = queued :: else fi
#endif
}

inline grow_if_wanted(own) {
    if :: count < max -> count_tasks(own) :: else fi;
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
    grow_if_wanted(0)
#endif
}

active proctype owner() {
    byte seen;
    bool grew;
    do :: d_step { sent < TASKS; sent++; unseen++ } -> grow_if_wanted(unseen) :: break od
}

active proctype store_buffer() {
end:
    do :: d_step { unseen > 0; unseen--; queued++ } od
}

active[TASKS] proctype submitter() {
    byte seen;
    bool grew;
end:
    d_step { sent < TASKS; sent++; revoke(); queued++ }
    grow_if_wanted(0)
}

init {
    byte seen;
    bool grew;
    max = TASKS;
#ifndef WITHOUT_GROWING_AFTER_A_SETTER
    do :: grow_if_wanted(0); if :: !grew -> break :: else fi od;
#endif
    timeout;
    assert(queued == 0)
}
