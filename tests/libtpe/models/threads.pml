/* count_thread in executor/pool/factory.c: threads stay few however slowly they end, and a starter
 * that waits for one to end never waits for one that waits for it. The code's time limit is left
 * out, so that it cannot hide such a wait.
 *
 * A pool of one has an endless queue of tasks that fail. Threads are alike, so the model counts how
 * many are at each stage. */
#define MAX 1
#define SPARE 2
#define MOST_DESTRUCTORS 2
#define MOST_DECIDING 3 /* leavers that the kernel has stopped at that very step */

byte count, serving, threads;
byte starting;  /* reserved places with no thread yet */
byte deciding;  /* leavers about to see if they must start a worker */
byte waiting;   /* leavers in reserve_if_stranded */
byte replacing; /* leavers that are the starter */
byte ending;    /* past all that: each is joined by the next */
bool held_up;   /* the first of those is in a destructor that waits for a starter */
byte destructors;

#ifdef WITHOUT_COUNTING_WAITING_DESTRUCTORS
#define gives_up false
#else
#define gives_up held_up
#endif

#ifdef WITHOUT_WAITING_FOR_THREADS_TO_END
#define has_room true
#else
#ifdef WITHOUT_COUNTING_WAITING_LEAVERS
#define has_room (threads < MAX + SPARE)
#else
#define has_room (threads < count + SPARE || threads < waiting + replacing + SPARE)
#endif
#endif

active proctype pool() {
    do
    :: d_step { count < MAX; count++; starting++ } /* a submitter */
    :: d_step {
           starting > 0 && (has_room || gives_up);
           starting--; threads++; serving++;
           ending = ending + replacing; replacing = 0;
           assert(threads <= MAX + SPARE + (held_up -> MOST_DECIDING + destructors : waiting));
           held_up = false
       }
    :: d_step {
           serving > 0 && deciding + waiting < MOST_DECIDING;
           count--; serving--; deciding++
       }
    :: d_step { deciding > 0 && count < MAX; deciding--; count++; starting++; replacing++ }
    :: d_step { deciding > 0 && count == MAX && serving == 0; deciding--; waiting++ }
    :: d_step { deciding > 0 && serving > 0; deciding--; ending++ }
    :: d_step { waiting > 0 && (serving > 0 || count < MAX); waiting--; deciding++ }
    :: d_step {
           ending > 0 && starting > 0 && serving == 0 && !held_up && destructors < MOST_DESTRUCTORS;
           held_up = true; destructors++
       }
    :: d_step { ending > 1 && !held_up; ending--; threads-- }
    od
}
