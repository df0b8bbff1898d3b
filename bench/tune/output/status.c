#include "bench/tune/output/status.h"

#include "bench/tune/budget.h"
#include "bench/tune/output/phrases.h"

static short_text runs_met(const tune_job *job, const tune_evidence *evidence) {
    unsigned met = 0, runs = evidence->runs->len;
    for (unsigned i = 0; i < runs; i++)
        met += record_meets(&job->question, g_ptr_array_index(evidence->runs, i));
    const char *kind = evidence->real.scenario.pools[0].kind;
    const char *where = job->question.pool_count > 1  ? ""
                        : g_str_equal(kind, "jdk")    ? " on the JVM"
                        : g_str_equal(kind, "tomcat") ? " on Tomcat's executor"
                                                      : "";
    const tune_tasks *tasks = job_tasks(job);
    short_text stretch =
        short_format(" of the log's hardest %s",
                     time_of(tasks->stretch_part.to_ns - tasks->stretch_part.from_ns).text);
    if (tasks->log)
        return short_format("%u of %u real replay%s%s%s", met, runs, plural(runs),
                            tasks->stretch ? stretch.text : "", where);
    return short_format("%u of %u real run%s of %s%s", met, runs, plural(runs),
                        time_of(evidence->real.scenario.load.duration_ns).text, where);
}

/* Empty unless a class with a target is what makes the runs long. */
static const char *of_rarest_class(const tune_question *question) {
    double most = question_class_requests_for(question, 1);
    for (unsigned i = 0; i < question->target_count; i++) {
        if (question->shares[i] == 1 || question_requests_for(question, i, 1) != most)
            continue;
        g_autofree char *words = g_strconcat(" of ", question->targets[i].class_name, NULL);
        return g_intern_string(words);
    }
    return "";
}

static short_text incident_run_in_words(const tune_job *job, const tune_answer *answer) {
    const incident_run *run = &answer->through_run;
    double whole_ns = (double)job->question.incident.for_ns;
    short_text cut =
        short_format("the incident, cut from %s to %s to fit the budget", time_of(whole_ns).text,
                     time_of((double)run->incident.for_ns).text);
    return short_format("a %s run of %s through %s",
                        answer->through->runs->len ? "real" : "simulated",
                        time_of(run->run_ns).text,
                        (double)run->incident.for_ns < whole_ns ? cut.text : "the whole incident");
}

/* Empty unless more passes are what is missing. */
static short_text shortfall(const tune_job *job, const tune_evidence *evidence) {
    run_tally runs = evidence_tally(job, evidence);
    return job->doubt == DOUBT_NONE && runs.passes < runs.passes_needed
               ? short_format(" (%u passes are needed to confirm)", runs.passes_needed)
               : (short_text){""};
}

/* What the real runs showed, though it is not enough. */
static char *what_ran(const tune_job *job, const tune_answer *answer) {
    bool met = answer->shown->runs->len > 0 && question_has_target(&job->question);
    bool recovered = answer->through && answer->through->runs->len > 0;
    GString *out = g_string_new(met || recovered ? " It" : " Every figure is simulated");
    if (met)
        g_string_append_printf(out, " met %s in %s%s", the_targets(job),
                               runs_met(job, answer->shown).text,
                               shortfall(job, answer->shown).text);
    if (recovered)
        g_string_append_printf(out, "%s recovered in %s", met ? ", and" : "",
                               incident_run_in_words(job, answer).text);
    return g_string_free(g_string_append_c(out, '.'), FALSE);
}

static char *why_unconfirmed(const tune_job *job, const tune_answer *answer) {
    g_autofree char *budget = amount_format(
        AMOUNT_TIME, rounded_up(job->enough_budget_ns * (job->own.log ? 2 : 1) + 1e9));
    g_autofree char *ran = what_ran(job, answer);
    switch (job->doubt) {
    case DOUBT_MACHINE:
        return g_strdup_printf("Not confirmed: %s.%s", job->unavailable, ran);
    case DOUBT_FEW_SAMPLES:
        if (job_has_own_length(job) && job->enough_budget_ns <= job_budget_ns(job))
            return g_strdup_printf("Not confirmed: runs of this duration give too few samples; "
                                   "leave --duration out.%s",
                                   ran);
        return g_strdup_printf("Not confirmed: real runs within the budget give too few samples%s; "
                               "--budget %s would do.%s",
                               of_rarest_class(&job->question), budget, ran);
    case DOUBT_NO_STRETCH:
        return g_strdup_printf("Not confirmed: the target can be met over the whole log, but by no "
                               "pool in its hardest stretch alone; --budget %s replays it whole.%s",
                               budget, ran);
    default:
        return g_strdup_printf("Not confirmed: the budget ran out; raise --budget above %s.%s",
                               time_of(job_budget_ns(job)).text, ran);
    }
}

