#include "bench/tune/output/sentences.h"

#include "bench/sweep/server.h"
#include "bench/tune/log_rules.h"
#include "bench/tune/output/caveats.h"
#include "bench/tune/output/phrases.h"

#include <math.h>

/* Contention keeps real throughput this far below a ceiling that sets it. */
static const double near_ceiling = 0.8;

static short_text target(const tune_job *job, double limit_ns) {
    return short_format("%s ≤ %s", statistic(job), time_of(limit_ns).text);
}

static short_text sizes(const model_pool *pool) {
    short_text queue = short_format("capacity %zu", pool->capacity);
    return short_format("core %u, max %u, %s", pool->core, pool->max,
                        pool->capacity ? queue.text : "no queue");
}

short_text load_in_words(const tune_job *job, double load) {
    const workload_spec *spec = &job->question.workload;
    double clients = scaled_clients(spec, load);
    switch (spec->load) {
    case LOAD_RATE:
        if (spec->arrival.kind == ARRIVAL_RAMP)
            return short_format("a ramp to %s",
                                rate_of(spec->arrival.final_rate_per_s * load).text);
        return rate_of(spec->arrival.rate_per_s * load);
    case LOAD_CLIENTS:
        return short_format("%.0f client%s", clients, plural(clients));
    case LOAD_LOG:
        return short_format("%sx the log's load", figure(load).text);
    default:
        return short_format("a flood");
    }
}

/* The same, with the slowdown that goes with it. */
static short_text demand_of(const tune_job *job, double load, double slowdown) {
    short_text slower = short_format(" with blocked times %s longer", share_of(slowdown - 1).text);
    return short_format("%s%s", load_in_words(job, load).text, slowdown > 1 ? slower.text : "");
}

const char *bottleneck_name(const tune_diagnosis *diagnosis) {
    static const char *const resources[] = {"threads", "cpu", "lock", "downstream"};
    static const char *const obstacles[] = {[OBSTACLE_TASK] = "task",
                                            [OBSTACLE_SCHEDULER] = "scheduler",
                                            [OBSTACLE_SETTINGS] = "settings",
                                            [OBSTACLE_CEILING] = "downstream"};
    return diagnosis->obstacle == OBSTACLE_RESOURCE ? resources[diagnosis->resource]
                                                    : obstacles[diagnosis->obstacle];
}

/* ---- What was confirmed ---- */

static short_text runs_met(const tune_job *job, const tune_evidence *evidence) {
    unsigned met = 0, runs = evidence->runs->len;
    for (unsigned i = 0; i < runs; i++)
        met += record_meets(job, g_ptr_array_index(evidence->runs, i));
    const char *kind = evidence->real.scenario.pools[0].kind;
    const char *where = g_str_equal(kind, "jdk")      ? " on the JVM"
                        : g_str_equal(kind, "tomcat") ? " on Tomcat's executor"
                                                      : "";
    const tune_tasks *tasks = job_tasks(job);
    short_text stretch = short_format(" of the log's hardest %s",
                                      time_of(tasks->stretch_to_ns - tasks->stretch_from_ns).text);
    if (tasks->log)
        return short_format("%u of %u real replay%s%s%s", met, runs, plural(runs),
                            tasks->stretch ? stretch.text : "", where);
    return short_format("%u of %u real run%s of %s%s", met, runs, plural(runs),
                        time_of(evidence->real.scenario.load.duration_ns).text, where);
}

