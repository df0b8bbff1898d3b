/* Runs a child process under limits, and sees to it that nothing outlives us. */
#ifndef BENCH_TRIAL_SUPERVISOR_H
#define BENCH_TRIAL_SUPERVISOR_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t time_ns;
    int64_t grace_ns;      /* the time limit is never sooner than this after supervised_progress */
    uint64_t memory_bytes; /* resident */
    uint64_t threads;
} process_limits;

enum { SUPERVISED_INPUT_FD = 4 };

typedef struct {
    char **argv; /* the program's path, and then its argv */
    char **environment;
    int input; /* a descriptor, which the child finds at SUPERVISED_INPUT_FD; or -1 */
    process_limits limits;
    void (*tick)(void *context); /* optional: called about twice a second meanwhile */
    void *tick_context;
} process_order;

typedef enum {
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_OVER_TIME,
    PROCESS_OVER_MEMORY,
    PROCESS_OVER_THREADS,
} process_end;

typedef struct {
    process_end end;
    int code;     /* the exit status or the signal */
    char *answer; /* the caller frees it */
} process_outcome;

/* False only if the process could not be started. */
bool supervise(const process_order *order, process_outcome *outcome, GError **error);

/* The child calls this first, so that processes which it starts die with the supervisor too. */
void supervised_begin(void);

/* Tells the supervisor that the child has not hung. */
void supervised_progress(void);

/* Hands the supervisor the answer. What the child prints on stdout goes to stderr instead. */
bool supervised_answer(const char *text);

#endif
