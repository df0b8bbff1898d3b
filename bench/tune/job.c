#include "bench/tune/job.h"

#include "bench/pools/pool.h"
#include "bench/pools/simulator.h"
#include "bench/scenario/resolve.h"
#include "bench/settings/parts.h"
#include "bench/settings/single.h"
#include "bench/settings/slo.h"
#include "bench/sweep/defaults.h"
#include "bench/trial/profile.h"
#include "bench/tune/log_rules.h"
#include "bench/tune/search/predict.h"
#include "workloads/log/stretch.h"

#include <math.h>

enum {
    USUAL_PASSES = 3,
    USUAL_FULL_PREDICTIONS = 8,
    USUAL_ROUGH_PREDICTIONS = 30,
    TASKS_BEYOND_TO_CONFIRM = 10,
    LEAST_REQUESTS_TO_CONFIRM = 10,
    MOST_SAMPLED_REQUESTS = 100000,
    MOST_SEARCHED_RETRIES = 200000,
    /* No repeat of `run` has this number, so the search sees none of the seeds that check it. */
    SEARCH_REPEAT = 1 << 20,
};

enum {
    DRAIN_TASK_TIMES = 3,    /* after which 95% of exponential tasks have ended */
    HARNESS_THREADS = 100,   /* a trial's own, and a JVM's */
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
/* Every replay of a log is alike, so no unlucky run keeps the search from the very edge. */
static const double log_margin = 1.02;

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
    question->workload.log = tasks->log;
    question->log_sample = tasks->sample;
    const request_log *replayed = tasks->stretch ? tasks->stretch : tasks->log;
    question->log_replayed =
        replayed && job->doubt != DOUBT_NO_STRETCH ? *replayed : (request_log){0};
}

static void give_load(const tune_job *job, double load, settings *point) {
    const workload_spec *spec = &job->question.workload;
    if (spec->load == LOAD_LOG) {
        double speed = settings_number(&job->given, SETTING_LOG_SPEED);
        give_number(point, SETTING_LOG_SPEED, tidy((speed > 0 ? speed : 1) * load));
        if (job_plays_stretch(job))
            give_stretch(job_tasks(job), point);
        return;
    }
    g_auto(scaled_workload) scaled;
    scaled_workload_init(&scaled, spec, load);
    give_number(point, SETTING_DURATION, job->run_ns);
    give_number(point, SETTING_WARMUP, job->warmup_ns);
    if (spec->load == LOAD_CLIENTS)
        give_number(point, SETTING_CLIENTS, scaled.spec.clients);
    if (spec->load == LOAD_RATE)
        give_number(point, SETTING_RATE, tidy(scaled.spec.arrival.rate_per_s));
    double final_rate[FORM_MAX_PARTS] = {tidy(scaled.spec.arrival.final_rate_per_s)};
    if (spec->arrival.kind == ARRIVAL_RAMP)
        settings_give(point, SETTING_ARRIVAL,
                      value_of_form(SETTING_ARRIVAL, ARRIVAL_RAMP, final_rate));
}

