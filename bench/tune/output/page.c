#include "bench/tune/output/phrases.h"
#include "bench/tune/output/sentences.h"
#include "bench/tune/output/show.h"
#include "bench/tune/snippets/snippets.h"
#include "plots/selection.h"
#include "plots/verdict.h"
#include "plots/words/words.h"

static char *headroom_of(const tune_job *job) {
    const tune_question *question = &job->question;
    if (question->workload.load == LOAD_FLOOD)
        return NULL;
    if (question->load == 1)
        return g_strdup_printf("This is for %s, with no headroom.", load_in_words(job, 1).text);
    short_text slower =
        short_format(", with tasks that wait %s longer", share_of(question->slowdown - 1).text);
    return g_strdup_printf("Your load is %s. With %s headroom, the pool must carry %s%s.",
                           load_in_words(job, 1).text, share_of(question->load - 1).text,
                           load_in_words(job, question->load).text,
                           question->slowdown > 1 ? slower.text : "");
}

static void add_assumptions(const tune_job *job, sweep_manifest *manifest) {
    g_autoptr(GArray) points = index_list_new();
    for (unsigned point = 0; point < manifest->points->len; point++)
        list_add(points, point);
    g_autofree char *tasks = sentence_on_tasks(manifest, points);
    g_autofree char *load = sentence_on_load(manifest, points);
    verdict_add(manifest, PART_ASSUMPTION, *tasks ? tasks : NULL);
    verdict_add(manifest, PART_ASSUMPTION, *load ? load : NULL);
    double cpus = job->given.values[SETTING_CPUS] ? settings_number(&job->given, SETTING_CPUS)
                                                  : job->shared->host->usable_cpus;
    verdict_add(
        manifest, PART_ASSUMPTION,
        short_format("The service has %s CPU%s to itself.", figure(cpus).text, plural(cpus)).text);
}

void answer_page(const tune_job *job, const tune_answer *answer, const tune_evidence *tabled,
                 sweep_manifest *manifest) {
    g_auto(answer_sentences) said = sentences_for(job, answer);
    g_autoptr(GPtrArray) sentences = sentences_in_order(&said);
    g_autofree char *headroom = headroom_of(job);
    bool advises = answer_is_feasible(answer);
    verdict_begin(manifest,
                  answer->kind == ANSWER_CONFIRMED ? TONE_GOOD
                  : advises                        ? TONE_DOUBTFUL
                                                   : TONE_BAD,
                  said.headline);
    add_assumptions(job, manifest);
    for (unsigned i = 1; i < sentences->len; i++) {
        const char *one = sentences->pdata[i];
        verdict_add(manifest,
                    one == said.caveat               ? PART_ASSUMPTION
                    : one == said.status || !advises ? PART_SUPPORT
                                                     : PART_REASON,
                    one);
    }
    verdict_add(manifest, PART_SUPPORT, headroom);
    g_autoptr(GPtrArray) warnings = job->findings ? log_warnings(job->findings) : NULL;
    for (unsigned i = 0; warnings && i < warnings->len; i++)
        verdict_add(manifest, PART_WARNING, warnings->pdata[i]);

    g_autoptr(columns) evidence =
        evidence_table(job, tabled, tabled && tabled->twins != answer->shown->twins);
    g_autoptr(columns) incident = incident_table(job, answer);
    g_autoptr(columns) current = current_table(job, answer);
    verdict_add_table(manifest, advises ? "The advised pool" : "The marked pool", evidence);
    verdict_add_table(manifest, "Through the incident", incident);
    verdict_add_table(manifest, "Against your current pool", current);
    if (advises)
        snippets_put_page(manifest, job, &answer->shown->twin);
}
