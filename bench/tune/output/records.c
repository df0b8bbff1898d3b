#include "bench/tune/output/records.h"

#include "bench/pools/simulator.h"
#include "bench/settings/parts.h"
#include "bench/support/bounds.h"
#include "bench/sweep/collection.h"
#include "bench/sweep/figure_words.h"
#include "bench/tune/output/claims.h"
#include "bench/tune/output/show.h"

#include <math.h>

/* The cases, which the page's table shows. */
#define CANDIDATES "candidates"
#define SIZES "nearby sizes"
#define LOADS "other loads"
#define INCIDENT "incident"

/* By number, since a figure's spec cannot quote every name. */
static short_text sizes_case(const tune_question *question, unsigned pool) {
    return question->pool_count == 1 ? short_format(SIZES)
                                     : short_format(SIZES " of pool %u", pool + 1);
}

static void add_copies(point_collection *self, const planned_point *point, const char *name,
                       const char *mark, const GPtrArray *records) {
    if (records->len > 0)
        collection_add_point(self, point, name, mark);
    for (unsigned i = 0; i < records->len; i++) {
        json_auto_t *json = record_to_json(g_ptr_array_index(records, i));
        collection_add_record(self, record_from_json(json, NULL));
    }
}

dataset *records_of_point(const tune_job *job, const planned_point *point,
                          const GPtrArray *records) {
    g_auto(point_collection) one = collection_new(job->shared, job->flags, &job->whole);
    add_copies(&one, point, NULL, NULL, records);
    return collection_finish(&one);
}

/* A long run, as the search makes them, on the model as the real runs left it. A full one has the
 * search's own tasks. */
static trial_record *long_run(const tune_job *job, const tune_pools *pools, double load, bool rough,
                              planned_point *point, GError **error) {
    tune_job whole_log = *job;
    whole_log.question.log_replayed.count = 0;
    whole_log.question.rough = rough;
    g_auto(scaled_workload) run;
    predict_long_workload(&whole_log.question, pools, load, &run);
    whole_log.run_ns = (double)run.spec.duration_ns;
    whole_log.warmup_ns = (double)run.spec.warmup_ns;
    if (!job_point(&whole_log, (point_order){pools, load, 0, NULL}, true, point, error))
        return NULL;
    trial_record *record = record_new();
    if (rough)
        run.spec.seed = scenario_workload(&point->scenario, 0).seed;
    model_record(&run.spec, pools->of, &whole_log.question.host, record);
    return record;
}

/* The cheapest record that agrees with the words, or else the best that the model can give. */
static trial_record *run_beside(const tune_job *job, tune_claim claim, const tune_pools *pools,
                                double load, planned_point *point, GError **error) {
    const tune_question *question = &job->question;
    trial_record *record = long_run(job, pools, load, true, point, error);
    if (!record || claim_allows(claim, question, record))
        return record;
    record_free(record);
    record = long_run(job, pools, load, false, point, error);
    if (!record || claim_allows(claim, question, record))
        return record;
    tune_prediction full = claim.quoted ? *claim.quoted : predict_long_run(question, pools, load);
    record_take_prediction(record, question, &full);
    return record;
}

static bool add_simulated(const tune_job *job, point_collection *self, const char *name,
                          const char *mark, tune_claim claim, const tune_pools *pools, double load,
                          GError **error) {
    planned_point point;
    trial_record *record = run_beside(job, claim, pools, load, &point, error);
    if (!record)
        return false;
    collection_add_point(self, &point, name, mark);
    collection_add_record(self, record);
    return true;
}

/* Whether the table and the figures are about the same tasks and metrics. */
static bool table_is_drawn(const tune_job *job) {
    return question_has_target(&job->question) && !job_plays_stretch(job);
}

/* The shown pool, with the one prediction that the page gives for it. The twins of real runs are
 * short, and would stand out among the long runs around them, so a long run takes their place
 * unless its luck contradicts them. */
static tune_evidence *as_drawn(const tune_job *job, const tune_evidence *shown, GError **error) {
    g_autoptr(tune_evidence) drawn = g_memdup2(shown, sizeof *shown);
    drawn->log = NULL;
    g_ptr_array_ref(drawn->runs);
    g_ptr_array_ref(drawn->twins);
    if (table_is_drawn(job) && shown->runs->len == 0)
        return g_steal_pointer(&drawn);
    planned_point point;
    trial_record *record = long_run(job, &shown->pools, shown->load, true, &point, error);
    if (!record)
        return NULL;
    g_autoptr(GPtrArray) alone = records_new();
    g_ptr_array_add(alone, record);
    if (!table_is_drawn(job) || records_meet(&job->question, alone) ||
        !records_meet(&job->question, shown->twins)) {
        g_ptr_array_unref(drawn->twins);
        drawn->twins = g_steal_pointer(&alone);
        drawn->twin = point;
    }
    return g_steal_pointer(&drawn);
}

