#include "bench/tune/job.h"

#include "bench/scenario/resolve.h"
#include "bench/settings/parts.h"
#include "bench/settings/single.h"
#include "bench/settings/slo.h"
#include "bench/trial/profile.h"
#include "bench/tune/log_rules.h"
#include "bench/tune/pose.h"
#include "bench/tune/search/predict.h"
#include "workloads/log/stretch.h"

#include <math.h>

enum {
    USUAL_PASSES = 3,
    USUAL_FULL_PREDICTIONS = 8,
    USUAL_ROUGH_PREDICTIONS = 30,
    TASKS_BEYOND_TO_CONFIRM = 10,
    /* With this many expected past a class's percentile, seeing none happens one time in 20. */
    CLASS_BEYOND_TO_CONFIRM = 3,
    USUAL_INCIDENT_RUNS = 20,
    LEAST_REQUESTS_TO_CONFIRM = 10,
    MOST_SAMPLED_REQUESTS = 100000,
    /* No repeat of `run` has this number, so the search sees none of the seeds that check it. */
    SEARCH_REPEAT = 1 << 20,
};

enum {
    DRAIN_TASK_TIMES = 3,    /* after which 95% of exponential tasks have ended */
    STRETCHES_IN_BUDGET = 5, /* a miss and the passes that make up for it, with one to spare */
    TARGET_ROUNDS = 2,       /* of real runs that the budget should hold */
    KNEE_ROUNDS = 4,
};

/* The rest of the budget is for the search, and the last of it for the answer. */
static const double real_share = 0.85, usable_share = 0.95;
/* Below this effort, a tail would rest on a handful of tasks. */
static const double least_effort = 0.1;
/* A search this short is let through whatever the budget: refusing it would save little. */
static const double negligible_search_ns = 10e9;
/* Not the lengths that `run` would choose, which are for the default pool and not the one sought.
 */
static const double least_warmup_ns = 200e6, least_duration_ns = 1e9;
static const double full_effort_budget_ns = 20e9;
/* The most of the budget that is kept for a real run through the incident. */
static const double incident_share = 0.45;
/* To start a trial's process or a JVM, and to end it. */
static const double trial_overhead_ns = 1.5e9;

static void give_number(settings *point, setting_id id, double number) {
    const value_form *form = setting_bare_form(id);
    settings_give(point, id, value_of_number(id, amount_round(form->parts[0], number)));
}

/* Without the last digits that multiplying leaves. */
static double tidy(double value) {
    double unit = pow(10, 5 - floor(log10(value)));
    return value > 0 ? round(value * unit) / unit : 0;
}

static void give_stretch(const tune_tasks *tasks, settings *point) {
    give_number(point, SETTING_LOG_FROM, tasks->stretch_from_ns);
    give_number(point, SETTING_LOG_TO, tasks->stretch_to_ns);
    /* The CPUs were that busy over the user's window, and busier in its hardest stretch. */
    if (point->values[SETTING_CPUS_BUSY]) {
        settings_give(point, SETTING_CPUS_BUSY, NULL);
        give_number(point, SETTING_CPU_SHARE, tidy(tasks->log->cpu_share));
    }
}

static void give_slowdown(const tune_tasks *tasks, settings *point) {
    double own = settings_number(point, SETTING_SLOWDOWN);
    if (tasks->slowdown > 1)
        give_number(point, SETTING_SLOWDOWN, tidy((own > 0 ? own : 1) * tasks->slowdown));
}

void job_use_tasks(const tune_job *job, const tune_tasks *tasks, tune_question *question) {
    question->slowdown = tasks->slowdown;
    question->workload.task = tasks->task;
    question->workload.classes = tasks->classes;
    question->workload.log = tasks->log;
    question->log_sample = tasks->sample;
    const request_log *replayed = tasks->stretch ? tasks->stretch : tasks->log;
    question->log_replayed =
        replayed && job->doubt != DOUBT_NO_STRETCH ? *replayed : (request_log){0};
}

