/* Writes the log of a service whose truth is known. It shares no code with poolbench. */
#ifndef TESTS_WORKLOADS_LOG_KNOWN_QUEUE_H
#define TESTS_WORKLOADS_LOG_KNOWN_QUEUE_H

#include <glib.h>
#include <stdbool.h>

typedef enum { WORK_NARROW, WORK_EXPONENTIAL, WORK_TWO_CLASSES, WORK_HEAVY, WORK_LAWS } work_law;

/* Times are in seconds, and zero leaves a feature out. */
typedef struct {
    unsigned requests, threads;
    work_law law;
    double work;

    double rate;         /* of an open loop */
    bool even;           /* its gaps are equal, and not random */
    double burst_period; /* all arrivals fall in the first fifth of each */
    unsigned callers;    /* of a closed loop */
    double think;
    bool random_think;

    unsigned capacity;    /* of the queue; beyond it requests are refused */
    unsigned connections; /* half of the work needs one */
    double slow_spell;    /* multiplies the work of the middle third of the requests */
    double drift;         /* the work rises smoothly to this multiple, and falls back */

    double network; /* added to each duration, give or take a half */
    /* The client of an open loop stops this long, halfway. It then reads the answers that came, and
     * sends what fell due in any order. */
    double stall;
    unsigned unlogged;  /* requests that came before the log began */
    bool timed_inside;  /* stamps and durations leave out the queue */
    bool whole_seconds; /* of stamps, which are otherwise in milliseconds */
} known_queue;

/* In JMeter's columns; free with g_free. `mean_work` is over every logged request. */
char *known_queue_log(const known_queue *queue, GRand *dice, double *mean_work);

#endif