bool job_point(const tune_job *job, const model_pool *pool, double load, bool simulated,
               unsigned serial, planned_point *made, GError **error) {
    *made = (planned_point){.point = job->given, .same_as = -1};
    settings *point = &made->point;
    if (serial > 0)
        give_number(point, SETTING_SEED,
                    fmod((double)job->asked.load.seed + serial, setting_table[SETTING_SEED].most));
    give_number(point, SETTING_CORE, pool->core);
    give_number(point, SETTING_MAX, pool->max);
    if (pool->capacity > 0)
        give_number(point, SETTING_CAPACITY, (double)pool->capacity);
    give_load(job, load, point);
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
    return job_spent_ns(job) + runs * whole_run_ns(job) <= usable_share * budget_ns(job);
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

static bool check_one_question(const settings *point, GError **error) {
    static const char problem[] =
        "tune sizes one pool, for one kind of task and one target, at a steady load";
    static const char remedy[] = "sweep the sizes with --simulate";
    for (section_id section = 0; section < SECTION_COUNT; section++)
        if (settings_part_count(point, section) > 0)
            return refuse_setting(error, section_table[section].name, remedy, "%s", problem);
    if (point->target_count > (point->values[SETTING_SLO] ? 1 : 0))
        return refuse_setting(error, "slo", remedy, "%s", problem);
    return settings_form(point, SETTING_INCIDENT) == INCIDENT_NONE ||
           refuse_setting(error, "incident", remedy, "%s", problem);
}

static bool check_tunable(const tune_job *job, const settings *point, GError **error) {
    const settings *given = &job->given;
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
    if (settings_unbounded(given, SETTING_MAX))
        return refuse_setting(error, "max", "leave it out", "tune recommends only bounded pools");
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
    return (check_one_question(point, error) && check_tunable(job, point, error)) ||
           request_locate(job->flags, error);
}

static bool load_tasks(tune_job *job, settings point, double slowdown, tune_tasks *tasks,
                       GError **error) {
    tasks->slowdown = slowdown;
    give_slowdown(tasks, &point);
    scenario slowed = scenario_of(&point);
    tasks->task = slowed.load.task;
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
    const task_spec *task = &job->own.task;
    const request_log *log = job->own.log;
    if (task_spec_is_empty(task) && !(log && log->mean_cpu_ns + log->mean_block_ns > 0))
        return bad_input(error, "%s; say what a task costs, with --cpu and --block, or --workload",
                         log ? "the log has no costs" : "tasks that cost nothing need no sizing");
    bool blocks = task_mean_ns(task, STEP_BLOCK) + task_mean_ns(task, STEP_HOLD) > 0 ||
                  (log && log->mean_block_ns > 0);
    return load == 1 || !blocks || load_tasks(job, *point, load, &job->slower, error);
}

static bool pose_question(tune_job *job, const settings *point, GError **error) {
    double load =
        point->values[SETTING_SHAPE] ? 1 : 1 + settings_number(&job->whole, SETTING_HEADROOM);
    if (job->asked.log.path)
        job->findings = harness_findings(job->shared, &job->asked.log, NULL);
    if (!log_rules_check(job, error) || !load_both_tasks(job, point, load, error))
        return false;
    const bool *given = job->given.given;
    job->metric = slo_metric(&job->whole);
    model_pool pool = model_pool_of(&job->asked, &job->asked.pools[0]);
    pool.most_retries = MOST_SEARCHED_RETRIES;
    double room = settings_number(point, SETTING_THREAD_LIMIT) -
                  settings_number(point, SETTING_CLIENTS) - HARNESS_THREADS;
    unsigned least_max = given[SETTING_MAX]    ? pool.max
                         : given[SETTING_CORE] ? MAX(pool.core, 1)
                                               : 1;
    /* A preset or a config gives only the kind of pool. */
    if (!given[SETTING_MAX])
        pool.max = MAX(pool.core, 1);
    if (pool.capacity == WORKLOAD_UNBOUNDED)
        pool.capacity = pool.max;
    job->question = (tune_question){
        .workload = scenario_workload(&job->asked, SEARCH_REPEAT),
        .load = load,
        .percentile = job_statistic(job)->percentile,
        .limit_ns = settings_number(&job->whole, SETTING_SLO),
        .pool = pool,
        .core_fixed = given[SETTING_CORE],
        .max_fixed = given[SETTING_MAX],
        .capacity_fixed = given[SETTING_CAPACITY] || pool.capacity == 0,
        .least_max = least_max,
        .most_max = given[SETTING_MAX] ? pool.max : fmax(fmin(room, TUNE_MOST_THREADS), least_max),
        .margin = job->own.log ? log_margin : 1,
        .effort = CLAMP(budget_ns(job) / full_effort_budget_ns, least_effort, 1),
    };
    job_use_tasks(job, job->slower.slowdown ? &job->slower : &job->own, &job->question);
    return profile_machine(&job->asked, job->shared->host, &job->question.host, error);
}

/* Long bursts, a long ramp or a long `duration` put more tasks in each simulated run than the
 * effort asks for. */
static bool check_affordable(const tune_job *job, GError **error) {
    const tune_question *question = &job->question;
    double per_ns = question_rate_per_s(question) * question->load / 1e9;
    double full = predict_long_run_ns(question, question->most_max, question->load) * per_ns;
    tune_question rough = question_roughly(question);
    double tasks = USUAL_FULL_PREDICTIONS * full + TUNE_SIMULATED_RUNS * per_ns * job->run_ns +
                   USUAL_ROUGH_PREDICTIONS * per_ns *
                       predict_long_run_ns(&rough, question->most_max, question->load);
    double cost_ns = tasks * MODEL_TASK_NS;
    if (cost_ns <= fmax(budget_ns(job), negligible_search_ns))
        return true;
    g_autofree char *needed = amount_format(AMOUNT_TIME, rounded_up(cost_ns));
    short_text remedy =
        short_format("give --budget %s, or a shorter log, duration or period of bursts", needed);
    return refuse_setting(error, "budget", remedy.text,
                          "is too short to search a load with so many tasks in a run");
}

/* ---- The real runs ---- */

static double real_time_ns(const tune_job *job) {
    return real_share * budget_ns(job);
}

static bool choose_stretch(tune_job *job, settings point, tune_tasks *tasks, GError **error) {
    /* Leaves the stretch's requests a little of the target to wait in. */
    const double own_share = 0.9;
    if (!tasks->log)
        return true;
    stretch_rule rule = {task_spec_mean_ns(&tasks->task) + 1, job->question.percentile,
                         tasks->log->has_block ? own_share * job->question.limit_ns : 0};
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
    double enough_ns = question_tasks_for(question, TASKS_BEYOND_TO_CONFIRM) * 1e9 /
                       (question_rate_per_s(question) * question->load);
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
    if (job->own.stretch->count < LEAST_REQUESTS_TO_CONFIRM)
        job->doubt = DOUBT_FEW_SAMPLES;
    job_use_tasks(job, job_tasks(job), &job->question);
    return true;
}

/* The question's runs are as long as they should be, and the real ones as long as they can be:
 * short enough for a second try if that leaves enough samples, and otherwise for one. */
static void plan_runs(tune_job *job) {
    tune_question *question = &job->question;
    workload_spec *spec = &question->workload;
    bool own_length = job->given.given[SETTING_DURATION];
    if (!own_length)
        spec->duration_ns = (int64_t)rounded_up(
            fmax(least_duration_ns, (double)question_least_run_ns(question, question->load)));
    double settling_ns =
        DRAIN_TASK_TIMES * question_task_ns(question) + distribution_mean_ns(&spec->think);
    if (!job->given.given[SETTING_WARMUP])
        spec->warmup_ns = (int64_t)fmax(least_warmup_ns, rounded_up(settling_ns));
    job->warmup_ns = (double)spec->warmup_ns;

    double per_s = question_rate_per_s(question) * question->load;
    double beyond = question->limit_ns > 0 ? TASKS_BEYOND_TO_CONFIRM : 1;
    double enough_ns = question_tasks_for(question, beyond) * 1e9 / per_s / job->passes_needed;
    if (spec->arrival.kind == ARRIVAL_BURSTS)
        enough_ns = fmax(enough_ns, (double)spec->arrival.period_ns);
    double fixed_ns = whole_run_ns(job), share_ns = real_time_ns(job) / job->passes_needed;
    double shorter_ns = fmax(
        share_ns / (question->limit_ns > 0 ? TARGET_ROUNDS : KNEE_ROUNDS) - fixed_ns, enough_ns);
    job->run_ns = own_length ? spec->duration_ns : fmin(spec->duration_ns, rounded_up(shorter_ns));
    job->enough_budget_ns =
        job->passes_needed * (fmax(job->run_ns, enough_ns) + fixed_ns) / real_share;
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
    model_pool pool = job->question.pool;
    if (settings_on(&job->given, SETTING_SIMULATE))
        job->unavailable = g_strdup("--simulate leaves out the real runs");
    else if (!job_point(job, &pool, job->question.load, false, 0, &real, &reason))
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