static void give_load(const tune_job *job, point_order order, settings *point) {
    double load = order.load;
    const workload_spec *spec = &job->question.workload;
    if (spec->load == LOAD_LOG) {
        double speed = settings_number(&job->given, SETTING_LOG_SPEED);
        give_number(point, SETTING_LOG_SPEED, tidy((speed > 0 ? speed : 1) * load));
        if (job_plays_stretch(job) && !(order.incident && order.incident->whole))
            give_stretch(job_tasks(job), point);
        return;
    }
    g_auto(scaled_workload) scaled;
    scaled_workload_init(&scaled, spec, load);
    give_number(point, SETTING_DURATION, order.incident ? order.incident->run_ns : job->run_ns);
    give_number(point, SETTING_WARMUP, order.incident ? order.incident->warmup_ns : job->warmup_ns);
    if (spec->load == LOAD_CLIENTS)
        give_number(point, SETTING_CLIENTS, scaled.spec.clients);
    if (spec->load == LOAD_RATE)
        give_number(point, SETTING_RATE, tidy(scaled.spec.arrival.rate_per_s));
    double final_rate[FORM_MAX_PARTS] = {tidy(scaled.spec.arrival.final_rate_per_s)};
    if (spec->arrival.kind == ARRIVAL_RAMP)
        settings_give(point, SETTING_ARRIVAL,
                      value_of_form(SETTING_ARRIVAL, ARRIVAL_RAMP, final_rate));
}

static void give_incident(const incident_run *run, settings *point) {
    if (run) {
        give_number(point, SETTING_INCIDENT_AT, (double)run->incident.at_ns);
        give_number(point, SETTING_INCIDENT_FOR, (double)run->incident.for_ns);
        return;
    }
    settings_give(point, SETTING_INCIDENT, NULL);
    settings_give(point, SETTING_INCIDENT_AT, NULL);
    settings_give(point, SETTING_INCIDENT_FOR, NULL);
}

static void give_sizes(const tune_question *question, const tune_pools *pools, settings *point) {
    for (unsigned i = 0; i < question->pool_count; i++) {
        const model_pool *pool = &pools->of[i];
        if (question->bounds[i].as_given)
            continue;
        settings_give_pool(point, i, SETTING_CORE, value_of_number(SETTING_CORE, pool->core));
        settings_give_pool(point, i, SETTING_MAX, value_of_number(SETTING_MAX, pool->max));
        if (pool->capacity > 0)
            settings_give_pool(point, i, SETTING_CAPACITY,
                               value_of_number(SETTING_CAPACITY, (double)pool->capacity));
        if (pool->queue != question->pools.of[i].queue || question->bounds[i].unqueued)
            settings_give_pool(point, i, SETTING_QUEUE,
                               value_of_form(SETTING_QUEUE, pool->queue, NULL));
    }
}

bool job_point(const tune_job *job, point_order order, bool simulated, planned_point *made,
               GError **error) {
    *made = (planned_point){.point = job->given, .same_as = -1};
    settings *point = &made->point;
    if (order.serial > 0)
        give_number(
            point, SETTING_SEED,
            fmod((double)job->asked.load.seed + order.serial, setting_table[SETTING_SEED].most));
    give_sizes(&job->question, order.pools, point);
    give_load(job, order, point);
    give_incident(order.incident, point);
    give_slowdown(job_tasks(job), point);
    settings_give(point, SETTING_SIMULATE, value_of_form(SETTING_SIMULATE, simulated, NULL));
    if (!simulated)
        settings_give(point, SETTING_OVERHEADS, NULL);
    return point_resolve(job->shared, point, &made->scenario, error) == POINT_OK;
}

double job_spent_ns(const tune_job *job) {
    return 1e3 * (double)(g_get_monotonic_time() - job->bar.started_us);
}

static double budget_ns(const tune_job *job) {
    return settings_number(&job->whole, SETTING_BUDGET);
}

/* With the time that its last tasks take to finish. */
static double whole_run_ns(const tune_job *job) {
    return fmax(job->warmup_ns + job->run_ns + DRAIN_TASK_TIMES * question_task_ns(&job->question),
                job->slowest_run_ns);
}

bool job_has_time_for(const tune_job *job, unsigned runs) {
    return job_spent_ns(job) + runs * whole_run_ns(job) + job->reserved_ns <=
           usable_share * budget_ns(job);
}

/* A budget below a negligible search only lowers the effort. */
void job_hurry_at(tune_job *job, double share) {
    if (budget_ns(job) >= negligible_search_ns)
        job->question.hurry_us =
            job->bar.started_us +
            (int64_t)(fmax(share * budget_ns(job), negligible_search_ns) / 1e3);
}

static void show_progress(void *context) {
    tune_job *job = context;
    double spent_ns = job_spent_ns(job);
    double runs_ns = job->runs_left * whole_run_ns(job) - (spent_ns - job->doing_since_ns);
    double left_ns = fmin(runs_ns, budget_ns(job) - spent_ns);
    progress_show(&job->bar, spent_ns / budget_ns(job), left_ns / 1e9, job->doing.text);
}

