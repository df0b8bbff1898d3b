/* What a growth with a moving limit is told of its pool, by the engine or by a model of it. Workers
 * are watched from outside, a few hundred times a second, so tasks read no clock. */
#ifndef TPE_SAMPLE_H
#define TPE_SAMPLE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    /* Several to each of the shortest measurements, for a few percent of one CPU. */
    TPE_SAMPLE_INTERVAL_NS = 5000000,
    /* Asking the kernel about one thread costs tens of microseconds, as the caches are cold. */
    TPE_MOST_INSPECTED = 4,
};

typedef struct tpe_sample {
    double interval_ns; /* from tpe_sample_interval */
    double cpu_ns;      /* that the workers have used meanwhile */
    int core, max;
    int cpus;
    double quota_cpus; /* at most cpus */

    int busy;      /* workers in tasks */
    int parents;   /* of those, how many are in a task that has submitted to this pool */
    int inspected; /* of the busy, how many were picked at random and looked at */
    int runnable;  /* of those, how many were on a CPU or waiting for one */
    int parked;    /* or were in a futex: waiting for a lock, a permit or another thread's result */
    int contending; /* of the parked, how many shared their futex with another of them */
    bool held_back; /* the limit is keeping tasks waiting, or has had some refused */

    double unserved; /* tasks refused, plus the growth of the queue */
    double completed;
    /* The sum of those tasks' times and of their squares. A task counts for each interval at whose
     * end it was running, which is right on average even for those too short to be seen. */
    double task_ns, task_ns_squared;
} tpe_sample;

/* A late sample means that the pool was idle, or that the whole process stood still, as it does
 * when its quota runs out. That time says nothing about the tasks. */
static inline double tpe_sample_interval(double since_last_ns) {
    const double longest_ns = 2.0 * TPE_SAMPLE_INTERVAL_NS;
    return since_last_ns < longest_ns ? since_last_ns : longest_ns;
}

/* What the watcher remembers of one worker. Starts zeroed. */
typedef struct tpe_sighting {
    uint64_t completed;
    double task_ns;
} tpe_sighting;

/* Adds a worker to the sample, given how many tasks it has ever completed. */
static inline void tpe_sample_worker(tpe_sample *sample, tpe_sighting *last, uint64_t completed,
                                     bool busy) {
    if (completed != last->completed) {
        sample->completed += (double)(completed - last->completed);
        sample->task_ns += last->task_ns;
        sample->task_ns_squared += last->task_ns * last->task_ns;
        *last = (tpe_sighting){.completed = completed};
    }
    sample->busy += busy;
    last->task_ns += busy ? sample->interval_ns : 0;
}

#endif
