/* How likely each knee is, given every measure since the load last changed. */
#ifndef TPE_BELIEF_H
#define TPE_BELIEF_H

#include "variants/auto/measure.h"

/* Knees run from 1 thread to 65,000, six to each doubling. */
enum { TPE_KNEES = 96, TPE_ERAS = 5 };

typedef struct tpe_hypothesis {
    double weight;
    double log_task_ns, variance; /* of a task that waits for no other */
} tpe_hypothesis;

/* Nobody says when the load changes, so each era supposes that it did at one earlier measure.
 * Starts zeroed. */
typedef struct tpe_belief {
    tpe_hypothesis eras[TPE_ERAS][TPE_KNEES];
    double shares[TPE_KNEES]; /* over all eras; they add up to 1 */
} tpe_belief;

/* `keeps_up`: random arrivals are all being served, and no threads are gathering. */
void tpe_belief_update(tpe_belief *self, tpe_measure now, double elapsed_ns, bool keeps_up);

/* Of so many threads, the others are all waiting for the active ones. */
void tpe_belief_observe_parking(tpe_belief *self, double threads, tpe_headcount active);

/* With this chance, all that is known is that the measure was of a crowd. */
void tpe_belief_suppose_crowd(tpe_belief *self, tpe_measure now, double chance);

/* The knee is this many threads or fewer with the given probability. */
double tpe_belief_quantile(const tpe_belief *self, double probability);

double tpe_belief_chance_below(const tpe_belief *self, double threads);

#endif