void job_show(tune_job *job, short_text doing) {
    job->doing = doing;
    job->doing_since_ns = job_spent_ns(job);
    show_progress(job);
}

/* ---- The question ---- */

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

static bool load_tasks(tune_job *job, settings point, double slowdown, tune_tasks *tasks,
                       GError **error) {
    tasks->slowdown = slowdown;
    give_slowdown(tasks, &point);
    scenario slowed = scenario_of(&point);
    tasks->task = slowed.load.task;
    tasks->classes = slowed.load.classes;
    if (!slowed.log.path)
        return true;
    tasks->log = harness_replay(job->shared, &slowed.log, error);
    if (tasks->log)
        tasks->sample = log_hardest_within(tasks->log, MOST_SAMPLED_REQUESTS,
                                           task_spec_mean_ns(&tasks->task) + 1);
    return tasks->log;
}

static bool load_both_tasks(tune_job *job, const settings *point, double load, GError **error) {
    if (!load_tasks(job, *point, 1, &job->own, error))
        return false;
    const request_log *log = job->own.log;
    bool costs = log && log->mean_cpu_ns + log->mean_block_ns > 0;
    bool blocks = log && log->mean_block_ns > 0;
    for (unsigned i = 0; i < MAX(job->asked.load.class_count, 1); i++) {
        const task_spec *task = workload_task(&job->asked.load, i);
        costs |= !task_spec_is_empty(task);
        blocks |= task_mean_ns(task, STEP_BLOCK) + task_mean_ns(task, STEP_HOLD) > 0;
    }
    if (!costs)
        return bad_input(error, "%s; say what a task costs, with --cpu and --block, or --workload",
                         log ? "the log has no costs" : "tasks that cost nothing need no sizing");
    return load == 1 || !blocks || load_tasks(job, *point, load, &job->slower, error);
}

static bool pose_question(tune_job *job, const settings *point, GError **error) {
    tune_question *question = &job->question;
    question->load =
        point->values[SETTING_SHAPE] ? 1 : 1 + settings_number(&job->whole, SETTING_HEADROOM);
    question->workload = scenario_workload(&job->asked, SEARCH_REPEAT);
    question->workload.incident = (incident_spec){0};
    question->effort = CLAMP(budget_ns(job) / full_effort_budget_ns, least_effort, 1);
    if (!pose_pools(job, point, error))
        return request_locate(job->flags, error);
    if (job->asked.log.path)
        job->findings = harness_findings(job->shared, &job->asked.log, NULL);
    if (!log_rules_check(job, error) || !load_both_tasks(job, point, question->load, error))
        return false;
    job_use_tasks(job, job->slower.slowdown ? &job->slower : &job->own, question);
    if (!profile_machine(&job->asked, job->shared->host, &question->host, error))
        return false;
    return (pose_targets(job, error) && pose_incident(job, error)) ||
           request_locate(job->flags, error);
}

/* Long bursts, a long ramp or a long `duration` put more tasks in each simulated run than the
 * effort asks for. */
static bool check_affordable(const tune_job *job, GError **error) {
    const tune_question *question = &job->question;
    double per_ns = question_rate_per_s(question) * question->load / 1e9;
    double full = predict_long_run_ns(question, NULL, question->load) * per_ns;
    tune_question rough = question_roughly(question);
    double tasks =
        USUAL_FULL_PREDICTIONS * full + TUNE_SIMULATED_RUNS * per_ns * job->run_ns +
        USUAL_ROUGH_PREDICTIONS * per_ns * predict_long_run_ns(&rough, NULL, question->load);
    if (question_has_incident(question))
        tasks += USUAL_INCIDENT_RUNS * per_ns * job_whole_incident(job).run_ns;
    double cost_ns = tasks * question_demand(question, NULL).tasks * question_open_pools(question) *
                     MODEL_TASK_NS;
    if (cost_ns <= fmax(budget_ns(job), negligible_search_ns))
        return true;
    g_autofree char *needed = amount_format(AMOUNT_TIME, rounded_up(cost_ns));
    short_text remedy = short_format(
        "give --budget %s, or a shorter log, duration, incident or period of bursts", needed);
    return refuse_setting(error, "budget", remedy.text,
                          "is too short to search a load with so many tasks in a run");
}

/* ---- The real runs ---- */

static double real_time_ns(const tune_job *job) {
    return real_share * budget_ns(job) - job->reserved_ns;
}

/* For how long a request can go on. */
static double patience_ns(const tune_job *job) {
    const workload_spec *spec = &job->question.workload;
    return workload_retry_span_ns(spec) + (double)spec->callers.timeout_ns;
}

