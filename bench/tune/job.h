/* One use of `tune`: the user's settings as a question for the model, and how the answer can be
 * checked on real threads within the budget. */
#ifndef BENCH_TUNE_JOB_H
#define BENCH_TUNE_JOB_H

#include "bench/settings/request.h"
#include "bench/support/progress.h"
#include "bench/sweep/plan.h"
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
    DOUBT_NO_STRETCH,  /* no pool meets the target in the part of the log that would fit */
} tune_doubt;

/* What a question's slowdown decides. */
typedef struct {
    double slowdown;
    task_spec task;
    request_log *log;     /* whole, at the user's speed; NULL for another load */
    request_log *stretch; /* what real runs replay, if the whole outlasts the budget */
    double stretch_from_ns, stretch_to_ns; /* in the log's own time */
    request_log sample;
} tune_tasks;

typedef struct {
    harness *shared;
    request *flags;
    settings given; /* as typed */
    scenario asked; /* those, completed with the default pool */
    settings whole; /* slo, headroom, budget and the like, with their defaults */
    tune_question question;
    metric_id metric; /* the target's */

    const log_findings *findings; /* NULL for another load */
    tune_tasks own, slower;       /* as given, and with the headroom on their blocked times */

    /* Each real run. */
    double run_ns, warmup_ns;
    double slowest_run_ns; /* so far, with its process and any JVM */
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
tune_job *job_open(harness *shared, request *flags, GError **error);
void job_close(tune_job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tune_job, job_close)

/* Puts one of the job's two kinds of task into a question. */
void job_use_tasks(const tune_job *job, const tune_tasks *tasks, tune_question *question);

/* Those in the job's own question. */
static inline const tune_tasks *job_tasks(const tune_job *job) {
    return job->question.slowdown > 1 ? &job->slower : &job->own;
}

static inline bool job_can_run(const tune_job *job) {
    return job->doubt != DOUBT_MACHINE && job->doubt != DOUBT_NO_STRETCH;
}

/* Whether the job's points play only the log's hardest stretch. */
static inline bool job_plays_stretch(const tune_job *job) {
    return job_tasks(job)->stretch && job->question.log_replayed.count > 0;
}

/* The complete point at which `pool` meets the user's workload, at a multiple of its load. Each
 * `serial` has a seed of its own, and 0 the user's. */
bool job_point(const tune_job *job, const model_pool *pool, double load, bool simulated,
               unsigned serial, planned_point *made, GError **error);

static inline const time_statistic *job_statistic(const tune_job *job) {
    return &time_statistics[job->metric - METRIC_LATENCY_MEAN];
}

double job_spent_ns(const tune_job *job);
bool job_has_time_for(const tune_job *job, unsigned runs);
void job_show(tune_job *job, short_text doing);

#endif
