#include "bench/tune/output/records.h"

#include "bench/pools/simulator.h"
#include "bench/support/bounds.h"
#include "bench/sweep/describe.h"
#include "bench/tune/output/sentences.h"

#include <math.h>

/* Points and their records, until all are known and a manifest can describe them. */
typedef struct {
    const tune_job *job;
    sweep_plan plan;
    GPtrArray *records;
} collection;

static collection collection_new(const tune_job *job) {
    collection made = {job,
                       {.cases = g_ptr_array_new(),
                        .points = g_ptr_array_new_with_free_func(g_free),
                        .whole = job->whole},
                       g_ptr_array_new_with_free_func((GDestroyNotify)record_free)};
    g_ptr_array_add(made.plan.cases, job->flags);
    return made;
}

static void collection_clear(collection *self) {
    g_ptr_array_unref(self->plan.cases);
    g_ptr_array_unref(self->plan.points);
    g_ptr_array_unref(self->records);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(collection, collection_clear)

static void add_point(collection *self, const planned_point *point, const char *name) {
    planned_point planned = *point;
    if (name)
        settings_give(&planned.point, SETTING_CASE, value_of_text(SETTING_CASE, name));
    g_ptr_array_add(self->plan.points, g_memdup2(&planned, sizeof planned));
}

/* Takes the record, for the latest point. */
static void add_record(collection *self, trial_record *record) {
    record->point = self->plan.points->len - 1;
    g_ptr_array_add(self->records, record);
}

static void add_copies(collection *self, const planned_point *point, const char *name,
                       const GPtrArray *records) {
    if (records->len > 0)
        add_point(self, point, name);
    for (unsigned i = 0; i < records->len; i++) {
        json_auto_t *json = record_to_json(g_ptr_array_index(records, i));
        add_record(self, record_from_json(json, NULL));
    }
}

static dataset *finish(collection *self) {
    dataset *data = dataset_new(plan_describe(self->job->shared, &self->plan));
    data->manifest->repeat = 1;
    for (unsigned i = 0; i < self->records->len; i++)
        dataset_add(data, g_ptr_array_index(self->records, i));
    g_ptr_array_set_free_func(self->records, NULL);
    return data;
}

dataset *records_of_point(const tune_job *job, const planned_point *point,
                          const GPtrArray *records) {
    g_auto(collection) one = collection_new(job);
    add_copies(&one, point, NULL, records);
    return finish(&one);
}

/* A long run, as the search makes them, on the model as the real runs left it. */
static bool add_simulated(collection *self, const char *name, const model_pool *pool, double load,
                          GError **error) {
    tune_job whole_log = *self->job;
    whole_log.question.log_replayed.count = 0;
    whole_log.question.rough = true;
    g_auto(scaled_workload) run;
    predict_long_workload(&whole_log.question, pool, load, &run);
    whole_log.run_ns = (double)run.spec.duration_ns;
    whole_log.warmup_ns = (double)run.spec.warmup_ns;
    planned_point point;
    if (!job_point(&whole_log, pool, load, true, 0, &point, error))
        return false;
    trial_record *record = record_new();
    run.spec.seed = scenario_workload(&point.scenario, 0).seed;
    model_record(&run.spec, pool, &whole_log.question.host, record);
    add_point(self, &point, name);
    add_record(self, record);
    return true;
}

static bool add_region(collection *self, const model_pool *centre, GError **error) {
    static const double threads[] = {0.6, 0.8, 0.9, 0.95, 1, 1.05, 1.15, 1.4, 2};
    static const double capacities[] = {1.0 / 16, 0.25, 1, 4, 16};
    const tune_question *question = &self->job->question;
    model_pool pool = *centre;
    unsigned last_max = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        double scaled = centre->max * threads[i], step = (double)i - 4;
        double max = step < 0 ? fmin(round(scaled), centre->max + step)
                              : fmax(round(scaled), centre->max + step);
        if (max <= last_max || max < centre->core * question->core_fixed || max > LIMIT_THREADS)
            continue;
        pool.max = last_max = (unsigned)max;
        pool.core = centre->core < centre->max || question->core_fixed ? MIN(centre->core, pool.max)
                                                                       : pool.max;
        size_t last_capacity = SIZE_MAX;
        for (size_t j = 0; j < G_N_ELEMENTS(capacities); j++) {
            pool.capacity = (size_t)fmin(ceil(centre->capacity * capacities[j]), LIMIT_CAPACITY);
            if (pool.capacity != last_capacity &&
                !add_simulated(self, "region", &pool, question->load, error))
                return false;
            last_capacity = pool.capacity;
        }
    }
    return true;
}

