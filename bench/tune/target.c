/* Searches in the model, tries the result on real threads, corrects the model, and goes round
 * again until the two agree. */
#include "bench/tune/answer.h"

#include <math.h>

enum { MOST_ROUNDS = 6 };

/* A run that misses by no more than this over its twin, which also misses, drew unlucky tasks. */
static const double agreement = 1.1;
/* Real runs are worth making for a pool that the model says misses by less than this. */
static const double near_miss = 2;

typedef enum { UNDECIDED, PASSED, FAILED } verdict;

/* A pool passes once it has met the target the needed number of times, and twice more for each
 * miss, since the machine may have stalled. */
static verdict verdict_of(const tune_job *job, const tune_evidence *evidence) {
    unsigned passes = 0, misses = 0, unlucky = 0;
    for (unsigned i = 0; i < evidence->runs->len; i++) {
        const trial_record *run = g_ptr_array_index(evidence->runs, i);
        const trial_record *twin = g_ptr_array_index(evidence->twins, i);
        if (record_meets(job, run))
            passes++;
        else if (!record_meets(job, twin) && !run->overloaded &&
                 run->values[job->metric] <= agreement * twin->values[job->metric])
            unlucky++;
        else
            misses++;
    }
    if (passes >= job->passes_needed + 2 * misses && passes > misses + unlucky)
        return PASSED;
    bool lost_cause = misses >= MIN(2, job->passes_needed) || unlucky >= MAX(passes, 1) + 1;
    return lost_cause || (unlucky > 0 && job->passes_needed == 1) ? FAILED : UNDECIDED;
}

static bool try_for_real(tune_job *job, tune_evidence *evidence, GError **error) {
    while (verdict_of(job, evidence) == UNDECIDED && job_has_time_for(job, 1))
        if (!evidence_add_run(job, evidence, error))
            return false;
    return true;
}

static bool was_tried(const tune_answer *answer, const model_pool *pool) {
    for (unsigned i = 0; answer->tried && i < answer->tried->len; i++) {
        const model_pool *other = &((tune_evidence *)g_ptr_array_index(answer->tried, i))->pool;
        if (other->max == pool->max && other->core == pool->core &&
            other->capacity == pool->capacity)
            return true;
    }
    return false;
}

static tune_sizing search(tune_job *job) {
    job_show(job, short_format("searching in the simulator"));
    tune_sizing sizing = size_max(&job->question);
    size_core(&job->question, &sizing);
    return sizing;
}

static bool is_near_miss(const tune_question *question, const tune_sizing *closest) {
    return !closest->forecast.overloaded &&
           closest->forecast.latency_ns < near_miss * question->limit_ns;
}

typedef struct {
    tune_sizing sizing;             /* the model's latest word */
    const tune_evidence *confirmed; /* the smallest pool that passed */
    const tune_evidence *latest;
} tune_rounds;

/* Whether real runs of the model's latest pool could improve the answer. */
static bool is_worth_trying(const tune_job *job, const tune_answer *answer,
                            const tune_rounds *state) {
    const tune_sizing *sizing = &state->sizing;
    if (job->doubt == DOUBT_MACHINE || was_tried(answer, &sizing->pool) ||
        !job_has_time_for(job, state->latest ? job->passes_needed : 1))
        return false;
    if (state->confirmed)
        return sizing->feasible && sizing->pool.max < 0.95 * state->confirmed->pool.max;
    if (job->doubt != DOUBT_NONE)
        return sizing->feasible && !state->latest;
    return sizing->feasible || is_near_miss(&job->question, sizing);
}

/* Whatever the corrected model says, a pool that failed is not offered again. One that was quick
 * enough but refused tasks met pauses of the machine, which only a longer queue rides out. */
static void rule_out(tune_job *job, const tune_evidence *evidence) {
    tune_question *question = &job->question;
    const model_pool *failed = &evidence->pool;
    if (!question->capacity_fixed && records_median(evidence->runs, METRIC_LOST_SHARE) > 0 &&
        records_median(evidence->runs, job->metric) <= question->limit_ns)
        question->least_capacity = 3 * failed->capacity;
    else if (failed->core < failed->max && !question->core_fixed)
        question->least_core = failed->max;
    else
        question->least_max = MIN(failed->max + 1 + failed->max / 20, question->most_max);
}

