/* Which statements answer the sweep's question, and which follow. */
#include "plots/findings/findings.h"

#include "plots/findings/study.h"
#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

enum { MOST_IN_ANSWER = 5, MOST_OTHER_CONTRASTS = 6, MOST_DETAILS = 3 };

/* The findings so far. The lists hold statements. */
typedef struct {
    const dataset *data;
    const GPtrArray *charts;
    char *question;
    unsigned figure;
    GArray *answer, *others, *details;
} draft;

static const statement *statement_at(const GArray *statements, unsigned i) {
    return &g_array_index(statements, statement, i);
}

static void add_copy(GArray *statements, statement said) {
    said.text = g_strdup(said.text);
    said.brief = g_strdup(said.brief);
    g_array_append_val(statements, said);
}

static void add_copies(GArray *statements, const GArray *more) {
    for (unsigned i = 0; i < more->len; i++)
        add_copy(statements, *statement_at(more, i));
}

static const chart *chart_at(const draft *self, unsigned i) {
    return self->charts->pdata[i];
}

/* The setting's ratio figure, or else the first that draws the metric for these points. */
static unsigned figure_for(const draft *self, const GArray *points, int setting, metric_id metric) {
    int found = -1;
    for (unsigned i = 0; i < self->charts->len; i++) {
        const chart *figure = chart_at(self, i);
        if (figure->y != metric || !lists_meet(points, figure->points))
            continue;
        if (figure->spec->kind->has_baseline && list_has(figure->series_settings, setting))
            return i;
        found = found < 0 ? (int)i : found;
    }
    return MAX(found, 0);
}

/* ---- Studies ---- */

/* "CAS counts ran twice as fast" is plainer than its inverse, if no figure has chosen a side. */
static GArray *statements_of(study *self) {
    GArray *statements = study_statements(self);
    g_autoptr(GArray) levels = levels_among(self->data->manifest, self->points, self->setting);
    const manifest_setting *setting = setting_of(self);
    if (self->figure || levels->len != 2 || setting_is_numeric(setting) ||
        is_simulation_switch(setting) || statements->len == 0 ||
        !statement_at(statements, 0)->is_worse)
        return statements;
    g_array_unref(statements);
    GArray *other = list_without(levels, self->baseline);
    g_array_unref(self->baseline);
    self->baseline = other;
    return study_statements(self);
}

typedef enum { ANSWERS_NOT, ANSWERS_IF_CLEAR, ANSWERS } relevance;

/* Whether a script's first figure draws the study's setting, other than as its load. */
static bool is_in_first_figure(const draft *self, const study *one) {
    static const char *const loads[] = {"rate", "clients", "log-speed", NULL};
    if (self->charts->len == 0 || self->data->manifest->figures->len == 0)
        return false;
    const chart *figure = chart_at(self, 0);
    return figure->spec->kind->layout == ALONG_SETTING && lists_meet(figure->points, one->points) &&
           !g_strv_contains(loads, setting_of(one)->name) &&
           (figure->x == (int)one->setting || list_has(figure->series_settings, one->setting));
}

/* The answer makes the first study's comparison everywhere, and leaves no case without a word.
 * A suite of cases is an answer by itself. */
static relevance relevance_of(const draft *self, const study *one, const GPtrArray *answering) {
    if (answering->len == 0)
        return ANSWERS;
    const study *first = answering->pdata[0];
    if (one->setting == first->setting && one->figure == first->figure)
        return ANSWERS;
    g_autoptr(GPtrArray) cases = split_by_case(self->data->manifest, first->points);
    if (cases->len > 1 || is_simulation_switch(setting_of(one)))
        return ANSWERS_NOT;
    bool is_covered = false;
    for (unsigned i = 0; i < answering->len; i++)
        is_covered |= lists_meet(one->points, ((study *)answering->pdata[i])->points);
    if (one->setting == first->setting || !is_covered)
        return ANSWERS;
    bool is_aside = first->figure && setting_is_numeric(setting_of(one));
    return is_in_first_figure(self, one) && !is_aside ? ANSWERS_IF_CLEAR : ANSWERS_NOT;
}

static char *question_of(const GPtrArray *answering) {
    g_autoptr(GArray) settings = index_list_new();
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < answering->len; i++) {
        const study *one = answering->pdata[i];
        if (!list_has(settings, one->setting))
            g_ptr_array_add(labels, label_in_sentence(setting_of(one)));
        list_add(settings, one->setting);
    }
    if (labels->len == 1)
        return study_question(answering->pdata[0]);
    g_autofree char *all = words_joined(labels, "and");
    return g_strdup_printf("What is the effect of %s?", all);
}

/* With who wins, where there are several rivals, and then with what is clear. */
static void answer_with(draft *self, const GPtrArray *answering, const GArray *statements) {
    const study *first = answering->pdata[0];
    metric_id metric = statement_at(statements, 0)->metric;
    g_autoptr(GArray) sound = sound_points(self->data);
    g_free(self->question);
    self->question = question_of(answering);
    self->figure = figure_for(self, first->points, (int)first->setting, metric);
    tell_leader(self->answer, self->data, first->figure ? first->figure->points : sound,
                first->setting, metric);
    g_autoptr(GArray) rest = statements_new();
    unsigned told = 0;
    for (int clear = 1; clear >= 0; clear--)
        for (unsigned i = 0; i < statements->len; i++)
            if (clear == (statement_at(statements, i)->weight > 0))
                add_copy(told++ < MOST_IN_ANSWER ? self->answer : rest,
                         *statement_at(statements, i));
    add_copies(rest, self->others);
    g_array_unref(self->others);
    self->others = g_steal_pointer(&rest);
}

