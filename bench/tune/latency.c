/* Searches in the model, tries the result on real threads, corrects the model, and goes round
 * again until the two agree. */
#include "bench/tune/answer.h"
#include "bench/tune/budget.h"
#include "bench/tune/tasks.h"

#include <math.h>

enum { MOST_ROUNDS = 6, MOST_UNLUCKY_RUNS = 4, MOST_SET_ASIDE_IN_A_ROW = 6 };

/* Real runs are worth making for a pool that the model says misses by less than this. */
static const double near_miss = 2;
/* A smaller pool is worth real runs of its own if it has less than this share of the threads, and
 * worth looking for if the model's margin fell to less than this share. */
static const double worth_saving = 0.95, worth_searching = 0.9;
static const double longest_shown_ns = 365 * 86400e9;

typedef enum { UNDECIDED, PASSED, FAILED, UNLUCKY } standing;

static standing standing_of(const tune_job *job, const tune_evidence *evidence) {
    run_tally runs = evidence_tally(job, evidence);
    if (runs.passes >= runs.passes_needed && records_meet(&job->question, evidence->runs))
        return PASSED;
    /* An unlucky run is made up for only if there is time. */
    if (runs.misses == 0 && runs.passes + runs.unlucky >= runs.passes_needed &&
        !budget_has_time_for(job, 1) && records_meet(&job->question, evidence->runs))
        return PASSED;
    if (runs.misses >= MIN(2, job->passes_needed + (job->doubt != DOUBT_NONE)) &&
        runs.misses > runs.passes / 3)
        return FAILED;
    return runs.unlucky >= MOST_UNLUCKY_RUNS + runs.passes ? UNLUCKY : UNDECIDED;
}

static bool try_for_real(tune_job *job, tune_evidence *evidence, GError **error) {
    unsigned in_a_row = 0;
    while (standing_of(job, evidence) == UNDECIDED && budget_has_time_for(job, 1) &&
           in_a_row < MOST_SET_ASIDE_IN_A_ROW) {
        unsigned misses = evidence_tally(job, evidence).misses;
        if (!evidence_add_run(job, evidence, error))
            return false;
        bool missed = evidence_tally(job, evidence).misses > misses;
        in_a_row = missed && evidence_set_aside(job, evidence) ? in_a_row + 1 : 0;
    }
    /* The twin of a run that was set aside has nothing to stand beside. */
    g_ptr_array_set_size(evidence->twins, (int)evidence->runs->len);
    return true;
}

static tune_evidence *find_tried(const tune_job *job, const tune_answer *answer,
                                 const tune_pools *pools) {
    for (unsigned i = 0; answer->tried && i < answer->tried->len; i++) {
        tune_evidence *one = g_ptr_array_index(answer->tried, i);
        if (pools_equal(&job->question, &one->pools, pools) &&
            one->slowdown == job->question.slowdown)
            return one;
    }
    return NULL;
}

typedef struct {
    tune_sizing sizing;             /* the model's latest word */
    const tune_evidence *confirmed; /* the smallest pool that passed */
    tune_sizing confirmed_sizing;   /* that gave it */
    const tune_evidence *latest;
    double search_ns;                       /* that the first search took */
    pool_bounds bounds[WORKLOAD_MAX_POOLS]; /* before any pool was ruled out */
} tune_rounds;

static void forget_ruled_out(tune_question *question, const tune_rounds *state) {
    for (unsigned i = 0; i < question->pool_count; i++) {
        question->bounds[i].least_max = state->bounds[i].least_max;
        question->bounds[i].least_core = 0;
    }
}

static tune_sizing size_with_floors(tune_question *question) {
    for (unsigned i = 0; i < question->target_count; i++)
        if (predict_is_short_of(question, i))
            question->corrections[i].least_ns = diagnose_alone_ns(question, i);
    return size_pools(question);
}

/* Asks for less where no size can give more: first without the slower tasks, and then without a
 * log's hardest stretch. */
