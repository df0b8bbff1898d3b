/* Numbers with units, read as people type them and written one way, in any locale. */
#ifndef BENCH_SETTINGS_AMOUNT_H
#define BENCH_SETTINGS_AMOUNT_H

#include <stdbool.h>

typedef enum {
    AMOUNT_NONE,
    AMOUNT_COUNT,   /* a whole number: 1024, 10k */
    AMOUNT_THREADS, /* a whole number, or a multiple of the usable CPUs: 8, 2x */
    AMOUNT_CPUS,    /* the same, or a fraction: 1.5, 1500m */
    AMOUNT_CPU_USE, /* in CPUs: 0.6, 600m */
    AMOUNT_NUMBER,  /* 1.5 */
    AMOUNT_FACTOR,  /* 10, 10x */
    AMOUNT_TIME,    /* in whole nanoseconds: 200us, 1.5 s, 0 */
    AMOUNT_RATE,    /* per second: 2000/s, 5k rps, 30/min */
    AMOUNT_BYTES,   /* 64KiB, 1 MB */
    AMOUNT_SHARE,   /* as a fraction: 20% */
} amount;

/* Reads an amount that is not negative. `cpus` is what 1x stands for. */
bool amount_parse(amount kind, const char *text, double cpus, double *value);

/* The shortest text that reads back as `value`. The caller frees it. */
char *amount_format(amount kind, double value);

/* To the nearest value that the kind can hold. */
double amount_round(amount kind, double value);

/* For messages: "a percentage (20%)". */
const char *amount_description(amount kind);

#endif
