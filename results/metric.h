/* Everything that a trial can measure. Records, tables, exports and figures all come from this
 * one table: a new metric is a name here and a row in metric.c. */
#ifndef RESULTS_METRIC_H
#define RESULTS_METRIC_H

#include <stdbool.h>

typedef enum {
    METRIC_OFFERED,
    METRIC_COMPLETED,
    METRIC_REJECTED,
    METRIC_DROPPED,
    METRIC_RETRIES,
    METRIC_FAILED,     /* completed tasks that returned an error */
    METRIC_CALLER_RAN, /* completed tasks that their submitter ran */
    METRIC_THROUGHPUT,
    METRIC_LOST_SHARE, /* (rejected + dropped) / offered; see record_set_books() */

    /* As callers see it; see values_set_requests() and record_set_recovery(). */
    METRIC_REQUESTS,
    METRIC_ATTEMPTS,
    METRIC_TIMED_OUT,
    METRIC_FAILED_SHARE,
    METRIC_GOODPUT,
    METRIC_RECOVERY,  /* INFINITY: never */
    METRIC_RECOVERED, /* 1 or 0 */

    METRIC_ELAPSED,
    METRIC_LARGEST_POOL,
    METRIC_THREADS_STARTED,
    METRIC_LARGEST_QUEUE,
    METRIC_CPU_PER_TASK,

    /* Three groups in the order of time_statistics, each filled by record_set_times(). */
    METRIC_LATENCY_MEAN,
    METRIC_LATENCY_P50,
    METRIC_LATENCY_P90,
    METRIC_LATENCY_P95,
    METRIC_LATENCY_P99,
    METRIC_LATENCY_P999,
    METRIC_LATENCY_MAX,
    METRIC_QUEUE_WAIT_MEAN,
    METRIC_QUEUE_WAIT_P50,
    METRIC_QUEUE_WAIT_P90,
    METRIC_QUEUE_WAIT_P95,
    METRIC_QUEUE_WAIT_P99,
    METRIC_QUEUE_WAIT_P999,
    METRIC_QUEUE_WAIT_MAX,
    METRIC_SERVICE_MEAN,
    METRIC_SERVICE_P50,
    METRIC_SERVICE_P90,
    METRIC_SERVICE_P95,
    METRIC_SERVICE_P99,
    METRIC_SERVICE_P999,
    METRIC_SERVICE_MAX,

    METRIC_GENERATOR_LAG, /* p99 of how long after it was due a task was offered */
    METRIC_PEAK_RESIDENT,
    METRIC_PEAK_RESERVED,
    METRIC_ALLOCATED,
    METRIC_CONTEXT_SWITCHES,
    METRIC_STEAL_SHARE,
    METRIC_THROTTLED,
    METRIC_CPU_DISTANCE, /* a cache line's round trip between two CPUs, as the trial ended */
    METRIC_ISSUE_WIDTH,  /* the instructions that those CPUs could then begin in a cycle */

    /* Microbenchmarks. */
    METRIC_TIME_PER_OP,
    METRIC_CPU_PER_OP,

    METRIC_COUNT,

    /* Given out by metric_of_part(). */
    METRIC_FIRST_OF_PART,
    METRIC_LAST_OF_PART = METRIC_COUNT + 256
} metric_id;

typedef enum { BETTER_LOWER = -1, BETTER_NEITHER = 0, BETTER_HIGHER = 1 } metric_direction;

typedef struct {
    const char *name;  /* in JSON and CSV; "latency_ns.p99" is member p99 of object latency_ns */
    const char *alias; /* short, for scripts and column heads: "p99" */
    const char *label; /* for prose and axes: "p99 latency" */
    const char *unit;  /* see formats/quantity.h */
    metric_direction better;
} metric_info;

extern const metric_info *const metric_table;

typedef enum { PART_CLASS, PART_POOL, PART_KINDS } part_kind;

/* "classes" and "pools" */
extern const char *const part_kind_names[PART_KINDS];

/* A metric of one class or pool; with no name, of the whole trial. */
typedef struct {
    part_kind kind;
    const char *name;
    metric_id metric; /* below METRIC_COUNT */
} part_metric;

/* Gives it a row in the table for the rest of the process, so that it can be drawn like any other.
 * METRIC_COUNT if the table is full. Call it from one thread. */
metric_id metric_of_part(part_metric wanted);

/* The other way round, for any metric. */
part_metric metric_source(metric_id metric);

/* From a name or an alias, alone or after a part: "p99", "classes.item.latency_ns.p99". Whether
 * there is such a part is not checked. METRIC_COUNT if there is no such metric. */
metric_id metric_find(const char *text);

/* Those that a sweep is judged by: they get figures, findings, and a spread in its table. */
enum { HEADLINE_COUNT = 3 };
extern const metric_id headline_metrics[HEADLINE_COUNT];
bool metric_is_headline(metric_id metric);

/* The members of a group of times. */
typedef struct {
    const char *name;
    double percentile; /* 0 for the mean */
} time_statistic;

enum { TIME_STATISTIC_COUNT = METRIC_QUEUE_WAIT_MEAN - METRIC_LATENCY_MEAN };
extern const time_statistic time_statistics[TIME_STATISTIC_COUNT];

#endif
