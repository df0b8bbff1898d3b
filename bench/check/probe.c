#include "bench/check/probe.h"

#include "bench/pools/simulator.h"
#include "bench/scenario/resolve.h"
#include "bench/settings/amount.h"
#include "workloads/log/stretch.h"
#include "workloads/model/incident.h"
#include "workloads/model/run_length.h"

#include <math.h>

/* A run has the usual number of tasks, or more for a rare class or long tasks. Only what cannot be
 * cut short, such as a period of bursts, takes it to the limit. */
enum { USUAL_TASKS = 400000, MOST_CHOSEN_TASKS = 2000000, LIMIT_TASKS = 20000000 };
/* So many requests beyond a percentile give their share to 6%. */
enum { REQUESTS_BEYOND = 300 };

static const double widest_factor = 1000, longest_ns = 1e16;
static const double warmup_share = 0.05;
/* A run of this share of the length shows a collapse, which retries make slow to play. */
static const double glance_share = 0.05, collapsed_share = 0.2;

/* What one run plays. Not to be copied, since `spec` may point to `log`. */
typedef struct {
    const checked_service *service;
    planned_point planned;
    workload_spec spec;
    double load;
    double per_s, tasks_per_request;
    request_log *replay, busiest, log;
    double period_ns; /* between plays of the log, at the user's speed */
} staging;