static double incident_overhead_ns(const tune_job *job) {
    return trial_overhead_ns +
           fmax(patience_ns(job), DRAIN_TASK_TIMES * question_task_ns(&job->question));
}

incident_run job_whole_incident(const tune_job *job) {
    const tune_question *question = &job->question;
    incident_run run = {question_incident_at(question, question->load),
                        (double)question->incident_warmup_ns, (double)question->incident_run_ns,
                        .whole = true};
    if (job->own.log)
        run.run_ns = (double)job->own.log->span_ns / question->load;
    return run;
}

/* A cut incident must outlast a time-out, to set off retries, and the run must outlast those. */
bool job_fit_incident(const tune_job *job, incident_run *made) {
    const double before_share = 0.15, within_share = 0.25, least_timeouts = 1.5, least_after = 2;
    *made = job_whole_incident(job);
    double left_ns = usable_share * budget_ns(job) - job_spent_ns(job) - job->reserved_ns -
                     incident_overhead_ns(job);
    if (made->warmup_ns + made->run_ns <= left_ns)
        return true;
    made->whole = false;
    made->warmup_ns = fmin(made->warmup_ns, job->warmup_ns);
    left_ns -= made->warmup_ns;
    made->run_ns = rounded_down(fmax(left_ns, 1));
    if (job->own.log && !job_plays_stretch(job))
        return false;
    if (job->own.log)
        made->run_ns = (double)job_tasks(job)->stretch->span_ns / job->question.load;
    incident_spec *cut = &made->incident;
    double least_ns = fmin((double)cut->for_ns,
                           least_timeouts * (double)job->question.workload.callers.timeout_ns);
    cut->at_ns = MIN(cut->at_ns, (int64_t)rounded_down(before_share * made->run_ns));
    cut->for_ns = MIN(cut->for_ns, (int64_t)rounded_down(within_share * made->run_ns));
    return made->run_ns >= least_duration_ns && made->run_ns <= left_ns &&
           (double)cut->for_ns >= least_ns &&
           made->run_ns - (double)(cut->at_ns + cut->for_ns) >= least_after * patience_ns(job);
}

static void reserve_for_incident(tune_job *job) {
    incident_run whole = job_whole_incident(job);
    if (question_has_incident(&job->question))
        job->reserved_ns = fmin(whole.warmup_ns + whole.run_ns + incident_overhead_ns(job),
                                incident_share * budget_ns(job));
}

/* Over all the runs that must pass. */
static double requests_to_confirm(const tune_question *question) {
    if (!question_has_target(question))
        return question_tasks_for(question, 1);
    double most = question_class_requests_for(question, CLASS_BEYOND_TO_CONFIRM);
    return fmax(most, question_tasks_for(question, TASKS_BEYOND_TO_CONFIRM));
}

static bool choose_stretch(tune_job *job, settings point, tune_tasks *tasks, GError **error) {
    /* Leaves the stretch's requests a little of the target to wait in. */
    const double own_share = 0.9;
    if (!tasks->log)
        return true;
    stretch_rule rule = {.added_ns = task_spec_mean_ns(&tasks->task) + 1};
    const scenario_target *first_target = &job->question.targets[0];
    if (tasks->log->has_block && !first_target->class_name) {
        rule.percentile = target_percentile(first_target);
        rule.limit_ns = own_share * first_target->ns;
    }
    int64_t span_ns = (int64_t)(job->run_ns * job->question.load);
    request_log hardest = log_hardest(tasks->log, span_ns, rule);
    if (hardest.count < LEAST_REQUESTS_TO_CONFIRM)
        hardest = log_hardest(tasks->log, span_ns, (stretch_rule){.added_ns = rule.added_ns});
    const log_request *first = job->findings->reading->logged->whole.requests + tasks->log->first +
                               (hardest.requests - tasks->log->requests);
    tasks->stretch_from_ns = (double)first->arrival_ns;
    /* A double does not hold every nanosecond of a log of months. */
    tasks->stretch_to_ns = ceil(nextafter((double)first[hardest.count - 1].arrival_ns, INFINITY));
    give_slowdown(tasks, &point);
    give_stretch(tasks, &point);
    scenario cut = scenario_of(&point);
    tasks->stretch = harness_replay(job->shared, &cut.log, error);
    return tasks->stretch;
}

/* A whole replay holds every request, so it never lacks samples. A stretch leaves time for four
 * more, or for one more if it would otherwise be short of samples. */
