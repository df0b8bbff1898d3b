/* The limit of a pool that sizes itself: a pure function of its state and the latest sample. */
#ifndef TPE_CONTROLLER_H
#define TPE_CONTROLLER_H

#include "variants/auto/knee.h"

/* Sums since tasks began to come faster than they end. Starts zeroed. */
typedef struct tpe_lag {
    double ns, busy_ns, parked_ns, contending_ns, completed;
    double excess; /* arrivals, less completions */
    double limit;  /* of the search, when the lag began */
    bool has_leapt;
} tpe_lag;

/* Starts zeroed. */
typedef struct tpe_controller {
    tpe_knee_search search;

    tpe_lag lag;
    int was_busy;

    tpe_window recent, longer; /* for the CPUs' limit */
    double cpu_limit;          /* 0: none */
    bool was_swamped;

    /* A turn is over once half as many tasks have ended as were running when it began, or several.
     */
    double turn_ns, turn_threads, turn_completed;
    double stall_limit; /* 0: this turn is not overdue */
} tpe_controller;

/* Takes a tpe_controller. Between the sample's core and max, and at least 1. */
int tpe_controller_step(void *state, const tpe_sample *sample);

#endif
