/* submit.c, worker.c, shutdown.c and termination.c in executor/pool/: every accepted task is run or
 * handed back once, a pool that is shut down terminates once and only after its last task, and
 * tpe_destroy frees it only when no worker can touch it.
 *
 * Workers time out, and one task or thread start may fail; a task that fails may end its thread.
 * A worker may be there already. That
 * races either with two submitters, or with one submitter and either kind of shutdown.
 * wake.pml shows that a queued task reaches a waiting worker, so here a worker just waits for one.
 * The queue holds one task. */
#define THREADS 2 /* a start also fails when they are all in use */
#define RUNNING 0
#define SHUTDOWN 1
#define STOP 2
#define TIDYING 3
#define TERMINATED 4

byte core, max, ending; /* ending: the state that shutdown asks for */
bool may_fail = true;

byte state, count; /* one word */
byte serving, holds, queued;
bool closed, main_lock, freed;
bool alive[THREADS], first_task[THREADS], entered[THREADS], poke[THREADS], interrupt[THREADS];
byte starter[THREADS]; /* until the worker is entered */
byte submitters_done, accepted, finished, hook_calls;

#define me (_pid - 1)
#define LOCALS byte seen_state, seen_count, slot; bool ok

inline load_word() { assert(!freed); seen_state = state; seen_count = count }
#define word_unchanged (state == seen_state && count == seen_count)
/* Clearing what is no longer needed keeps the number of states down. */
#define forget_word seen_state = 0; seen_count = 0
#define work_is_over (seen_state >= STOP || (seen_state == SHUTDOWN && queued == 0))

/* ---- termination.c ---- */

inline try_terminate_releasing(hold) {
    d_step {
        !main_lock;
        holds = holds - hold;
        load_word();
        ok = seen_count == 0 && seen_state != RUNNING && seen_state < TIDYING;
#ifndef WITHOUT_HOLDS
        ok = ok && holds == 0;
#endif
        if :: ok -> main_lock = true :: else -> forget_word fi
    }
    if
    :: ok ->
        ok = work_is_over;
        d_step {
#ifndef WITHOUT_SWAP_TO_TIDYING
            ok = ok && word_unchanged;
#endif
            if :: ok -> state = TIDYING; hook_calls++; assert(queued + count == 0) :: else fi;
            forget_word;
            main_lock = false
        }
        if :: d_step { ok && !main_lock; ok = false; state = TERMINATED } :: !ok fi
    :: else
    fi
}

inline try_terminate() { try_terminate_releasing(0) }

/* ---- worker.c: each of these answers in `ok` ---- */

/* Only a place without a task, after shutdown, depends on more than the word that is swapped. */
inline reserve(limit, with_task) {
    d_step {
        ok = count < limit && (state == RUNNING || (!with_task && state == SHUTDOWN && queued > 0));
        if :: ok && state == RUNNING -> count++ :: ok && state != RUNNING -> load_word() :: else fi
    }
    do
    :: seen_state == RUNNING -> break
    :: d_step {
           seen_state != RUNNING;
           if
           :: word_unchanged -> count++; forget_word
           :: !word_unchanged && state == SHUTDOWN && queued > 0 && count < limit -> load_word()
           :: else -> ok = false; forget_word
           fi
       }
    od;
    skip
}

inline reserve_if_stranded() {
    do
    :: ok = false;
       if :: serving > 0 -> break :: else fi;
       if :: state >= STOP -> break :: else fi;
       if :: queued == 0 -> break :: else fi;
       reserve(1, false);
       if :: ok -> break :: else fi;
#ifndef WITHOUT_WAITING_FOR_A_STARTING_WORKER
       /* The code spins. Blocking until a turn could end otherwise makes an endless spin show. */
       serving > 0 || state >= STOP || queued == 0 || count == 0
#else
       break
#endif
    od;
    skip
}

inline enter_if(unentered, w) {
    d_step {
        !main_lock;
        if :: unentered -> starter[w] = 0; entered[w] = true; serving++ :: else fi;
        slot = 0
    }
}

