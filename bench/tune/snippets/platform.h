/* A platform is one function, which writes the pool and reports what it lacks to reproduce it, and
 * one row in snippets.c. */
#ifndef BENCH_TUNE_SNIPPETS_PLATFORM_H
#define BENCH_TUNE_SNIPPETS_PLATFORM_H

#include "bench/config/config.h"
#include "bench/scenario/scenario.h"
#include "bench/settings/settings.h"
#include "results/formats/quantity.h"
#include "workloads/machine/machine.h"

typedef struct {
    const settings *point;
    const machine *host;
    pool_spec pool;
    const server_config *server; /* the file that it will be pasted into, or NULL */

    const char *key; /* in JSON */
    GString *text;   /* with no newline at the end; never shown if anything is lacking */
    GString *lacks, *flags;
} snippet;

void write_libtpe(snippet *self);
void write_jdk(snippet *self);
void write_spring_async(snippet *self);
void write_spring_web(snippet *self);
void write_tomcat(snippet *self);

/* The platform lacks `what`, and a pool tuned with `flags` would not need it. */
void snippet_lacks(snippet *self, const char *what, const char *flags);

/* Reports what only libtpe has: its variants, `expire`, and queues other than the JDK's bounded
 * ones. */
void snippet_outside_libtpe(snippet *self);

/* A fixed pool never uses its keep-alive, so any will reproduce it. */
static inline bool snippet_threads_expire(const snippet *self) {
    return self->pool.core < self->pool.max || self->pool.core_timeout;
}

/* Whether an int that counts `unit_ns` can hold the keep-alive exactly. */
bool snippet_keep_alive_fits(const snippet *self, double unit_ns);

typedef struct {
    long long count;
    const char *unit; /* as both libtpe and Java name it */
} whole_time;

/* Exact, in the largest unit that allows it. */
whole_time whole_time_of(int64_t ns);

static inline whole_time snippet_keep_alive(const snippet *self) {
    return whole_time_of(self->pool.keep_alive_ns);
}

#endif
