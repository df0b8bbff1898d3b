#include "bench/tune/pose.h"

#include "bench/pools/simulator.h"
#include "bench/scenario/calls.h"
#include "bench/settings/parts.h"
#include "bench/sweep/defaults.h"
#include "bench/sweep/server.h"
#include "bench/trial/profile.h"
#include "bench/tune/budget.h"
#include "bench/tune/crowding.h"
#include "bench/tune/log_rules.h"
#include "bench/tune/search/diagnose.h"
#include "bench/tune/tasks.h"
#include "workloads/model/run_length.h"

#include <math.h>

enum {
    MOST_SEARCHED_RETRIES = 200000,
    HARNESS_THREADS = 100, /* a trial's own, and a JVM's */
    /* No repeat of `run` has this number, so the search sees none of the seeds that check it. */
    SEARCH_REPEAT = 1 << 20,
};

/* Every replay of a log is alike, so no unlucky run keeps the search from the very edge. */
static const double log_margin = 1.02;
/* An implied target, over the latency of tasks that never wait. */
static const double implied_over_alone = 2;

/* ---- Pools ---- */

static bool check_tunable(const settings *given, const settings *point, GError **error) {
    const pool_kind *pool = pool_find(settings_text(point, SETTING_POOL));
    if (!pool_honours(pool, SETTING_MAX) || !pool_honours(pool, SETTING_CAPACITY))
        return refuse_setting(error, "pool", NULL, "%s has no max and capacity to tune",
                              pool->name);
    if (settings_form(point, SETTING_QUEUE) == QUEUE_DELAY)
        return refuse_setting(error, given->given[SETTING_QUEUE] ? "queue" : "preset",
                              "leave it out", "tune recommends only bounded queues");
    if (settings_unbounded(given, SETTING_CAPACITY))
        return refuse_setting(error, "capacity", "leave it out",
                              "tune recommends only bounded queues");
    return !settings_unbounded(given, SETTING_MAX) ||
           refuse_setting(error, "max", "leave it out", "tune recommends only bounded pools");
}

/* A preset or a config gives only the kind of pool. `room` is for its threads. */
static pool_bounds open_pool(const settings *given, bool unqueued, double room, model_pool *pool) {
    pool_bounds bounds = {.core_fixed = given->given[SETTING_CORE],
                          .max_fixed = given->given[SETTING_MAX],
                          .unqueued = unqueued};
    if (!bounds.max_fixed)
        pool->max = MAX(pool->core, 1);
    if (pool->capacity == WORKLOAD_UNBOUNDED)
        pool->capacity = pool->max;
    if (unqueued) {
        pool->queue = QUEUE_SYNCHRONOUS;
        pool->capacity = 0;
    }
    bounds.capacity_fixed = given->given[SETTING_CAPACITY] || pool->capacity == 0;
    bounds.least_max = bounds.max_fixed || bounds.core_fixed ? pool->max : 1;
    bounds.most_max = bounds.max_fixed
                          ? pool->max
                          : (unsigned)fmax(fmin(room, TUNE_MOST_THREADS), bounds.least_max);
    return bounds;
}

/* Tomcat feeds even its idle threads through its queue. */
static bool may_lose_queue(const settings *given, const settings *point) {
    return !given->given[SETTING_QUEUE] && !given->given[SETTING_CAPACITY] &&
           !point_is_tomcat(point);
}

static bool pose_pools(tune_job *job, const settings *point, GError **error) {
    tune_question *question = &job->question;
    const workload_spec *spec = &question->workload;
    question->pool_count = workload_pool_count(spec);
    double room = (settings_number(point, SETTING_THREAD_LIMIT) -
                   settings_number(point, SETTING_CLIENTS) - HARNESS_THREADS) /
                  question->pool_count;
    bool any_tunable = false;
    for (unsigned i = 0; i < question->pool_count; i++) {
        settings given = settings_of_pool(&job->given, i), own = settings_of_pool(point, i);
        model_pool *pool = &question->pools.of[i];
        *pool = model_pool_of(&job->asked, &job->asked.pools[i]);
        pool->most_retries = MOST_SEARCHED_RETRIES;
        question->bounds[i] = bounds_fixed_at(pool->max);
        question->bounds[i].as_given = true;
        if (calls_tasks_in_pool(spec, i) == 0)
            continue;
        /* The last pool always has tasks. */
        bool last_chance = !any_tunable && i + 1 == question->pool_count;
        if (!check_tunable(&given, &own, last_chance ? error : NULL))
            continue;
        bool unqueued =
            pool->capacity > 0 && calls_form_cycle(spec, i) && may_lose_queue(&given, &own);
        question->bounds[i] = open_pool(&given, unqueued, room, pool);
        any_tunable = true;
    }
    if (!any_tunable && error && !*error)
        return refuse_setting(error, "pools", NULL, "none that runs a task has sizes to tune");
    return any_tunable || settings_blame_pool(point, question->pool_count - 1, error);
}

