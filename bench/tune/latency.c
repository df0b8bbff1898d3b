/* Searches in the model, tries the result on real threads, corrects the model, and goes round
 * again until the two agree. */
#include "bench/tune/answer.h"

#include <math.h>

enum { MOST_ROUNDS = 6, MOST_UNLUCKY_RUNS = 4 };

/* A run that misses by no more than this over its twin, which also misses, drew unlucky tasks. */
static const double agreement = 1.1;
/* Real runs are worth making for a pool that the model says misses by less than this. */
static const double near_miss = 2;
/* A smaller pool is worth real runs of its own if it has less than this share of the threads, and
 * worth looking for if the model's margin fell to less than this share. */
static const double worth_saving = 0.95, worth_searching = 0.9;
static const double longest_shown_ns = 365 * 86400e9;

typedef enum { UNDECIDED, PASSED, FAILED, UNLUCKY } verdict;

/* A pool passes once it has met the target the needed number of times, and twice more for each
 * miss, since the machine may have stalled. */
static verdict verdict_of(const tune_job *job, const tune_evidence *evidence) {
    unsigned passes = 0, misses = 0, unlucky = 0;
    for (unsigned i = 0; i < evidence->runs->len; i++) {
        const trial_record *run = g_ptr_array_index(evidence->runs, i);
        const trial_record *twin = g_ptr_array_index(evidence->twins, i);
        if (record_meets(job, run))
            passes++;
        else if (!record_meets(job, twin) && (twin->overloaded || !run->overloaded) &&
                 run->values[job->metric] <= agreement * twin->values[job->metric])
            unlucky++;
        else
            misses++;
    }
    if (passes >= job->passes_needed + 2 * misses && passes > misses + unlucky)
        return PASSED;
    if (misses >= MIN(2, job->passes_needed + (job->doubt != DOUBT_NONE)) && misses > passes / 3)
        return FAILED;
    return unlucky >= MOST_UNLUCKY_RUNS + passes ? UNLUCKY : UNDECIDED;
}

static bool try_for_real(tune_job *job, tune_evidence *evidence, GError **error) {
    while (verdict_of(job, evidence) == UNDECIDED && job_has_time_for(job, 1))
        if (!evidence_add_run(job, evidence, error))
            return false;
    return true;
}

static tune_evidence *find_tried(const tune_job *job, const tune_answer *answer,
                                 const model_pool *pool) {
    for (unsigned i = 0; answer->tried && i < answer->tried->len; i++) {
        tune_evidence *one = g_ptr_array_index(answer->tried, i);
        if (one->pool.max == pool->max && one->pool.core == pool->core &&
            one->pool.capacity == pool->capacity && one->slowdown == job->question.slowdown)
            return one;
    }
    return NULL;
}

typedef struct {
    tune_sizing sizing;             /* the model's latest word */
    const tune_evidence *confirmed; /* the smallest pool that passed */
    const tune_evidence *latest;
    unsigned least_max; /* before any pool was ruled out */
} tune_rounds;

static void use_tasks(tune_job *job, const tune_tasks *tasks, const tune_rounds *state) {
    job_use_tasks(job, tasks, &job->question);
    job->question.least_max = state->least_max;
    job->question.least_core = 0;
}

/* Asks for less where no size can give more: first without the slower tasks, and then without a
 * log's hardest stretch. */
static void search(tune_job *job, tune_rounds *state) {
    tune_question *question = &job->question;
    job_show(job, short_format("searching in the simulator"));
    state->sizing = size_max(question);
    if (!state->sizing.feasible && !state->confirmed && !diagnose_blames_settings(question)) {
        if (question->slowdown > 1) {
            use_tasks(job, &job->own, state);
            state->sizing = size_max(question);
        }
        tune_question whole_log = *question;
        whole_log.log_replayed.count = 0;
        tune_sizing sizing = state->sizing;
        if (!sizing.feasible && job_plays_stretch(job) && !state->latest &&
            (sizing = size_max(&whole_log)).feasible) {
            job->doubt = DOUBT_NO_STRETCH;
            *question = whole_log;
            state->sizing = sizing;
        }
    }
    size_core(question, &state->sizing);
}

