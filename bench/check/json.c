#include "results/formats/json.h"

#include "bench/check/show.h"

#include <math.h>

static void put_bottleneck(json_t *json, const bottleneck *blamed, bool behind_pool) {
    const char *name = behind_pool ? "behind the pool" : blamed ? blamed->name : NULL;
    const char *kind = behind_pool ? "downstream"
                       : blamed    ? bottleneck_kind_name(blamed->kind)
                                   : NULL;
    json_object_set_new(json, "bottleneck", json_from_text(name));
    json_object_set_new(json, "bottleneck_kind", json_from_text(kind));
}

static json_t *misses_json(unsigned misses) {
    static const char *const names[] = {"deadlock", "losses", "backlog", "latency", "recovery"};
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (misses & 1U << i)
            json_array_append_new(list, json_string(names[i]));
    return list;
}

static json_t *limit_json(const stress_limit *limit) {
    static const char *const kinds[] = {[LIMIT_FOUND] = "simulated",
                                        [LIMIT_NOT_REACHED] = "not reached",
                                        [LIMIT_NO_EFFECT] = "no effect",
                                        [LIMIT_CEILING] = "ceiling",
                                        [LIMIT_CLOSED_LOOP] = "closed loop"};
    bool found = limit->kind == LIMIT_FOUND;
    json_t *json = json_pack("{ss so}", "kind", kinds[limit->kind], "misses",
                             misses_json(found ? limit->missed.misses : 0));
    put_bottleneck(json, found ? &limit->blamed : NULL, limit->kind == LIMIT_CEILING);
    return json;
}

static json_t *targets_json(const checked_service *service, const check_answer *answer) {
    json_t *list = json_array();
    for (unsigned i = 0; i < service->asked.target_count; i++) {
        const scenario_target *target = &service->asked.targets[i];
        json_array_append_new(
            list,
            json_pack("{so so so so sb}", "target", json_from_text(target->text), "class",
                      json_from_text(target->class_name), "limit_ns", json_from_number(target->ns),
                      "latency_ns", json_from_number(round(answer->steady->figures.latency_ns[i])),
                      "ok", check_meets_target(service, answer, i)));
    }
    return list;
}

static json_t *incident_json(const check_answer *answer) {
    const probe *incident = answer->incident;
    return json_pack(
        "{sb so so so}", "recovers", !incident->judged.misses, "recovery_ns",
        json_from_number(incident->judged.misses ? INFINITY : round(incident->figures.recovery_ns)),
        "failed_share", json_from_number(incident->figures.failed_share), "failed_requests",
        json_from_number(check_incident_cost(answer)));
}

json_t *check_json(const checked_service *service, const check_answer *answer,
                   const check_words *words) {
    const stress_limit *load = &answer->limits[STRESS_LOAD],
                       *slower = &answer->limits[STRESS_SLOWDOWN];
    json_t *json =
        json_pack("{sb so so}", "ok", answer->ok, "holds_up_to", json_from_number(load->times),
                  "slower_up_to", json_from_number(slower->times));
    put_bottleneck(json, answer->has_bottleneck ? &answer->blamed : NULL, answer->behind_pool);
    json_t *misses = misses_json(check_answer_misses(answer));
    if (answer->past_ceiling)
        json_array_append_new(misses, json_string("ceiling"));
    json_put(json, "misses", misses);
    json_put(json, "summary", json_from_text(words->headline));
    json_put(json, "targets", targets_json(service, answer));
    json_put(json, "failed_share", json_from_number(answer->steady->figures.failed_share));
    json_put(json, "incident", answer->incident ? incident_json(answer) : NULL);
    json_put(json, "limits.load", limit_json(load));
    json_put(json, "limits.slowdown", limit_json(slower));
    json_put(json, "simulated", json_true());
    json_put(json, "assumptions", json_from_texts(words->assumptions));
    json_t *warnings = json_from_texts(words->doubts);
    if (service->findings) {
        g_autoptr(GPtrArray) of_log = log_warnings(service->findings);
        json_auto_t *more = json_from_texts(of_log);
        json_array_extend(warnings, more);
    }
    json_put(json, "warnings", warnings);
    return json;
}
