#include "bench/tune/output/sentences.h"
#include "bench/tune/output/show.h"
#include "bench/tune/snippets/snippets.h"
#include "results/formats/columns.h"

enum { WIDTH = 100 };

static void put_wrapped(GString *out, const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    long column = 0;
    for (char **word = words; *word; word++) {
        long width = g_utf8_strlen(*word, -1);
        bool breaks = column + 1 + width > WIDTH;
        if (column > 0)
            g_string_append_c(out, breaks ? '\n' : ' ');
        column = breaks || column == 0 ? width : column + 1 + width;
        g_string_append(out, *word);
    }
    g_string_append_c(out, '\n');
}

static void put_row(columns *table, const tune_evidence *shown, metric_id metric) {
    const metric_info *info = &metric_table[metric];
    columns_left(table, info->label);
    columns_right(table, quantity(records_median(shown->twins, metric), info->unit).text);
    if (shown->runs->len > 0)
        columns_right(table, quantity(records_median(shown->runs, metric), info->unit).text);
    columns_end_row(table);
}

static void put_table(GString *out, const tune_job *job, const tune_evidence *shown) {
    bool timed = job->question.workload.load != LOAD_FLOOD;
    bool has_headroom = shown->load == job->question.load && shown->load > 1;
    short_text headroom =
        short_format(" (with %s headroom)", quantity_round(shown->load - 1, "share").text);
    g_autoptr(columns) table = columns_new();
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
    g_string_append_c(out, '\n');
    columns_append_to(table, out);
}

char *answer_text(const tune_job *job, const tune_answer *answer) {
    g_auto(answer_sentences) said = sentences_for(job, answer);
    g_autoptr(GPtrArray) sentences = sentences_in_order(&said);
    GString *out = g_string_new(NULL);
    unsigned before_table = answer_is_feasible(answer) ? 2 : sentences->len;
    for (unsigned i = 0; i < before_table; i++)
        put_wrapped(out, g_ptr_array_index(sentences, i));
    if (answer->shown)
        put_table(out, job, answer->shown);
    if (!answer_is_feasible(answer))
        return g_string_free(out, FALSE);
    g_string_append_c(out, '\n');
    for (unsigned i = before_table; i < sentences->len; i++)
        put_wrapped(out, g_ptr_array_index(sentences, i));
    g_string_append_c(out, '\n');
    snippets_put_text(out, &answer->shown->twin, job->shared->host);
    return g_string_free(out, FALSE);
}
