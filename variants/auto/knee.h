/* The search for the knee: the number of threads past which tasks only wait for one another. */
#ifndef TPE_KNEE_H
#define TPE_KNEE_H

#include "variants/auto/belief.h"
#include "variants/auto/meter.h"

typedef enum tpe_knee_phase {
    TPE_GROWING,    /* no knee is known */
    TPE_DESCENDING, /* fewer threads, to see whether tasks get quicker */
    TPE_HOLDING,    /* a little above the knee */
    TPE_PEEKING,    /* a few more threads, to see whether it is still there */
} tpe_knee_phase;

/* The threads that a step has done without. */
typedef enum tpe_shed { TPE_SHED_NONE, TPE_SHED_PARKED, TPE_SHED_CONTENDING } tpe_shed;

/* Starts zeroed. */
typedef struct tpe_knee_search {
    double limit;
    tpe_meter meter;
    tpe_belief belief;
    /* A changing load can mimic any knee, so only measures at a number of threads that the search
     * chose can place one. This says that the belief rests on others. */
    bool is_untested;
    double rate_before_leap; /* tasks per ns, until the next measure; otherwise 0 */
    tpe_shed shed;           /* since the last measure */
    bool parks_anyway;       /* tasks park with no crowd, as for I/O that another thread does */
    bool contends_anyway;    /* and at one futex, as when a broadcast announces that I/O */

    tpe_knee_phase phase;
    double phase_ns, since_update_ns, since_descent_ns;
    bool has_hesitated; /* before this step of growth */
    double crowd;       /* the threads where this descent began */
    double held_cpus;   /* in use when this hold began; negative until it is measured */

    tpe_measure calm; /* the last before threads began to gather */
    int rises;
    double rising_ns;
} tpe_knee_search;

void tpe_knee_step(tpe_knee_search *self, const tpe_sample *sample);

/* Whether parked threads are probably waiting for the `active` others. */
bool tpe_knee_blames_parking(const tpe_knee_search *self, double active);

/* Forgets what it has measured: tasks now take about this long. */
void tpe_knee_restart(tpe_knee_search *self, double limit, double task_ns);

#endif