inline start(with_task) {
    atomic {
        slot = (!alive[0] -> 0 : (!alive[1] -> 1 : THREADS));
        if
        :: slot < THREADS ->
            alive[slot] = true; first_task[slot] = with_task; starter[slot] = _pid; ok = true
        :: may_fail || slot == THREADS -> may_fail = false; slot = 0; ok = false
        fi
    }
    if :: ok -> enter_if(starter[slot] == _pid, slot) :: else fi
}

inline start_or_unreserve(with_task) {
    start(with_task);
    if
    :: !ok ->
        count--;
#ifndef WITHOUT_TRYING_TO_TERMINATE_AFTER_A_FAILED_START
        try_terminate()
#endif
    :: else
    fi
}

#define waits (!ok && seen_state == RUNNING)

/* `ok` is whether there is a task. If not, the worker is no longer counted. */
inline next_task() {
    do
    :: d_step {
           load_word();
           ok = work_is_over || (timed_out && count > core && (count > 1 || queued == 0))
       }
end_waiting:
       if
       :: atomic {
              ok;
#ifndef WITHOUT_SWAP_TO_LEAVE
              ok = word_unchanged;
#endif
              count = count - ok;
              assert(!ok || state != RUNNING || count >= core);
              forget_word;
              if :: ok -> ok = false; timed_out = false; break :: else fi
          }
       :: d_step { !ok && queued > 0; queued--; ok = true; timed_out = false; forget_word } break
       :: d_step { !ok && seen_state == SHUTDOWN && queued == 0; forget_word }
       :: d_step { waits && poke[me]; poke[me] = false; timed_out = false; forget_word }
       :: d_step { waits && seen_count > core; timed_out = true; forget_word }
       fi
    od;
    skip
}

inline run_task() {
    interrupt[me] = false;
#ifndef WITHOUT_STATE_AFTER_CLEARING_THE_INTERRUPT
    interrupt[me] = interrupt[me] || state >= STOP;
#endif
    atomic {
        ending != STOP || interrupt[me]; /* the hardest case for tpe_shutdown_now */
        assert(state < TIDYING);
        finished++;
        if :: may_fail -> may_fail = false; failed = true; if :: exiting = true :: skip fi :: skip fi
    }
}

inline work() {
    d_step { ok = first_task[me]; first_task[me] = false }
    do
    :: if :: !ok -> next_task() :: else fi;
       if :: !ok -> break :: else -> ok = false fi;
       run_task();
#ifdef WITHOUT_LEAVING_WHEN_THE_THREAD_ENDS
end_gone:
       !exiting;
#endif
       if :: failed -> count--; break :: else fi
    od
}

#define wanted_after_leaving (failed * max + !failed * core)

/* The code tries again and again. Here it waits for a thread to be free. */
inline insist_on_worker() {
    do
    :: !alive[0] || !alive[1] || serving > 0 || queued == 0 ->
        reserve_if_stranded();
        if :: !ok -> break :: else fi;
        start_or_unreserve(false);
        if :: ok -> ok = false; break :: else fi
    od;
    skip
}

/* `ok` is whether it stays. */
inline leave_or_stay() {
    serving--;
    reserve(wanted_after_leaving, false);
    failed = false;
#ifndef WITHOUT_QUEUE_AFTER_LEAVING
    if :: !ok -> reserve_if_stranded() :: else fi;
#endif
    if
    :: ok ->
        start(false);
        if
        :: exiting && !ok ->
            count--;
#ifndef WITHOUT_INSISTING_ON_A_SUCCESSOR
            insist_on_worker()
#endif
#ifndef WITHOUT_STAYING_FOR_WANT_OF_A_THREAD
        :: else -> d_step { ok = !ok; serving = serving + ok }
#else
        :: else -> d_step { count = count - !ok; ok = false }
#endif
        fi
    :: else
    fi
}