static char *why_crowded_out(const tune_job *job, const tune_answer *answer) {
    g_autofree char *ran = what_ran(job, answer);
    return g_strdup_printf(
        "Not confirmed: other processes took up to %.0f%% of the CPUs, so %u real "
        "run%s that fell short prove%s nothing; try again without them.%s",
        100 * job->crowding, job->set_aside, plural(job->set_aside), job->set_aside == 1 ? "s" : "",
        ran);
}

/* What real runs run, in place of the user's own code. */
static const char *stand_in(const tune_job *job) {
    return job->given.values[SETTING_PLUGIN]
               ? ""
               : " What ran was a stand-in with the service's costs, not the service.";
}

static char *why_beyond_log(const tune_job *job) {
    const log_findings *found = job->findings;
    if (found->ceiling_per_s > 0)
        return g_strdup("Not confirmed: real runs passed, but their stand-in for the service lacks "
                        "the limit that the log shows behind the pool.");
    if (found->doubt)
        return g_strdup_printf(
            "Not confirmed: real runs of a stand-in passed, but the log cannot show %s.",
            log_doubt_text(found->doubt));
    return g_strdup_printf(
        "Not confirmed: real runs of a stand-in passed, but the log is of a closed loop, "
        "and shows nothing of the service above the %s that it carried.",
        rate_of(found->rate_per_s).text);
}

static char *last_tried(const tune_job *job, const tune_evidence *closest) {
    const tune_question *question = &job->question;
    verdict found = records_verdict(&job->question, closest->runs);
    const scenario_target *worst = &question->targets[found.worst_target];
    g_autofree char *outcome =
        found.misses & MISS_DEADLOCK
            ? g_strdup("deadlocked")
            : g_strdup_printf(
                  "measured %s %s", statistic_in_words(worst),
                  time_of(records_part_median(closest->runs, target_metric(worst))).text);
    return g_strdup_printf("The last sizes tried, %s, %s, and met %s in %s.",
                           sizes_in_words(question, &closest->pools), outcome, the_targets(job),
                           runs_met(job, closest).text);
}

static char *why_incident_unconfirmed(const tune_job *job, const tune_answer *answer) {
    g_autofree char *budget = amount_format(AMOUNT_TIME, rounded_up(budget_for_incident_ns(job)));
    return g_strdup_printf(
        "Not confirmed: it met %s in %s, but no run through the incident fits in "
        "the budget, so the recovery is only simulated; --budget %s would do.%s",
        the_targets(job), runs_met(job, answer->shown).text, budget, stand_in(job));
}

static char *confirmation_of(const tune_job *job, const tune_answer *answer) {
    return g_strdup_printf(
        "Confirmed: it met %s in %s%s%s.%s", the_targets(job), runs_met(job, answer->shown).text,
        answer->through ? ", and recovered in " : "",
        answer->through ? incident_run_in_words(job, answer).text : "", stand_in(job));
}

static char *outcome_of(const tune_job *job, const tune_answer *answer) {
    const tune_evidence *closest = answer->closest;
    switch (answer->kind) {
    case ANSWER_CONFIRMED:
        if (!question_has_target(&job->question))
            return g_strdup_printf("Confirmed: %u size%s had one real run each.%s",
                                   answer->tried->len, plural(answer->tried->len), stand_in(job));
        return confirmation_of(job, answer);
    case ANSWER_UNCONFIRMED:
        if (answer->crowded_out)
            return why_crowded_out(job, answer);
        if (answer->beyond_log)
            return why_beyond_log(job);
        if (answer->targets_confirmed)
            return why_incident_unconfirmed(job, answer);
        if (answer->unlucky)
            return g_strdup(
                "Not confirmed: the real runs drew slow tasks, which miss the target in "
                "the model too; a longer --duration evens that out. The latencies shown are "
                "simulated.");
        return why_unconfirmed(job, answer);
    case ANSWER_REFUTED:
        if (answer->unrecovered)
            return g_strdup_printf("It did not recover in %s. A shorter queue, expire or fewer "
                                   "retries would help.",
                                   answer->cost.recovers ? incident_run_in_words(job, answer).text
                                                         : "every simulated run");
        return g_strdup_printf("It met %s in only %s.", the_targets(job),
                               runs_met(job, answer->shown).text);
    default:
        return closest ? last_tried(job, closest)
                       : g_strdup("This comes from the simulator alone.");
    }
}

char *status_of_answer(const tune_job *job, const tune_answer *answer) {
    g_autofree char *outcome = outcome_of(job, answer);
    GString *out = g_string_new(outcome);
    if (job->set_aside > 0 && !answer->crowded_out)
        g_string_append_printf(out,
                               " Left out: %u run%s that missed while other processes took up to "
                               "%.0f%% of the CPUs.",
                               job->set_aside, plural(job->set_aside), 100 * job->crowding);
    if (job->crowding > 0 && job->given.values[SETTING_PLUGIN])
        g_string_append_printf(
            out,
            " Other processes took up to %.0f%% of the CPUs while the plug-in was "
            "timed, so it may need less than this says; try again without them.",
            100 * job->crowding);
    return g_string_free(out, FALSE);
}
