#include "bench/tune/output/sentences.h"
#include "bench/verdict/log_limits.h"

#include "bench/settings/parts.h"
#include "bench/sweep/server.h"
#include "bench/tune/log_rules.h"
#include "bench/tune/output/caveats.h"
#include "bench/tune/output/phrases.h"
#include "bench/tune/output/reasons.h"
#include "bench/tune/output/status.h"

static char *scaling_of(const tune_answer *answer) {
    double peak = usl_peak_threads(answer->fit);
    short_text top = short_format("peaks at %.0f thread%s", peak, plural(round(peak)));
    return g_strdup_printf(
        "Universal Scalability Law, fitted to %s throughput: %s for one thread, "
        "contention %s, coherence %s, R² %s; the fitted curve %s.",
        answer->fit_is_measured ? "measured" : "simulated", rate_of(answer->fit.single_per_s).text,
        figure(answer->fit.contention).text, figure(answer->fit.coherence).text,
        figure(answer->fit.r_squared).text, isfinite(peak) ? top.text : "has no peak");
}

static char *overload_of(const tune_job *job, const tune_answer *answer) {
    const verdict_figures *doubled = &answer->doubled.figures;
    unsigned worst = question_has_target(&job->question) ? answer->doubled.verdict.worst_target : 0;
    short_text load = short_format("At twice your load (%s)", load_in_words(job, 2).text);
    const char *at = job->own.log ? "At twice your load" : load.text;
    if (doubled->deadlocked)
        return g_strdup_printf("%s, the service deadlocks (simulated).", at);
    if (doubled->overloaded && doubled->failed_share == 0)
        return doubled->lost_share > VERDICT_MOST_FAILED
                   ? g_strdup_printf("%s, %s of attempts are refused, and retried (simulated).", at,
                                     share_of(doubled->lost_share).text)
                   : g_strdup_printf("%s, the backlog keeps growing (simulated).", at);
    bool only_refused = job->question.workload.callers.timeout_ns == 0 &&
                        doubled->failed_share == doubled->lost_share;
    short_text lost =
        short_format("%s of %s, and the rest have", share_of(doubled->failed_share).text,
                     only_refused ? "tasks are refused" : "requests fail");
    return g_strdup_printf("%s, %s %s %s (simulated).", at,
                           doubled->failed_share > 0 ? lost.text : "no request fails, with",
                           statistic_in_words(&job->question.targets[worst]),
                           time_of(doubled->latency_ns[worst]).text);
}

static const char *with_incident(const tune_job *job) {
    return question_has_incident(&job->question) ? ", and recovers from the incident" : "";
}

static answer_sentences sentences_for_impossible(const tune_job *job, const tune_answer *answer) {
    const tune_diagnosis *found = &answer->diagnosis;
    answer_sentences said = {
        .headline =
            g_strdup_printf("No pool meets %s at %s%s.", targets_in_words(&job->question),
                            demand_in_words(job, job->question.load, job->question.slowdown).text,
                            with_incident(job)),
        .status = status_of_answer(job, answer),
        .reason = reason_for_obstacle(job, found),
    };
    if (!answer->shown)
        return said;
    const char *sizes = sizes_in_words(&job->question, &answer->shown->pools);
    if (found->obstacle == OBSTACLE_SETTINGS && found->nearest.load == job->question.load) {
        said.nearest = g_strdup_printf("It would choose %s (simulated).", sizes);
        return said;
    }
    bool lacks_headroom = found->nearest.load >= 1 && found->nearest.load < job->question.load;
    said.nearest = g_strdup_printf(
        "Nearest possible (simulated): %s at %s%s, with %s.", targets_in_words(&found->nearest),
        demand_in_words(job, found->nearest.load, found->nearest.slowdown).text,
        lacks_headroom ? ", which is your load with less --headroom" : "", sizes);
    return said;
}

static answer_sentences sentences_for_ceiling(const tune_job *job) {
    g_autofree char *assumed = log_pool_assumption(job->findings);
    return (answer_sentences){
        .headline = g_strdup_printf("No pool carries %s, which is %s at its busiest.",
                                    load_in_words(job, job->question.load).text,
                                    rate_of(log_rules_peak_per_s(job)).text),
        .status = g_strdup("This comes from the log alone."),
        .reason = g_strdup_printf(
            "The bottleneck is behind the pool, such as a database or the CPUs: "
            "durations grow with the number in service, and the service ends at "
            "about %s, whatever the pool. More threads would only wait there. "
            "Raise that limit, or size from a log of a lighter load.%s%s",
            rate_of(job->findings->ceiling_per_s).text, assumed ? " " : "", assumed ? assumed : ""),
    };
}

answer_sentences sentences_for(const tune_job *job, const tune_answer *answer) {
    if (answer->diagnosis.obstacle == OBSTACLE_CEILING)
        return sentences_for_ceiling(job);
    if (answer->kind == ANSWER_IMPOSSIBLE)
        return sentences_for_impossible(job, answer);
    const tune_question *question = &job->question;
    const char *sizes = sizes_in_words(question, &answer->shown->pools);
    const char *goal = targets_in_words(question);
    short_text load = demand_in_words(job, question->load, answer->shown->slowdown);
    answer_sentences said = {.status = status_of_answer(job, answer)};
    if (answer->kind == ANSWER_REFUTED) {
        said.headline = g_strdup_printf("No pool was found that meets %s at %s%s%s. The "
                                        "last one tried had %s.",
                                        goal, load.text, with_incident(job),
                                        answer->unrecovered ? "" : " in real runs", sizes);
        return said;
    }
    said.caveat = caveat_of(job, answer);
    if (answer->has_doubled)
        said.overload = overload_of(job, answer);
    settings first = settings_of_pool(&answer->shown->twin.point, 0);
    if (point_is_tomcat(&first))
        said.refusal = g_strdup(
            "Tomcat refuses a request by closing its connection. The client gets no 503, a proxy "
            "in front may answer 502 or try again, and the access log gets no line.");
    if (!question_has_target(question)) {
        said.headline = g_strdup_printf("Use %s: the knee of throughput against threads.", sizes);
        said.reason = reason_for_knee(job, answer);
        said.scaling = answer->has_fit ? scaling_of(answer) : NULL;
        return said;
    }
    said.headline = g_strdup_printf("Use %s, for %s at %s.", sizes, goal, load.text);
    said.reason = reason_for_target(job, answer);
    said.incident = reason_for_incident(job, answer);
    said.range = ranges_of(job, answer);
    return said;
}

GPtrArray *sentences_in_order(const answer_sentences *said) {
    char *all[] = {said->headline, said->status,   said->reason,  said->nearest, said->incident,
                   said->range,    said->overload, said->refusal, said->scaling, said->caveat};
    GPtrArray *sentences = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i])
            g_ptr_array_add(sentences, all[i]);
    return sentences;
}

void sentences_clear(answer_sentences *said) {
    GPtrArray *sentences = sentences_in_order(said);
    g_ptr_array_set_free_func(sentences, g_free);
    g_ptr_array_unref(sentences);
}
