/* cancel_quiet_timer in executor/futures/holder.c: one thread cancels a timer and takes it out of
 * the queue, while a worker may find it due and another thread joins it. The entry ends once, the
 * body never runs after a cancel that came first, and the joiner is woken. The canceller's last
 * store is a plain one, so it may take effect after the canceller has read the waiters. */
mtype = { QUEUED, RUNNING, RELEASED };

mtype stage = QUEUED;
bool cancelled, pinned, in_queue = true;
bool store_buffered, asleep, ran;
byte ended;

active proctype memory() {
end:
    atomic { store_buffered -> stage = RELEASED; pinned = false; store_buffered = false }
}

inline take() { atomic { taken = in_queue; in_queue = false } }

inline end_entry() {
    atomic { !pinned -> stage = RELEASED; ended++ }
    asleep = false
}

active proctype canceller() {
    bool won, taken;
    atomic {
        !pinned;
        won = stage == QUEUED;
        cancelled = won;
#ifndef WITHOUT_PIN
        pinned = won
#endif
    }
    if
    :: won ->
        if
        :: take()
        :: skip /* it is the last, or the pool keeps cancelled tasks */
        fi;
        if
        :: taken -> atomic { store_buffered = true; ended++ }
        :: else -> pinned = false
        fi;
        asleep = false
    :: else
    fi
}

active proctype worker() {
    bool taken;
    take();
    if
    :: taken ->
        atomic {
#ifndef WITHOUT_WORKER_AWAITING_PIN
            !pinned;
#endif
            assert(!pinned); /* or the pool could end under the canceller */
            stage = RUNNING;
            ran = !cancelled
        }
        end_entry()
    :: else
    fi
}

active proctype joiner() {
    bool taken, holds_pin;
    do
    :: asleep = true;
       if
       :: cancelled ->
           atomic {
#ifndef WITHOUT_JOINER_AWAITING_PIN
               !pinned;
#endif
               holds_pin = stage == QUEUED && !pinned;
               pinned = pinned || holds_pin
           }
           if
           :: holds_pin ->
               take();
               pinned = false;
               if
               :: taken -> end_entry()
               :: else
               fi
           :: else
           fi
       :: else
       fi;
       if
       :: stage == RELEASED -> break
       :: else -> !asleep
       fi
    od
}

init {
    timeout;
    assert(ended == 1 && ran != cancelled)
}