static void staging_clear(staging *self) {
    log_free(self->replay);
    g_free(self->log.requests);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(staging, staging_clear)

void probe_free(probe *self) {
    if (self)
        record_free(self->record);
    g_free(self);
}

double probe_playable(const checked_service *service, stress_kind kind, double times) {
    const workload_spec *spec = &service->asked.load;
    times = CLAMP(times, 1 / widest_factor, widest_factor);
    if (kind == STRESS_LOAD && spec->load == LOAD_CLIENTS)
        return CLAMP(floor(spec->clients * times + 1e-6), 1, WORKLOAD_MAX_CLIENTS) / spec->clients;
    if (kind == STRESS_LOAD && spec->log)
        return fmax(times, fmin((double)spec->log->span_ns / longest_ns, 1));
    return times;
}

double three_digits_down(double value) {
    double unit = pow(10, 2 - floor(log10(value)));
    return value > 0 ? floor(value * unit + 1e-9) / unit : 0;
}

double probe_rounded(const checked_service *service, stress_kind kind, double times) {
    const workload_spec *spec = &service->asked.load;
    if (times == 1 || (kind == STRESS_LOAD && spec->load == LOAD_CLIENTS))
        return times;
    setting_id id = kind == STRESS_LOAD ? SETTING_LOG_SPEED : SETTING_SLOWDOWN;
    double own = kind == STRESS_LOAD && !spec->log
                     ? fmax(spec->arrival.rate_per_s, spec->arrival.final_rate_per_s)
                 : service->point.values[id] ? settings_number(&service->point, id)
                                             : 1;
    return three_digits_down(own * times) / own;
}

static void give_number(settings *point, setting_id id, double number) {
    settings_give(point, id,
                  value_of_number(id, amount_round(setting_bare_form(id)->parts[0], number)));
}

static void scale_setting(settings *point, setting_id id, double times) {
    double own = point->values[id] ? settings_number(point, id) : 1;
    if (times != 1)
        give_number(point, id, own * times);
}

static settings stressed_settings(const checked_service *service, stress under) {
    const workload_spec *spec = &service->asked.load;
    settings point = service->point;
    if (spec->load == LOAD_RATE && spec->arrival.kind == ARRIVAL_RAMP) {
        give_number(&point, SETTING_RATE,
                    fmax(spec->arrival.rate_per_s, spec->arrival.final_rate_per_s));
        settings_give(&point, SETTING_ARRIVAL,
                      value_of_form(SETTING_ARRIVAL, ARRIVAL_POISSON, NULL));
    }
    double load = under.times[STRESS_LOAD];
    if (spec->load == LOAD_CLIENTS)
        give_number(&point, SETTING_CLIENTS, round(spec->clients * load));
    else
        scale_setting(&point, spec->log ? SETTING_LOG_SPEED : SETTING_RATE, load);
    scale_setting(&point, SETTING_SLOWDOWN, under.times[STRESS_SLOWDOWN]);
    return point;
}

static workload_supply supply_of(const staging *self) {
    workload_supply supply = model_supply(&self->service->host, 0);
    supply_set_threads(&supply, self->service->pools, &self->spec);
    return supply;
}

static bool stage_log(staging *self, GError **error) {
    log_origin origin = self->planned.scenario.log;
    origin.playback.speed = self->service->asked.log.playback.speed;
    self->replay = harness_replay(self->service->shared, &origin, error);
    if (!self->replay)
        return false;
    self->busiest = log_hardest_within(self->replay, PROBE_MOST_LOGGED,
                                       task_spec_mean_ns(&self->spec.task) + 1);
    self->spec.log = &self->busiest;
    self->planned.scenario.load.log = self->service->asked.load.log;
    self->period_ns = log_period_ns(
        &self->busiest, workload_demand_of(&self->spec, &(workload_supply){0}).alone_ns);
    self->per_s = (double)self->busiest.count * 1e9 / self->period_ns * self->load;
    return true;
}

static bool stage(staging *self, const checked_service *service, stress under, bool with_incident,
                  GError **error) {
    *self = (staging){.service = service,
                      .planned = {.point = stressed_settings(service, under), .same_as = -1},
                      .load = under.times[STRESS_LOAD]};
    static const setting_id of_incident[] = {SETTING_INCIDENT, SETTING_INCIDENT_AT,
                                             SETTING_INCIDENT_FOR};
    for (size_t i = 0; i < G_N_ELEMENTS(of_incident); i++)
        settings_give(&self->planned.point, of_incident[i],
                      with_incident ? service->point.values[of_incident[i]] : NULL);
    self->planned.scenario = scenario_of(&self->planned.point);
    self->spec = self->planned.scenario.load;
    if (self->spec.load == LOAD_LOG && !stage_log(self, error))
        return false;
    workload_supply supply = supply_of(self);
    workload_demand demand = workload_demand_of(&self->spec, &supply);
    self->tasks_per_request = demand.tasks;
    if (self->spec.load != LOAD_LOG)
        self->per_s = workload_requests_per_s(&self->spec, &demand);
    return true;
}

static double ns_for_tasks(const staging *self, double tasks) {
    return fmin(tasks / self->tasks_per_request * 1e9 / self->per_s, longest_ns);
}

static bool set_length(staging *self, run_length length, GError **error) {
    workload_spec *spec = &self->spec;
    double period_ns = spec->load == LOAD_LOG ? self->period_ns / self->load
                       : spec->load == LOAD_RATE && spec->arrival.kind == ARRIVAL_BURSTS
                           ? (double)spec->arrival.period_ns
                           : 1;
    double periods = fmax(ceil(length.duration_ns / period_ns - 1e-6), 1);
    double whole_ns = length.warmup_ns + periods * period_ns + incident_surge_ns(spec);
    if (whole_ns * self->per_s / 1e9 * self->tasks_per_request > LIMIT_TASKS)
        return bad_input(error,
                         "one run would be past check's limit of %d tasks; give a shorter incident "
                         "or period of bursts, or use simulate",
                         LIMIT_TASKS);
    if (spec->load == LOAD_LOG) {
        g_free(self->log.requests);
        self->log = log_repeated(&self->busiest, (size_t)periods, self->period_ns, self->load);
        spec->log = &self->log;
        return true;
    }
    spec->warmup_ns = llround(length.warmup_ns);
    spec->duration_ns = llround(periods * period_ns);
    give_number(&self->planned.point, SETTING_WARMUP, (double)spec->warmup_ns);
    give_number(&self->planned.point, SETTING_DURATION, (double)spec->duration_ns);
    return true;
}

static double class_share(const staging *self, const scenario_target *target) {
    const log_findings *found = self->service->findings;
    if (found && target->class_name)
        return (double)found->classes[target->class_index].requests / (double)found->all.requests;
    return target_share(target, &self->spec);
}

/* A log with its costs only repeats itself, so more plays would add nothing to a tail. */
static double tasks_for_targets(const staging *self) {
    const scenario *asked = &self->service->asked;
    double tasks = USUAL_TASKS;
    for (unsigned i = 0;
         i < asked->target_count && !(asked->load.log && asked->load.log->has_block); i++)
        tasks = fmax(tasks, self->tasks_per_request *
                                target_requests_for(&asked->targets[i], REQUESTS_BEYOND) /
                                class_share(self, &asked->targets[i]));
    return fmin(tasks, MOST_CHOSEN_TASKS);
}

static run_length steady_length(const staging *self) {
    double wanted_ns = ns_for_tasks(self, tasks_for_targets(self));
    if (self->spec.load == LOAD_LOG)
        return (run_length){0, wanted_ns};
    workload_supply supply = supply_of(self);
    run_length length =
        run_length_for(&self->spec, &supply, (run_length){warmup_share * wanted_ns, wanted_ns});
    double most_ns = ns_for_tasks(self, MOST_CHOSEN_TASKS);
    return (run_length){fmin(length.warmup_ns, most_ns), fmin(length.duration_ns, most_ns)};
}

/* A pool that grows only when its queue is full can take longer to fill it than any run lasts. */
static bool falls_behind_on_core(const staging *self, const model_result *result) {
    workload_supply supply = supply_of(self);
    for (unsigned i = 0; i < workload_pool_count(&self->spec); i++) {
        const model_pool *pool = &self->service->pools[i];
        if (!pool->threads_first && result->pools[i].largest_queue < pool->capacity)
            supply.pool_threads[i] = MAX(pool->core, 1);
    }
    return workload_exceeds(&self->spec, &supply);
}

static probe *play(const staging *self, unsigned repeat) {
    const checked_service *service = self->service;
    const scenario *asked = &service->asked;
    workload_spec spec = self->spec;
    spec.seed = scenario_workload(asked, repeat).seed;
    g_autofree model_result *result = g_new(model_result, 1);
    model_run(&spec, service->pools, &service->host, result);
    result->outcome.overloaded |= falls_behind_on_core(self, result);

    probe *made = g_new(probe, 1);
    made->planned = self->planned;
    made->has_incident = spec.incident.kind != INCIDENT_NONE;
    made->usual_per_s = self->per_s;
    made->record = record_new();
    model_result_record(&spec, service->pools, &service->host, result, made->record);
    made->figures = figures_of_model(asked->targets, asked->target_count, result);
    made->judged = verdict_of(asked->targets, asked->target_count, &made->figures);
    made->blamed = bottleneck_of(&spec, service->pools, &service->host, result);
    return made;
}

probe *probe_steady(const checked_service *service, stress under, GError **error) {
    g_auto(staging) run = {0};
    if (!stage(&run, service, under, false, error))
        return NULL;
    run_length length = steady_length(&run);
    if (run.spec.callers.retries > 0) {
        if (!set_length(
                &run,
                (run_length){glance_share * length.warmup_ns, glance_share * length.duration_ns},
                error))
            return NULL;
        g_autoptr(probe) glance = play(&run, 0);
        if (glance->figures.failed_share > collapsed_share)
            return g_steal_pointer(&glance);
    }
    return set_length(&run, length, error) ? play(&run, 0) : NULL;
}

/* As long as `simulate` would choose, whatever duration was given. */
static run_length incident_length(const staging *self) {
    const run_length least = {200e6, 1e9};
    workload_spec calm = self->spec;
    calm.incident = (incident_spec){0};
    workload_supply supply = supply_of(self);
    run_length usual = calm.load == LOAD_LOG ? (run_length){0, least.duration_ns}
                                             : run_length_for(&calm, &supply, least);
    const incident_spec *incident = &self->spec.incident;
    /* A surge uses up a log's requests sooner. */
    double spent_ns = (double)(incident->at_ns + incident->for_ns) +
                      (calm.load == LOAD_LOG ? incident_surge_ns(&self->spec) : 0);
    return (run_length){usual.warmup_ns, spent_ns + run_length_after_incident(&self->spec, &supply,
                                                                              usual.duration_ns)};
}

probe *probe_incident(const checked_service *service, stress under, GError **error) {
    g_auto(staging) run = {0};
    if (!stage(&run, service, under, true, error) ||
        !set_length(&run, incident_length(&run), error))
        return NULL;
    unsigned counts[2] = {0};
    for (unsigned repeat = 0;; repeat++) {
        g_autoptr(probe) one = play(&run, repeat);
        one->judged.misses &= MISSES_OF_AN_INCIDENT;
        if (++counts[one->judged.misses != 0] > PROBE_INCIDENT_RUNS / 2)
            return g_steal_pointer(&one);
    }
}
