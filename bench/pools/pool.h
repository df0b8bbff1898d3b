/* What a trial can drive: libtpe, a peer or the simulator. Each is one file that defines a
 * pool_kind, and one row in table.c. */
#ifndef BENCH_POOLS_POOL_H
#define BENCH_POOLS_POOL_H

#include "bench/model/model.h"
#include "bench/scenario/scenario.h"
#include "bench/support/error.h"
#include "results/record.h"
#include "workloads/driver/driver.h"

/* What a pool is given, in the trial's own process. */
typedef struct {
    const scenario *scenario;
    const pool_spec *pool;
    const workload_spec *workload; /* with this repeat's seed */
    const machine *host;
    placement *placement; /* each worker calls placement_enter_worker; NULL when simulating */
    double cpu_steps_per_ns;
    model_machine modelled; /* only when simulating */
} trial_context;

typedef struct {
    const char *name;
    const char *summary;
    bool peer;           /* a rival, which the scoreboard holds libtpe against */
    bool unfair;         /* a later task may overtake those that are waiting */
    bool forks;          /* a peer that can play the shape fork-join */
    const char *package; /* the Debian package that an optional pool needs */
    bool (*found)(void); /* optional: whether what it needs at run time is there */
    double start_ns;     /* roughly how long `open` takes, if long enough to matter to a forecast */

    /* The pool and variant settings that it obeys, such as "core max"; NULL for all. Any other is
     * left out of its records, and refused if the user gives it a value not in `implies`. */
    const char *honours;
    /* Its own defaults, and facts about it, such as "wait=adaptive" or "capacity=unbounded". */
    const char *implies;
    /* Optional, and quick: refuses what `honours` cannot express. Runs before any trial. */
    bool (*check)(const scenario *whole, const pool_spec *pool, GError **error);

    /* A pool that takes tasks fills in `driven`. After the workload has stopped it, `close` adds
     * what only it knows (METRIC_LARGEST_POOL), may fail the record, and frees the pool. */
    bool (*open)(const trial_context *trial, workload_pool *driven, GError **error);
    void (*close)(const workload_pool *driven, trial_record *record);
    /* The simulator plays the whole workload itself. With neither, a pool was not built. */
    void (*play)(const trial_context *trial, trial_record *record);
} pool_kind;

/* For both the preset and the real pool. */
#define TOMCAT_DEFAULTS                                                                            \
    "core=10 max=200 queue=linked capacity=unbounded prestart=yes growth=threads-first"

/* NULL-terminated. */
extern const pool_kind *const pool_table[];

/* Stands in for the pool of a simulated scenario. */
extern const pool_kind simulated_pool;

/* NULL if there is no such pool. */
const pool_kind *pool_find(const char *name);

bool pool_is_built(const pool_kind *pool);

/* For `close`: fails the trial because pthread_create returned `problem`. */
void pool_fail_for_thread(trial_record *record, int problem);

#endif