static char *why_unconfirmed(const tune_job *job, const tune_evidence *shown) {
    g_autofree char *budget = amount_format(
        AMOUNT_TIME, rounded_up(job->enough_budget_ns * (job->own.log ? 2 : 1) + 1e9));
    const char *ran = shown->runs->len ? "" : " Every figure is simulated.";
    switch (job->doubt) {
    case DOUBT_MACHINE:
        return g_strdup_printf("Not confirmed: %s.%s", job->unavailable, ran);
    case DOUBT_FEW_SAMPLES:
        if (job->given.given[SETTING_DURATION] &&
            job->enough_budget_ns <= settings_number(&job->whole, SETTING_BUDGET))
            return g_strdup("Not confirmed: runs of this duration give too few samples; leave "
                            "--duration out.");
        return g_strdup_printf("Not confirmed: real runs within the budget give too few samples; "
                               "--budget %s would do.%s",
                               budget, ran);
    case DOUBT_NO_STRETCH:
        return g_strdup_printf("Not confirmed: the target can be met over the whole log, but by no "
                               "pool in its hardest stretch alone; --budget %s replays it whole.%s",
                               budget, ran);
    default:
        if (shown->runs->len == 0 || job->question.limit_ns == 0)
            return g_strdup_printf("Not confirmed: the budget ran out.%s", ran);
        return g_strdup_printf("Not confirmed: the budget ran out, with the target met in %s.",
                               runs_met(job, shown).text);
    }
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

static char *status_of_answer(const tune_job *job, const tune_answer *answer) {
    const tune_evidence *closest = answer->closest;
    switch (answer->kind) {
    case ANSWER_CONFIRMED:
        if (job->question.limit_ns == 0)
            return g_strdup_printf("Confirmed: %u size%s had one real run each.%s",
                                   answer->tried->len, plural(answer->tried->len), stand_in(job));
        return g_strdup_printf("Confirmed: it met the target in %s.%s",
                               runs_met(job, answer->shown).text, stand_in(job));
    case ANSWER_UNCONFIRMED:
        if (answer->beyond_log)
            return why_beyond_log(job);
        if (answer->unlucky)
            return g_strdup(
                "Not confirmed: the real runs drew slow tasks, which miss the target in "
                "the model too; a longer --duration evens that out. Every figure is simulated.");
        return why_unconfirmed(job, answer->shown);
    case ANSWER_REFUTED:
        return g_strdup_printf("It met the target in only %s. If other work was running, try "
                               "again without it; or raise --budget.",
                               runs_met(job, answer->shown).text);
    default:
        if (!closest)
            return g_strdup("This comes from the simulator alone.");
        return g_strdup_printf("The last pool tried (%s) measured %s %s, and met the target in %s.",
                               sizes(&closest->pool).text, statistic(job),
                               time_of(records_median(closest->runs, job->metric)).text,
                               runs_met(job, closest).text);
    }
}

/* ---- Advice ---- */

static void explain_max(const tune_job *job, const tune_answer *answer, GString *out) {
    const tune_question *question = &job->question;
    const tune_evidence *shown = answer->shown;
    g_string_append_printf(out, "A task holds a thread for %s, so %s are busy on average",
                           time_of(question_task_ns(question)).text,
                           figure(answer->busy_threads).text);
    tune_prediction fewer = answer->one_fewer;
    if (fewer.latency_ns == 0) {
        g_string_append(out, ".");
        return;
    }
    g_string_append_printf(out, "; with max %u, ", shown->pool.max - 1);
    if (fewer.overloaded)
        g_string_append(out, "the pool would be overloaded.");
    else if (fewer.latency_ns > question->limit_ns)
        g_string_append_printf(out, "%s would be %s.", statistic(job),
                               time_of(fewer.latency_ns).text);
    else
        g_string_append(out, "there is too little margin to meet the target run after run.");
}

static char *reason_for_target(const tune_job *job, const tune_answer *answer) {
    const model_pool *pool = &answer->shown->pool;
    GString *out = g_string_new(NULL);
    explain_max(job, answer, out);
    if (job->question.core_fixed || pool->max == 1)
        return g_string_free(out, FALSE);
    if (pool->threads_first)
        g_string_append(out, " Core can be small, since this pool adds threads before it queues.");
    else if (pool->core == pool->max && pool->capacity > 0)
        g_string_append(out,
                        " Core equals max, since this pool grows only once its queue is full.");
    return g_string_free(out, FALSE);
}

static char *reason_for_knee(const tune_job *job, const tune_answer *answer) {
    static const char *const limits[] = {"the most threads allowed", "the CPUs", "the lock",
                                         "the downstream slots"};
    const tune_question *question = &job->question;
    workload_demand demand = question_demand(question, question->most_max);
    demand_resource scarcest = workload_bottleneck(&demand, DEMAND_THREADS);
    bool load_limits =
        question->workload.load != LOAD_FLOOD &&
        answer->peak_per_s < near_ceiling * workload_ceiling_per_s(&demand, scarcest);
    bool falls_short =
        question->workload.load != LOAD_FLOOD && question->workload.load != LOAD_CLIENTS &&
        question_rate_per_s(question) * question->load > workload_ceiling_per_s(&demand, scarcest);
    return g_strdup_printf("More threads add little: the best of the sizes tried reached %s, a "
                           "ceiling set by %s.%s Give --slo to size for latency.",
                           rate_of(answer->peak_per_s).text,
                           load_limits ? "the load itself" : limits[scarcest],
                           falls_short ? " No pool carries this load." : "");
}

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
    short_text lost = short_format("%s of tasks are refused, and the rest have",
                                   share_of(answer->doubled.lost_share).text);
    return g_strdup_printf("At twice your load%s, %s %s %s (simulated).",
                           job->own.log ? ""
                                        : short_format(" (%s)", load_in_words(job, 2).text).text,
                           answer->doubled.lost_share > 0 ? lost.text : "no task is refused, with",
                           statistic(job), time_of(answer->doubled.latency_ns).text);
}

