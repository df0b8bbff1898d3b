/* What the tuner is asked, in the model's terms, and what arithmetic alone says about it. */
#ifndef BENCH_TUNE_SEARCH_QUESTION_H
#define BENCH_TUNE_SEARCH_QUESTION_H

#include "bench/model/model.h"

/* The share of tasks that a pool may refuse or drop. */
#define TUNE_MOST_LOST 0.001

/* A scheduler evens out its CPUs within about this time, so it explains no more lag. */
#define TUNE_MOST_LAG_NS 2e6

/* The largest pool that is considered, unless the user fixes a larger one. */
enum { TUNE_MOST_THREADS = 4000 };

/* A rough prediction simulates this share of the tasks. */
#define TUNE_ROUGH_SHARE 0.05

typedef struct {
    workload_spec workload; /* at the user's own load; its warm-up and duration make one run */
    double load;            /* what to size for, as a multiple of that: 1 + headroom */
    double slowdown;        /* by which its blocked times already exceed the user's own */
    request_log log_sample; /* all of its log, or the hardest part, for rough predictions */
    request_log
        log_replayed;  /* the part that real runs replay, if any: it must meet the target too */
    double percentile; /* of latency; 0 for the mean */
    double limit_ns;   /* 0: no target, so find the knee */

    model_pool pool;
    bool core_fixed, max_fixed, capacity_fixed;
    unsigned least_core, least_max, most_max;
    size_t least_capacity;

    model_machine host;
    /* Real latency, beyond what the host's costs explain, is the model's times `margin` plus
     * `lag_ns`: the time for which a scheduler leaves a thread waiting beside an idle CPU. */
    double margin, lag_ns;
    double effort; /* from 0 to 1: scales how many tasks each prediction simulates */
    bool rough;
} tune_question;

static inline tune_question question_roughly(const tune_question *question) {
    tune_question rough = *question;
    rough.rough = true;
    return rough;
}

workload_demand question_demand(const tune_question *question, unsigned threads);

/* The most tasks a second that a pool of this size can finish. */
double question_drain_per_s(const tune_question *question, unsigned threads);

/* Mean arrivals a second at the user's own load; for clients and a flood, the most there can be. */
double question_rate_per_s(const tune_question *question);

/* The time between plays of a log, or of a part of it, that stands for a load that goes on. */
double question_log_period_ns(const tune_question *question, const request_log *log);

/* The mean time for which a task holds its thread, if it waits for nothing else. */
double question_task_ns(const tune_question *question);

/* By Little's law, the threads that are busy on average at the load to size for. */
double question_busy_threads(const tune_question *question);

/* The tasks that put `beyond` of them past the target's percentile. */
double question_tasks_for(const tune_question *question, double beyond);

/* The shortest run that shows how the pool behaves at a multiple of the user's load. */
int64_t question_least_run_ns(const tune_question *question, double load);

double question_latency_ns(const tune_question *question, const histogram *latency);

unsigned scaled_clients(const workload_spec *spec, double load);

/* The workload at a multiple of its load. Not to be copied, since `spec` may point to `log`. */
typedef struct {
    workload_spec spec;
    request_log log;
} scaled_workload;

/* For a log, scaled_workload_play must follow. */
void scaled_workload_init(scaled_workload *scaled, const workload_spec *spec, double load);
void scaled_workload_play(scaled_workload *scaled, const request_log *log, size_t plays,
                          double period_ns, double load);
void scaled_workload_clear(scaled_workload *scaled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scaled_workload, scaled_workload_clear)

/* To two digits, as a person would write it. */
double rounded_up(double value);
double rounded_down(double value);

#endif