static void search(tune_job *job, tune_rounds *state) {
    tune_question *question = &job->question;
    job_show(job, short_format("searching in the simulator"));
    state->sizing = size_with_floors(question);
    if (!state->sizing.feasible && !state->confirmed && !diagnose_blames_settings(question)) {
        if (question->slowdown > 1) {
            job_use_tasks(job, &job->own, question);
            forget_ruled_out(question, state);
            state->sizing = size_with_floors(question);
        }
        tune_question whole_log = *question;
        whole_log.log_replayed.count = 0;
        tune_sizing sizing = state->sizing;
        if (!sizing.feasible && job_plays_stretch(job) && !state->latest &&
            (sizing = size_pools(&whole_log)).feasible) {
            job->doubt = DOUBT_NO_STRETCH;
            *question = whole_log;
            state->sizing = sizing;
        }
    }
}

/* What is said about the advice takes about half as long to find as the advice. */
static bool has_time_to_improve(const tune_job *job, const tune_rounds *state, unsigned searches) {
    return job->passes_needed * budget_run_ns(job) + (searches + 0.5) * state->search_ns <=
           budget_left_ns(job);
}

/* Whether real runs of the model's latest pool could improve the answer. */
static bool is_worth_trying(const tune_job *job, const tune_answer *answer,
                            const tune_rounds *state) {
    const tune_sizing *sizing = &state->sizing;
    if (!job_can_run(job) || find_tried(job, answer, &sizing->pools) ||
        !(state->confirmed ? has_time_to_improve(job, state, 0) : budget_has_time_for(job, 1)))
        return false;
    if (state->confirmed)
        return sizing->feasible &&
               pools_threads(&job->question, &sizing->pools) <
                   worth_saving * pools_threads(&job->question, &state->confirmed->pools);
    return sizing->feasible || (job->doubt == DOUBT_NONE && size_misses_within(sizing, near_miss) &&
                                diagnose_tasks_fit(&job->question));
}

/* Whatever the corrected model says, a pool that failed is not offered again. One that was quick
 * enough but refused tasks met pauses of the machine, which only a longer queue rides out. */
static void rule_out(tune_question *question, const tune_pools *pools, const GPtrArray *records) {
    enum { QUEUE_GROWTH = 3, THREADS_PER_EXTRA = 20 };
    bool only_refused =
        !(records_verdict(question, records).misses & (MISS_LATENCY | MISS_DEADLOCK)) &&
        records_median(records, METRIC_FAILED_SHARE) + records_median(records, METRIC_LOST_SHARE) >
            0;
    for (unsigned i = 0; i < question->pool_count; i++) {
        pool_bounds *bounds = &question->bounds[i];
        const model_pool *failed = &pools->of[i];
        bool refused = records_part_median(
                           records, (part_metric){PART_POOL, failed->name, METRIC_LOST_SHARE}) > 0;
        if (only_refused && refused && !bounds->capacity_fixed)
            bounds->least_capacity = QUEUE_GROWTH * failed->capacity;
        else if (failed->core < failed->max && !bounds->core_fixed)
            bounds->least_core = failed->max;
        else if (!only_refused || refused || question->workload.callers.timeout_ns > 0)
            bounds->least_max =
                MIN(failed->max + 1 + failed->max / THREADS_PER_EXTRA, bounds->most_max);
    }
}

/* Real runs are short, so passing them is not enough: the model that they have corrected must
 * still expect the pool to last. */
static bool lasts(const tune_question *question, const tune_pools *pools) {
    tune_prediction long_run = predict_long_run(question, pools, question->load);
    return predict_keeps_up(question, pools, question->load) && prediction_meets(&long_run) &&
           (!question_has_incident(question) ||
            incident_predict(question, pools, question->load).recovers);
}

static double highest_margin(const tune_question *question) {
    double margin = 0;
    for (unsigned i = 0; i < question->target_count; i++)
        margin = fmax(margin, question->corrections[i].margin);
    return margin;
}

