/* The search for the knee: the number of threads past which tasks only wait for one another. */
#ifndef TPE_KNEE_H
#define TPE_KNEE_H

#include "variants/auto/measure.h"

typedef enum tpe_knee_phase {
    TPE_GROWING,    /* no knee is known */
    TPE_DESCENDING, /* fewer threads, to see whether tasks get quicker */
    TPE_HOLDING,    /* a little above the knee */
    TPE_PEEKING,    /* a few more threads, to see whether it is still there */
} tpe_knee_phase;

/* Starts zeroed. */
typedef struct tpe_knee_search {
    double limit;
    double expected_task_ns; /* at this limit; 0: unknown */

    tpe_knee_phase phase;
    double phase_ns;
    enum { TPE_SETTLED, TPE_DRAINING, TPE_TURNING_OVER } settling;
    double old_tasks; /* yet to end, while turning over */
    tpe_window window;
    tpe_measure last, before_pile; /* while growing */
    int pile_measures;
    tpe_measure surprise; /* the last measure, if it was one */

    tpe_measure base; /* of tasks that are taken not to wait for one another */
    enum { TPE_UNTRIED, TPE_RAISED, TPE_PROVEN } trust; /* in that; raised: tasks had slowed */
    double base_age_ns;
    bool was_considered; /* for a descent */
    bool has_stepped;    /* the limit rose and let waiting tasks in, just before this measure */
    tpe_measure crowded; /* of tasks that do, and so of the most throughput */
    tpe_measure held, peeked; /* all so far at those two limits, with the pool full */
    double knee;
    int descents; /* since the search last turned down */
} tpe_knee_search;

void tpe_knee_step(tpe_knee_search *self, const tpe_sample *sample);

/* Forgets what it has measured: tasks now take about this long. */
void tpe_knee_restart(tpe_knee_search *self, double limit, double task_ns);

#endif
