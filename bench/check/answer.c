#include "bench/check/answer.h"

#include "bench/verdict/log_limits.h"

#include <math.h>

static const double precision = 1.005;
/* Tasks that take this much of a target when nothing waits leave no pool to blame. */
static const double own_share_of_target = 0.9;

static bool has_incident(const checked_service *service) {
    return service->asked.load.incident.kind != INCIDENT_NONE;
}

/* The run that decides. NULL if the stress is too much to simulate. */
static probe *judge(const checked_service *service, stress under, bool with_incident) {
    g_autoptr(probe) steady = probe_steady(service, under, NULL);
    if (!steady || steady->judged.misses || !with_incident)
        return g_steal_pointer(&steady);
    return probe_incident(service, under, NULL);
}

/* Lengthens its stride until it has passed the limit, and then halves the gap. */
static double next_to_try(double holds, double misses) {
    if (isinf(misses))
        return 2 * holds * holds;
    return holds == 0 ? misses * misses / 2 : sqrt(holds * misses);
}

/* `own` is the run that decided at the user's own load. */
static stress_limit find_limit(const checked_service *service, stress_kind kind, const probe *own,
                               bool with_incident) {
    stress_limit limit = {.missed = own->judged,
                          .blamed = own->blamed,
                          .by_incident = own->has_incident && own->judged.misses};
    double holds = own->judged.misses ? 0 : 1, misses = own->judged.misses ? 1 : INFINITY;
    double too_long = INFINITY;
    while (fmin(misses, too_long) > precision * holds) {
        double times = probe_playable(service, kind, next_to_try(holds, fmin(misses, too_long)));
        if (times <= holds && kind == STRESS_LOAD && service->asked.load.load == LOAD_CLIENTS)
            times = probe_playable(service, kind, holds + 1.0 / service->asked.load.clients);
        if (times <= holds || times >= fmin(misses, too_long))
            break;
        g_autoptr(probe) tried = judge(service, stress_of(kind, times), with_incident);
        if (!tried) {
            too_long = times;
            if (holds > 1)
                break;
        } else if (tried->judged.misses) {
            misses = times;
            limit.missed = tried->judged;
            limit.blamed = tried->blamed;
            limit.by_incident = tried->has_incident;
        } else {
            holds = times;
        }
    }
    limit.kind = isinf(misses) ? LIMIT_NOT_REACHED : LIMIT_FOUND;
    bool is_whole = kind == STRESS_LOAD && service->asked.load.load == LOAD_CLIENTS;
    limit.times = limit.modelled = is_whole ? holds : three_digits_down(holds);
    return limit;
}

static const bottleneck own_time = {BOTTLENECK_TASK, .name = "task", .units = NAN, .needed = NAN};

static bool tasks_take_the_target(const checked_service *service, double slowdown) {
    stress alone = {{probe_playable(service, STRESS_LOAD, 0), slowdown}};
    g_autoptr(probe) tried = probe_steady(service, alone, NULL);
    return tried &&
           (tried->judged.worst_ratio > own_share_of_target ||
            tried->judged.misses & MISS_LOSSES) &&
           tried->blamed.kind == BOTTLENECK_TASK;
}

static stress_limit find_slowdown(const checked_service *service, const probe *own) {
    if (!service_blocks(service)) {
        double times = own->judged.misses ? 0 : INFINITY;
        return (stress_limit){LIMIT_NO_EFFECT, times, times, own->judged, own->blamed, false};
    }
    stress_limit limit = find_limit(service, STRESS_SLOWDOWN, own, has_incident(service));
    if (limit.kind == LIMIT_FOUND && limit.times > 0 &&
        !(limit.missed.misses & ~(MISS_LATENCY | MISS_LOSSES)) &&
        tasks_take_the_target(service, limit.times * precision * precision))
        limit.blamed = own_time;
    return limit;
}

static void cap(stress_limit *limit, limit_kind kind, double times) {
    if (times >= limit->times)
        return;
    limit->kind = kind;
    limit->times = three_digits_down(times);
}

/* What lies behind the pool is taken to finish less, in proportion, as it slows. */
static void apply_log_limits(const checked_service *service, check_answer *answer) {
    const log_playback *playback = &service->asked.log.playback;
    double speed = playback->speed > 0 ? playback->speed : 1;
    double ceiling = log_ceiling_multiple(service->findings) / speed / playback->slowdown;
    cap(&answer->limits[STRESS_LOAD], LIMIT_CEILING, ceiling);
    if (service_blocks(service))
        cap(&answer->limits[STRESS_SLOWDOWN], LIMIT_CEILING, ceiling);
    answer->past_ceiling = ceiling < 1;
    answer->behind_pool = answer->limits[STRESS_LOAD].kind == LIMIT_CEILING;
    if (log_hides_higher_loads(service->findings))
        cap(&answer->limits[STRESS_LOAD], LIMIT_CLOSED_LOOP, fmax(1 / speed, 1));
}

bool answer_check(const checked_service *service, check_answer *answer, GError **error) {
    const stress none = stress_of(STRESS_LOAD, 1);
    answer->steady = probe_steady(service, none, error);
    if (!answer->steady)
        return false;
    if (has_incident(service) && !(answer->incident = probe_incident(service, none, error)))
        return false;
    const probe *own =
        answer->steady->judged.misses || !answer->incident ? answer->steady : answer->incident;
    stress_limit *load = &answer->limits[STRESS_LOAD];
    *load = find_limit(service, STRESS_LOAD, own, has_incident(service));
    answer->limits[STRESS_SLOWDOWN] = find_slowdown(service, own);

    /* A target that no load would meet is not missed for the little waiting that there is. */
    bool is_only_slow = load->times == 0 && !(own->judged.misses & ~MISS_LATENCY);
    answer->blamed = own->judged.misses && !is_only_slow ? own->blamed : load->blamed;
    answer->has_bottleneck = load->kind == LIMIT_FOUND;
    if (service->findings)
        apply_log_limits(service, answer);
    answer->ok = !own->judged.misses && !answer->past_ceiling;
    return true;
}

stress_limit check_steady_limit(const checked_service *service, const check_answer *answer,
                                stress_kind kind) {
    return find_limit(service, kind, answer->steady, false);
}

void check_answer_clear(check_answer *answer) {
    probe_free(answer->steady);
    probe_free(answer->incident);
}

double check_incident_cost(const check_answer *answer) {
    const probe *incident = answer->incident;
    if (!incident || incident->record->status != TRIAL_OK)
        return NAN;
    double share = fmax(incident->figures.failed_share - answer->steady->figures.failed_share, 0);
    return round(share * incident->record->values[METRIC_REQUESTS]);
}

unsigned check_answer_misses(const check_answer *answer) {
    return answer->steady->judged.misses | (answer->incident ? answer->incident->judged.misses : 0);
}