static bool plan_replays(tune_job *job, const settings *point, GError **error) {
    const tune_question *question = &job->question;
    job->run_ns = (double)job->own.log->span_ns / question->load;
    job->enough_budget_ns = whole_run_ns(job) / real_share;
    bool fits = TARGET_ROUNDS * whole_run_ns(job) <= real_time_ns(job);
    if (!job->whole.given[SETTING_REPEAT])
        job->passes_needed =
            CLAMP(real_time_ns(job) / TARGET_ROUNDS / whole_run_ns(job), 1, USUAL_PASSES);
    if (fits)
        return true;
    double enough_ns =
        requests_to_confirm(question) * 1e9 / (question_rate_per_s(question) * question->load);
    double share_ns = real_time_ns(job) / job->passes_needed, whole_ns = job->run_ns;
    job->run_ns =
        fmin(CLAMP(enough_ns, share_ns / STRETCHES_IN_BUDGET, 2 * share_ns / STRETCHES_IN_BUDGET),
             whole_ns);
    if (whole_run_ns(job) > share_ns)
        job->doubt = DOUBT_FEW_SAMPLES;
    if (job->run_ns == whole_ns)
        return true;
    if (!choose_stretch(job, *point, &job->own, error) ||
        !choose_stretch(job, *point, &job->slower, error))
        return false;
    double class_requests = question_class_requests_for(question, 1) / job->passes_needed;
    if ((double)job->own.stretch->count < fmax(LEAST_REQUESTS_TO_CONFIRM, class_requests))
        job->doubt = DOUBT_FEW_SAMPLES;
    job_use_tasks(job, job_tasks(job), &job->question);
    return true;
}

/* The question's runs are as long as they should be, and the real ones as long as they can be:
 * short enough for a second try if that leaves enough samples, and otherwise for one. */
static void plan_runs(tune_job *job) {
    tune_question *question = &job->question;
    workload_spec *spec = &question->workload;
    bool own_length = job_has_own_length(job);
    if (!own_length)
        spec->duration_ns = (int64_t)rounded_up(
            fmax(least_duration_ns, (double)question_telling_run_ns(question, question->load)));
    double settling_ns =
        DRAIN_TASK_TIMES * question_task_ns(question) + distribution_mean_ns(&spec->think);
    if (!job->given.given[SETTING_WARMUP])
        spec->warmup_ns = (int64_t)fmax(least_warmup_ns, rounded_up(settling_ns));
    job->warmup_ns = (double)spec->warmup_ns;

    double per_s = question_rate_per_s(question) * question->load;
    double enough_ns = requests_to_confirm(question) * 1e9 / per_s / job->passes_needed;
    if (spec->arrival.kind == ARRIVAL_BURSTS)
        enough_ns = fmax(enough_ns, (double)spec->arrival.period_ns);
    double fixed_ns = whole_run_ns(job), share_ns = real_time_ns(job) / job->passes_needed;
    double shorter_ns =
        fmax(share_ns / (question_has_target(question) ? TARGET_ROUNDS : KNEE_ROUNDS) - fixed_ns,
             enough_ns);
    job->run_ns = own_length ? spec->duration_ns : fmin(spec->duration_ns, rounded_up(shorter_ns));
    job->enough_budget_ns =
        (job->passes_needed * (fmax(job->run_ns, enough_ns) + fixed_ns) + job->reserved_ns) /
        real_share;
    if (job->run_ns >= enough_ns && whole_run_ns(job) <= share_ns)
        return;
    job->doubt = DOUBT_FEW_SAMPLES;
    job->passes_needed = 1;
    if (!own_length)
        job->run_ns = fmin(job->run_ns, rounded_down(real_time_ns(job) / STRETCHES_IN_BUDGET));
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
    if (!resolve(job, &point, error) || !pose_question(job, &point, error))
        return NULL;
    job->passes_needed = job->whole.given[SETTING_REPEAT]
                             ? settings_number(&job->whole, SETTING_REPEAT)
                             : USUAL_PASSES;
    reserve_for_incident(job);
    if (!job->own.log)
        plan_runs(job);
    else if (!plan_replays(job, &point, error))
        return NULL;
    check_machine(job);
    job->runs_left = job->passes_needed;
    shared->tick = show_progress;
    shared->tick_context = job;
    return check_affordable(job, error) ? g_steal_pointer(&job) : NULL;
}

void job_close(tune_job *job) {
    job->shared->tick = NULL;
    log_free(job->own.log);
    log_free(job->own.stretch);
    log_free(job->slower.log);
    log_free(job->slower.stretch);
    g_free(job->unavailable);
    g_free(job);
}
