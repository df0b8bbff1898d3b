/* Runs simulated threads one step at a time, in an order that depends only on a plan. They are
 * coroutines on the caller's thread, so every interleaving is sequentially consistent. */
#ifndef TESTS_LIBTPE_QUEUES_SCHEDULER_H
#define TESTS_LIBTPE_QUEUES_SCHEDULER_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { THREADS = 3 };

/* Ways to break the primitives under a queue, which show that the checker notices. */
typedef enum fault {
    NO_FAULT,
    FAULT_SPLIT_CAS,   /* others may run between the comparison and the store */
    FAULT_LATE_STORES, /* a release store overtakes the relaxed stores before it */
    FAULT_LOST_BITS,   /* fetch_or sets nothing */
    FAULT_NO_LOCKS,
    FAULT_NO_UNLOCKS,
} fault;

typedef struct plan {
    uint64_t seed;
    /* The victim starts first. At its step `pause_at` it stops until the others have finished or
     * have long been waiting for it. */
    int victim, pause_at;
    int jitter; /* any thread stops for a short while at about one step in this many */
    fault fault;
} plan;

typedef struct run_result {
    bool finished; /* false: a deadlock or a livelock */
    bool paused;   /* the victim got as far as `pause_at` */
} run_result;

run_result run_threads(const plan *schedule, void (*body)(int thread, void *context),
                       void *context);

/* From 0 up to, but not including, `bound`. */
int random_below(uint64_t *state, int bound);

/* For the code under test, through stepped.h. Outside run_threads they never switch. */
void step(void);
void step_aside(void); /* the caller is waiting for another thread */
bool is_planted(fault which);
void stepped_store(void *object, const void *value, size_t size, bool relaxed);
int stepped_trylock(pthread_mutex_t *mutex);
void stepped_lock(pthread_mutex_t *mutex);
void stepped_unlock(pthread_mutex_t *mutex);
struct tpe_deque_owner *stepped_owner(void); /* in trial.c */
bool stepped_barrier(void);
int64_t stepped_now(void);
int stepped_cpu(void); /* each thread stays on the CPU of its own number */

#endif
