/* The advice was found to recover in the model's own runs. This holds it to a fresh one. */
#include "bench/tune/answer.h"
#include "bench/tune/budget.h"

/* No run of the targets has these seeds. */
enum { INCIDENT_SERIAL = 1000 };

static tune_evidence *evidence_through(const tune_job *job, const tune_answer *answer,
                                       GError **error) {
    point_order order = {&answer->shown->pools, job->question.load, INCIDENT_SERIAL,
                         &answer->through_run};
    return evidence_new(job, order, error);
}

/* Leaves `through` NULL if a cut run would show no recovery even in the model, or cannot be played,
 * as when a surge uses up its part of a log, or is set aside. */
static bool run_through(tune_job *job, tune_answer *answer, GError **error) {
    bool whole = answer->through_run.whole;
    tune_evidence *through = evidence_through(job, answer, whole ? error : NULL);
    if (!through)
        return !whole;
    evidence_add_twin(job, through);
    if (!whole && !record_recovers(through->twins->pdata[0])) {
        evidence_free(through);
        return true;
    }
    answer->through = through;
    if (!evidence_add_run(job, through, error))
        return false;
    if (!record_recovers(through->runs->pdata[0]) && record_recovers(through->twins->pdata[0]) &&
        evidence_set_aside(job, through)) {
        answer->crowded_out = true;
        evidence_free(g_steal_pointer(&answer->through));
    }
    return true;
}

bool answer_incident(tune_job *job, tune_answer *answer, GError **error) {
    const tune_question *question = &job->question;
    answer->cost = incident_predict(question, &answer->shown->pools, question->load);
    answer->untroubled_cost = incident_predict(question, &answer->untroubled, question->load);
    job->reserved_ns = 0;
    if (job_can_run(job) && budget_fit_incident(job, budget_left_ns(job), &answer->through_run) &&
        !run_through(job, answer, error))
        return false;
    if (!answer->through) {
        answer->through_run = job_whole_incident(job);
        answer->through = evidence_through(job, answer, error);
        if (!answer->through)
            return false;
        evidence_add_twin(job, answer->through);
    }
    const GPtrArray *runs = answer->through->runs;
    answer->unrecovered = !answer->cost.recovers ||
                          !record_recovers((runs->len ? runs : answer->through->twins)->pdata[0]);
    answer->targets_confirmed = answer->kind == ANSWER_CONFIRMED;
    if (answer->unrecovered)
        answer->kind = ANSWER_REFUTED;
    else if (runs->len == 0)
        answer->kind = ANSWER_UNCONFIRMED;
    return true;
}