static bool go_round(tune_job *job, tune_answer *answer, tune_rounds *state, GError **error) {
    tune_question *question = &job->question;
    tune_evidence *evidence = answer_try(job, answer, &state->sizing.pool, question->load, error);
    if (!evidence)
        return false;
    state->latest = evidence;
    if (job->doubt != DOUBT_NONE)
        return evidence_add_run(job, evidence, error);
    if (!try_for_real(job, evidence, error))
        return false;
    verdict result = verdict_of(job, evidence);
    tune_question before = *question;
    evidence_correct(job, evidence, question);
    if (result == PASSED)
        state->confirmed = evidence;
    if (result == FAILED && state->sizing.feasible)
        rule_out(job, evidence);
    bool agrees =
        result == PASSED && state->sizing.feasible && question->margin > 0.9 * before.margin;
    if (!agrees && result != UNDECIDED)
        state->sizing = search(job);
    return true;
}

static void foresee(const tune_job *job, const tune_sizing *latest, tune_answer *answer) {
    const tune_question *question = &job->question;
    tune_sizing advice = {
        .feasible = true, .pool = answer->shown->pool, .tolerated = latest->tolerated};
    answer->long_run = judge_forecast(question, &advice.pool, question->load);
    answer->busy_threads = question_busy_threads(question);
    /* Clients that wait longer ask less often. */
    if (question->workload.load == LOAD_CLIENTS)
        answer->busy_threads = answer->long_run.throughput_per_s * question_task_ns(question) / 1e9;
    answer->highest_load = size_highest_load(question, &advice);
    answer_foresee_overload(question, answer);
    answer->unavoidable_misses = latest->unavoidable;
    model_pool fewer = advice.pool;
    fewer.max--;
    if (fewer.max > 0 && !question->max_fixed &&
        (!question->core_fixed || fewer.core <= fewer.max)) {
        fewer.core = MIN(fewer.core, fewer.max);
        answer->one_fewer = judge_forecast(question, &fewer, question->load);
    }
}

static bool show_in_model(const tune_job *job, tune_answer *answer, const model_pool *pool,
                          double load, GError **error) {
    tune_evidence *evidence = answer_try(job, answer, pool, load, error);
    if (evidence)
        evidence_add_twins(job, evidence);
    answer->shown = evidence;
    return evidence;
}

static bool give_up(tune_job *job, tune_answer *answer, const tune_rounds *state, GError **error) {
    job_show(job, short_format("looking for the nearest thing possible"));
    answer->kind = ANSWER_IMPOSSIBLE;
    answer->closest = state->latest;
    answer->diagnosis = diagnose(&job->question, &state->sizing);
    const tune_diagnosis *found = &answer->diagnosis;
    /* A much lighter load needs longer runs than were planned. */
    if (found->nearest_sizing.feasible && !job->given.given[SETTING_DURATION])
        job->run_ns =
            fmax(job->run_ns, (double)question_least_run_ns(&job->question, found->nearest.load));
    return !found->nearest_sizing.feasible ||
           show_in_model(job, answer, &found->nearest_sizing.pool, found->nearest.load, error);
}

bool answer_target(tune_job *job, tune_answer *answer, GError **error) {
    unsigned least_max = job->question.least_max;
    tune_rounds state = {.sizing = search(job)};
    for (int round = 0; round < MOST_ROUNDS && is_worth_trying(job, answer, &state); round++)
        if (!go_round(job, answer, &state, error))
            return false;
    job->question.least_max = least_max;

    if (state.confirmed) {
        answer->kind = ANSWER_CONFIRMED;
        answer->shown = state.confirmed;
    } else if (!state.sizing.feasible) {
        return give_up(job, answer, &state, error);
    } else if (state.latest && job->doubt == DOUBT_NONE &&
               verdict_of(job, state.latest) == FAILED) {
        answer->kind = ANSWER_REFUTED;
        answer->shown = state.latest;
    } else {
        answer->kind = ANSWER_UNCONFIRMED;
        answer->shown = state.latest;
        if (!state.latest &&
            !show_in_model(job, answer, &state.sizing.pool, job->question.load, error))
            return false;
    }
    foresee(job, &state.sizing, answer);
    return true;
}
