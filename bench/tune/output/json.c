#include "results/formats/json.h"
#include "bench/settings/parts.h"
#include "bench/tune/current.h"
#include "bench/tune/output/reasons.h"
#include "bench/tune/output/records.h"
#include "bench/tune/output/sentences.h"
#include "bench/tune/output/show.h"
#include "bench/tune/snippets/snippets.h"
#include "results/summary.h"

#include <math.h>

/* The sizes, and whatever else the user said about the pool. A config's preset stands in for it,
 * since pasting changes the file. */
static void put_pool(json_t *json, const tune_job *job, const settings *whole, unsigned pool) {
    const settings own = settings_of_pool(whole, pool), *point = &own;
    const settings given = settings_of_pool(&job->given, pool);
    for (int id = 0; id < SETTING_COUNT; id++) {
        const parsed_value *value = point->values[id];
        bool is_size = setting_is_among(id, "preset queue capacity core max keep-alive");
        bool of_pool = id == SETTING_POOL ||
                       (setting_configures_pool(id) && !setting_is_among(id, "config config-port"));
        if (!value || point->idle[id] || !(is_size || (of_pool && given.given[id])))
            continue;
        bool is_count = setting_is_among(id, "capacity core max") && !settings_unbounded(point, id);
        json_object_set_new(json, settings_pool_key(whole, pool, id),
                            is_count ? json_from_number(value->number)
                                     : json_from_text(value->text));
    }
}

static json_t *settings_json(const tune_job *job, const settings *point) {
    json_t *json = json_object();
    for (unsigned i = 0; i < job->question.pool_count; i++)
        if (!job->question.bounds[i].as_given)
            put_pool(json, job, point, i);
    return json;
}

static json_t *records_json(const tune_job *job, const planned_point *point,
                            const GPtrArray *records) {
    if (records->len == 0)
        return json_null();
    g_autoptr(dataset) data = records_of_point(job, point, records);
    return summary_point_json(data, 0);
}

static json_t *load_json(const tune_job *job, double load) {
    const workload_spec *spec = &job->question.workload;
    json_t *json = json_object();
    json_put(json, "multiple", json_from_number(load));
    json_put(json, "slowdown", json_from_number(job->question.slowdown));
    if (spec->load == LOAD_CLIENTS)
        json_put(json, "clients", json_from_number(scaled_clients(spec, load)));
    else if (spec->load != LOAD_FLOOD)
        json_put(json, "rate_per_s", json_from_number(question_rate_per_s(&job->question) * load));
    return json;
}

/* By their text: "item:p99=200ms". */
static json_t *targets_json(const tune_question *question, const double *ns) {
    json_t *json = json_object();
    for (unsigned i = 0; i < question->target_count; i++)
        if (question->targets[i].text)
            json_object_set_new(json, question->targets[i].text,
                                json_from_number(round(ns ? ns[i] : question->targets[i].ns)));
    return json;
}

/* `latency_ns` is that of the first target. */
static json_t *prediction_json(const tune_job *job, const tune_prediction *prediction) {
    const verdict_figures *figures = &prediction->figures;
    return json_pack("{sb so so so so so sb sb}", "simulated", true, "latency_ns",
                     json_from_number(round(figures->latency_ns[0])), "targets_ns",
                     targets_json(&job->question, figures->latency_ns), "lost_share",
                     json_from_number(figures->lost_share), "failed_share",
                     json_from_number(figures->failed_share), "throughput_per_s",
                     json_from_number(prediction->throughput_per_s), "overloaded",
                     prediction_is_overloaded(prediction), "deadlocked", figures->deadlocked);
}

static json_t *cost_json(incident_cost cost) {
    return json_pack("{sb sb so so so}", "simulated", true, "recovers",
                     isfinite(cost.recovery_ns) != 0, "recovery_ns",
                     isfinite(cost.recovery_ns) ? json_from_number(cost.recovery_ns) : json_null(),
                     "failed_share", json_from_number(cost.failed_share), "failed_requests",
                     json_from_number(round(cost.failed_requests)));
}

static void put_incident(json_t *json, const tune_job *job, const tune_answer *answer) {
    const tune_evidence *through = answer->through;
    json_t *incident = cost_json(answer->cost);
    json_put(incident, "whole",
             json_boolean(answer->through_run.incident.for_ns == job->question.incident.for_ns));
    json_t *measured = records_json(job, &through->real, through->runs);
    json_object_set_new(incident, "measured", measured);
    /* The runs of the targets have no incident, and so no recovery of their own. */
    json_object_set(json_object_get(json, "predicted"), "recovery_ns",
                    json_object_get(incident, "recovery_ns"));
    json_object_set(json_object_get(json, "measured"), "recovery_ns",
                    json_object_get(measured, "recovery_ns"));
    json_put(json, "incident", incident);
}

static void put_range(json_t *json, const char *key, size_range range) {
    if (range.to > 0)
        json_object_set_new(json, key,
                            json_pack("{sI sI sb}", "from", (json_int_t)range.from, "to",
                                      (json_int_t)range.to, "or_more", range.open));
}