/* ---- Targets ---- */

/* Of the requests, those that give the target a latency. */
static double share_judged(const scenario_target *target, const workload_spec *spec) {
    if (!target->class_name || spec->load != LOAD_LOG)
        return fmin(target_share(target, spec), 1);
    size_t own = 0;
    for (size_t i = 0; spec->log->classes && i < spec->log->count; i++)
        own += spec->log->classes[i] == target->class_index;
    return (double)own / (double)spec->log->count;
}

/* The knee is of one pool's throughput at a steady load. */
static bool has_knee(const tune_job *job) {
    const workload_spec *spec = &job->asked.load;
    return job->question.pool_count == 1 && !workload_has_calls(spec) &&
           spec->incident.kind == INCIDENT_NONE;
}

static bool imply_target(tune_job *job, GError **error) {
    tune_question *question = &job->question;
    if (!workload_is_timed(&question->workload))
        return refuse_setting(error, "rate", "give a rate or clients",
                              "is needed to size several pools, or a pool that calls itself");
    question->targets[0].ns = rounded_up(implied_over_alone * diagnose_alone_ns(question, 0));
    job->target_implied = true;
    return true;
}

static bool pose_targets(tune_job *job, GError **error) {
    tune_question *question = &job->question;
    const scenario *asked = &job->asked;
    question->target_count = MAX(asked->target_count, 1);
    for (unsigned i = 0; i < question->target_count; i++) {
        scenario_target *target = &question->targets[i];
        *target = asked->target_count ? asked->targets[i]
                                      : (scenario_target){.metric = METRIC_LATENCY_P99};
        question->corrections[i].margin = job->own.log ? log_margin : 1;
        question->shares[i] = share_judged(target, &question->workload);
        if (question->shares[i] == 0)
            return refuse_setting(error, "slo", "leave that target out",
                                  "the load has no request of the class %s", target->class_name);
    }
    return asked->target_count > 0 || has_knee(job) || imply_target(job, error);
}

/* ---- The incident ---- */

static bool pose_incident(tune_job *job, GError **error) {
    const double least_after_ns = 1e9;
    tune_question *question = &job->question;
    const workload_spec *asked = &job->asked.load;
    question->incident = asked->incident;
    if (!question_has_incident(question))
        return true;
    if (job->own.log) {
        incident_run run = job_whole_incident(job);
        return (double)(run.incident.at_ns + run.incident.for_ns) < run.run_ns ||
               refuse_setting(error, "incident", "lower incident-for, or give less --headroom",
                              "does not end within the log, which the headroom speeds up");
    }
    /* The lengths that `run` would choose are for the default pools, which may be overloaded. */
    g_auto(scaled_workload) run;
    scaled_workload_init(&run, &question->workload, question->load);
    run.spec.incident = asked->incident;
    workload_supply supply = model_supply(&question->host, 0);
    run_length steady = run_length_for(&run.spec, &supply, (run_length){200e6, least_after_ns});
    double run_ns = (double)(asked->incident.at_ns + asked->incident.for_ns) +
                    run_length_after_incident(&run.spec, &supply, steady.duration_ns);
    const bool *given = job->given.given;
    question->incident_warmup_ns =
        given[SETTING_WARMUP] ? asked->warmup_ns : (int64_t)steady.warmup_ns;
    question->incident_run_ns = given[SETTING_DURATION] ? asked->duration_ns : (int64_t)run_ns;
    return true;
}

/* ---- The whole ---- */

bool pose_question(tune_job *job, const settings *point, GError **error) {
    tune_question *question = &job->question;
    question->load =
        point->values[SETTING_SHAPE] ? 1 : 1 + settings_number(&job->whole, SETTING_HEADROOM);
    question->workload = scenario_workload(&job->asked, SEARCH_REPEAT);
    question->workload.incident = (incident_spec){0};
    question->effort = budget_effort(job);
    if (!pose_pools(job, point, error))
        return request_locate(job->flags, error);
    if (job->asked.log.path)
        job->findings = harness_findings(job->shared, &job->asked.log, NULL);
    if (!log_rules_check(job, error) || !tasks_load(job, point, error))
        return false;
    const machine *host = job->shared->host;
    cpu_tally before = cpu_tally_now(host);
    if (!profile_machine(&job->asked, host, &question->host, error))
        return false;
    if (job->given.values[SETTING_PLUGIN])
        job->crowding = crowding_between(before, cpu_tally_now(host));
    return (pose_targets(job, error) && pose_incident(job, error)) ||
           request_locate(job->flags, error);
}
