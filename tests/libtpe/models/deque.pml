/* executor/queues/deque.h with executor/pool/idle.c: an owner and a thief never share a turn, and
 * no task stays behind an owner that blocks while the thief sleeps. Unlike the other models, the
 * owner's plain stores wait in a buffer, as on x86, until a fence or a barrier drains it. */
#define PUSHES 3

mtype = { UNFENCED, FENCED, VISITED, INSIDE, COUNT };

mtype access = FENCED;
bool inside, locked, asleep;
byte count, turns, pushed, ran;

chan buffer = [4] of { mtype, byte };
byte own_count; /* what the owner reads: its own latest store, or memory */

inline drain_one() {
    if
    :: buffer?INSIDE, inside
    :: buffer?COUNT, count
    fi
}

active proctype memory() {
end:
    do
    :: atomic { nempty(buffer) -> drain_one() }
    od
}

inline take_turn() { atomic { turns++; assert(turns == 1) } }
inline lock() { atomic { !locked && empty(buffer) -> locked = true } }

inline push_or_pop() {
    take_turn();
    atomic {
        if
        :: buffer??[COUNT, _]
        :: else -> own_count = count
        fi
    }
    if
    :: atomic { own_count++; pushed++ }
    :: atomic { own_count > 0 -> own_count--; ran++ }
    fi;
    buffer!COUNT, own_count;
    turns--
}

active proctype owner() {
    mtype seen;
    do
    :: pushed < PUSHES ->
        buffer!INSIDE, true;
        if
        :: access == UNFENCED -> seen = UNFENCED
        :: else ->
#ifndef WITHOUT_OWNERS_FENCE
            empty(buffer);
#endif
            seen = access
        fi;
        if
        :: seen == VISITED ->
            buffer!INSIDE, false;
            lock();
            push_or_pop();
            atomic { empty(buffer) -> locked = false }
        :: else ->
            if
#ifndef WITHOUT_UNFENCING_BY_CAS
            :: atomic { empty(buffer) && access == FENCED -> access = UNFENCED }
#else
            :: atomic { empty(buffer) -> access = UNFENCED }
#endif
            :: skip
            fi;
            push_or_pop();
            buffer!INSIDE, false
        fi;
        if /* tpe_announce_task, with no fence before it */
        :: atomic { asleep -> asleep = false }
        :: !asleep
        fi
    :: break /* its task blocks */
    od
}

active proctype thief() {
    mtype was;
    bool found;
    do
    :: asleep = true; /* joins the sleepers, and then polls */
#ifdef WITHOUT_VISITING_BEFORE_SLEEP
       if
       :: count == 0 -> found = false; goto polled
       :: else
       fi;
#endif
       atomic { !locked -> locked = true }
       atomic { was = access; access = VISITED }
#ifndef WITHOUT_BARRIER
       if
       :: was == UNFENCED -> empty(buffer)
       :: else
       fi;
#endif
#ifndef WITHOUT_AWAITING_TURN
       !inside;
#endif
       take_turn();
       found = count > 0;
       if
       :: found -> count--; ran++
       :: else
       fi;
       turns--;
       access = FENCED;
       locked = false;
polled:
       if
       :: found -> asleep = false
       :: else ->
end_asleep:
           !asleep
       fi
    od
}

init {
    timeout;
    assert(ran == pushed && count == 0)
}