static json_t *ranges_json(const tune_job *job, const tune_answer *answer) {
    json_t *json = json_object();
    for (unsigned i = 0; i < job->question.pool_count; i++) {
        put_range(json, settings_pool_key(&job->given, i, SETTING_MAX), answer->ranges[i].max);
        put_range(json, settings_pool_key(&job->given, i, SETTING_CAPACITY),
                  answer->ranges[i].capacity);
    }
    return json;
}

/* As `slo` would take them. */
static json_t *slo_json(const tune_job *job) {
    g_autoptr(GString) all = g_string_new(NULL);
    for (unsigned i = 0; i < job->asked.target_count; i++)
        g_string_append_printf(all, "%s%s", i ? ", " : "", job->asked.targets[i].text);
    return json_from_text(all->len ? all->str : NULL);
}

static void put_current(json_t *json, const tune_job *job, const tune_answer *answer) {
    tune_comparison both;
    if (!compare_with_current(job, answer, &both))
        return;
    json_t *current = json_pack("{so so}", "settings", settings_json(job, &both.current.point),
                                "at_the_load", prediction_json(job, &both.current.usual));
    if (question_has_target(&job->question))
        json_put(current, "meets", json_boolean(prediction_meets(&both.current.usual)));
    if (answer->has_doubled)
        json_put(current, "twice_the_load", prediction_json(job, &both.current.doubled));
    if (question_has_incident(&job->question))
        json_put(current, "incident", cost_json(both.current_incident));
    json_put(json, "current", current);
    if (answer_is_feasible(answer))
        json_put(json, "at_the_load", prediction_json(job, &both.advised.usual));
}

static void put_advice(json_t *json, const tune_job *job, const tune_answer *answer) {
    if (question_has_target(&job->question))
        json_put(json, "range", ranges_json(job, answer));
    if (answer->highest_load > 0)
        json_put(json, "highest_load", load_json(job, answer->highest_load));
    if (answer->has_doubled)
        json_put(json, "twice_the_load", prediction_json(job, &answer->doubled));
    if (answer->has_fit)
        json_put(json, "usl",
                 json_pack("{sb sf sf sf sf so}", "simulated", !answer->fit_is_measured,
                           "single_thread_per_s", answer->fit.single_per_s, "contention",
                           answer->fit.contention, "coherence", answer->fit.coherence, "r_squared",
                           answer->fit.r_squared, "peak_threads",
                           json_from_number(usl_peak_threads(answer->fit))));
    snippets_put_json(json, job, &answer->shown->twin);
}

static void put_obstacle(json_t *json, const tune_job *job, const tune_answer *answer) {
    const tune_diagnosis *found = &answer->diagnosis;
    json_put(json, "bottleneck", json_string(obstacle_name(found)));
    if (found->enough_units)
        json_put(json, found->scarcest.kind == BOTTLENECK_CPU ? "cpus_needed" : "downstream_needed",
                 json_integer(found->enough_units));
    const tune_evidence *shown = answer->shown;
    if (shown)
        json_put(json, "nearest",
                 json_pack("{so so so so so}", "settings", settings_json(job, &shown->twin.point),
                           "slo_ns",
                           json_from_number(round(found->nearest.targets[found->target].ns)),
                           "targets_ns", targets_json(&found->nearest, NULL), "load",
                           load_json(job, shown->load), "predicted",
                           records_json(job, &shown->twin, shown->twins)));
}

json_t *answer_json(const tune_job *job, const tune_answer *answer) {
    g_auto(answer_sentences) said = sentences_for(job, answer);
    bool feasible = answer_is_feasible(answer), impossible = answer->kind == ANSWER_IMPOSSIBLE;
    const tune_evidence *evidence = impossible ? answer->closest : answer->shown;
    json_t *json = json_pack(
        "{sb sb so so so}", "feasible", feasible, "confirmed", answer->kind == ANSWER_CONFIRMED,
        "recommended", feasible ? settings_json(job, &evidence->twin.point) : json_null(),
        "predicted", evidence ? records_json(job, &evidence->twin, evidence->twins) : json_null(),
        "measured", evidence ? records_json(job, &evidence->real, evidence->runs) : json_null());
    json_put(json, "slo", slo_json(job));
    json_put(json, "load", load_json(job, job->question.load));
    json_put(json, "summary", json_from_text(said.headline));
    json_put(json, "confirmation", json_from_text(said.status));
    json_put(json, "reason", json_from_text(said.reason));
    json_put(json, "caveat", json_from_text(said.caveat));
    json_put(json, "refusal", json_from_text(said.refusal));
    if (answer->through)
        put_incident(json, job, answer);
    put_current(json, job, answer);
    if (job->findings && job->findings->ceiling_per_s > 0)
        json_put(json, "ceiling_per_s", json_from_number(job->findings->ceiling_per_s));
    if (feasible)
        put_advice(json, job, answer);
    if (impossible)
        put_obstacle(json, job, answer);
    json_put(json, "elapsed_ns", json_from_number(job_spent_ns(job)));
    return json;
}