proctype thread() {
    LOCALS;
    bool timed_out, failed, exiting;
end_unused:
    do
    :: alive[me] ->
        enter_if(starter[me] != 0, me);
        do :: work(); leave_or_stay(); if :: !ok -> break :: else fi od;
#ifndef WITHOUT_TRYING_TO_TERMINATE_AFTER_LEAVING
        try_terminate();
#endif
        atomic { /* depart */
            !main_lock;
            assert(!freed);
            exiting = false;
            entered[me] = false; poke[me] = false; interrupt[me] = false; alive[me] = false
        }
    od
}

/* ---- submit.c ---- */

inline start_worker(limit) {
    reserve(limit, true);
    if
    :: ok -> start_or_unreserve(true); if :: ok -> goto taken :: else -> goto refused fi
    :: else
    fi
}

inline recheck() {
#ifndef WITHOUT_SERVING_AFTER_THE_OFFER
    reserve_if_stranded();
    if
    :: ok ->
        start_or_unreserve(false);
        if
#ifndef WITHOUT_WITHDRAWING
        :: d_step { !ok && queued > 0 && serving == 0; queued-- } try_terminate(); goto refused
        :: ok || queued == 0 || serving > 0
#else
        :: skip
#endif
        fi
    :: else
    fi
#else
    skip
#endif
}

inline start_if_unserved() {
    do
    :: serving > 0 -> break
    :: d_step { serving == 0 && state != RUNNING } goto refused
    :: serving == 0 && state == RUNNING && queued == 0 && count == 0 ->
        reserve(1, true);
        if
        :: ok -> start_or_unreserve(true); if :: ok -> goto taken :: else -> goto refused fi
        :: else
        fi
    :: serving == 0 && state == RUNNING && queued > 0 && count == 0 ->
        reserve_if_stranded();
        if
        :: ok -> start_or_unreserve(false); if :: !ok -> goto refused :: else -> ok = false fi
        :: else
        fi
    od;
    skip
}

proctype submitter() {
    LOCALS;
    if :: count < core -> start_worker(core) :: else fi;
    if
    :: state == RUNNING ->
        start_if_unserved();
        d_step { ok = !closed && queued == 0; queued = queued + ok }
        if :: ok -> recheck(); goto taken :: else fi
    :: else
    fi;
    start_worker(max);
    goto refused;
taken:
    atomic { accepted++; ok = false }
refused:
    submitters_done++
}

/* ---- shutdown.c, and tpe_destroy ---- */

inline signal(w) {
    poke[w] = entered[w];
    interrupt[w] = interrupt[w] || (entered[w] && ending == STOP)
}

inline shut_down() {
    d_step { !main_lock; holds++; main_lock = true; state = ending }
#ifndef WITHOUT_CLOSING_THE_QUEUE
    closed = true;
#endif
    d_step {
#ifndef WITHOUT_POKING_THE_WORKERS
        signal(0); signal(1);
#endif
        main_lock = false
    }
    d_step { if :: ending == STOP -> finished = finished + queued; queued = 0 :: else fi }
    try_terminate_releasing(1)
}

#ifndef WITHOUT_WAITING_FOR_LEAVERS
#define may_destroy (!main_lock && state == TERMINATED && !(entered[0] || entered[1]))
#else
#define may_destroy (!main_lock && state == TERMINATED)
#endif

init {
    LOCALS;
    atomic {
        if :: core = 0; max = 1 :: core = 1; max = 2 fi;
        if :: ending = RUNNING :: ending = SHUTDOWN :: ending = STOP fi;
        run thread(); run thread(); run submitter();
        if :: ending == RUNNING -> run submitter() :: else fi;
        if :: alive[0] = true; entered[0] = true; count = 1; serving = 1 :: skip fi
    }
    if
    :: ending != RUNNING ->
        shut_down();
        submitters_done == 1;
        d_step { may_destroy; freed = true }
    :: else
    fi;
    timeout;
    assert(finished == accepted && queued == 0 && hook_calls == (ending != RUNNING))
}
