/* A pool's settings as other programs spell them. */
#ifndef BENCH_TUNE_OUTPUT_PASTE_H
#define BENCH_TUNE_OUTPUT_PASTE_H

#include "bench/tune/evidence.h"

typedef struct {
    const char *key;   /* in JSON */
    const char *label; /* on the screen */
    /* Appends one or more lines, with no newline after the last. */
    void (*write)(GString *out, const tune_evidence *advice);
} paste_format;

/* Ends with a row of zeroes. The pool's queue must be bounded. */
extern const paste_format paste_formats[];

#endif