/* Whether real runs of the model's latest pool could improve the answer. */
static bool is_worth_trying(const tune_job *job, const tune_answer *answer,
                            const tune_rounds *state) {
    const tune_sizing *sizing = &state->sizing;
    if (!job_can_run(job) || find_tried(job, answer, &sizing->pool) ||
        !job_has_time_for(job, state->confirmed ? job->passes_needed : 1))
        return false;
    if (state->confirmed)
        return sizing->feasible && sizing->pool.max < worth_saving * state->confirmed->pool.max;
    return sizing->feasible ||
           (job->doubt == DOUBT_NONE && size_misses_within(&job->question, sizing, near_miss) &&
            diagnose_alone_ns(&job->question) < job->question.limit_ns);
}

/* Whatever the corrected model says, a pool that failed is not offered again. One that was quick
 * enough but refused tasks met pauses of the machine, which only a longer queue rides out. */
static void rule_out(tune_job *job, const model_pool *failed, const GPtrArray *records) {
    enum { QUEUE_GROWTH = 3, THREADS_PER_EXTRA = 20 };
    tune_question *question = &job->question;
    if (!question->capacity_fixed && records_median(records, METRIC_LOST_SHARE) > 0 &&
        records_median(records, job->metric) <= question->limit_ns)
        question->least_capacity = QUEUE_GROWTH * failed->capacity;
    else if (failed->core < failed->max && !question->core_fixed)
        question->least_core = failed->max;
    else
        question->least_max =
            MIN(failed->max + 1 + failed->max / THREADS_PER_EXTRA, question->most_max);
}

/* Real runs are short, so passing them is not enough: the model that they have corrected must
 * still expect the pool to last. */
static bool lasts(const tune_question *question, const model_pool *pool) {
    return predict_keeps_up(question, pool, question->load) &&
           prediction_meets(question, predict_long_run(question, pool, question->load));
}

static bool go_round(tune_job *job, tune_answer *answer, tune_rounds *state, GError **error) {
    tune_question *question = &job->question;
    tune_evidence *evidence = answer_try(job, answer, &state->sizing.pool, question->load, error);
    if (!evidence || !try_for_real(job, evidence, error))
        return false;
    state->latest = evidence;
    verdict result = verdict_of(job, evidence);
    if (result == UNDECIDED || result == UNLUCKY || (result == PASSED && job->doubt != DOUBT_NONE))
        return true;
    double margin = question->margin;
    evidence_correct(job, evidence, question);
    if (result == PASSED && lasts(question, &evidence->pool))
        state->confirmed = evidence;
    if (result == FAILED && state->sizing.feasible)
        rule_out(job, &evidence->pool, evidence->runs);
    if (state->confirmed != evidence || question->margin < worth_searching * margin)
        search(job, state);
    return true;
}

static void foresee(const tune_job *job, const tune_sizing *latest, tune_answer *answer) {
    const tune_question *question = &job->question;
    tune_sizing advice = {
        .feasible = true, .pool = answer->shown->pool, .tolerated = latest->tolerated};
    answer->long_run = predict_long_run(question, &advice.pool, question->load);
    answer->busy_threads = question_busy_threads(question);
    /* Clients that wait longer ask less often. */
    if (question->workload.load == LOAD_CLIENTS)
        answer->busy_threads = answer->long_run.throughput_per_s * question_task_ns(question) / 1e9;
    answer->highest_load = size_highest_load(question, &advice);
    answer_foresee_overload(job, answer);
    answer->unavoidable_misses = latest->unavoidable;
    model_pool fewer = advice.pool;
    fewer.max--;
    if (fewer.max > 0 && !question->max_fixed &&
        (!question->core_fixed || fewer.core <= fewer.max)) {
        fewer.core = MIN(fewer.core, fewer.max);
        answer->one_fewer = predict_long_run(question, &fewer, question->load);
    }
}

