/* variants/queues/counter.h as the tail of slot_queue.c, with executor/pool/idle.c: two submitters
 * never claim one position, and no task stays queued while the worker sleeps. The head and a
 * blocked submitter are the mirror image. As in deque.pml, plain stores wait in a buffer until a
 * fence or a barrier drains it. */
#define SUBMITTERS 2
#define OFFERS 3
#define NOBODY SUBMITTERS
#define OWNED 16

#ifdef WITHOUT_A_FLAG_FOR_EACH_OWNER
#define FLAG_OF(thread) advancing[0]
#else
#define FLAG_OF(thread) advancing[thread]
#endif

mtype = { ADVANCING, VALUE };

byte value, owner = NOBODY, awaited = NOBODY;
bool advancing[SUBMITTERS], locked, asleep;
byte begun, claimed, taken;

chan buffer[SUBMITTERS + 1] = [3] of { mtype, byte }; /* the worker's stays empty */
#define FENCE empty(buffer[_pid])

inline claim(position) { assert(position == claimed); claimed++ }

inline revoke() {
#ifdef WITHOUT_AN_ANSWER_FROM_THE_OWNER_ALONE
    atomic { FENCE -> awaited = NOBODY }
#else
    atomic { FENCE -> awaited = (awaited == _pid -> NOBODY : awaited) }
#endif
    atomic { !locked && FENCE -> locked = true; former = owner }
    if
    :: former != NOBODY ->
        awaited = former;
        owner = NOBODY;
#ifndef WITHOUT_BARRIER
        if
        :: awaited == NOBODY
        :: empty(buffer[former])
        fi;
#endif
#ifndef WITHOUT_AWAITING_THE_OWNER
        !FLAG_OF(former);
#endif
        value = value % OWNED
    :: else
    fi;
    atomic { locked = false; former = 0 }
}

active [SUBMITTERS] proctype submitter() {
    byte seen, former;
    bool owns;
    do
    :: atomic { begun < OFFERS -> begun++ }
retry:
        atomic { /* its own latest store, or memory; the buffer has no room for two values */
            if
            :: buffer[_pid]??[VALUE, _] -> buffer[_pid]?? <VALUE, seen>
            :: else -> seen = value
            fi
        }
        if
        :: atomic { seen < OWNED && !locked && FENCE -> locked = true } /* a bid that is due */
            atomic {
                owns = value == seen;
                value = (owns -> seen + OWNED : value)
            }
            owner = (owns -> _pid : owner);
            locked = false;
            goto retry
        :: atomic {
                seen < OWNED && FENCE ->
                if
                :: value == seen -> value++; claim(seen)
                :: else -> goto retry
                fi
            }
        :: seen >= OWNED && owner != _pid -> revoke(); goto retry
        :: seen >= OWNED && owner == _pid ->
            buffer[_pid]!ADVANCING, true;
#ifndef WITHOUT_CHECKING_AGAIN
            owns = owner == _pid;
#else
            owns = true;
#endif
            if
            :: atomic { owns && nfull(buffer[_pid]) ->
                        buffer[_pid]!VALUE, seen + 1; claim(seen - OWNED) }
            :: !owns
            fi;
            buffer[_pid]!ADVANCING, false;
            if
            :: !owns -> goto retry
            :: else
            fi
        fi;
        atomic { asleep = false; seen = 0; owns = false } /* tpe_announce_task, with no fence */
    :: break
    od
}

active proctype worker() {
    byte seen, former;
    do
    :: asleep = true; /* joins the sleepers, and then polls */
look:
        seen = value;
        if
        :: atomic { seen % OWNED > taken -> taken++; asleep = false; seen = 0 }
#ifndef WITHOUT_REVOKING_BEFORE_SLEEP
        :: seen == OWNED + taken -> revoke(); goto look
#endif
        :: else ->
end_asleep:
            !asleep
        fi
    od
}

active [SUBMITTERS] proctype memory() {
    byte thread = _pid - SUBMITTERS - 1;
end:
    do
    :: buffer[thread]?ADVANCING, FLAG_OF(thread)
    :: buffer[thread]?VALUE, value
    od
}

init {
    timeout;
    assert(taken == begun && value % OWNED == claimed)
}
