#include "bench/tune/current.h"

#include "bench/pools/simulator.h"
#include "bench/scenario/resolve.h"
#include "bench/sweep/defaults.h"

static pool_outlook outlook_of(const tune_job *job, const tune_answer *answer,
                               const settings *point) {
    tune_question own = question_roughly(&job->question);
    job_use_tasks(job, &job->own, &own);
    scenario whole = scenario_of(point);
    model_pool pool = model_pool_of(&whole, &whole.pools[0]);
    pool.most_retries = own.pool.most_retries;
    pool_outlook made = {.point = *point, .usual = predict_long_run(&own, &pool, 1)};
    if (answer->has_doubled)
        made.doubled = predict_long_run(&own, &pool, 2);
    return made;
}

bool compare_with_current(const tune_job *job, const tune_answer *answer, tune_comparison *made) {
    if (!job->given.given[SETTING_PRESET] && !job->given.given[SETTING_CONFIG])
        return false;
    /* Sizes among the flags constrain the advice, and say nothing of the server. */
    settings point = job->given;
    settings_give(&point, SETTING_CORE, NULL);
    settings_give(&point, SETTING_MAX, NULL);
    settings_give(&point, SETTING_CAPACITY, NULL);
    if (!defaults_apply(&point, job->shared->host->usable_cpus, NULL))
        return false;
    *made = (tune_comparison){.current = outlook_of(job, answer, &point)};
    if (answer_is_feasible(answer))
        made->advised = outlook_of(job, answer, &answer->shown->twin.point);
    return true;
}