static void tell_studies(draft *self, bool may_answer) {
    g_autoptr(GPtrArray) studies = studies_of(self->data, self->charts);
    g_autoptr(GPtrArray) answering = g_ptr_array_new();
    g_autoptr(GArray) answers = statements_new();
    for (unsigned s = 0; s < studies->len; s++) {
        study *one = studies->pdata[s];
        relevance role = may_answer && answers->len < 2 * MOST_IN_ANSWER
                             ? relevance_of(self, one, answering)
                             : ANSWERS_NOT;
        if (role == ANSWERS_NOT && self->others->len >= MOST_OTHER_CONTRASTS)
            continue;
        g_autoptr(GArray) statements = statements_of(one);
        unsigned before = answers->len;
        for (unsigned i = 0; i < statements->len; i++) {
            const statement *said = statement_at(statements, i);
            bool is_wanted = role == ANSWERS || (role == ANSWERS_IF_CLEAR && said->weight > 0);
            add_copy(!said->is_first ? self->details : is_wanted ? answers : self->others, *said);
        }
        if (answers->len > before)
            g_ptr_array_add(answering, one);
    }
    if (answers->len > 0)
        answer_with(self, answering, answers);
}

/* ---- The whole ---- */

/* A ranking knows nothing of points that gave no numbers, and sums up a large grid too roughly. */
static bool stands_for_outcomes(const dataset *data) {
    enum { MOST_POINTS_A_CASE = 3 };
    g_autoptr(GArray) sound = sound_points(data);
    g_autoptr(GPtrArray) cases = split_by_case(data->manifest, sound);
    return !some_point_deadlocked(data) && sound->len <= MOST_POINTS_A_CASE * cases->len;
}

/* Outcomes come first, unless a few statements can say which case wins. Returns whether the cases
 * are ranked in the answer. */
static bool tell_outcomes_and_cases(draft *self, bool asks_ratio) {
    g_autoptr(GArray) outcomes = statements_new();
    g_autoptr(GArray) ranking = statements_new();
    g_autoptr(GArray) ties = statements_new();
    self->question = g_strdup(tell_outcomes(outcomes, self->data));
    metric_id metric = tell_ranking(ranking, ties, self->data, self->charts);
    bool ranks = metric != METRIC_COUNT && !asks_ratio &&
                 (outcomes->len == 0 || stands_for_outcomes(self->data));
    add_copies(ranks ? self->answer : self->details, ranking);
    add_copies(ranks ? self->others : self->details, ties);
    add_copies(self->answer, outcomes);
    if (ranks) {
        g_autoptr(GArray) sound = sound_points(self->data);
        g_free(self->question);
        self->question = g_strdup("Which case does best?");
        self->figure = figure_for(self, sound, -1, metric);
    }
    return ranks;
}

static GPtrArray *texts_of(const GArray *statements, wording length) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < statements->len; i++) {
        const statement *said = statement_at(statements, i);
        g_ptr_array_add(texts, g_strdup(length == IN_FULL ? said->text : said->brief));
    }
    return texts;
}

sweep_findings *findings_new(const dataset *data, const GPtrArray *charts) {
    draft self = {data, charts, NULL, 0, statements_new(), statements_new(), statements_new()};
    bool asks_ratio = charts->len > 0 && chart_at(&self, 0)->spec->kind->has_baseline;
    bool ranks = tell_outcomes_and_cases(&self, asks_ratio);
    tell_studies(&self, asks_ratio || self.answer->len == 0);

    g_autoptr(GArray) overloads = statements_new();
    g_autoptr(GArray) bests = statements_new();
    tell_scopes(overloads, bests, data);
    if (!ranks)
        add_copies(self.answer->len > 0 ? self.others : self.answer, bests);
    add_copies(ranks ? self.others : self.answer, overloads);
    for (unsigned i = 0; i < MIN(self.details->len, MOST_DETAILS); i++)
        add_copy(self.others, *statement_at(self.details, i));
    if (self.answer->len == 0)
        add_plain(self.answer,
                  g_strdup("There is nothing to compare; the table has what was measured."));

    const char *title = data->manifest->title;
    const char *question = title && g_str_has_suffix(title, "?") ? title : self.question;
    sweep_findings *findings = g_new(sweep_findings, 1);
    *findings = (sweep_findings){printable_text(question ? question : "What was measured?"),
                                 texts_of(self.answer, IN_FULL), texts_of(self.answer, IN_BRIEF),
                                 texts_of(self.others, IN_FULL), self.figure};
    g_free(self.question);
    g_array_unref(self.answer);
    g_array_unref(self.others);
    g_array_unref(self.details);
    return findings;
}

void findings_free(sweep_findings *findings) {
    g_free(findings->question);
    g_ptr_array_unref(findings->answer);
    g_ptr_array_unref(findings->brief);
    g_ptr_array_unref(findings->others);
    g_free(findings);
}
