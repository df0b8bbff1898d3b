/* executor/tasks/forked.h: a worker runs a future that it forked, with plain stores, while one
 * thread cancels it and another waits for it. The future settles once, the body runs only if it was
 * not cancelled first, and the waiter is woken. As in deque.pml, the worker's plain stores wait in
 * a buffer until a fence or a barrier drains it. */
#define FENCED 0
#define UNFENCED 1
#define FENCING 2
#define PHASES 4

#define OUTCOME 3
#define DONE 1
#define CANCELLED 3
#define QUEUED 4
#define RUNNING 8
#define RELEASED 12

mtype = { STORING, WORD };

byte epoch, word = QUEUED, settled;
bool storing, shared, asleep;

chan buffer = [6] of { mtype, byte };
byte own_word; /* what the worker reads: its own latest store, or memory */

active proctype memory() {
end:
    do
    :: atomic { buffer?STORING, storing }
    :: atomic { buffer?WORD, word }
    od
}

inline advance_epoch(from, to) {
    atomic {
        if
        :: epoch == from -> epoch = to
        :: else
        fi
    }
}

/* Any forker, after a long run of futures. */
active [2] proctype unfencer() {
    byte seen;
    seen = epoch;
    if
    :: seen % PHASES == FENCED -> advance_epoch(seen, seen + UNFENCED)
    :: else
    fi
}

inline settle() { atomic { settled++; assert(settled == 1) } }

inline swap(expected, desired) {
    buffer!STORING, true;
    swapped = epoch % PHASES == UNFENCED;
#ifndef WITHOUT_READING_SHARED
    swapped = swapped && !shared;
#endif
    atomic {
        if
        :: buffer??[WORD, _]
        :: else -> own_word = word
        fi;
        swapped = swapped && own_word == expected
    }
    if
    :: atomic { swapped -> own_word = desired; buffer!WORD, own_word }
       buffer!STORING, false
    :: else ->
       buffer!STORING, false;
       atomic {
           empty(buffer);
           swapped = word == expected;
           word = (swapped -> desired : word)
       }
    fi
}

active proctype worker() {
    bool swapped;
    swap(QUEUED, RUNNING);
    if
    :: swapped -> swap(RUNNING, (RELEASED | DONE))
    :: else
    fi;
    if
    :: swapped -> settle(); asleep = false /* reads the waiters, with no fence before it */
    :: else -> assert((word & OUTCOME) == CANCELLED)
    fi
}

inline share() {
    shared = true;
    seen = epoch;
    if
    :: seen % PHASES != FENCED ->
        seen = seen - seen % PHASES;
#ifndef WITHOUT_FENCING_PHASE
        advance_epoch(seen + UNFENCED, seen + FENCING);
#else
        advance_epoch(seen + UNFENCED, seen + PHASES);
#endif
#ifndef WITHOUT_BARRIER
        empty(buffer);
#endif
        advance_epoch(seen + FENCING, seen + PHASES)
    :: else
    fi;
#ifndef WITHOUT_AWAITING_STORE
    !storing;
#endif
    seen = 0
}

active proctype canceller() {
    byte seen;
    bool won, early;
    if
    :: true ->
#ifndef WITHOUT_SHARING_TO_CANCEL
        share();
#endif
        atomic {
            won = (word & OUTCOME) == 0;
            early = word == QUEUED;
            word = (won -> word | CANCELLED : word)
        }
        if
        :: won -> settle(); asleep = false
        :: else
        fi;
        empty(buffer);
        assert(!won || (word & OUTCOME) == CANCELLED);
        assert(!early || word == (QUEUED | CANCELLED))
    :: true -> share() /* only as one who takes a look */
    fi
}

active proctype waiter() {
    byte seen;
#ifndef WITHOUT_SHARING_TO_SLEEP
    share();
#endif
    asleep = true;
    if
    :: word & OUTCOME
    :: else -> !asleep
    fi
}
