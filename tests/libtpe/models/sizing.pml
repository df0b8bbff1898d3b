/* executor/pool/limit.c and sizer.c, with their callers in worker.c: however the limit moves and
 * workers rest or time out, no task is left waiting unless max workers are stuck. A task may block
 * for ever. Idle workers are woken by magic here; wake.pml covers that. */
#define MAX 2
#define TASKS 3
#define CORE 1

byte limit = CORE, ceiling = CORE, count = CORE, resting, free_workers = CORE, queued, stuck;
byte newborn = CORE, recalled;
bool dozes = true, roused;
bool may_lower = true, may_time_out = true;

#define publish_ceiling ceiling = (limit + resting < MAX -> limit + resting : MAX)

/* The main lock makes this one step. With two workers, one recall is enough. */
inline apply_limit() {
    if
    :: resting > 0 && count - resting < limit -> resting--; recalled++; free_workers++
    :: else
    fi;
    publish_ceiling
}

inline grow_if_wanted() {
    if
    :: count < ceiling || dozes ->
        seen = queued;
        wanted = seen > free_workers;
        if
#ifdef WITHOUT_ROUSING_PAST_CORE
        :: seen > 0 && wanted -> d_step { roused = roused || dozes; dozes = false }
#else
        :: seen > 0 && (wanted || count > CORE) -> d_step { roused = roused || dozes; dozes = false }
#endif
        :: else
        fi;
        seen = ceiling;
        d_step { wanted = wanted && count < seen; count = count + wanted; seen = 0 }
        d_step { free_workers = free_workers + wanted; newborn = newborn + wanted }
    :: else -> wanted = false
    fi
}

active[MAX] proctype worker() {
    byte seen;
    bool wanted;
end_unborn:
    atomic { newborn > 0; newborn-- }
free:
    if
    :: count > ceiling ->
        atomic {
            if
            :: count - resting > limit -> resting++; free_workers--; publish_ceiling
            :: else -> goto free
            fi
        }
end_resting:
        atomic { recalled > 0; recalled-- }
        goto free
    :: else
    fi;
end_idle:
    if
    :: d_step { queued > 0; queued-- }
    :: count > ceiling -> goto free /* poked */
    :: d_step { may_time_out && count > CORE && queued == 0; may_time_out = false; count-- }
        free_workers--;
#ifndef WITHOUT_RECALL_BY_A_LEAVER
        d_step { apply_limit() }
        grow_if_wanted();
#endif
        goto end_unborn
    fi;
    free_workers--;
    grow_if_wanted();
taken: /* a worker that was not free need not count the tasks */
    if
    :: stuck++;
end_stuck:
        false
    :: skip
    fi;
    if
    :: count <= ceiling ->
        if
        :: d_step { queued > 0; queued-- } goto taken
        :: queued == 0
        fi
    :: else
    fi;
    free_workers++;
    goto free
}

active proctype submitter() {
    byte seen, submitted;
    bool wanted;
    do
    :: submitted < TASKS -> submitted++; queued++; grow_if_wanted()
    :: break
    od
}

active proctype sizer() {
    byte seen;
    bool wanted;
end_dozing:
    atomic { roused; roused = false }
end_awake:
    if
    :: limit < MAX && queued > free_workers && count >= ceiling ->
        d_step { limit++; apply_limit() }
#ifndef WITHOUT_GROWING_AFTER_A_RISE
        grow_if_wanted();
#endif
        goto end_awake
    :: d_step { may_lower && limit > CORE; may_lower = false; limit--; apply_limit() }
        goto end_awake
    :: queued == 0 ->
        dozes = true;
#ifndef WITHOUT_LOOKING_BEFORE_DOZING
        if
        :: queued > 0 -> d_step { roused = roused || dozes; dozes = false }
        :: else
        fi;
#endif
        goto end_dozing
    fi
}

init {
    timeout;
    assert(queued == 0 || stuck == MAX)
}
