#include "bench/settings/parts.h"
#include "bench/tune/current.h"
#include "bench/tune/output/phrases.h"
#include "bench/tune/output/sentences.h"
#include "bench/tune/output/show.h"
#include "bench/tune/snippets/snippets.h"
#include "results/formats/columns.h"

static void put_labelled_row(columns *table, const tune_evidence *shown, const char *label,
                             part_metric wanted) {
    const char *unit = metric_table[wanted.metric].unit;
    columns_left(table, label);
    columns_right(table, quantity(records_part_median(shown->twins, wanted), unit).text);
    if (shown->runs->len > 0)
        columns_right(table, quantity(records_part_median(shown->runs, wanted), unit).text);
    columns_end_row(table);
}

static void put_row(columns *table, const tune_evidence *shown, metric_id metric) {
    put_labelled_row(table, shown, metric_table[metric].label, (part_metric){.metric = metric});
}

static columns *table_under(const char *heading, const tune_evidence *shown, bool is_long_run) {
    columns *table = columns_new();
    columns_left(table, heading);
    columns_right(table, is_long_run        ? "simulated long run"
                         : shown->runs->len ? "predicted"
                                            : "simulated");
    if (shown->runs->len > 0)
        columns_right(table, "measured");
    columns_end_row(table);
    return table;
}

static void put_latencies(columns *table, const tune_question *question,
                          const tune_evidence *shown) {
    const scenario_target *targets = question->targets;
    for (unsigned i = 0; i < question->target_count; i++)
        put_labelled_row(table, shown, target_label(&targets[i]), target_metric(&targets[i]));
    if (question->target_count == 1)
        put_row(table, shown,
                targets->metric == METRIC_LATENCY_P50 ? METRIC_LATENCY_P99 : METRIC_LATENCY_P50);
    put_row(table, shown,
            question_has_failures(question) ? METRIC_FAILED_SHARE : METRIC_LOST_SHARE);
}

/* `second` may be NULL. */
static void put_pair(columns *table, const char *label, const char *first, const char *second) {
    columns_left(table, label);
    columns_right(table, first);
    if (second)
        columns_right(table, second);
    columns_end_row(table);
}

/* Shares of runs of different lengths cannot be compared. */
static short_text failures_of(double requests, double share, const incident_run *run) {
    if (isnan(requests))
        return short_format("deadlocks");
    if (requests < 0.5)
        return short_format("none");
    return run->whole ? short_format("%.0f (%s)", requests, share_of(share).text)
                      : short_format("%.0f", requests);
}

columns *incident_table(const tune_job *job, const tune_answer *answer) {
    if (!answer->through)
        return NULL;
    const GPtrArray *runs = answer->through->runs;
    const incident_run *run = &answer->through_run;
    const incident_spec *incident = &job->question.incident;
    const incident_cost *cost = &answer->cost;
    bool ran = runs->len > 0;
    columns *table = columns_new();
    put_pair(table, short_format("Through %s", incident_in_words(incident).text).text, "simulated",
             ran ? "measured" : NULL);
    if (run->incident.for_ns < incident->for_ns)
        put_pair(table, "the incident lasts", time_of((double)incident->for_ns).text,
                 time_of((double)run->incident.for_ns).text);
    double share = records_median(runs, METRIC_FAILED_SHARE);
    short_text measured = failures_of(share * records_median(runs, METRIC_REQUESTS), share, run);
    put_pair(table, "requests that fail",
             failures_of(cost->failed_requests, cost->failed_share, run).text,
             ran ? measured.text : NULL);
    put_pair(table, "recovers", recovery_in_words(cost->recovery_ns).text,
             ran ? recovery_in_words(records_median(runs, METRIC_RECOVERY)).text : NULL);
    return table;
}

columns *evidence_table(const tune_job *job, const tune_evidence *shown, bool is_long_run) {
    if (!shown)
        return NULL;
    bool timed = job->question.workload.load != LOAD_FLOOD;
    bool has_headroom = shown->load == job->question.load && shown->load > 1;
    short_text headroom =
        short_format(" (with %s headroom)", quantity_round(shown->load - 1, "share").text);
    short_text heading = short_format(
        "%s %s%s%s", timed ? "At" : "In", load_in_words(job, shown->load).text,
        has_headroom ? headroom.text : "", job_plays_stretch(job) ? ", hardest stretch" : "");
    columns *table = table_under(heading.text, shown, is_long_run);
    if (timed)
        put_latencies(table, &job->question, shown);
    /* An open loop that loses nothing finishes what arrives. */
    if (!question_has_target(&job->question) || job->question.workload.load == LOAD_CLIENTS)
        put_row(table, shown, METRIC_THROUGHPUT);
    return table;
}

static short_text failing_of(const tune_job *job, const tune_prediction *prediction) {
    const verdict_figures *figures = &prediction->figures;
    bool only_refused = job->question.workload.callers.timeout_ns == 0 && figures->lost_share > 0;
    return short_format("%s %s", share_of(figures->failed_share).text,
                        only_refused ? "refused" : "fail");
}

