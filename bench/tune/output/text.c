#include "bench/tune/current.h"
#include "bench/tune/output/sentences.h"
#include "bench/tune/output/show.h"
#include "bench/tune/snippets/snippets.h"
#include "results/formats/columns.h"

static void put_row(columns *table, const tune_evidence *shown, metric_id metric) {
    const metric_info *info = &metric_table[metric];
    columns_left(table, info->label);
    columns_right(table, quantity(records_median(shown->twins, metric), info->unit).text);
    if (shown->runs->len > 0)
        columns_right(table, quantity(records_median(shown->runs, metric), info->unit).text);
    columns_end_row(table);
}

columns *evidence_table(const tune_job *job, const tune_evidence *shown) {
    if (!shown)
        return NULL;
    bool timed = job->question.workload.load != LOAD_FLOOD;
    bool has_headroom = shown->load == job->question.load && shown->load > 1;
    short_text headroom =
        short_format(" (with %s headroom)", quantity_round(shown->load - 1, "share").text);
    columns *table = columns_new();
    columns_left(table, short_format("%s %s%s%s", timed ? "At" : "In",
                                     load_in_words(job, shown->load).text,
                                     has_headroom ? headroom.text : "",
                                     job_plays_stretch(job) ? ", hardest stretch" : "")
                            .text);
    columns_right(table, shown->runs->len ? "predicted" : "simulated");
    if (shown->runs->len > 0)
        columns_right(table, "measured");
    columns_end_row(table);
    if (timed) {
        put_row(table, shown, job->metric);
        put_row(table, shown,
                job->metric == METRIC_LATENCY_P50 ? METRIC_LATENCY_P99 : METRIC_LATENCY_P50);
        put_row(table, shown, METRIC_LOST_SHARE);
    }
    /* An open loop that loses nothing finishes what arrives. */
    if (job->question.limit_ns == 0 || job->question.workload.load == LOAD_CLIENTS)
        put_row(table, shown, METRIC_THROUGHPUT);
    return table;
}

static short_text outcome_of(const tune_job *job, tune_prediction prediction) {
    if (job->question.limit_ns == 0)
        return quantity(prediction.throughput_per_s, "/s");
    short_text latency = quantity(prediction.latency_ns, "ns");
    if (prediction.lost_share > 0)
        return short_format("%s, %s refused", latency.text,
                            quantity_round(prediction.lost_share, "share").text);
    return prediction.overloaded ? short_format("grows without end") : latency;
}

static void put_pair(columns *table, const char *label, const char *current, const char *advised) {
    columns_left(table, label);
    columns_right(table, current);
    if (advised)
        columns_right(table, advised);
    columns_end_row(table);
}

columns *current_table(const tune_job *job, const tune_answer *answer) {
    static const setting_id sizes[] = {SETTING_CORE, SETTING_MAX, SETTING_CAPACITY};
    tune_comparison both;
    if (!compare_with_current(job, answer, &both))
        return NULL;
    bool advises = answer_is_feasible(answer);
    columns *table = columns_new();
    put_pair(table, "Simulated", "current", advises ? "advised" : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (both.current.point.values[sizes[i]])
            put_pair(table, setting_table[sizes[i]].name,
                     settings_text(&both.current.point, sizes[i]),
                     settings_text(&both.advised.point, sizes[i]));
    const char *figure =
        job->question.limit_ns > 0 ? metric_table[job->metric].label : "throughput";
    put_pair(table, short_format("%s at your load", figure).text,
             outcome_of(job, both.current.usual).text,
             advises ? outcome_of(job, both.advised.usual).text : NULL);
    if (answer->has_doubled)
        put_pair(table, "at twice your load", outcome_of(job, both.current.doubled).text,
                 outcome_of(job, both.advised.doubled).text);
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
    put_table(out, evidence_table(job, answer->shown));
    put_table(out, current_table(job, answer));
    if (!answer_is_feasible(answer))
        return g_string_free(out, FALSE);
    g_string_append_c(out, '\n');
    for (unsigned i = before_table; i < sentences->len; i++)
        paragraph_append(out, g_ptr_array_index(sentences, i));
    g_string_append_c(out, '\n');
    snippets_put_text(out, &answer->shown->twin, job->shared->host);
    return g_string_free(out, FALSE);
}
