/* variants/queues/stealing: the queue never holds more than its capacity, and refuses a task only
 * if it was full at some moment of the offer. One worker has a deque, and two others submit. */
#define CAPACITY 3
#define CALLS 3

byte head, tail, count, loan, limit, lending;
byte shared_capacity = CAPACITY;
bool locked, stopped;
bool was_full[3];

#define HELD (tail - head + count)

inline note_entry() {
    assert(HELD <= CAPACITY);
    if
    :: HELD == CAPACITY -> was_full[0] = true; was_full[1] = true; was_full[2] = true
    :: else
    fi
}

inline lock() { atomic { !locked -> locked = true } }

inline publish() {
    d_step { if :: loan > 0 && lending % 2 == 0 -> lending++ :: else fi }
    shared_capacity = CAPACITY - loan;
    d_step { if :: loan == 0 && lending % 2 == 1 -> lending++ :: else fi }
}

inline recall() { d_step { loan = count; limit = 0 } publish() }

/* The lock-free queue's: reads tail, then the capacity, and claims that position. */
inline offer_to_shared() {
    do
    :: position = tail;
       if
       :: position - head >= shared_capacity -> accepted = false; break
       :: else ->
           if
           :: d_step { tail == position; tail++; note_entry(); accepted = true } break
           :: tail != position
           fi
       fi
    od;
    position = 0
}

inline offer_exactly() {
    offer_to_shared();
    if
    :: !accepted ->
        seen = lending;
#ifndef WITHOUT_OFFERING_AGAIN
        offer_to_shared();
#endif
        if
#ifndef WITHOUT_RECALL
        :: !accepted && (seen % 2 == 1 || seen != lending) ->
            lock();
#ifndef WITHOUT_STOPPING_OWNERS
            stopped = true;
#endif
            recall();
            offer_to_shared();
            atomic { stopped = false; locked = false }
#else
        :: false
#endif
        :: else
        fi
    :: else
    fi;
    d_step { assert(accepted || was_full[_pid]); seen = 0; accepted = false }
}

#ifndef WITHOUT_PLACE_KEPT_BACK
#define ROOM (CAPACITY - loan - (tail - head) - 1)
#else
#define ROOM (CAPACITY - loan - (tail - head))
#endif

active proctype worker() {
    byte calls, position, seen;
    bool accepted;
    do
    :: d_step { calls < CALLS; calls++; was_full[_pid] = (HELD == CAPACITY) }
       if
       :: d_step { !stopped && count < limit; count++; note_entry() }
       :: stopped || count >= limit ->
           lock();
           if
           :: ROOM + loan - count >= 1 ->
               d_step { loan = count + 1; limit = loan }
               publish();
#ifndef WITHOUT_SECOND_LOOK
               if
               :: ROOM < 0 -> recall()
               :: else
               fi
#endif
           :: else
           fi;
           if
           :: atomic { count < limit -> count++; note_entry(); locked = false }
           :: else -> locked = false; offer_exactly()
           fi
       fi
    :: d_step { !stopped && count > 0; count-- }
    :: atomic { !locked && count == 0 && loan > 0 -> locked = true } recall(); locked = false
    :: break
    od
}

active[2] proctype submitter() {
    byte calls, position, seen;
    bool accepted;
    do
    :: d_step { calls < 2; calls++; was_full[_pid] = (HELD == CAPACITY) } offer_exactly()
    :: break
    od
}

active proctype taker() {
end:
    d_step { head < tail; head++ }
}
