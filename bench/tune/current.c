#include "bench/tune/current.h"

#include "bench/pools/simulator.h"
#include "bench/scenario/resolve.h"
#include "bench/settings/parts.h"
#include "bench/sweep/defaults.h"

static tune_pools pools_of(const tune_question *question, const settings *point) {
    scenario whole = scenario_of(point);
    tune_pools pools = {0};
    for (unsigned i = 0; i < question->pool_count; i++) {
        pools.of[i] = model_pool_of(&whole, &whole.pools[i]);
        pools.of[i].most_retries = question->pools.of[i].most_retries;
    }
    return pools;
}

static pool_outlook outlook_of(const tune_job *job, const tune_answer *answer,
                               const settings *point) {
    tune_question own = job_own_question(job);
    tune_pools pools = pools_of(&own, point);
    pool_outlook made = {.point = *point, .usual = predict_long_run(&own, &pools, 1)};
    if (answer->has_doubled)
        made.doubled = predict_long_run(&own, &pools, 2);
    return made;
}

static bool describes_server(const settings *given) {
    return given->given[SETTING_PRESET] || given->given[SETTING_CONFIG];
}

/* Beside a preset or a config, sizes constrain the advice and say nothing of the server. A pool of
 * which nothing is said is taken as advised, and gives false. */
static bool give_current_sizes(const tune_job *job, const tune_answer *answer, unsigned pool,
                               settings *point) {
    static const setting_id sizes[] = {SETTING_CORE, SETTING_MAX, SETTING_CAPACITY};
    settings given = settings_of_pool(&job->given, pool);
    settings advised = answer->shown ? settings_of_pool(&answer->shown->twin.point, pool) : given;
    bool described = describes_server(&given);
    bool sized = given.given[SETTING_CORE] || given.given[SETTING_MAX];
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !job->question.bounds[pool].as_given; i++) {
        const parsed_value *size = described ? NULL : (sized ? &given : &advised)->values[sizes[i]];
        settings_give(point, sizes[i], NULL);
        settings_give_pool(point, pool, sizes[i], size);
    }
    return described || sized;
}

bool compare_with_current(const tune_job *job, const tune_answer *answer, tune_comparison *made) {
    settings point = job->given;
    bool described = false;
    *made = (tune_comparison){0};
    for (unsigned i = 0; i < job->question.pool_count; i++) {
        settings given = settings_of_pool(&job->given, i);
        described |= describes_server(&given);
        made->is_known[i] = give_current_sizes(job, answer, i, &point);
    }
    if (!described || !defaults_apply(&point, job->shared->host->usable_cpus, NULL))
        return false;
    made->current = outlook_of(job, answer, &point);
    const tune_question *question = &job->question;
    tune_pools pools = pools_of(question, &point);
    if (question_has_incident(question))
        made->current_incident = incident_predict(question, &pools, question->load);
    if (answer_is_feasible(answer))
        made->advised = outlook_of(job, answer, &answer->shown->twin.point);
    return true;
}
