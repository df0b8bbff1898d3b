/* One use of `tune`: the user's settings as a question for the model, and how the answer can be
 * checked on real threads within the budget. */
#ifndef BENCH_TUNE_JOB_H
#define BENCH_TUNE_JOB_H

#include "bench/settings/request.h"
#include "bench/sweep/progress.h"
#include "bench/trial/lab.h"
#include "bench/tune/search/question.h"
#include "results/formats/quantity.h"
#include "results/metric.h"

/* Stand in for real runs where there can be none. */
enum { TUNE_SIMULATED_RUNS = 5 };

/* Why real runs cannot confirm the answer. */
typedef enum {
    DOUBT_NONE,
    DOUBT_MACHINE,     /* there can be no real run: see `unavailable` */
    DOUBT_FEW_SAMPLES, /* too few tasks fit in the budget */
    DOUBT_PART_OF_LOG, /* only its busiest stretch fits */
} tune_doubt;

typedef struct {
    lab *shared;
    request *flags;
    settings given; /* as typed */
    settings whole; /* slo, headroom, budget and the like, with their defaults */
    tune_question question;
    metric_id metric; /* the target's */

    request_log *log;   /* whole, at the user's speed */
    request_log sample; /* what the search plays: all of it, or its busiest stretch */

    /* Each real run. */
    double run_ns, warmup_ns;
    double log_from_ns, log_to_ns; /* with DOUBT_PART_OF_LOG */
    double slowest_run_ns;         /* so far, with its process and any JVM */
    unsigned passes_needed;
    tune_doubt doubt;
    char *unavailable;
    double enough_budget_ns; /* would remove the doubt */

    progress bar;
    short_text doing;
    double doing_since_ns;
    unsigned runs_left; /* if all goes well */
} tune_job;

/* Borrows both. NULL on bad input. */
tune_job *job_open(lab *shared, request *flags, GError **error);
void job_close(tune_job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tune_job, job_close)

/* The complete point at which `pool` meets the user's workload, at a multiple of its load. */
bool job_point(const tune_job *job, const model_pool *pool, double load, bool simulated,
               settings *point, GError **error);

static inline const time_statistic *job_statistic(const tune_job *job) {
    return &time_statistics[job->metric - METRIC_LATENCY_MEAN];
}

double job_spent_ns(const tune_job *job);
bool job_has_time_for(const tune_job *job, unsigned runs);
void job_show(tune_job *job, short_text doing);

#endif