static bool go_round(tune_job *job, tune_answer *answer, tune_rounds *state, GError **error) {
    tune_question *question = &job->question;
    tune_evidence *evidence = answer_try(job, answer, &state->sizing.pools, question->load, error);
    if (!evidence || !try_for_real(job, evidence, error))
        return false;
    state->latest = evidence->runs->len > 0 ? evidence : NULL;
    standing result = standing_of(job, evidence);
    if (result == UNDECIDED || result == UNLUCKY || (result == PASSED && job->doubt != DOUBT_NONE))
        return true;
    double margin = highest_margin(question);
    /* A pass in a crowd proves the pool, but says nothing of the model's error. */
    if (result == FAILED || !evidence->ever_crowded)
        evidence_correct(evidence, question);
    if (result == PASSED && lasts(question, &evidence->pools)) {
        state->confirmed = evidence;
        state->confirmed_sizing = state->sizing;
    }
    if (result == FAILED && state->sizing.feasible)
        rule_out(&job->question, &evidence->pools, evidence->runs);
    if (state->confirmed != evidence ||
        (highest_margin(question) < worth_searching * margin && has_time_to_improve(job, state, 1)))
        search(job, state);
    return true;
}

static void foresee_one_fewer(const tune_question *question, tune_answer *answer, unsigned pool) {
    const pool_bounds *bounds = &question->bounds[pool];
    tune_pools fewer = answer->shown->pools;
    const model_pool *one = &fewer.of[pool];
    if (one->max == 1 || bounds->max_fixed || (bounds->core_fixed && one->core == one->max) ||
        question_is_late(question))
        return;
    question_set_max(question, &fewer, pool, one->max - 1);
    answer->one_fewer[pool] = predict_long_run(question, &fewer, question->load);
}

/* In order of worth, since what comes late is left out. */
static void foresee(tune_job *job, const tune_rounds *state, tune_answer *answer) {
    const tune_question *question = &job->question;
    job->runs_left_ns = 0;
    job_show(job, short_format("finding the sizes and loads that hold"));
    tune_sizing advice = {
        .feasible = true, .pools = answer->shown->pools, .tolerated = state->sizing.tolerated};
    answer->long_run = predict_long_run(question, &advice.pools, question->load);
    answer_foresee_overload(job, answer);
    answer->unavoidable_misses = state->sizing.unavoidable;
    answer->hurried = state->sizing.hurried;
    answer->highest_load = size_highest_load(question, &advice);
    /* Pools that real runs ruled out stay out of the range. */
    for (unsigned i = 0; i < question->pool_count; i++)
        answer->ranges[i] = range_around(question, &advice.pools, i);
    for (unsigned i = 0; i < question->pool_count; i++)
        foresee_one_fewer(question, answer, i);
}

/* With no budget to bound them, the runs shown add up to a long one. */
static bool show_in_model(tune_job *job, tune_answer *answer, const tune_pools *pools, double load,
                          GError **error) {
    if (!job_has_own_length(job) && !job->own.log) {
        double share_ns = predict_long_run_ns(&job->question, pools, load) / TUNE_SIMULATED_RUNS;
        double period_ns = fmax((double)job->question.workload.arrival.period_ns, 1);
        job->run_ns = fmin(ceil(rounded_up(share_ns) / period_ns) * period_ns, longest_shown_ns);
    }
    tune_evidence *evidence = answer_try(job, answer, pools, load, error);
    if (evidence)
        evidence_add_twins(job, evidence);
    answer->shown = evidence;
    return evidence;
}

