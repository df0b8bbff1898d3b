#include "bench/sweep/point.h"

#include "bench/pools/libtpe.h"
#include "bench/pools/pool.h"
#include "bench/scenario/resolve.h"
#include "bench/settings/classes.h"
#include "bench/support/bounds.h"
#include "bench/sweep/defaults.h"
#include "bench/sweep/schedule.h"
#include "bench/sweep/targets.h"
#include "bench/trial/allocator.h"
#include "results/formats/quantity.h"
#include "workloads/model/classes.h"
#include "workloads/model/incident.h"

static bool check_one_load(const settings *point, GError **error) {
    const char *first = NULL;
    for (size_t i = 0; i < LOAD_SETTING_COUNT; i++) {
        const char *name = setting_table[load_settings[i]].name;
        if (point->given[load_settings[i]] && first)
            return refuse_setting(error, name, "give one kind of load",
                                  "cannot be combined with %s", first);
        if (point->given[load_settings[i]])
            first = name;
    }
    return true;
}

static bool check_log_costs(const settings *point, const request_log *log, GError **error) {
    bool sets_cpu = settings_number(point, SETTING_CPU) > 0;
    if (log->has_cpu && sets_cpu)
        return refuse_setting(error, "cpu", NULL, "the log already gives each task's CPU time");
    if (log->has_block && settings_number(point, SETTING_BLOCK) > 0)
        return refuse_setting(error, "block", NULL,
                              "the log already gives each task's blocked time");
    if (log->has_block && settings_number(point, SETTING_DOWNSTREAM) > 0 &&
        !point->values[SETTING_DOWNSTREAM_TIME])
        return refuse_setting(error, "downstream", NULL,
                              "with a log, also give downstream-time, the time that a request "
                              "holds a slot");
    return true;
}

static bool check_workload(harness *shared, const settings *point, scenario *whole,
                           GError **error) {
    if (whole->log.path) {
        whole->load.log = harness_outline(shared, &whole->log, error);
        if (!whole->load.log || !check_log_costs(point, whole->load.log, error))
            return false;
    }
    workload_spec spec = scenario_workload(whole, 0);
    spec.incident = (incident_spec){0}; /* checked once it has its place in the run */
    if (!workload_check(&spec, error))
        return false;
    if (spec.task.downstream_slots > 0 && task_mean_ns(&spec.task, STEP_HOLD) == 0 &&
        !point->given[SETTING_BLOCK] && !point->given[SETTING_DOWNSTREAM_TIME])
        return refuse_setting(error, "downstream", NULL,
                              "needs a time to hold a slot: block or downstream-time");
    return true;
}

static bool check_real_value(const char *name, const parsed_value *time, GError **error) {
    return !time || time->parts[0] <= LIMIT_REAL_TIME_NS ||
           refuse_setting(error, name, NULL, "'%s' is past the limit of 24h for a real trial",
                          time->text);
}

static bool check_real_time(const settings *point, const request_log *log, GError **error) {
    if (log)
        return log->span_ns <= LIMIT_REAL_TIME_NS ||
               refuse_setting(error, "log", "use log-to, log-speed or simulate",
                              "its replay is past the limit of 24h for a real trial");
    static const setting_id times[] = {SETTING_DURATION,  SETTING_WARMUP, SETTING_CPU,
                                       SETTING_BLOCK,     SETTING_LOCK,   SETTING_DOWNSTREAM_TIME,
                                       SETTING_RETRY_WAIT};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (!check_real_value(setting_table[times[i]].name, point->values[times[i]], error))
            return false;
    }
    for (unsigned i = 0; i < settings_part_count(point, SECTION_CLASSES); i++) {
        const settings_part *class = settings_part_at(point, SECTION_CLASSES, i);
        for (size_t j = 0; j < class->count; j++)
            if (!check_real_value(class->items[j].key->name, class->items[j].value, error))
                return false;
    }
    return true;
}

static bool check_sizes(const settings *point, const scenario *whole G_GNUC_UNUSED,
                        const pool_spec *spec G_GNUC_UNUSED, GError **error) {
    int queue = settings_form(point, SETTING_QUEUE);
    bool unbounded = settings_unbounded(point, SETTING_CAPACITY);
    if (point->values[SETTING_MAX] && !settings_unbounded(point, SETTING_MAX) &&
        settings_number(point, SETTING_CORE) > settings_number(point, SETTING_MAX))
        return refuse_setting(error, "core", NULL, "%s is above max (%s)",
                              settings_text(point, SETTING_CORE),
                              settings_text(point, SETTING_MAX));
    if (point->values[SETTING_QUEUE] && queue == QUEUE_ARRAY && unbounded)
        return refuse_setting(error, "capacity", "use the linked queue",
                              "an array cannot be unbounded");
    if (queue == QUEUE_DELAY && !unbounded)
        return refuse_setting(error, "capacity", NULL, "a delay queue is always unbounded");
    if (point->values[SETTING_CAPACITY] && queue != QUEUE_SYNCHRONOUS && !unbounded &&
        settings_number(point, SETTING_CAPACITY) == 0)
        return refuse_setting(error, "capacity", "for none, use the synchronous queue",
                              "must be at least 1");
    if (settings_on(point, SETTING_CORE_TIMEOUT) && settings_number(point, SETTING_KEEP_ALIVE) == 0)
        return refuse_setting(error, "core-timeout", NULL, "needs a keep-alive above 0");
    return true;
}

