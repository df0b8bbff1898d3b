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

/* A part of a log, in the log's own time. */
typedef struct {
    double from_ns, to_ns;
} log_part;

/* The workload's tasks at one slowdown. */
typedef struct {
    double slowdown;
    task_spec task;
    const task_class *classes;
    request_log *log;     /* whole, at the user's speed; NULL for another load */
    request_log *stretch; /* what real runs replay, if the whole outlasts the budget */
    log_part stretch_part;
    request_log sample;
} tune_tasks;

typedef struct {
    harness *shared;
    request *flags;
    settings given; /* as typed */
    scenario asked; /* those, completed with the default pool */
    settings whole; /* slo, headroom, budget and the like, with their defaults */
    tune_question question;
    bool target_implied; /* none was given, but several pools or an incident need one */

    const log_findings *findings; /* NULL for another load */
    tune_tasks own, slower;       /* as given, and with the headroom on their blocked times */

    /* Each real run. */
    double run_ns, warmup_ns;
    double slowest_run_ns; /* so far, with its process and any JVM */
    double reserved_ns;    /* of the budget, for a run through the incident that is yet to come */
    unsigned passes_needed;
    tune_doubt doubt;
    char *unavailable;
    double enough_budget_ns; /* would remove the doubt */
    double crowding;         /* the most of the CPUs that other processes took from a real run */
    unsigned set_aside;      /* real runs that fell short in such a crowd */

    progress bar;
    short_text doing;
    double doing_since_ns;
    double runs_left_ns; /* from then, if all goes well, and beside what is reserved */
} tune_job;

/* Borrows both. NULL on bad input. */
tune_job *job_open(harness *shared, request *flags, GError **error);
void job_close(tune_job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tune_job, job_close)

/* The tasks that are in the question. */
static inline const tune_tasks *job_tasks(const tune_job *job) {
    return job->question.slowdown > 1 ? &job->slower : &job->own;
}

static inline bool job_can_run(const tune_job *job) {
    return job->doubt != DOUBT_MACHINE && job->doubt != DOUBT_NO_STRETCH;
}

/* With an incident, a `duration` is for the run through it. */
static inline bool job_has_own_length(const tune_job *job) {
    return job->given.given[SETTING_DURATION] && !question_has_incident(&job->question);
}

/* Whether the job's points play only the log's hardest stretch. */
static inline bool job_plays_stretch(const tune_job *job) {
    return job_tasks(job)->stretch && job->question.log_replayed.count > 0;
}

static inline double job_budget_ns(const tune_job *job) {
    return settings_number(&job->whole, SETTING_BUDGET);
}

double job_spent_ns(const tune_job *job);

/* Tells the user what it is doing. */
void job_show(tune_job *job, short_text doing);

#endif
