/* The page of `check`. Its figures come from runs on both sides of each limit. */
#include "bench/check/show.h"
#include "bench/sweep/collection.h"
#include "bench/sweep/figure_words.h"
#include "plots/commands.h"
#include "plots/selection.h"
#include "plots/verdict.h"
#include "plots/words/words.h"
#include "results/formats/shell.h"

#include <math.h>

/* Runs along one kind of stress, around a limit. */
typedef struct {
    stress_kind kind;
    stress_limit limit;
    const char *mark; /* of the limit */
    bool through_incident;
} series;

static const char *case_of(const series *self) {
    static const char *const names[2][STRESS_KINDS] = {
        {"load", "slowdown"}, {"load with the incident", "slowdown with the incident"}};
    return names[self->through_incident][self->kind];
}

/* Takes the run, which may be NULL. */
static void add_point(point_collection *points, probe *run, const char *case_name,
                      const char *mark) {
    if (!run)
        return;
    collection_add_point(points, &run->planned, case_name, mark);
    collection_add_record(points, g_steal_pointer(&run->record));
    probe_free(run);
}

static void add_stress(const checked_service *service, const series *self, double times,
                       const char *mark, point_collection *points) {
    stress under = stress_of(self->kind, times);
    probe *run = (self->through_incident ? probe_incident : probe_steady)(service, under, NULL);
    if (run && self->kind == STRESS_SLOWDOWN && !run->planned.point.values[SETTING_SLOWDOWN])
        settings_give(&run->planned.point, SETTING_SLOWDOWN, value_of_number(SETTING_SLOWDOWN, 1));
    add_point(points, run, case_of(self), mark);
}

static void add_stresses(const checked_service *service, const series *self,
                         point_collection *points) {
    static const double shares[] = {0.25, 0.5, 0.7, 0.8, 0.9, 1, 1.05, 1.15};
    const stress_limit *limit = &self->limit;
    bool is_found = limit->modelled > 0 && limit->kind != LIMIT_NOT_REACHED;
    double edge = is_found ? limit->modelled : 1, last = 0;
    for (size_t i = 0; i <= G_N_ELEMENTS(shares); i++) {
        double times = i < G_N_ELEMENTS(shares)
                           ? probe_playable(service, self->kind,
                                            probe_rounded(service, self->kind, edge * shares[i]))
                           : INFINITY;
        if (last < 1 && times >= 1) {
            add_stress(service, self, 1, "yours", points);
            last = 1;
        }
        if (times <= last || isinf(times))
            continue;
        bool is_limit = limit->kind == LIMIT_FOUND && is_found && shares[i] == 1;
        add_stress(service, self, times, is_limit ? self->mark : NULL, points);
        last = times;
    }
}

static void name_figures(const checked_service *service, const series *self, GPtrArray *figures) {
    const scenario *asked = &service->asked;
    g_autofree char *along = g_strdup_printf(
        "x=%s case='%s'", self->kind == STRESS_LOAD ? figure_load_axis(&asked->load) : "slowdown",
        case_of(self));
    const char *failed = metric_table[METRIC_FAILED_SHARE].alias;
    if (self->through_incident) {
        lines_add(figures, "lines y=%s %s title='Requests that fail in a run through the incident'",
                  failed, along);
        return;
    }
    if (asked->target_count == 0)
        lines_add(figures, "lines y=p99 %s", along);
    for (unsigned i = 0; i < MIN(asked->target_count, MOST_DRAWN_TARGETS); i++) {
        g_autofree char *aim = figure_aim(&asked->targets[i]);
        lines_add(figures, "lines %s %s", aim, along);
    }
    if (self->kind == STRESS_LOAD)
        lines_add(figures, "lines y=%s %s", failed, along);
}

/* Steady runs show nothing at a limit that the incident sets, so each gets a series around its own
 * limit. */