/* With no budget to bound them, the runs shown add up to a long one. */
static bool show_in_model(tune_job *job, tune_answer *answer, const model_pool *pool, double load,
                          GError **error) {
    if (!job->given.given[SETTING_DURATION] && !job->own.log) {
        double share_ns =
            predict_long_run_ns(&job->question, pool->max, load) / TUNE_SIMULATED_RUNS;
        double period_ns = fmax((double)job->question.workload.arrival.period_ns, 1);
        job->run_ns = fmin(ceil(rounded_up(share_ns) / period_ns) * period_ns, longest_shown_ns);
    }
    tune_evidence *evidence = answer_try(job, answer, pool, load, error);
    if (evidence)
        evidence_add_twins(job, evidence);
    answer->shown = evidence;
    return evidence;
}

static bool give_up(tune_job *job, tune_answer *answer, const tune_rounds *state, GError **error) {
    job_show(job, short_format("looking for the nearest thing possible"));
    job->question.least_max = state->least_max;
    answer->kind = ANSWER_IMPOSSIBLE;
    answer->closest = state->latest;
    answer->diagnosis = diagnose(&job->question, &state->sizing);
    const tune_diagnosis *found = &answer->diagnosis;
    return !found->nearest_sizing.feasible ||
           show_in_model(job, answer, &found->nearest_sizing.pool, found->nearest.load, error);
}

/* Advice is never shown beside figures that miss its target. */
static bool advise_unconfirmed(tune_job *job, tune_answer *answer, tune_rounds *state,
                               GError **error) {
    const tune_evidence *tried = find_tried(job, answer, &state->sizing.pool);
    bool runs_miss = tried && !records_meet(job, tried->runs);
    answer->unlucky =
        runs_miss && !records_meet(job, tried->twins) && verdict_of(job, tried) != FAILED;
    answer->kind = runs_miss && !answer->unlucky ? ANSWER_REFUTED : ANSWER_UNCONFIRMED;
    answer->shown = tried;
    if (tried && !answer->unlucky)
        return true;
    if (!tried && state->latest && verdict_of(job, state->latest) == FAILED) {
        answer->kind = ANSWER_REFUTED;
        answer->shown = state->latest;
        return true;
    }
    for (int round = 0; round < MOST_ROUNDS && state->sizing.feasible; round++) {
        if (!show_in_model(job, answer, &state->sizing.pool, job->question.load, error))
            return false;
        if (records_meet(job, answer->shown->twins))
            return true;
        rule_out(job, &state->sizing.pool, answer->shown->twins);
        search(job, state);
    }
    answer->shown = NULL;
    return give_up(job, answer, state, error);
}

bool answer_target(tune_job *job, tune_answer *answer, GError **error) {
    tune_rounds state = {.least_max = job->question.least_max};
    search(job, &state);
    for (int round = 0; round < MOST_ROUNDS && is_worth_trying(job, answer, &state); round++)
        if (!go_round(job, answer, &state, error))
            return false;

    const tune_evidence *tried = find_tried(job, answer, &state.sizing.pool);
    if (!state.confirmed && state.sizing.feasible && tried && job->doubt == DOUBT_NONE &&
        verdict_of(job, tried) == PASSED)
        state.confirmed = tried;
    if (state.confirmed) {
        answer->kind = ANSWER_CONFIRMED;
        answer->shown = state.confirmed;
    } else if (!state.sizing.feasible) {
        return give_up(job, answer, &state, error);
    } else if (!advise_unconfirmed(job, answer, &state, error)) {
        return false;
    }
    if (answer_is_feasible(answer))
        foresee(job, &state.sizing, answer);
    return true;
}
