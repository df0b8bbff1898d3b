/* What poolbench refuses at once. docs/command-line.md lists the main figures. */
#ifndef BENCH_SUPPORT_BOUNDS_H
#define BENCH_SUPPORT_BOUNDS_H

enum {
    LIMIT_SCRIPT_BYTES = 1 << 20,
    LIMIT_VALUE_BYTES = 4096,
    LIMIT_VALUES = 10000,     /* of one setting in a sweep */
    LIMIT_CASES = 1000,       /* in one script */
    LIMIT_POINTS = 100000,    /* combinations in one sweep, before any is skipped */
    LIMIT_TRIALS = 1000000,   /* points times repeats */
    LIMIT_REPEATS = 1000,     /* of one point */
    LIMIT_THREADS = 32768,    /* core or max */
    LIMIT_CAPACITY = 1 << 26, /* of a bounded queue */
    LIMIT_PARTS = 1000,       /* of one sweep */
    LIMIT_NAME_BYTES = 200,   /* of a pool, a resource or a class */
    LIMIT_TARGETS = 256,
    LIMIT_NAMED_PARTS = 1000000, /* a sweep's points times their pools, resources and classes */
    LIMIT_DOTTED_KEYS = 250000,  /* a script's cases times their dotted settings */
};

#define LIMIT_REAL_TIME_NS 86400e9     /* the warm-up and duration of a trial on real threads */
#define LIMIT_TIME_NS (3650 * 86400e9) /* any time at all */
#define LIMIT_RATE_PER_S 1e9
#define LIMIT_SIMULATED_TASKS 1e9 /* in one trial */

#endif