/* The failures are of all requests, so they do not stand beside one of several targets. */
static short_text outcome_of(const tune_job *job, const tune_prediction *prediction,
                             unsigned target) {
    const verdict_figures *figures = &prediction->figures;
    if (!question_has_target(&job->question))
        return quantity(prediction->throughput_per_s, "/s");
    if (figures->deadlocked)
        return short_format("deadlocks");
    short_text latency = quantity(figures->latency_ns[target], "ns");
    bool grows = figures->overloaded && figures->lost_share <= VERDICT_MOST_FAILED;
    if (figures->failed_share == 0)
        return grows ? short_format("grows without end") : latency;
    return job->question.target_count > 1
               ? latency
               : short_format("%s, %s", latency.text, failing_of(job, prediction).text);
}

static short_text cost_of(incident_cost cost) {
    if (cost.deadlocked)
        return short_format("deadlocks");
    return short_format("%s fail, %s", share_of(cost.failed_share).text,
                        isfinite(cost.recovery_ns) ? "recovers" : "never recovers");
}

static void put_sizes(columns *table, const tune_job *job, const tune_comparison *both,
                      unsigned pool, bool advises) {
    static const setting_id sizes[] = {SETTING_CORE, SETTING_MAX, SETTING_CAPACITY};
    settings current = settings_of_pool(&both->current.point, pool);
    settings advised = settings_of_pool(&both->advised.point, pool);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !job->question.bounds[pool].as_given; i++) {
        const char *size = settings_text(&advised, sizes[i]);
        if (current.values[sizes[i]])
            put_pair(table, settings_pool_key(&job->given, pool, sizes[i]),
                     settings_text(&current, sizes[i]), advises && !size ? "0" : size);
    }
}

/* `advised` may be NULL. */
static void put_outcomes(columns *table, const tune_job *job, const char *at_load,
                         const tune_prediction *current, const tune_prediction *advised) {
    const tune_question *question = &job->question;
    for (unsigned i = 0; i < question->target_count; i++) {
        g_autofree char *label = g_strjoin(
            " ", question_has_target(question) ? target_label(&question->targets[i]) : "throughput",
            at_load, NULL);
        put_pair(table, label, outcome_of(job, current, i).text,
                 advised ? outcome_of(job, advised, i).text : NULL);
    }
    if (question->target_count > 1 &&
        (current->figures.failed_share > 0 || (advised && advised->figures.failed_share > 0)))
        put_pair(table, short_format("requests %s", at_load).text, failing_of(job, current).text,
                 advised ? failing_of(job, advised).text : NULL);
}

columns *current_table(const tune_job *job, const tune_answer *answer) {
    const tune_question *question = &job->question;
    tune_comparison both;
    if (!compare_with_current(job, answer, &both))
        return NULL;
    bool advises = answer_is_feasible(answer);
    columns *table = columns_new();
    put_pair(table, "Simulated", "current", advises ? "advised" : NULL);
    for (unsigned i = 0; i < question->pool_count; i++)
        if (both.is_known[i])
            put_sizes(table, job, &both, i, advises);
    put_outcomes(table, job, "at your load", &both.current.usual,
                 advises ? &both.advised.usual : NULL);
    if (answer->has_doubled)
        put_outcomes(table, job, "at twice your load", &both.current.doubled,
                     &both.advised.doubled);
    if (question_has_incident(question))
        put_pair(table,
                 question->load > 1 ? "through the incident, with headroom"
                                    : "through the incident",
                 cost_of(both.current_incident).text, advises ? cost_of(answer->cost).text : NULL);
    return table;
}

/* Takes the table, which may be NULL. */
static void put_table(GString *out, columns *table) {
    if (!table)
        return;
    g_string_append_c(out, '\n');
    columns_append_to(table, out);
    columns_free(table);
}

char *answer_text(const tune_job *job, const tune_answer *answer) {
    g_auto(answer_sentences) said = sentences_for(job, answer);
    g_autoptr(GPtrArray) sentences = sentences_in_order(&said);
    GString *out = g_string_new(NULL);
    unsigned before_table = answer_is_feasible(answer) ? 2 : sentences->len;
    for (unsigned i = 0; i < before_table; i++)
        paragraph_append(out, g_ptr_array_index(sentences, i));
    put_table(out, evidence_table(job, answer->shown, false));
    put_table(out, incident_table(job, answer));
    put_table(out, current_table(job, answer));
    if (!answer_is_feasible(answer))
        return g_string_free(out, FALSE);
    g_string_append_c(out, '\n');
    for (unsigned i = before_table; i < sentences->len; i++)
        paragraph_append(out, g_ptr_array_index(sentences, i));
    g_string_append_c(out, '\n');
    snippets_put_text(out, job, &answer->shown->twin);
    return g_string_free(out, FALSE);
}
