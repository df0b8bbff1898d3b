#include "results/formats/json.h"
#include "bench/tune/current.h"
#include "bench/tune/output/records.h"
#include "bench/tune/output/sentences.h"
#include "bench/tune/output/show.h"
#include "bench/tune/snippets/snippets.h"
#include "results/summary.h"

#include <math.h>

/* The sizes, and whatever else the user said about the pool. A config's preset stands in for it,
 * since pasting changes the file. */
static json_t *settings_json(const tune_job *job, const settings *point) {
    json_t *json = json_object();
    for (int id = 0; id < SETTING_COUNT; id++) {
        const parsed_value *value = point->values[id];
        bool is_size = setting_is_among(id, "preset queue capacity core max keep-alive");
        bool of_pool = id == SETTING_POOL ||
                       (setting_configures_pool(id) && !setting_is_among(id, "config config-port"));
        if (!value || point->idle[id] || !(is_size || (of_pool && job->given.given[id])))
            continue;
        bool is_count = setting_is_among(id, "capacity core max") && !settings_unbounded(point, id);
        json_put(json, setting_table[id].name,
                 is_count ? json_from_number(value->number) : json_from_text(value->text));
    }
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

static json_t *prediction_json(tune_prediction prediction) {
    return json_pack("{sb so so so sb}", "simulated", true, "latency_ns",
                     json_from_number(round(prediction.latency_ns)), "lost_share",
                     json_from_number(prediction.lost_share), "throughput_per_s",
                     json_from_number(prediction.throughput_per_s), "overloaded",
                     prediction.overloaded);
}

static void put_current(json_t *json, const tune_job *job, const tune_answer *answer) {
    tune_comparison both;
    if (!compare_with_current(job, answer, &both))
        return;
    json_t *current = json_pack("{so so}", "settings", settings_json(job, &both.current.point),
                                "at_the_load", prediction_json(both.current.usual));
    if (job->question.limit_ns > 0)
        json_put(current, "meets",
                 json_boolean(prediction_meets(&job->question, both.current.usual)));
    if (answer->has_doubled)
        json_put(current, "twice_the_load", prediction_json(both.current.doubled));
    json_put(json, "current", current);
    if (answer_is_feasible(answer))
        json_put(json, "at_the_load", prediction_json(both.advised.usual));
}

static void put_advice(json_t *json, const tune_job *job, const tune_answer *answer) {
    if (answer->highest_load > 0)
        json_put(json, "highest_load", load_json(job, answer->highest_load));
    if (answer->has_doubled)
        json_put(json, "twice_the_load", prediction_json(answer->doubled));
    if (answer->has_fit)
        json_put(json, "usl",
                 json_pack("{sb sf sf sf sf so}", "simulated", !answer->fit_is_measured,
                           "single_thread_per_s", answer->fit.single_per_s, "contention",
                           answer->fit.contention, "coherence", answer->fit.coherence, "r_squared",
                           answer->fit.r_squared, "peak_threads",
                           json_from_number(usl_peak_threads(answer->fit))));
    snippets_put_json(json, &answer->shown->twin, job->shared->host);
}

static void put_obstacle(json_t *json, const tune_job *job, const tune_answer *answer) {
    const tune_diagnosis *found = &answer->diagnosis;
    json_put(json, "bottleneck", json_string(bottleneck_name(found)));
    if (found->enough_units)
        json_put(json, found->resource == DEMAND_CPU ? "cpus_needed" : "downstream_needed",
                 json_integer(found->enough_units));
    const tune_evidence *shown = answer->shown;
    if (shown)
        json_put(json, "nearest",
                 json_pack("{so so so so}", "settings", settings_json(job, &shown->twin.point),
                           "slo_ns", json_from_number(round(found->nearest.limit_ns)), "load",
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
    json_put(json, "slo", json_from_text(settings_text(&job->whole, SETTING_SLO)));
    json_put(json, "load", load_json(job, job->question.load));
    json_put(json, "summary", json_from_text(said.headline));
    json_put(json, "confirmation", json_from_text(said.status));
    json_put(json, "reason", json_from_text(said.reason));
    json_put(json, "caveat", json_from_text(said.caveat));
    json_put(json, "refusal", json_from_text(said.refusal));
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
