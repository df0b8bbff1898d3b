/* Quantities, targets and sizes as they stand in a sentence. */
#ifndef BENCH_TUNE_OUTPUT_PHRASES_H
#define BENCH_TUNE_OUTPUT_PHRASES_H

#include "bench/tune/job.h"

#include <math.h>

static inline short_text figure(double value) {
    return quantity_round(value, "");
}

static inline short_text time_of(double ns) {
    return quantity_round(ns, "ns");
}

static inline short_text share_of(double share) {
    return quantity_round(share, "share");
}

static inline short_text rate_of(double per_s) {
    return short_format("%s/s",
                        per_s < 100 ? figure(per_s).text : quantity_plain(round(per_s)).text);
}

/* A multiple of the user's load: "2400/s", "60 clients", "1.2x the log's load". */
short_text load_in_words(const tune_job *job, double load);

/* The same, with the slowdown that goes with it. */
short_text demand_in_words(const tune_job *job, double load, double slowdown);

/* "5 s of 3 times the blocked time" */
short_text incident_in_words(const incident_spec *incident);

/* "at once", "after 2 s" or "never" */
short_text recovery_in_words(double recovery_ns);

static inline const char *the_targets(const tune_job *job) {
    return job->question.target_count == 1 ? "the target" : "the targets";
}

/* The rest hold users' names, of any length, and are interned. */

/* "p99", "item p99" */
const char *statistic_in_words(const scenario_target *target);

/* For a table: "item p99 latency". */
const char *target_label(const scenario_target *target);

/* "item p99 ≤ 150 ms and p50 ≤ 20 ms" */
const char *targets_in_words(const tune_question *question);

/* "core 4, max 4, capacity 20", or that in brackets after the name of each pool. */
const char *sizes_in_words(const tune_question *question, const tune_pools *pools);

/* The same, without the named pools that have those sizes in `other` too. */
const char *changed_sizes_in_words(const tune_question *question, const tune_pools *pools,
                                   const tune_pools *other);

static inline const char *pool_in_words(const model_pool *pool) {
    return pool->name ? pool->name : "the pool";
}

/* What goes before the ith of `count` things in a list. */
static inline const char *list_joint(unsigned i, unsigned count) {
    return i == 0 ? "" : i + 1 == count ? " and " : ", ";
}

#endif