static bool add_region(const tune_job *job, const tune_answer *answer, point_collection *self,
                       const tune_evidence *drawn, unsigned index, const char *mark,
                       GError **error) {
    static const double threads[] = {0.6, 0.8, 0.9, 0.95, 1, 1.05, 1.15, 1.4, 2};
    static const double capacities[] = {1.0 / 16, 0.25, 1, 4, 16};
    const tune_question *question = &job->question;
    const model_pool *centre = &drawn->pools.of[index];
    short_text name = sizes_case(question, index);
    tune_pools pools = drawn->pools;
    model_pool *pool = &pools.of[index];
    bool core_fixed = question->bounds[index].core_fixed;
    unsigned last_max = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        double scaled = centre->max * threads[i], step = (double)i - 4;
        double max = step < 0 ? fmin(round(scaled), centre->max + step)
                              : fmax(round(scaled), centre->max + step);
        if (max <= last_max || max < centre->core * core_fixed || max > LIMIT_THREADS)
            continue;
        pool->max = last_max = (unsigned)max;
        pool->core =
            centre->core < centre->max || core_fixed ? MIN(centre->core, pool->max) : pool->max;
        size_t last_capacity = SIZE_MAX;
        for (size_t j = 0; j < G_N_ELEMENTS(capacities); j++) {
            pool->capacity = (size_t)fmin(ceil(centre->capacity * capacities[j]), LIMIT_CAPACITY);
            if (pool->capacity == last_capacity)
                continue;
            last_capacity = pool->capacity;
            bool is_centre = pool->max == centre->max && pool->capacity == centre->capacity;
            if (is_centre && drawn->load == question->load && drawn->slowdown == question->slowdown)
                add_copies(self, &drawn->twin, name.text, mark, drawn->twins);
            else if (!add_simulated(job, self, name.text, is_centre ? mark : NULL,
                                    claim_on_size(answer, index, pool), &pools, question->load,
                                    error))
                return false;
        }
    }
    return true;
}

static bool add_loads(const tune_job *job, const tune_answer *answer, point_collection *self,
                      const tune_evidence *shown, GError **error) {
    static const double shares[] = {0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 1, 1.05, 1.1, 1.25, 1.5, 1.75};
    const workload_spec *spec = &job->question.workload;
    /* The user's own load takes the place of the share that is nearest to it. */
    size_t own = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(shares); i++)
        if ((shares[i] != 1 || shown->load == 1) &&
            fabs(shown->load * shares[i] - 1) < fabs(shown->load * shares[own] - 1))
            own = i;
    /* The comparison with the current pool has the user's load with the user's own tasks. */
    const char *own_mark = job->question.slowdown > 1 ? "your load, slower tasks" : "your load";
    double last_clients = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        double load = i == own ? 1 : shown->load * shares[i], clients = scaled_clients(spec, load);
        const char *mark = i == own ? own_mark : shares[i] == 1 ? "sized for" : NULL;
        if (spec->load == LOAD_CLIENTS && clients == last_clients) {
            collection_mark(self, mark);
            continue;
        }
        last_clients = clients;
        if (load == shown->load)
            add_copies(self, &shown->twin, LOADS, mark, shown->twins);
        else if (!add_simulated(job, self, LOADS, mark, claim_on_load(answer, load), &shown->pools,
                                load, error))
            return false;
    }
    return true;
}

static bool has_region(const tune_question *question, unsigned pool) {
    return question_has_target(question) && !question->bounds[pool].as_given &&
           (question->pool_count == 1 || !bounds_fix_all(&question->bounds[pool]));
}

/* Against the target that gives way first as the pool shrinks. */
static char *region_figure(const tune_job *job, const tune_answer *answer, unsigned pool) {
    const tune_prediction *fewer = &answer->one_fewer[pool];
    const tune_prediction *telling = fewer->verdict.worst_ratio > 0 ? fewer : &answer->long_run;
    unsigned target =
        answer_is_feasible(answer) ? telling->verdict.worst_target : answer->diagnosis.target;
    g_autofree char *aim = figure_aim(&job->question.targets[target]);
    setting_id rows = answer->shown->pools.of[pool].capacity ? SETTING_CAPACITY : SETTING_QUEUE;
    return g_strdup_printf("region %s %s %s case='%s'", aim,
                           figure_word("x", settings_pool_key(&job->given, pool, SETTING_MAX)),
                           figure_word("rows", settings_pool_key(&job->given, pool, rows)),
                           sizes_case(&job->question, pool).text);
}