/* ---- No advice ---- */

static char *shortage_of(const tune_job *job, const tune_diagnosis *found) {
    static const char *const names[][2] = {{"threads", "threads"},
                                           {"CPU", "CPUs"},
                                           {"the lock", ""},
                                           {"downstream", "downstream slots"}};
    const char *const *name = names[found->resource];
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out, "The %sbottleneck is %s: ", found->obstacle == OBSTACLE_TASK ? "next " : "", name[0]);
    if (found->resource == DEMAND_LOCK)
        g_string_append_printf(out, "this load holds it for %s of the time",
                               share_of(found->needed_units).text);
    else
        g_string_append_printf(out, "this load keeps %s %s busy, out of %s",
                               figure(found->needed_units).text, name[1],
                               figure(found->units).text);
    if (found->needed_units < found->units && job->question.workload.load != LOAD_CLIENTS)
        g_string_append(out, ", and its peaks make tasks wait too long");
    g_string_append_c(out, '.');
    if (found->enough_units)
        g_string_append_printf(
            out, " It would take %u %s%s (simulated).", found->enough_units, name[1],
            found->obstacle == OBSTACLE_TASK ? " to come near that latency" : "");
    return g_string_free(out, FALSE);
}

static char *obstacle_of(const tune_job *job, const tune_diagnosis *found) {
    g_autofree char *shortage = found->resource_is_short ? shortage_of(job, found) : NULL;
    if (found->obstacle == OBSTACLE_TASK)
        return g_strdup_printf(
            "The bottleneck is the task itself: with no waiting at all, %s is %s.%s%s",
            statistic(job), time_of(found->alone_ns).text, shortage ? " " : "",
            shortage ? shortage : "");
    if (shortage)
        return g_steal_pointer(&shortage);
    const tune_question *question = &job->question;
    if (found->obstacle == OBSTACLE_SCHEDULER)
        return g_strdup_printf(
            "The bottleneck is this machine's scheduler: in real runs it added %s to %s, which the "
            "simulated figures below leave out. Other work on the machine makes that worse.",
            time_of(question->lag_ns).text, statistic(job));
    bool grows_late = question->core_fixed && question->capacity_fixed &&
                      question->pool.capacity > 0 && question->pool.core < question->most_max &&
                      !question->pool.threads_first;
    return g_strdup_printf(
        "The bottleneck is what you fixed:%s%s%s.%s", question->core_fixed ? " --core" : "",
        question->max_fixed ? " --max" : "",
        !question->capacity_fixed ? ""
        : question->pool.capacity ? " --capacity"
                                  : " --queue",
        grows_late ? " This pool grows past core only once its queue is full." : "");
}

