#include "bench/sweep/point.h"

#include "bench/pools/pool.h"
#include "bench/scenario/scenario.h"
#include "bench/support/bounds.h"
#include "bench/sweep/defaults.h"
#include "bench/trial/allocator.h"

static bool check_one_load(const settings *point, GError **error) {
    const char *first = NULL;
    for (size_t i = 0; i < LOAD_SETTING_COUNT; i++) {
        const char *name = setting_table[load_settings[i]].name;
        if (point->given[load_settings[i]] && first)
            return bad_input(error, "%s: cannot be combined with %s; give one kind of load", name,
                             first);
        if (point->given[load_settings[i]])
            first = name;
    }
    return true;
}

static bool check_log_costs(const settings *point, const log_facts *log, GError **error) {
    bool sets_cpu = settings_number(point, SETTING_CPU) > 0;
    if (log->has_cpu && sets_cpu)
        return bad_input(error, "cpu: the log already gives each task's CPU time");
    if (log->has_block && settings_number(point, SETTING_BLOCK) > 0)
        return bad_input(error, "block: the log already gives each task's blocked time");
    if (log->has_block && settings_number(point, SETTING_DOWNSTREAM) > 0 &&
        !point->values[SETTING_DOWNSTREAM_TIME])
        return bad_input(error, "downstream: beside a log's own times, it needs downstream-time");
    return true;
}

static bool check_workload(lab *shared, const settings *point, GError **error) {
    const log_facts *log = NULL;
    if (point->values[SETTING_LOG]) {
        log = lab_log(shared, point, error);
        if (!log || !check_log_costs(point, log, error))
            return false;
    }
    request_log outline = {.count = 1, .span_ns = log ? log->span_ns : 0};
    workload_spec spec = workload_of(point, &outline, 0);
    if (!workload_check(&spec, error))
        return false;
    if (spec.task.downstream_slots > 0 && distribution_is_zero(&spec.task.downstream) &&
        !point->given[SETTING_BLOCK] && !point->given[SETTING_DOWNSTREAM_TIME])
        return bad_input(error,
                         "downstream: needs a time to hold a slot: block or downstream-time");
    return true;
}

static bool check_real_time(lab *shared, const settings *point, GError **error) {
    if (point->values[SETTING_LOG])
        return lab_log(shared, point, NULL)->span_ns <= LIMIT_REAL_TIME_NS ||
               bad_input(error, "log: its replay is past the limit of 24h for a real trial; use "
                                "log-to, log-speed or simulate");
    static const setting_id times[] = {SETTING_DURATION, SETTING_WARMUP, SETTING_CPU,
                                       SETTING_BLOCK,    SETTING_LOCK,   SETTING_DOWNSTREAM_TIME};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (settings_number(point, times[i]) > LIMIT_REAL_TIME_NS)
            return bad_input(error, "%s: '%s' is past the limit of 24h for a real trial",
                             setting_table[times[i]].name, settings_text(point, times[i]));
    }
    return true;
}

static bool check_sizes(const settings *point, GError **error) {
    int queue = settings_form(point, SETTING_QUEUE);
    bool unbounded = settings_unbounded(point, SETTING_CAPACITY);
    if (point->values[SETTING_MAX] && !settings_unbounded(point, SETTING_MAX) &&
        settings_number(point, SETTING_CORE) > settings_number(point, SETTING_MAX))
        return bad_input(error, "core: %s is above max (%s)", settings_text(point, SETTING_CORE),
                         settings_text(point, SETTING_MAX));
    if (point->values[SETTING_QUEUE] && queue == QUEUE_ARRAY && unbounded)
        return bad_input(error, "capacity: an array cannot be unbounded; use the linked queue");
    if (queue == QUEUE_DELAY && !unbounded)
        return bad_input(error, "capacity: a delay queue is always unbounded");
    if (point->values[SETTING_CAPACITY] && queue != QUEUE_SYNCHRONOUS && !unbounded &&
        settings_number(point, SETTING_CAPACITY) == 0)
        return bad_input(error,
                         "capacity: must be at least 1; for none, use the synchronous queue");
    if (settings_on(point, SETTING_CORE_TIMEOUT) && settings_number(point, SETTING_KEEP_ALIVE) == 0)
        return bad_input(error, "core-timeout: needs a keep-alive above 0");
    return true;
}

