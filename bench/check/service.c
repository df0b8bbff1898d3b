#include "bench/check/service.h"

#include "bench/pools/simulator.h"
#include "bench/settings/single.h"
#include "bench/settings/slo.h"
#include "bench/trial/profile.h"
#include "bench/verdict/log_limits.h"

/* Round figures for Linux on a server. Measured ones would move the answer from run to run. */
static const model_costs usual_costs = {.start_ns = 50e3,
                                        .wake_ns = 10e3,
                                        .oversleep_ns = 30e3,
                                        .start_cpu_ns = 30e3,
                                        .switch_cpu_ns = 10e3,
                                        .dispatch_ns = 100};
/* Tasks that cost nothing would otherwise come without end. */
static const model_costs ideal_costs = {.dispatch_ns = 1};

enum { MOST_REFUSALS_OF_CLIENTS = 200000, MOST_VIRTUAL_THREADS = 200000 };

static bool spins(const request_entry *wait) {
    return wait->texts && wait->texts->len == 1 &&
           value_parse(SETTING_WAIT, wait->texts->pdata[0], 1, NULL) ==
               value_of_form(SETTING_WAIT, WAIT_SPIN, NULL);
}

/* Returns whether there was any spinning to leave out. */
static bool leave_out_spinning(request *flags) {
    bool found = spins(&flags->entries[SETTING_WAIT]);
    if (found)
        request_set(flags, SETTING_WAIT, "adaptive");
    for (unsigned i = 0; i < flags->keys->len; i++) {
        const dotted_key *key = flags->keys->pdata[i];
        if (key->id != SETTING_WAIT || !spins(request_dotted(flags, key)))
            continue;
        g_ptr_array_add(request_begin_dotted(flags, key, NULL), g_strdup("adaptive"));
        found = true;
    }
    return found;
}

/* Checks the settings as `simulate` would, and completes them. */
static bool resolve(checked_service *self, GError **error) {
    settings given;
    if (!request_single(self->flags, self->shared->host->usable_cpus, &given, error))
        return false;
    if (!given.values[SETTING_RATE] && !given.values[SETTING_CLIENTS] && !given.values[SETTING_LOG])
        return bad_input(error, "check needs a load to judge; give --rate, --clients or --log");
    if (!slo_check(&given, error))
        return request_locate(self->flags, error);
    g_autoptr(request) simulated = request_new();
    request_overlay(simulated, self->flags);
    request_set(simulated, SETTING_SIMULATE, "yes");
    self->spins = leave_out_spinning(simulated);
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_ptr_array_add(cases, simulated);
    self->shared->repeats_logs = true;
    g_autoptr(sweep_plan) plan = sweep_plan_new(self->shared, cases, error);
    if (!plan)
        return false;
    self->shared->quiet = true;
    self->whole = plan->whole;
    self->point = plan_point(plan, 0)->point;
    self->asked = plan_point(plan, 0)->scenario;
    return true;
}

static bool check_costs(const checked_service *self, GError **error) {
    const workload_spec *spec = &self->asked.load;
    if (self->findings && !log_shows_costs(self->findings, error))
        return false;
    return !task_spec_is_empty(&spec->task) ||
           workload_demand_of(spec, &(workload_supply){0}).alone_ns > 0 ||
           bad_input(error, "%s; say what a task costs, with --cpu and --block, or --workload",
                     spec->log ? "the log has no costs" : "tasks that cost nothing need no check");
}

static bool model_the_machine(checked_service *self, GError **error) {
    bool calibrates = self->point.given[SETTING_OVERHEADS] && !self->asked.ideal_machine;
    scenario profiled = self->asked;
    profiled.ideal_machine = !calibrates;
    if (!profile_machine(&profiled, self->shared->host, &self->host, error))
        return false;
    model_costs *costs = &self->host.costs, measured = *costs;
    if (!calibrates)
        *costs = self->asked.ideal_machine ? ideal_costs : usual_costs;
    costs->extra_cpu = measured.extra_cpu;
    costs->extra_block = measured.extra_block;
    self->host.memory_bytes = self->asked.limits.memory_bytes;
    return true;
}

bool service_open(checked_service *self, harness *shared, request *flags, GError **error) {
    *self = (checked_service){.shared = shared, .flags = flags};
    if (!resolve(self, error))
        return false;
    if (self->asked.log.path)
        self->findings = harness_findings(shared, &self->asked.log, NULL);
    for (unsigned i = 0; i < self->asked.pool_count; i++) {
        self->pools[i] = model_pool_of(&self->asked, &self->asked.pools[i]);
        self->pools[i].most_retries = MOST_REFUSALS_OF_CLIENTS;
        if (g_str_equal(self->pools[i].kind, "virtual"))
            self->pools[i].max = MOST_VIRTUAL_THREADS;
    }
    return check_costs(self, error) && model_the_machine(self, error);
}

bool service_blocks(const checked_service *self) {
    const workload_spec *spec = &self->asked.load;
    double blocked_ns = spec->log ? spec->log->mean_block_ns : 0;
    for (unsigned i = 0; i < MAX(spec->class_count, 1); i++)
        blocked_ns += task_mean_ns(workload_task(spec, i), STEP_BLOCK) +
                      task_mean_ns(workload_task(spec, i), STEP_HOLD);
    return blocked_ns > 0;
}
