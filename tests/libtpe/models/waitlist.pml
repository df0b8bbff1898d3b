/* executor/threads/waitlist.c, on top of the futex protocol of thread.c: nobody sleeps while what
 * they wait for is there. Here that is room in a queue, and one wake-up announces any amount. */
#define WAITERS 2

byte room;
chan waiters = [WAITERS] of {byte};
bool listed[WAITERS];
bool wake[WAITERS], asleep[WAITERS]; /* bits of each thread's word of signals */
bool in_kernel[WAITERS];

inline wake_one() {
    if
    :: len(waiters) > 0 ->
        atomic { /* under the list's lock */
            if
            :: len(waiters) > 0 ->
                waiters?first;
                listed[first] = false;
                kick = asleep[first] && !wake[first];
                wake[first] = true
            :: else
            fi
        }
        d_step { if :: kick -> in_kernel[first] = false :: else fi; kick = false; first = 0 }
    :: else
    fi
}

inline signal_await() {
    d_step { asleep[_pid] = true; seen = wake[_pid] }
    do
    :: seen || gives_up -> break
    :: else ->
#ifndef WITHOUT_THE_FUTEX_COMPARISON
        in_kernel[_pid] = !wake[_pid];
#else
        in_kernel[_pid] = true;
#endif
end_asleep:
        !in_kernel[_pid];
        seen = wake[_pid]
    od;
    asleep[_pid] = false
}

/* An attempt can run a user's code, which may wait elsewhere and use up the signal. */
inline attempt() {
    d_step { if :: room > 0 -> room--; done = true :: else fi }
    if :: wake[_pid] = false :: skip fi
}

active[WAITERS] proctype waiter() {
    bool done, gives_up, seen, kick;
    byte first;
    do
    :: done || gives_up -> break
    :: else ->
        if :: gives_up = true :: skip fi; /* by a time-out or an interrupt, during this turn */
        d_step { waiters!_pid; listed[_pid] = true }
#ifndef WITHOUT_ATTEMPT_AFTER_ENLISTING
        attempt();
#endif
        wake[_pid] = false;
        if
#ifndef WITHOUT_ASKING_IF_STILL_LISTED
        :: !done && listed[_pid] -> signal_await()
#else
        :: !done -> signal_await()
#endif
        :: else
        fi;
        atomic { if :: listed[_pid] -> waiters??eval(_pid); listed[_pid] = false :: else fi }
        wake[_pid] = false;
        if :: !done -> attempt() :: else fi
    od;
#ifndef WITHOUT_PASSING_THE_WAKE_UP_ON
    wake_one()
#endif
}

active[2] proctype waker() {
    bool kick;
    byte first;
    if
    :: if :: room++ :: room = room + 2 fi; wake_one()
    :: skip
    fi
}

init {
    timeout;
    assert(room == 0 || (!in_kernel[0] && !in_kernel[1]))
}