static bool give_up(tune_job *job, tune_answer *answer, const tune_rounds *state, GError **error) {
    job_show(job, short_format("looking for the nearest thing possible"));
    forget_ruled_out(&job->question, state);
    answer->kind = ANSWER_IMPOSSIBLE;
    answer->closest = state->latest;
    answer->diagnosis = diagnose(&job->question, &state->sizing);
    tune_question *nearest = &answer->diagnosis.nearest;
    tune_sizing sizing = answer->diagnosis.nearest_sizing;
    /* As for advice, the figures that are shown must bear it out. */
    for (int round = 0; round < MOST_ROUNDS && sizing.feasible; round++) {
        if (!show_in_model(job, answer, &sizing.pools, nearest->load, error))
            return false;
        if (records_meet(nearest, answer->shown->twins) || question_is_late(nearest))
            break;
        rule_out(nearest, &sizing.pools, answer->shown->twins);
        sizing = size_pools(nearest);
    }
    return true;
}

static bool last_failed(const tune_job *job, const tune_rounds *state) {
    return state->latest && standing_of(job, state->latest) == FAILED;
}

/* Advice is never shown beside figures that miss its target. */
static bool advise_unconfirmed(tune_job *job, tune_answer *answer, tune_rounds *state,
                               GError **error) {
    const tune_evidence *tried = find_tried(job, answer, &state->sizing.pools);
    if (tried && tried->runs->len == 0)
        tried = NULL;
    bool runs_miss = tried && !records_meet(&job->question, tried->runs);
    answer->unlucky = runs_miss && !records_meet(&job->question, tried->twins) &&
                      standing_of(job, tried) != FAILED;
    answer->kind = runs_miss && !answer->unlucky ? ANSWER_REFUTED : ANSWER_UNCONFIRMED;
    answer->shown = tried;
    if (tried && !answer->unlucky)
        return true;
    if (!tried && last_failed(job, state)) {
        answer->kind = ANSWER_REFUTED;
        answer->shown = state->latest;
        return true;
    }
    for (int round = 0; round < MOST_ROUNDS && state->sizing.feasible; round++) {
        if (!show_in_model(job, answer, &state->sizing.pools, job->question.load, error))
            return false;
        if (records_meet(&job->question, answer->shown->twins))
            return true;
        rule_out(&job->question, &state->sizing.pools, answer->shown->twins);
        search(job, state);
    }
    answer->shown = NULL;
    return give_up(job, answer, state, error);
}

bool answer_target(tune_job *job, tune_answer *answer, GError **error) {
    tune_rounds state = {0};
    memcpy(state.bounds, job->question.bounds, sizeof state.bounds);
    budget_begin_search(job);
    double began_ns = job_spent_ns(job);
    search(job, &state);
    state.search_ns = job_spent_ns(job) - began_ns;
    budget_end_search(job);
    bool seemed_possible = state.sizing.feasible;
    for (int round = 0; round < MOST_ROUNDS && is_worth_trying(job, answer, &state); round++)
        if (!go_round(job, answer, &state, error))
            return false;

    if (state.confirmed)
        state.sizing = state.confirmed_sizing;
    const tune_evidence *tried = find_tried(job, answer, &state.sizing.pools);
    if (!state.confirmed && state.sizing.feasible && tried && job->doubt == DOUBT_NONE &&
        standing_of(job, tried) == PASSED)
        state.confirmed = tried;
    if (state.confirmed) {
        answer->kind = ANSWER_CONFIRMED;
        answer->shown = state.confirmed;
    } else if (!state.sizing.feasible && seemed_possible && last_failed(job, &state)) {
        /* A machine that stalls looks just the same, so this proves nothing impossible. */
        answer->kind = ANSWER_REFUTED;
        answer->shown = state.latest;
    } else if (!state.sizing.feasible) {
        return give_up(job, answer, &state, error);
    } else if (!advise_unconfirmed(job, answer, &state, error)) {
        return false;
    }
    if (!answer_is_feasible(answer))
        return true;
    answer->crowded_out = !state.confirmed && job->set_aside > 0 && job->doubt == DOUBT_NONE;
    foresee(job, &state, answer);
    answer->untroubled = state.sizing.untroubled;
    return !question_has_incident(&job->question) || answer_incident(job, answer, error);
}
