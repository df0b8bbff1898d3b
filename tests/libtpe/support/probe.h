/* A task that a test can hold, release and question. */
#ifndef TESTS_LIBTPE_SUPPORT_PROBE_H
#define TESTS_LIBTPE_SUPPORT_PROBE_H

#include "tests/libtpe/support/suite.h"

typedef struct probe {
    /* What it does: `action`, then waits if `held`, then returns `failure`. */
    int (*action)(struct probe *self);
    atomic_bool held;
    bool ignores_interrupts;
    int failure;
    int priority;
    int before_failure, after_failure; /* what the recording hooks return for it */
    bool periodic;
    struct probe *other; /* for the action */

    /* Its books, which the fixture checks after every test: taken = runs + disposals. */
    atomic_int taken, runs, disposals;

    /* What it saw. Once `runs` has risen, the first four are set; once `ends` has, all are. */
    _Atomic(pthread_t) thread;
    _Atomic(tpe_thread *) handle;
    _Atomic int64_t started_ns;
    atomic_bool started_interrupted;
    atomic_bool ended_interrupted;
    atomic_int answer; /* of the action */
    atomic_int ends;

    /* What callbacks saw of it. */
    atomic_int befores, afters, after_saw, reports, reported, dones, dropped_values;
    atomic_bool hooks_out_of_place;
    _Atomic(pthread_t) settled_by;

    tpe_future *future; /* released by the fixture */
} probe;

/* Probes last until the test has been tidied up, so a failed assertion leaves none dangling. */
probe *quick(void);
probe *held(void);     /* until released or interrupted */
probe *stubborn(void); /* until released */
probe *failing(probe *self, int failure);
probe *doing(int (*action)(probe *self));
probe *doing_to(int (*action)(probe *self), probe *other);

int probe_run(void *arg);
tpe_task task_of(probe *self);
/* Its value is the probe itself. */
tpe_callable callable_of(probe *self);

/* Wait until it has started, or ended, and return it. */
probe *started(probe *self);
probe *ended(probe *self);
/* Releases it and waits until it has ended. */
probe *finish(probe *self);

bool started_in_order(const probe *first, const probe *second);
bool ran_here(const probe *self);

/* Hooks that record in each task's probe. */
extern const tpe_hooks recording_hooks;

/* For the fixture. */
void probes_release_all(void);
/* Frees all probes, and returns how many had wrong books. */
int probes_audit(void);

#endif