static GArray *choose_series(const checked_service *service, const check_answer *answer) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(series));
    stress_kind kinds = service_blocks(service) ? STRESS_KINDS : STRESS_SLOWDOWN;
    for (stress_kind kind = 0; kind < kinds; kind++) {
        series one = {kind, answer->limits[kind], "limit", false};
        one.through_incident = one.limit.by_incident && one.limit.kind == LIMIT_FOUND;
        g_array_append_val(all, one);
        if (!one.through_incident)
            continue;
        one = (series){kind, check_steady_limit(service, answer, kind), "limit with no incident",
                       false};
        g_array_append_val(all, one);
    }
    return all;
}

static void add_all(sweep_manifest *manifest, verdict_part part, const GPtrArray *sentences) {
    for (unsigned i = 0; i < sentences->len; i++)
        verdict_add(manifest, part, sentences->pdata[i]);
}

/* From the settings as given, since each run leaves out the incident or chooses its own length. */
static char *command_to_check(const checked_service *service) {
    planned_point given = {.point = service->point, .scenario = service->asked, .same_as = -1};
    settings_give(&given.point, SETTING_SIMULATE, NULL);
    g_auto(point_collection) one = collection_new(service->shared, service->flags, &service->whole);
    collection_add_point(&one, &given, NULL, NULL);
    g_autoptr(dataset) data = collection_finish(&one);
    GString *line = g_string_new("poolbench check");
    command_append_settings(line, data->manifest, 0);
    for (unsigned i = 0; i < service->asked.target_count; i++) {
        shell_append_word(line, "--slo");
        shell_append_word(line, service->asked.targets[i].text);
    }
    return g_string_free(line, FALSE);
}

static void add_words(const checked_service *service, const check_answer *answer,
                      const check_words *words, sweep_manifest *manifest) {
    g_autoptr(GPtrArray) of_log =
        service->findings ? log_warnings(service->findings) : g_ptr_array_new();
    verdict_begin(manifest,
                  !answer->ok                            ? TONE_BAD
                  : words->doubts->len + of_log->len > 0 ? TONE_DOUBTFUL
                                                         : TONE_GOOD,
                  words->headline);
    add_all(manifest, PART_SUPPORT, words->findings);
    verdict_add(manifest, PART_SUPPORT, words->method);
    add_all(manifest, PART_WARNING, words->doubts);
    add_all(manifest, PART_WARNING, of_log);
    verdict_add_table(manifest, "Targets", words->targets);
    g_autoptr(GArray) own = index_list_new();
    for (unsigned i = 0; i < manifest->points->len && own->len == 0; i++)
        if (g_strcmp0(manifest_point_at(manifest, i)->mark, "yours") == 0)
            list_add(own, i);
    g_autofree char *command = command_to_check(service);
    verdict_add_snippet(manifest, "The settings that were checked", command);
    g_autofree char *described = sentences_on_case(manifest, own);
    verdict_add(manifest, PART_ASSUMPTION, described);
    add_all(manifest, PART_ASSUMPTION, words->assumptions);
}

dataset *check_page(const checked_service *service, const check_answer *answer,
                    const check_words *words) {
    g_auto(point_collection) points =
        collection_new(service->shared, service->flags, &service->whole);
    g_autoptr(GArray) all = choose_series(service, answer);
    for (unsigned i = 0; i < all->len; i++)
        add_stresses(service, &g_array_index(all, series, i), &points);
    if (answer->incident)
        add_point(&points, probe_incident(service, stress_of(STRESS_LOAD, 1), NULL), "incident",
                  NULL);
    dataset *data = collection_finish(&points);
    GPtrArray *figures = data->manifest->figures;
    if (figures->len == 0) {
        for (unsigned i = 0; i < all->len; i++)
            name_figures(service, &g_array_index(all, series, i), figures);
        if (answer->incident)
            g_ptr_array_insert(figures, answer->incident->judged.misses ? 0 : -1,
                               g_strdup("timeline y=backlog case=incident"));
    }
    add_words(service, answer, words, data->manifest);
    return data;
}
