#include "bench/tune/job.h"

#include "bench/settings/single.h"
#include "bench/settings/slo.h"
#include "bench/tune/budget.h"
#include "bench/tune/pose.h"
#include "bench/tune/tasks.h"

#include <math.h>

double job_spent_ns(const tune_job *job) {
    return 1e3 * (double)(g_get_monotonic_time() - job->bar.started_us);
}

static void show_progress(void *context) {
    tune_job *job = context;
    double spent_ns = job_spent_ns(job);
    double runs_ns = job->runs_left_ns + job->reserved_ns - (spent_ns - job->doing_since_ns);
    double left_ns = fmin(runs_ns, job_budget_ns(job) - spent_ns);
    progress_show(&job->bar, spent_ns / job_budget_ns(job), left_ns / 1e9, job->doing.text);
}

void job_show(tune_job *job, short_text doing) {
    job->doing = doing;
    job->doing_since_ns = job_spent_ns(job);
    show_progress(job);
}

static bool check_load(const tune_job *job, const settings *point, GError **error) {
    const settings *given = &job->given;
    if (settings_form(point, SETTING_ARRIVAL) == ARRIVAL_RAMP && !given->given[SETTING_DURATION])
        return refuse_setting(error, "arrival",
                              "give --duration, or size for its peak with --rate alone",
                              "a ramp's length decides the answer");
    double headroom = settings_number(&job->whole, SETTING_HEADROOM);
    if (settings_number(point, SETTING_CLIENTS) * (1 + headroom) > WORKLOAD_MAX_CLIENTS + 1e-6)
        return refuse_setting(error, "clients", "give less --headroom",
                              "with the headroom, they are past the limit of %d",
                              WORKLOAD_MAX_CLIENTS);
    return slo_check(given, error);
}

/* Checks the settings as `simulate` would, and completes them. */
static bool resolve(tune_job *job, settings *point, GError **error) {
    g_autoptr(request) simulated = request_new();
    request_overlay(simulated, job->flags);
    request_set(simulated, SETTING_SIMULATE, "yes");
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_ptr_array_add(cases, simulated);
    if (!request_single(job->flags, job->shared->host->usable_cpus, &job->given, error))
        return false;
    g_autoptr(sweep_plan) plan = sweep_plan_new(job->shared, cases, error);
    if (!plan)
        return false;
    job->shared->quiet = true;
    job->whole = plan->whole;
    *point = plan_point(plan, 0)->point;
    job->asked = plan_point(plan, 0)->scenario;
    return check_load(job, point, error) || request_locate(job->flags, error);
}

static char *without_remedy(const GError *error) {
    const setting_fault *fault = setting_fault_of(error);
    return fault ? g_strdup_printf("%s %s", fault->setting, fault->problem)
                 : g_strdup(error->message);
}

static void check_machine(tune_job *job) {
    planned_point real;
    g_autoptr(GError) reason = NULL;
    point_order order = {&job->question.pools, job->question.load, 0, NULL};
    if (settings_on(&job->given, SETTING_SIMULATE))
        job->unavailable = g_strdup("--simulate leaves out the real runs");
    else if (!job_point(job, order, false, &real, &reason))
        job->unavailable = without_remedy(reason);
    else if (real.scenario.simulated)
        job->unavailable = g_strdup("a CPU quota cannot be set here");
    if (job->unavailable)
        job->doubt = DOUBT_MACHINE;
}

tune_job *job_open(harness *shared, request *flags, GError **error) {
    g_autoptr(tune_job) job = g_new0(tune_job, 1);
    *job = (tune_job){.shared = shared, .flags = flags, .bar = progress_begin()};
    settings point;
    if (!resolve(job, &point, error) || !pose_question(job, &point, error) ||
        !budget_plan(job, &point, error))
        return NULL;
    check_machine(job);
    job->runs_left_ns = job->passes_needed * budget_run_ns(job);
    shared->tick = show_progress;
    shared->tick_context = job;
    return budget_check_search(job, error) ? g_steal_pointer(&job) : NULL;
}

void job_close(tune_job *job) {
    job->shared->tick = NULL;
    tasks_clear(&job->own);
    tasks_clear(&job->slower);
    g_free(job->unavailable);
    g_free(job);
}
