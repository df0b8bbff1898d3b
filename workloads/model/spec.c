#include "workloads/model/spec.h"

#include "workloads/model/classes.h"
#include "workloads/model/incident.h"

#include <math.h>

static const int64_t longest_run_ns = INT64_C(366) * 86400 * 1000000000;
static const double highest_rate_per_s = 1e9;
static const size_t largest_alloc_bytes = (size_t)1 << 30;
static const uint64_t largest_working_set_bytes = (uint64_t)256 << 30;

/* Passes `holds` through, and says what the setting needed if it does not. */
static bool require(bool holds, const char *setting, const char *need, GError **error) {
    return holds || refuse_setting(error, setting, NULL, "%s", need);
}

static bool at_most(unsigned value, unsigned limit, const char *setting, GError **error) {
    return value <= limit ||
           refuse_setting(error, setting, NULL, "%u is above the limit of %u", value, limit);
}

static bool check_distribution(const distribution *d, const char *setting, GError **error) {
    const char *problem = distribution_problem(d);
    return require(!problem, setting, problem, error);
}

static bool is_rate(double per_s) {
    return per_s >= 0 && per_s <= highest_rate_per_s;
}

static bool check_arrival(const arrival_spec *a, GError **error) {
    double final_rate = a->kind == ARRIVAL_RAMP ? a->final_rate_per_s : 0;
    return require(is_rate(a->rate_per_s) && is_rate(final_rate) && a->rate_per_s + final_rate > 0,
                   "rate", "must be above 0 and at most 1e9/s", error) &&
           require(a->kind != ARRIVAL_BURSTS || (a->burst_ns > 0 && a->burst_ns <= a->period_ns),
                   "arrival", "a burst must be longer than 0 and no longer than its period", error);
}

static bool check_bare_tasks(const workload_spec *spec, GError **error) {
    static const char problem[] = "does not apply to the shapes fork-join and batches";
    return require(spec->task.alloc_bytes == 0, "alloc", problem, error) &&
           require(spec->priorities < 2, "priorities", problem, error);
}

static bool check_load(const workload_spec *spec, GError **error) {
    switch (spec->load) {
    case LOAD_RATE:
        return check_arrival(&spec->arrival, error);
    case LOAD_CLIENTS:
        return require(spec->clients > 0, "clients", "must be at least 1", error) &&
               at_most(spec->clients, WORKLOAD_MAX_CLIENTS, "clients", error) &&
               check_distribution(&spec->think, "think", error) &&
               require(spec->producers <= 1, "producers", "clients submit their own tasks", error);
    case LOAD_LOG:
        return require(spec->log && spec->log->count > 0, "log", "has no requests", error);
    case LOAD_TREE:
        return require(spec->producers <= 1, "producers", "a tree has one producer", error);
    case LOAD_FORK_JOIN:
        return require(spec->producers <= 1, "producers", "fork-join has one producer", error) &&
               check_bare_tasks(spec, error);
    case LOAD_BATCHES:
        return at_most(spec->batch, WORKLOAD_LARGEST_BATCH, "batch", error) &&
               check_bare_tasks(spec, error);
    default:
        return true;
    }
}

static bool check_times(const workload_spec *spec, GError **error) {
    return spec->load == LOAD_LOG ||
           (require(spec->duration_ns > 0 && spec->duration_ns <= longest_run_ns, "duration",
                    "must be above 0 and at most a year", error) &&
            require(spec->warmup_ns >= 0 && spec->warmup_ns <= longest_run_ns, "warmup",
                    "must be from 0 to a year", error));
}

static bool check_task(const task_spec *task, GError **error) {
    const memory_spec *memory = &task->memory;
    static const char *const settings[] = {"cpu",    "lock",   "downstream", "block",
                                           "memory", "plugin", "call"};
    _Static_assert(G_N_ELEMENTS(settings) == STEP_KINDS, "name the setting behind each step_kind");
    for (const task_step *step = task->steps; step < task->steps + task->step_count; step++)
        if (!check_distribution(&step->time, settings[step->kind], error))
            return false;
    return require(task->downstream_slots > 0 || task_mean_ns(task, STEP_HOLD) == 0, "downstream",
                   "needs at least 1 slot", error) &&
           require(task->alloc_bytes <= largest_alloc_bytes, "alloc", "must be at most 1 GiB",
                   error) &&
           require(memory->kind == MEMORY_NONE ||
                       (memory->working_set_bytes >= 1024 &&
                        memory->working_set_bytes <= largest_working_set_bytes),
                   "memory", "the working set must be from 1 KiB to 256 GiB", error);
}

static bool check_callers(const workload_spec *spec, GError **error) {
    static const char need[] = "needs a rate, clients or a log";
    const caller_spec *callers = &spec->callers;
    return require(callers->timeout_ns == 0 || workload_is_timed(spec), "timeout", need, error) &&
           require(callers->retries == 0 || workload_is_timed(spec), "retries", need, error) &&
           require(callers->timeout_ns >= 0 && callers->timeout_ns <= longest_run_ns, "timeout",
                   "must be from 0 to a year", error) &&
           at_most(callers->retries, WORKLOAD_MAX_RETRIES, "retries", error) &&
           check_distribution(&callers->retry_wait, "retry-wait", error);
}

bool workload_check(const workload_spec *spec, GError **error) {
    return check_load(spec, error) && check_times(spec, error) && check_task(&spec->task, error) &&
           check_callers(spec, error) && incident_check(spec, error) &&
           classes_check(spec, error) &&
           at_most(spec->producers, WORKLOAD_MAX_PRODUCERS, "producers", error) &&
           at_most(spec->priorities, WORKLOAD_MAX_PRIORITIES, "priorities", error) &&
           at_most(spec->batch, WORKLOAD_MAX_BACKLOG / 4, "batch", error);
}

const char *workload_class_name(const workload_spec *spec, unsigned class_index) {
    if (spec->load == LOAD_LOG && spec->log && spec->log->class_count)
        return spec->log->class_names[class_index];
    return spec->class_count ? spec->classes[class_index].name : NULL;
}

unsigned workload_pool_count(const workload_spec *spec) {
    unsigned last = 0;
    for (unsigned i = 0; i < spec->class_count; i++)
        last = MAX(last, spec->classes[i].pool);
    return last + 1;
}

const char *workload_resource_name(const workload_spec *spec, unsigned resource) {
    return spec->resource_count ? spec->resources[resource].name : "downstream";
}

bool workload_has_calls(const workload_spec *spec) {
    for (unsigned i = 0; i < spec->class_count; i++)
        for (unsigned j = 0; j < spec->classes[i].task.step_count; j++)
            if (spec->classes[i].task.steps[j].kind == STEP_CALL)
                return true;
    return false;
}

int64_t workload_start_ns(const workload_spec *spec) {
    return spec->load == LOAD_LOG ? 0 : spec->warmup_ns;
}

int64_t workload_end_ns(const workload_spec *spec) {
    if (spec->load != LOAD_LOG)
        return spec->warmup_ns + spec->duration_ns;
    return (int64_t)incident_arrival_ns(spec, (double)spec->log->span_ns) + 1;
}

unsigned workload_submitters(const workload_spec *spec) {
    return spec->load == LOAD_CLIENTS ? spec->clients : MAX(spec->producers, 1);
}

double workload_most_unfinished(const workload_spec *spec) {
    if (spec->load == LOAD_BURST || spec->load == LOAD_ROUND_TRIP)
        return (double)workload_burst_size(spec) * workload_submitters(spec);
    return spec->load == LOAD_CLIENTS ? (double)spec->clients : INFINITY;
}