/* A pool of one size honours a max that equals its core. */
static bool is_own_value(const pool_kind *pool, const settings *point, setting_id id) {
    if (id == SETTING_MAX && pool_honours(pool, SETTING_CORE))
        return settings_number(point, SETTING_MAX) == settings_number(point, SETTING_CORE);
    return point->values[id] == implied_value(pool->implies, id);
}

static bool check_pool(const settings *point, GError **error) {
    const pool_kind *pool = pool_find(settings_text(point, SETTING_POOL));
    for (int id = FIRST_POOL_SETTING; id < FIRST_LOAD_SETTING; id++) {
        if (point->given[id] && !pool_honours(pool, id) && !is_own_value(pool, point, id))
            return bad_input(error, "%s: the pool %s cannot honour '%s'", setting_table[id].name,
                             pool->name, settings_text(point, id));
    }
    return !pool->check || pool->check(point, error);
}

/* Turns to the simulator where a fraction of a CPU cannot be had. */
static bool check_machine(lab *shared, settings *point, GError **error) {
    const GError *obstacle = lab_obstacle(shared, point);
    if (!obstacle)
        return true;
    if (!g_error_matches(obstacle, WORKLOAD_ERROR, WORKLOAD_ERROR_NO_QUOTA))
        return bad_input(error, "%s", obstacle->message);
    point->values[SETTING_SIMULATE] = value_of_form(SETTING_SIMULATE, FORM_YES, NULL);
    point->given[SETTING_SIMULATE] = false;
    g_autoptr(GError) refusal = NULL;
    /* What follows a semicolon is the simulator's advice to use a real run. */
    return pool_simulator->check(point, &refusal) ||
           bad_input(error, "cpus: %s; nor can the simulator stand in (%.*s)", obstacle->message,
                     (int)strcspn(refusal->message, ";"), refusal->message);
}

static bool check_backend(const settings *point, GError **error) {
    const pool_kind *backend = pool_backend(point);
    if (backend == pool_simulator)
        return backend->check(point, error);
    if (!pool_is_built(backend))
        return bad_input(error, "pool: %s is not in this build; install %s and build again",
                         backend->name, backend->package);
    if (allocator_is_sanitized() && settings_form(point, SETTING_ALLOCATOR) == ALLOCATOR_JEMALLOC)
        return bad_input(error, "allocator: a build with a sanitizer cannot run on jemalloc");
    return true;
}

point_verdict point_resolve(lab *shared, settings *point, GError **error) {
    if (!check_one_load(point, error) || !defaults_apply(point, shared->host->usable_cpus, error) ||
        !check_workload(shared, point, error))
        return POINT_BAD_INPUT;
    defaults_fit_run_length(point, shared->host->usable_cpus);
    if (!check_sizes(point, error))
        return POINT_IMPOSSIBLE;
    if (!check_pool(point, error) ||
        (!settings_on(point, SETTING_SIMULATE) && !check_machine(shared, point, error)))
        return POINT_UNAVAILABLE;
    if (!settings_on(point, SETTING_SIMULATE) && !check_real_time(shared, point, error))
        return POINT_BAD_INPUT;
    return check_backend(point, error) ? POINT_OK : POINT_UNAVAILABLE;
}

bool point_lacks_quota(const settings *point) {
    return settings_on(point, SETTING_SIMULATE) && !point->given[SETTING_SIMULATE];
}

/* These only name other settings, which the point holds too. */
static const parsed_value *effective(const settings *point, int id) {
    bool is_label = id == SETTING_CASE || id == SETTING_PRESET || id == SETTING_WORKLOAD;
    return is_label || point->idle[id] ? NULL : point->values[id];
}

unsigned point_hash(const void *point) {
    unsigned hash = 0;
    for (int id = 0; id < POINT_SETTING_COUNT; id++)
        hash = hash * 16777619U + g_direct_hash(effective(point, id));
    return hash;
}

int point_equal(const void *one, const void *other) {
    for (int id = 0; id < POINT_SETTING_COUNT; id++) {
        if (effective(one, id) != effective(other, id))
            return false;
    }
    return true;
}