static bool add_loads(collection *self, const tune_evidence *shown, GError **error) {
    static const double shares[] = {0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 1, 1.05, 1.1, 1.25, 1.5, 1.75};
    const workload_spec *spec = &self->job->question.workload;
    double last_clients = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        double load = shown->load * shares[i], clients = scaled_clients(spec, load);
        if (spec->load == LOAD_CLIENTS && clients == last_clients)
            continue;
        last_clients = clients;
        if (!add_simulated(self, "load", &shown->pool, load, error))
            return false;
    }
    return true;
}

static void name_figures(const tune_job *job, const tune_answer *answer, GPtrArray *figures) {
    static const char *const load_names[] = {
        [LOAD_RATE] = "rate", [LOAD_CLIENTS] = "clients", [LOAD_LOG] = "log-speed"};
    const tune_question *question = &job->question;
    const char *metric = metric_table[job->metric].alias;
    const char *load = load_names[question->workload.load];
    short_text limit = quantity_plain(question->limit_ns);
    short_text target = short_format("%s%s", question->limit_ns ? " target=" : "",
                                     question->limit_ns ? limit.text : "");
    if (question->limit_ns == 0)
        g_ptr_array_add(figures, g_strdup("lines y=throughput x=max series=simulate case=tried"));
    else if (answer->shown)
        g_ptr_array_add(figures, g_strdup_printf("region y=%s x=max rows=%s%s case=region", metric,
                                                 question->pool.capacity ? "capacity" : "queue",
                                                 target.text));
    if (load && answer->shown) {
        g_ptr_array_add(figures,
                        g_strdup_printf("lines y=%s x=%s%s case=load", metric, load, target.text));
        g_ptr_array_add(figures, g_strdup_printf("lines y=%s x=%s case=load",
                                                 metric_table[METRIC_LOST_SHARE].alias, load));
    }
    if (load && question->limit_ns > 0 && answer->shown && answer->shown->runs->len > 0)
        g_ptr_array_add(figures, g_strdup_printf("percentiles series=simulate case=tried max=%u%s",
                                                 answer->shown->pool.max, target.text));
}

dataset *records_of_answer(const tune_job *job, const tune_answer *answer, GError **error) {
    g_auto(collection) all = collection_new(job);
    const tune_question *question = &job->question;
    for (unsigned i = 0; answer->tried && i < answer->tried->len; i++) {
        const tune_evidence *one = g_ptr_array_index(answer->tried, i);
        add_copies(&all, &one->real, "tried", one->runs);
        add_copies(&all, &one->twin, "tried", one->twins);
    }
    const tune_evidence *shown = answer->shown;
    if (!shown && !add_simulated(&all, "load", &question->pool, question->load, error))
        return NULL;
    if (shown && question->limit_ns > 0 && !add_region(&all, &shown->pool, error))
        return NULL;
    if (shown && question->workload.load != LOAD_FLOOD && !add_loads(&all, shown, error))
        return NULL;

    dataset *data = finish(&all);
    sweep_manifest *manifest = data->manifest;
    /* These follow the size or the load, and tell no points apart by themselves. */
    static const char *const followers[] = {"core",     "duration", "warmup",  "arrival",
                                            "log-from", "log-to",   "slowdown"};
    for (size_t i = 0; i < G_N_ELEMENTS(followers); i++) {
        int setting = manifest_find_setting(manifest, followers[i]);
        if (setting >= 0)
            manifest_setting_at(manifest, setting)->derived = true;
    }
    if (manifest->figures->len == 0)
        name_figures(job, answer, manifest->figures);
    g_auto(answer_sentences) said = sentences_for(job, answer);
    g_autoptr(GPtrArray) sentences = sentences_in_order(&said);
    for (unsigned i = 0; i < sentences->len; i++)
        g_ptr_array_add(manifest->findings, g_strdup(g_ptr_array_index(sentences, i)));
    return data;
}