/* `regions` has a bit for each pool that has one. */
static void name_figures(const tune_job *job, const tune_answer *answer, unsigned regions,
                         GPtrArray *figures) {
    const tune_question *question = &job->question;
    const char *load = figure_load_axis(&question->workload);
    const char *max = settings_pool_key(&job->given, 0, SETTING_MAX);
    if (!question_has_target(question))
        g_ptr_array_add(figures,
                        g_strdup_printf("lines y=throughput %s series=simulate case=" CANDIDATES,
                                        figure_word("x", max)));
    if (!answer->shown)
        return;
    for (unsigned i = 0; i < question->pool_count; i++)
        if (regions >> i & 1)
            g_ptr_array_add(figures, region_figure(job, answer, i));
    if (answer->through)
        g_ptr_array_add(figures, g_strdup("timeline y=backlog series=simulate case=" INCIDENT));
    if (!load)
        return;
    for (unsigned i = 0; i < MIN(question->target_count, MOST_DRAWN_TARGETS); i++) {
        g_autofree char *aim = figure_aim(&question->targets[i]);
        g_ptr_array_add(figures, g_strdup_printf("lines %s x=%s case='" LOADS "'", aim, load));
    }
    metric_id lost = question_has_failures(question) ? METRIC_FAILED_SHARE : METRIC_LOST_SHARE;
    g_ptr_array_add(figures, g_strdup_printf("lines y=%s x=%s case='" LOADS "'",
                                             metric_table[lost].alias, load));
    const scenario_target *first = &question->targets[0];
    if (first->ns > 0 && !first->class_name && question->pool_count == 1 &&
        answer->shown->runs->len > 0)
        g_ptr_array_add(
            figures,
            g_strdup_printf("percentiles series=simulate case=" CANDIDATES " %s target=%s",
                            figure_word(max, quantity_plain(answer->shown->pools.of[0].max).text),
                            quantity_plain(first->ns).text));
}

dataset *records_of_answer(const tune_job *job, const tune_answer *answer, GError **error) {
    g_auto(point_collection) all = collection_new(job->shared, job->flags, &job->whole);
    const tune_question *question = &job->question;
    const tune_evidence *shown = answer->shown;
    const char *mark = answer_is_feasible(answer)       ? "advised"
                       : answer->kind == ANSWER_REFUTED ? "last tried"
                                                        : "nearest";
    g_autoptr(tune_evidence) drawn = shown ? as_drawn(job, shown, error) : NULL;
    if (shown && !drawn)
        return NULL;
    const tune_evidence *tabled = table_is_drawn(job) ? drawn : shown;
    for (unsigned i = 0; answer->tried && i < answer->tried->len; i++) {
        const tune_evidence *one = g_ptr_array_index(answer->tried, i);
        add_copies(&all, &one->real, CANDIDATES, one == shown ? mark : NULL, one->runs);
        add_copies(&all, &one->twin, CANDIDATES,
                   one == shown && one->twins == tabled->twins ? mark : NULL, one->twins);
    }
    if (!shown && !add_simulated(job, &all, LOADS, NULL, (tune_claim){0}, &question->pools,
                                 question->load, error))
        return NULL;
    if (answer->through) {
        add_copies(&all, &answer->through->real, INCIDENT, NULL, answer->through->runs);
        add_copies(&all, &answer->through->twin, INCIDENT, NULL, answer->through->twins);
    }
    /* The first pool's is always drawn, and the others while that is quick. */
    double drawn_by_ns = job_spent_ns(job) + 5e9;
    unsigned regions = 0;
    for (unsigned i = 0; shown && i < question->pool_count; i++) {
        if (!has_region(question, i) || (regions && job_spent_ns(job) > drawn_by_ns))
            continue;
        if (!add_region(job, answer, &all, drawn, i, mark, error))
            return NULL;
        regions |= 1U << i;
    }
    if (shown && question->workload.load != LOAD_FLOOD &&
        !add_loads(job, answer, &all, drawn, error))
        return NULL;

    dataset *data = collection_finish(&all);
    sweep_manifest *manifest = data->manifest;
    /* These follow the size or the load, and tell no points apart by themselves. */
    static const char *const followers[] = {"arrival", "log-from", "log-to", "seed", "slowdown"};
    for (size_t i = 0; i < G_N_ELEMENTS(followers); i++)
        mark_derived(manifest, followers[i]);
    for (unsigned i = 0; i < question->pool_count; i++)
        mark_derived(manifest, settings_pool_key(&job->given, i, SETTING_CORE));
    if (manifest->figures->len == 0)
        name_figures(job, answer, regions, manifest->figures);
    answer_page(job, answer, tabled, manifest);
    return data;
}
