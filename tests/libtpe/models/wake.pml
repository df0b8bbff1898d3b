/* executor/pool/idle.c: no task that is due waits in the queue while a worker sleeps.
 *
 * Tasks may block for ever, so a worker cannot count on another's coming back. Any wait may end by
 * a poke or a keep-alive, or may not, so no timer covers for a lost wake-up. A waker may choose any
 * sleeper. Spinning and standing by are optional, and left out of a scheduler, whose two tasks are
 * due at times 1 and 2. */
#define WORKERS 2
#define FOREVER 3

bool scheduler;
byte now;
byte queued[FOREVER]; /* tasks, by the time at which they are due */
#define size (queued[0] + queued[1] + queued[2])
#define head_due (queued[0] -> 0 : (queued[1] -> 1 : (queued[2] -> 2 : FOREVER)))

byte sleepers, searchers, standby = WORKERS; /* the idle counts: one word */
#define needs_waking (sleepers > 0 && searchers == 0 && standby == WORKERS)
byte alarm = FOREVER, leader = WORKERS;
bool idle_lock, listed[WORKERS];
bool wake[WORKERS]; /* see waitlist.pml for how a thread sleeps on this signal */

#define me (_pid - 1)

inline choose(w) { listed[w] -> listed[w] = false; wake[w] = true; sleepers--; searchers++ }

inline wake_sleeper() {
    atomic {
        !idle_lock;
#ifndef WITHOUT_COUNTS_UNDER_LOCK
        if :: needs_waking -> idle_lock = true :: else fi;
#else
        idle_lock = true;
#endif
        waking = idle_lock
    }
    if
    :: atomic {
           waking;
           assert(sleepers > 0);
           if :: choose(0) :: choose(1) fi;
           idle_lock = false; waking = false
       }
    :: else
    fi
}

/* A submitter may also find that it has taken the searcher's CPU. */
inline announce_task() {
    if
    :: needs_waking -> wake_sleeper()
    :: atomic { !idle_lock && sleepers > 0 && searchers == 1; if :: choose(0) :: choose(1) fi }
    :: !needs_waking
    fi
}

inline poll() {
    d_step { if :: head_due <= now -> queued[head_due]--; found = true :: else fi }
}

/* The lock-free queues' poll_ready can miss a task. */
inline poll_ready() { if :: poll() :: !scheduler fi }

inline spin() {
    if
    :: d_step { !scheduler && !searching; searchers++; searching = true }
    :: skip
    fi;
    if :: searching -> poll_ready() :: else fi
}

inline lead_timed_wait() {
    due = (scheduler -> head_due : FOREVER);
    if
    :: due != FOREVER ->
        d_step {
            !idle_lock;
            if :: due < alarm -> leader = me; alarm = due :: else -> due = FOREVER fi
        }
    :: else
    fi
}

inline leave_sleepers() {
    d_step {
        !idle_lock;
        idle_lock = true;
#ifndef WITHOUT_ASKING_WHO_UNLISTED_US
        searching = !listed[me];
#else
        searching = false;
#endif
        if :: listed[me] -> listed[me] = false; sleepers-- :: else fi
    }
    d_step {
#ifndef WITHOUT_ENDING_THE_STANDBY
        if :: standby == me -> standby = WORKERS :: else fi;
#endif
        stands_by = false;
#ifndef WITHOUT_DROPPING_THE_ALARM
        if :: leader == me -> leader = WORKERS; alarm = FOREVER :: else fi;
#endif
        wake[me] = false; /* the code does so later, but before it can matter */
        idle_lock = false
    }
}

inline sleep_unless_queued() {
    atomic {
        !idle_lock;
        idle_lock = true;
        if :: !scheduler -> stands_by = true :: skip fi;
        standby = (stands_by -> me : WORKERS)
    }
    d_step {
        listed[me] = true; sleepers++; searchers = searchers - searching; searching = false;
        idle_lock = false
    }
#ifndef WITHOUT_POLL_AFTER_JOINING_SLEEPERS
    poll(); /* rule 1 */
#endif
    if
    :: !found ->
        lead_timed_wait();
        if
        :: due = 0 /* poked, or out of time */
#ifndef WITHOUT_THE_STANDBY_TIMER
        :: !stands_by;
#else
        :: skip;
#endif
end_asleep:
           d_step { wake[me] || now >= due; due = 0 }
        fi
    :: else
    fi;
    leave_sleepers()
}

inline wait_at_queue() {
    do
    :: spin();
       if :: !found -> sleep_unless_queued() :: else fi;
       if :: !found -> poll_ready() :: else fi;
       if :: break :: !found fi
    od;
    atomic { searchers = searchers - searching; searching = false }
#ifndef WITHOUT_WAKING_A_SUCCESSOR
    if /* rule 2 */
    :: needs_waking -> if :: size > 0 -> wake_sleeper() :: else fi
    :: else
    fi
#endif
}

proctype worker() {
    bool searching, found, waking, stands_by;
    byte due;
    do
    :: poll_ready();
       if :: !found -> wait_at_queue() :: else fi;
       if
       :: d_step { found; found = false }
       :: found -> break /* the task blocks */
       :: !found ->
          if
          :: skip
          :: size > 0 -> announce_task(); break /* the end of worker_main */
          :: size == 0 -> break
          fi
       fi
    od
}

proctype submitter(byte due) {
    bool waking;
    queued[due]++;
    if :: due < alarm -> announce_task() :: else fi
}

#define nothing_waits ((head_due > now || sleepers == 0) && searchers == 0 && standby == WORKERS)

init {
    atomic {
        if :: scheduler = true :: skip fi;
        run worker(); run worker(); run submitter(scheduler); run submitter(2 * scheduler)
    }
    now = scheduler; /* at any moment */
    atomic { timeout; assert(nothing_waits); now = 2 }
    atomic { timeout; assert(nothing_waits) }
}