static answer_sentences sentences_for_impossible(const tune_job *job, const tune_answer *answer) {
    const tune_diagnosis *found = &answer->diagnosis;
    answer_sentences said = {
        .headline =
            g_strdup_printf("No pool meets %s at %s.", target(job, job->question.limit_ns).text,
                            demand_of(job, job->question.load, job->question.slowdown).text),
        .status = status_of_answer(job, answer),
        .reason = obstacle_of(job, found),
    };
    if (!answer->shown)
        return said;
    bool lacks_headroom = found->nearest.load >= 1 && found->nearest.load < job->question.load;
    said.nearest =
        g_strdup_printf("Nearest possible (simulated): %s at %s%s, with %s.",
                        target(job, found->nearest.limit_ns).text,
                        demand_of(job, found->nearest.load, found->nearest.slowdown).text,
                        lacks_headroom ? ", which is your load with less --headroom" : "",
                        sizes(&answer->shown->pool).text);
    return said;
}

static answer_sentences sentences_for_ceiling(const tune_job *job) {
    return (answer_sentences){
        .headline = g_strdup_printf("No pool carries %s, which is %s at its busiest.",
                                    load_in_words(job, job->question.load).text,
                                    rate_of(log_rules_peak_per_s(job)).text),
        .status = g_strdup("This comes from the log alone."),
        .reason =
            g_strdup_printf("The bottleneck is behind the pool, such as a database or the CPUs: "
                            "durations grow with the number in service, and the service ends at "
                            "about %s, whatever the pool. More threads would only wait there. "
                            "Raise that limit, or size from a log of a lighter load.",
                            rate_of(job->findings->ceiling_per_s).text),
    };
}

answer_sentences sentences_for(const tune_job *job, const tune_answer *answer) {
    if (answer->diagnosis.obstacle == OBSTACLE_CEILING)
        return sentences_for_ceiling(job);
    if (answer->kind == ANSWER_IMPOSSIBLE)
        return sentences_for_impossible(job, answer);
    const tune_question *question = &job->question;
    short_text pool = sizes(&answer->shown->pool),
               load = demand_of(job, question->load, answer->shown->slowdown);
    short_text goal = target(job, question->limit_ns);
    answer_sentences said = {.status = status_of_answer(job, answer)};
    if (answer->kind == ANSWER_REFUTED) {
        said.headline = g_strdup_printf("No pool was found that meets %s at %s in real runs. The "
                                        "last one tried had %s.",
                                        goal.text, load.text, pool.text);
        return said;
    }
    said.caveat = caveat_of(job, answer);
    if (answer->has_doubled)
        said.overload = overload_of(job, answer);
    if (point_is_tomcat(&answer->shown->twin.point))
        said.refusal = g_strdup(
            "Tomcat refuses a request by closing its connection. The client gets no 503, a proxy "
            "in front may answer 502 or try again, and the access log gets no line.");
    if (question->limit_ns == 0) {
        said.headline =
            g_strdup_printf("Use %s: the knee of throughput against threads.", pool.text);
        said.reason = reason_for_knee(job, answer);
        said.scaling = answer->has_fit ? scaling_of(answer) : NULL;
        return said;
    }
    said.headline = g_strdup_printf("Use %s, for %s at %s.", pool.text, goal.text, load.text);
    said.reason = reason_for_target(job, answer);
    said.range = g_strdup_printf("The target holds up to %s (simulated).",
                                 demand_of(job, answer->highest_load, question->slowdown).text);
    return said;
}

GPtrArray *sentences_in_order(const answer_sentences *said) {
    char *all[] = {said->headline, said->status,  said->reason,  said->nearest, said->range,
                   said->overload, said->refusal, said->scaling, said->caveat};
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
