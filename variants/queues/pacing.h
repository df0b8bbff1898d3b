/* When a thread gains by waiting. Threads that race on one counter, or right behind each other in
 * the slots, all run at the speed of a cache line's journey between them. */
#ifndef TPE_PACING_H
#define TPE_PACING_H

#include "executor/seams.h"
#include "executor/threads/thread.h"
#include "variants/queues/counter.h"

/* In nanoseconds. */
enum {
    /* A counter races if it takes a step this often. */
    TPE_PACE_OF_TASKS = 75,
    TPE_PACE_OF_FUTURES = 200,

    TPE_SHORT_PAUSE = 600,
    TPE_LONG_PAUSE = 3200,
    TPE_BACK_OFF_PAUSE = 12500,
};

enum { TPE_MOST_BACK_OFFS = 8 };

/* A queue notes this when it is made, and looks only where it is about to pause. */
static inline bool tpe_is_paced(const tpe_config *config) {
    return !config->variant || !config->variant->pacing || config->variant->pacing->pauses;
}

/* Pauses, and says whether the counter, last seen at *seen, raced on meanwhile. A flag in its top
 * two bits is no progress. Each glance takes the line from its writer, so they had better be few.
 */
static inline bool tpe_races_on(const _Atomic uint64_t *counter, uint64_t *seen, int pause,
                                int pace) {
    uint64_t before = *seen & ~TPE_OWNED;
    int64_t spent = tpe_spin_for(pause);
    *seen = atomic_load(counter) & ~TPE_OWNED;
    return *seen >> 62 == 0 && (int64_t)(*seen - before) >= spent / pace;
}

/* After losing a CAS: leaves a racing winner a long run. A winner with real work to do is soon out
 * of the way. */
static inline void tpe_back_off(const _Atomic uint64_t *counter, uint64_t seen) {
    bool races = tpe_races_on(counter, &seen, TPE_SHORT_PAUSE, TPE_PACE_OF_TASKS);
    for (int turns = 0; races && turns < TPE_MOST_BACK_OFFS; turns++)
        races = tpe_races_on(counter, &seen, TPE_BACK_OFF_PAUSE, TPE_PACE_OF_TASKS);
}

/* Waits while the counter races towards the goal. The last pause is in vain if the offers were
 * only a burst, so none is longer than all before it together. */
static inline void tpe_let_pull_ahead(const _Atomic uint64_t *counter, uint64_t seen, uint64_t goal,
                                      int pace) {
    int pause = TPE_SHORT_PAUSE, waited = 0;
    while (tpe_races_on(counter, &seen, pause, pace) && seen < goal) {
        waited += pause;
        pause = waited < TPE_LONG_PAUSE ? waited : TPE_LONG_PAUSE;
    }
}

#endif
