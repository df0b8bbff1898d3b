/* What `tune` found, and how sure it is. */
#ifndef BENCH_TUNE_ANSWER_H
#define BENCH_TUNE_ANSWER_H

#include "bench/tune/evidence.h"
#include "bench/tune/search/diagnose.h"
#include "bench/tune/search/knee.h"
#include "bench/tune/search/range.h"
#include "bench/tune/tasks.h"

typedef enum {
    ANSWER_CONFIRMED,
    ANSWER_UNCONFIRMED, /* the model's advice: see the job's doubt, or else the budget ran out */
    ANSWER_REFUTED,     /* the model's advice missed in real runs, and nothing better was found */
    ANSWER_IMPOSSIBLE,
} answer_kind;

typedef struct {
    answer_kind kind;
    bool unlucky;     /* real runs drew tasks that miss in the model too, and so show nothing */
    bool crowded_out; /* other processes kept real runs from confirming the advice */
    bool beyond_log; /* real runs passed, but the log does not vouch for the service at this load */
    GPtrArray *tried; /* of tune_evidence *, in order */
    /* One of those: the advice; or, if impossible, the nearest thing possible, or NULL. */
    const tune_evidence *shown;
    const tune_evidence *closest; /* if impossible: real runs that bore it out, or NULL */

    /* From the model, as corrected by every real run. */
    tune_prediction long_run; /* at the load to size for */
    double highest_load;
    pool_range ranges[WORKLOAD_MAX_POOLS];
    /* With one pool's max one lower; zeroes if that was not open to choice. */
    tune_prediction one_fewer[WORKLOAD_MAX_POOLS];
    tune_prediction doubled; /* at twice the user's load, if `has_doubled` */
    bool has_doubled;
    double unavoidable_misses; /* the share of single runs that miss by luck, if notable */
    bool hurried;
    tune_diagnosis diagnosis;

    /* With an incident. */
    incident_cost cost;
    tune_pools untroubled; /* what would do without it */
    incident_cost untroubled_cost;
    tune_evidence *through;   /* one run through it, real if there was time, and its twin */
    incident_run through_run; /* what that played */
    bool targets_confirmed;   /* whatever came of that */
    bool unrecovered;         /* which refutes the advice */

    /* With no target. */
    double peak_per_s;
    bool has_fit, fit_is_measured;
    usl_fit fit;
} tune_answer;

static inline void answer_clear(tune_answer *answer) {
    if (answer->tried)
        g_ptr_array_unref(answer->tried);
    if (answer->through)
        evidence_free(answer->through);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tune_answer, answer_clear)

static inline bool answer_is_feasible(const tune_answer *answer) {
    return answer->kind <= ANSWER_UNCONFIRMED;
}

/* Adds evidence, with no runs yet, to those tried. */
static inline tune_evidence *answer_try(const tune_job *job, tune_answer *answer,
                                        const tune_pools *pools, double load, GError **error) {
    if (!answer->tried)
        answer->tried = g_ptr_array_new_with_free_func((GDestroyNotify)evidence_free);
    /* Sizes that are compared on throughput get the same seed, as in a sweep. */
    unsigned serial = 1 + (question_has_target(&job->question) ? answer->tried->len : 0);
    tune_evidence *evidence = evidence_new(job, (point_order){pools, load, serial, NULL}, error);
    if (evidence)
        g_ptr_array_add(answer->tried, evidence);
    return evidence;
}

static inline void answer_foresee_overload(const tune_job *job, tune_answer *answer) {
    tune_question own = job_own_question(job);
    const workload_spec *spec = &own.workload;
    answer->has_doubled = spec->load != LOAD_FLOOD && 2 * spec->clients <= WORKLOAD_MAX_CLIENTS;
    if (answer->has_doubled)
        answer->doubled = predict_long_run(&own, &answer->shown->pools, 2);
}

/* By one of the two below, as far as the job's log allows. */
bool answer_job(tune_job *job, tune_answer *answer, GError **error);

/* The fewest threads that meet the job's targets. Corrects the job's question as it goes. */
bool answer_target(tune_job *job, tune_answer *answer, GError **error);

/* Puts feasible advice through the job's incident, on real threads if there is time. */
bool answer_incident(tune_job *job, tune_answer *answer, GError **error);

/* For a job with no target. */
bool answer_knee(tune_job *job, tune_answer *answer, GError **error);

#endif