/* A pool of one size honours a max that equals its core. */
static bool is_own_value(const pool_kind *pool, const settings *point, setting_id id) {
    if (id == SETTING_MAX && pool_honours(pool, SETTING_CORE))
        return settings_number(point, SETTING_MAX) == settings_number(point, SETTING_CORE);
    if (id == SETTING_EXPIRE)
        return settings_number(point, id) == 0;
    return point->values[id] == implied_value(pool->implies, id);
}

static bool check_pool(const settings *point, const scenario *whole, const pool_spec *spec,
                       GError **error) {
    const pool_kind *pool = pool_find(spec->kind);
    for (int id = 0; id < SETTING_COUNT; id++) {
        if (point->values[id] && !pool_honours(pool, id) && !is_own_value(pool, point, id))
            return refuse_setting(error, setting_table[id].name, NULL,
                                  "the pool %s cannot honour '%s'", pool->name,
                                  settings_text(point, id));
    }
    load_kind load = whole->load.load;
    if (!pool_is_libtpe(pool) && (load == LOAD_BATCHES || (load == LOAD_FORK_JOIN && !pool->forks)))
        return refuse_setting(error, "shape", NULL, "the pool %s cannot play '%s'", pool->name,
                              settings_text(point, SETTING_SHAPE));
    if (pool->check && !pool->check(whole, spec, error))
        return false;
    /* A variant as a whole makes do with a locked queue, but the user who asks for none is told. */
    bool has_lock =
        spec->queue == QUEUE_PRIORITY || spec->queue == QUEUE_DELAY || spec->queue == QUEUE_OWN;
    return !(point->given[SETTING_SYNC] && spec->lock_free && has_lock) ||
           refuse_setting(error, "sync", NULL, "a %s queue has no lock-free form",
                          settings_text(point, SETTING_QUEUE));
}

static bool check_backend(const settings *point G_GNUC_UNUSED, const scenario *whole,
                          const pool_spec *spec, GError **error) {
    const pool_kind *backend = whole->simulated ? &simulated_pool : pool_find(spec->kind);
    if (whole->simulated)
        return backend->check(whole, spec, error);
    if (!pool_is_built(backend))
        return refuse_setting(error, "pool",
                              short_format("install %s and build again", backend->package).text,
                              "%s is not in this build", backend->name);
    if (allocator_is_sanitized() && whole->jemalloc)
        return refuse_setting(error, "allocator", NULL,
                              "a build with a sanitizer cannot run on jemalloc");
    return true;
}

/* Is given the settings of one pool, as flat ones. */
typedef bool pool_check(const settings *point, const scenario *whole, const pool_spec *spec,
                        GError **error);

static bool check_each_pool(pool_check *check, const settings *point, const scenario *whole,
                            GError **error) {
    for (unsigned i = 0; i < whole->pool_count; i++) {
        settings pool = settings_of_pool(point, i);
        if (!check(&pool, whole, &whole->pools[i], error))
            return settings_blame_pool(point, i, error);
    }
    return true;
}

/* Turns to the simulator where a fraction of a CPU cannot be had. */
static bool check_machine(harness *shared, settings *point, scenario *whole, GError **error) {
    const GError *obstacle = harness_obstacle(shared, &whole->placement);
    if (!obstacle)
        return true;
    if (!g_error_matches(obstacle, WORKLOAD_ERROR, WORKLOAD_ERROR_NO_QUOTA)) {
        g_propagate_error(error, g_error_copy(obstacle));
        return false;
    }
    point->values[SETTING_SIMULATE] = value_of_form(SETTING_SIMULATE, FORM_YES, NULL);
    point->given[SETTING_SIMULATE] = false;
    whole->simulated = true;
    g_autoptr(GError) refusal = NULL;
    if (check_each_pool(check_backend, point, whole, &refusal))
        return true;
    const setting_fault *fault = setting_fault_of(refusal);
    return refuse_setting(error, "cpus", NULL, "%s; nor can the simulator stand in (%s: %s)",
                          obstacle->message, fault->setting, fault->problem);
}

point_verdict point_resolve(harness *shared, settings *point, scenario *whole, GError **error) {
    double cpus = shared->host->usable_cpus;
    if (!check_one_load(point, error) || !class_settings_check(point, error) ||
        !defaults_apply(point, cpus, error))
        return POINT_BAD_INPUT;
    *whole = scenario_of(point);
    if (!classes_check_shares(&whole->load, error))
        return POINT_IMPOSSIBLE;
    if (!check_workload(shared, point, whole, error) ||
        !targets_resolve(shared, point, whole, error))
        return POINT_BAD_INPUT;
    schedule_fit(point, whole, cpus);
    bool is_endless = shared->repeats_logs && whole->load.load == LOAD_LOG;
    if (!(is_endless ? incident_check_endless : incident_check)(&whole->load, error) ||
        !check_each_pool(check_sizes, point, whole, error))
        return POINT_IMPOSSIBLE;
    if (!check_each_pool(check_pool, point, whole, error) ||
        (!whole->simulated && !check_machine(shared, point, whole, error)))
        return POINT_UNAVAILABLE;
    if (!whole->simulated && !check_real_time(point, whole->load.log, error))
        return POINT_BAD_INPUT;
    return check_each_pool(check_backend, point, whole, error) ? POINT_OK : POINT_UNAVAILABLE;
}

bool point_lacks_quota(const settings *point) {
    return settings_on(point, SETTING_SIMULATE) && !point->given[SETTING_SIMULATE];
}
