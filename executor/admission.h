/* The admission rule, written once for the engine and for anything that models it. */
#ifndef TPE_ADMISSION_H
#define TPE_ADMISSION_H

#include <tpe.h>

/* Each step returns 0 if it took the task, TPE_EREJECTED to pass it to the next step, or another
 * error to end the admission. */
typedef struct tpe_admission_steps {
    bool (*below_core)(void *pool);
    /* Threads-first growth: no idle worker is left for one more task. Queue-first: false. */
    bool (*grows_before_queueing)(void *pool);
    /* Starts a worker on the task if fewer than core (or else, than max) exist. */
    int (*start_worker)(void *pool, const void *task, bool within_core);
    int (*enqueue)(void *pool, const void *task);
} tpe_admission_steps;

/* TPE_EREJECTED means that the task is for the rejection policy. Always inlined, so that constant
 * steps become direct calls. */
static inline __attribute__((always_inline)) int tpe_admission(const tpe_admission_steps *steps,
                                                               void *pool, const void *task) {
    int result = TPE_EREJECTED;
    if (steps->below_core(pool))
        result = steps->start_worker(pool, task, true);
    if (result == TPE_EREJECTED && steps->grows_before_queueing(pool))
        result = steps->start_worker(pool, task, false);
    if (result == TPE_EREJECTED)
        result = steps->enqueue(pool, task);
    if (result == TPE_EREJECTED)
        result = steps->start_worker(pool, task, false);
    return result;
}

#endif
