#include "bench/tune/answer.h"

#include "bench/tune/log_rules.h"

bool answer_job(tune_job *job, tune_answer *answer, GError **error) {
    if (log_rules_out_advice(job)) {
        answer->kind = ANSWER_IMPOSSIBLE;
        answer->diagnosis.obstacle = OBSTACLE_CEILING;
        return true;
    }
    if (!(question_has_target(&job->question) ? answer_target(job, answer, error)
                                              : answer_knee(job, answer, error)))
        return false;
    answer->beyond_log = answer->kind == ANSWER_CONFIRMED && log_rules_out_confirming(job);
    if (answer->beyond_log)
        answer->kind = ANSWER_UNCONFIRMED;
    return true;
}
