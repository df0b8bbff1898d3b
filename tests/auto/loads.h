/* Loads that one living pool meets in turn, and the goal that a pool which sizes itself must reach
 * on each. */
#ifndef TESTS_AUTO_LOADS_H
#define TESTS_AUTO_LOADS_H

#include "workloads/model/distribution.h"

#include <glib.h>

enum { CORE = 2, MAX = 512, CPUS = 2, SIZES_ITSELF = 0 };
#define SETTLING_NS 1.5e9
#define SLICE_NS 0.25e9

/* A task's steps, in order. The first two compute and the others sleep. */
enum { COMPUTE, LOCK, HOLD, BLOCK, STEPS };

typedef struct {
    const char *kind;
    double per_s;     /* Poisson arrivals, or else */
    unsigned clients; /* callers that each wait for one task at a time */
    double step_ns[STEPS];
    unsigned slots; /* for HOLD */
    distribution_kind shape;
    double quota_cpus; /* 0: none */
} load;

/* What happened from SETTLING_NS after a load began until it ended. */
typedef struct {
    double p99_ns;
    double offered_per_s, completed_per_s;
    double threads;      /* in tasks, on average */
    double fewest, most; /* the same, over any one slice */
    int peak;            /* simulated only: the most at any moment, from the load's beginning */
} outcome;

/* Where the kernel sees a service's tasks wait. A lock is always a futex. */
typedef enum {
    POOLED,    /* for a slot in a futex, as with a pool of connections; other waits are not */
    REMOTE,    /* in no futex, as when the queue for slots is in a database */
    MIXED,     /* in a futex, but for the time in a slot */
    ASYNC,     /* always in a futex, as when another thread does the I/O */
    BROADCAST, /* simulated only: as MIXED, but all block at one condition variable */
} waiting;

static inline bool step_parks(int step, waiting waits) {
    return (step == HOLD && waits == ASYNC) || (step == BLOCK && waits >= MIXED);
}

typedef struct {
    const load *loads;
    const int *sizes; /* for each load; all or none are SIZES_ITSELF */
    int count;
    int capacity;
    double each_ns;
    uint32_t seed;
    waiting waits;
} sequence;

/* Fills one zeroed outcome for each load. */
void play_simulated(const sequence *plan, outcome *outcomes);
/* Takes no clients. False, and says why, if a quota cannot be set. */
bool play_on_threads(const sequence *plan, outcome *outcomes);

void load_draw_task(const load *self, GRand *random, double step_ns[STEPS]);
double load_draw_gap_ns(const load *self, GRand *random);

/* Any kind of load, with tasks of 100 us to 300 ms. */
load load_draw(GRand *random, int capacity);

/* The threads that the load would keep busy if tasks never waited for one another. */
double load_knee(const load *self);
int load_size_near(const load *self, double times_knee);
char *load_describe(const load *self);

/* Gives no credit for clearing a backlog from before. */
double outcome_throughput(const outcome *self);
void outcome_add_slice(outcome *self, double threads, double measured_ns);

typedef struct {
    double p99_ns, completed_per_s; /* of the best fixed size */
    int least_size;                 /* that comes close enough to them */
} goal;

goal goal_of(const int *sizes, const outcome *fixed, int count);

/* NULL if the outcome meets it, or else the first figure that does not. */
const char *goal_missed(goal wanted, const outcome *got);

/* Tries fixed sizes around the knee in the simulator, each after the load before it. */
goal goal_simulated(const sequence *plan, int index);

enum { RANDOM_SEQUENCE_LOADS = 10 };

/* Simulates one, and prints each load that misses. */
int misses_in_random_sequence(int seed);

#endif
