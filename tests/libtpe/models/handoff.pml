/* wait_as_taker in executor/pool/idle.c: a task that a synchronous queue accepts is run once,
 * although the worker that it chose may be timing out or poked at that moment. */
#define WORKERS 2

bool enlisted[WORKERS], handed[WORKERS];
byte accepted, ran;

active[WORKERS] proctype worker() {
    do
    :: enlisted[_pid] = true;
       if
       :: skip /* a time-out or a poke */
       :: skip;
end_asleep:
          handed[_pid]
       fi;
       if
       :: handed[_pid]
       :: else ->
           if
           :: d_step { enlisted[_pid]; enlisted[_pid] = false } break /* withdrawn */
#ifndef WITHOUT_WAITING_ONCE_CHOSEN
           :: !enlisted[_pid] -> handed[_pid]
#else
           :: !enlisted[_pid] -> break
#endif
           fi
       fi;
       handed[_pid] = false;
       ran++
    od
}

inline offer_to(w) { d_step { enlisted[w]; enlisted[w] = false; accepted++ } handed[w] = true }

active[3] proctype submitter() {
    if :: offer_to(0) :: offer_to(1) :: !enlisted[0] && !enlisted[1] fi
}

init {
    timeout;
    assert(ran == accepted)
}
