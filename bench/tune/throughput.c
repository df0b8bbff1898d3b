/* With no target: the model places the knee, and real runs on both sides of it settle it. */
#include "bench/tune/answer.h"
#include "bench/tune/budget.h"

#include <math.h>

enum { MOST_MOVES = 3, LEAST_POINTS = 3, MOST_POINTS = 16 };

/* Below the knee's own share, to allow for the noise of single runs. */
static const double confirming_share = 0.9;

static const GPtrArray *records_of(const tune_evidence *evidence) {
    return evidence->runs->len ? evidence->runs : evidence->twins;
}

static double throughput_of(const tune_evidence *evidence) {
    return records_median(records_of(evidence), METRIC_THROUGHPUT);
}

static bool loses_tasks(const tune_evidence *evidence) {
    return records_median(records_of(evidence), METRIC_LOST_SHARE) >= VERDICT_MOST_FAILED;
}

static bool falls_short_of_twin(const tune_evidence *evidence) {
    return throughput_of(evidence) <
               confirming_share * records_median(evidence->twins, METRIC_THROUGHPUT) ||
           (loses_tasks(evidence) &&
            records_median(evidence->twins, METRIC_LOST_SHARE) < VERDICT_MOST_FAILED);
}

/* Does nothing for a size that was tried. */
static bool measure(tune_job *job, tune_answer *answer, double threads, bool real, GError **error) {
    const tune_question *question = &job->question;
    unsigned max =
        CLAMP(round(threads), question->bounds[0].least_max, question->bounds[0].most_max);
    for (unsigned i = 0; answer->tried && i < answer->tried->len; i++)
        if (((tune_evidence *)g_ptr_array_index(answer->tried, i))->pools.of[0].max == max)
            return true;
    if (real && (answer->crowded_out || !budget_has_time_for(job, 1)))
        return true;
    tune_pools pools = knee_pool_of(question, max);
    tune_evidence *evidence = answer_try(job, answer, &pools, question->load, error);
    if (!evidence)
        return false;
    if (!real) {
        evidence_add_twins(job, evidence);
        return true;
    }
    if (!evidence_add_run(job, evidence, error))
        return false;
    answer->crowded_out = falls_short_of_twin(evidence) && evidence_set_aside(job, evidence);
    return true;
}

/* Of the sizes tried: the smallest that reaches `share` of the best, and the next below it. */
static const tune_evidence *smallest_reaching(tune_answer *answer, double share, unsigned *below) {
    bool some_lose_none = false;
    for (unsigned i = 0; i < answer->tried->len; i++) {
        answer->peak_per_s = fmax(answer->peak_per_s, throughput_of(answer->tried->pdata[i]));
        some_lose_none |= !loses_tasks(answer->tried->pdata[i]);
    }
    const tune_evidence *smallest = NULL;
    for (unsigned i = 0; i < answer->tried->len; i++) {
        const tune_evidence *one = g_ptr_array_index(answer->tried, i);
        double needed = (i == 0 ? MIN(share, confirming_share) : share) * answer->peak_per_s;
        if (throughput_of(one) >= needed && !(some_lose_none && loses_tasks(one)) &&
            (!smallest || one->pools.of[0].max < smallest->pools.of[0].max))
            smallest = one;
    }
    smallest = smallest ? smallest : g_ptr_array_index(answer->tried, 0);
    *below = 0;
    for (unsigned i = 0; i < answer->tried->len; i++) {
        unsigned max = ((tune_evidence *)g_ptr_array_index(answer->tried, i))->pools.of[0].max;
        *below = max < smallest->pools.of[0].max ? MAX(*below, max) : *below;
    }
    return smallest;
}

static void fit(tune_answer *answer) {
    double threads[MOST_POINTS], throughput[MOST_POINTS];
    size_t count = 0;
    for (unsigned i = 0; i < answer->tried->len; i++) {
        const tune_evidence *one = g_ptr_array_index(answer->tried, i);
        threads[count] = one->pools.of[0].max;
        throughput[count] = throughput_of(one);
        count += throughput[count] > 0;
    }
    answer->has_fit = usl_fit_points(threads, throughput, count, &answer->fit);
}

static bool settle(tune_job *job, tune_answer *answer, unsigned knee, bool real, GError **error) {
    /* In order of worth, as the budget may not last: the knee, then ever wider, then nearer. */
    static const double multiples[] = {1, 2, 0.5, 4, 0.25, 1.4, 0.75};
    for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++)
        if (!measure(job, answer, knee * multiples[i], real, error))
            return false;

    unsigned below;
    const tune_evidence *modelled = g_ptr_array_index(answer->tried, 0);
    answer->shown = smallest_reaching(answer, KNEE_SHARE, &below);
    if (!real)
        answer->shown = modelled;
    for (int move = 0; answer->shown != modelled && move < MOST_MOVES; move++) {
        if (!measure(job, answer, (below + answer->shown->pools.of[0].max) / 2.0, real, error))
            return false;
        answer->shown = smallest_reaching(answer, KNEE_SHARE, &below);
    }
    return true;
}

bool answer_knee(tune_job *job, tune_answer *answer, GError **error) {
    job_show(job, short_format("searching in the simulator"));
    unsigned knee = knee_find(&job->question).pools.of[0].max;
    bool real = job->doubt == DOUBT_NONE && budget_has_time_for(job, LEAST_POINTS);
    if (!settle(job, answer, knee, real, error))
        return false;
    /* Sizes are compared with each other, so one crowded run spoils them all. */
    if (answer->crowded_out) {
        real = false;
        answer->peak_per_s = 0;
        g_ptr_array_set_size(answer->tried, 0);
        if (!settle(job, answer, knee, real, error))
            return false;
    }
    answer->kind = real ? ANSWER_CONFIRMED : ANSWER_UNCONFIRMED;
    answer->fit_is_measured = real;
    fit(answer);
    answer_foresee_overload(job, answer);
    return true;
}
