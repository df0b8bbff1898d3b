#include "bench/tune/budget.h"

#include "bench/tune/search/predict.h"
#include "bench/tune/tasks.h"

#include <math.h>

enum {
    USUAL_PASSES = 3,
    USUAL_FULL_PREDICTIONS = 8,
    USUAL_ROUGH_PREDICTIONS = 30,
    TASKS_BEYOND_TO_CONFIRM = 10,
    /* With this many expected past a class's percentile, seeing none happens one time in 20. */
    CLASS_BEYOND_TO_CONFIRM = 3,
    USUAL_INCIDENT_RUNS = 20,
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
/* The most of the budget that is kept for a run through the incident: a log's, and any other. */
static const double log_incident_share = 0.45, incident_share = 0.7;
/* Of a run through an incident that is cut. */
static const double usual_cut_ns = 12e9, before_share = 0.15, within_share = 0.25;
/* To start a trial's process or a JVM, and to end it. */
static const double trial_overhead_ns = 1.5e9;

double budget_effort(const tune_job *job) {
    return CLAMP(job_budget_ns(job) / full_effort_budget_ns, least_effort, 1);
}

/* With the time that its last tasks take to finish. */
double budget_run_ns(const tune_job *job) {
    return fmax(job->warmup_ns + job->run_ns + DRAIN_TASK_TIMES * question_task_ns(&job->question),
                job->slowest_run_ns);
}

double budget_left_ns(const tune_job *job) {
    return usable_share * job_budget_ns(job) - job_spent_ns(job) - job->reserved_ns;
}

bool budget_has_time_for(const tune_job *job, unsigned runs) {
    return runs * budget_run_ns(job) <= budget_left_ns(job);
}

/* A budget below a negligible search only lowers the effort. */
static void hurry_at(tune_job *job, double spent_ns) {
    if (job_budget_ns(job) >= negligible_search_ns)
        job->question.hurry_us =
            job->bar.started_us + (int64_t)(fmax(spent_ns, negligible_search_ns) / 1e3);
}

void budget_begin_search(tune_job *job) {
    const double search_share = 0.3, lone_search_share = 0.6;
    double budget_ns = job_budget_ns(job);
    double runs_ns = job->passes_needed * budget_run_ns(job) + job->reserved_ns;
    hurry_at(job, job_can_run(job)
                      ? fmin(search_share * budget_ns, real_share * budget_ns - runs_ns)
                      : lone_search_share * budget_ns);
}

void budget_end_search(tune_job *job) {
    const double last_share = 0.92;
    hurry_at(job, last_share * job_budget_ns(job) - (job_can_run(job) ? job->reserved_ns : 0));
}

/* Long bursts, a long ramp or a long `duration` put more tasks in each simulated run than the
 * effort asks for. */
bool budget_check_search(const tune_job *job, GError **error) {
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
    if (cost_ns <= fmax(job_budget_ns(job), negligible_search_ns))
        return true;
    g_autofree char *needed = amount_format(AMOUNT_TIME, rounded_up(cost_ns));
    short_text remedy = short_format(
        "give --budget %s, or a shorter log, duration, incident or period of bursts", needed);
    return refuse_setting(error, "budget", remedy.text,
                          "is too short to search a load with so many tasks in a run");
}

/* ---- The run through the incident ---- */

/* For how long a request can go on. */
static double patience_ns(const tune_job *job) {
    const workload_spec *spec = &job->question.workload;
    return workload_retry_span_ns(spec) + (double)spec->callers.timeout_ns;
}

static double incident_overhead_ns(const tune_job *job) {
    return trial_overhead_ns +
           fmax(patience_ns(job), DRAIN_TASK_TIMES * question_task_ns(&job->question));
}

/* A cut incident must outlast a time-out, to set off retries, and the run must outlast those. */
static double least_incident_ns(const tune_job *job) {
    const double least_timeouts = 1.5;
    return fmin((double)job->question.incident.for_ns,
                least_timeouts * (double)job->question.workload.callers.timeout_ns);
}

static double least_after_incident_ns(const tune_job *job) {
    return 2 * patience_ns(job);
}

bool budget_fit_incident(const tune_job *job, double left_ns, incident_run *made) {
    *made = job_whole_incident(job);
    left_ns -= incident_overhead_ns(job);
    if (made->warmup_ns + made->run_ns <= left_ns)
        return true;
    made->whole = false;
    made->warmup_ns = fmin(made->warmup_ns, job->warmup_ns);
    left_ns -= made->warmup_ns;
    made->run_ns = rounded_down(fmax(left_ns, 1));
    if (job->own.log)
        made->part = tasks_hardest_part(job, job_tasks(job), &made->run_ns);
    if (made->run_ns < least_duration_ns)
        return false;
    incident_spec *cut = &made->incident;
    cut->at_ns = MIN(cut->at_ns, (int64_t)rounded_down(before_share * made->run_ns));
    cut->for_ns = MIN(cut->for_ns, (int64_t)rounded_down(within_share * made->run_ns));
    return made->run_ns <= left_ns && (double)cut->for_ns >= least_incident_ns(job) &&
           made->run_ns - (double)(cut->at_ns + cut->for_ns) >= least_after_incident_ns(job);
}

static double whole_incident_ns(const tune_job *job) {
    incident_run whole = job_whole_incident(job);
    return whole.warmup_ns + whole.run_ns + incident_overhead_ns(job);
}

/* The time for a run through the incident, which is cut to `wanted_ns` if that is a telling one. */
static double telling_incident_ns(const tune_job *job, double wanted_ns) {
    const double rounding = 1.25;
    if (!question_has_incident(&job->question))
        return 0;
    double run_ns =
        rounding * fmax(least_incident_ns(job) / within_share,
                        least_after_incident_ns(job) / (1 - before_share - within_share));
    return fmin(whole_incident_ns(job),
                job->warmup_ns + fmax(run_ns, wanted_ns) + incident_overhead_ns(job));
}

double budget_for_incident_ns(const tune_job *job) {
    const double more = 1.5;
    return fmax(telling_incident_ns(job, usual_cut_ns) / log_incident_share,
                more * fmax(job->enough_budget_ns, job_budget_ns(job)));
}

/* Only what a telling run needs, since that run takes whatever the others leave; and nothing for a
 * run that could not fit. A log's stretches can be short, so its incident gets more. */
static double incident_reserve_ns(const tune_job *job) {
    const double usual_share = 0.2;
    double budget_ns = job_budget_ns(job);
    if (job->own.log && question_has_incident(&job->question))
        return fmin(whole_incident_ns(job), log_incident_share * budget_ns);
    double telling_ns = telling_incident_ns(job, fmin(usual_cut_ns, usual_share * budget_ns));
    return telling_ns <= incident_share * budget_ns ? telling_ns : 0;
}

/* ---- The runs of the targets ---- */

static double real_time_ns(const tune_job *job) {
    return real_share * job_budget_ns(job) - job->reserved_ns;
}

/* Over all the runs that must pass. */
static double requests_to_confirm(const tune_question *question) {
    if (!question_has_target(question))
        return question_tasks_for(question, 1);
    double most = question_class_requests_for(question, CLASS_BEYOND_TO_CONFIRM);
    return fmax(most, question_tasks_for(question, TASKS_BEYOND_TO_CONFIRM));
}

/* A whole replay holds every request, so it never lacks samples. A stretch leaves time for four
 * more, or for one more if it would otherwise be short of samples. */
static bool plan_replays(tune_job *job, const settings *point, GError **error) {
    const tune_question *question = &job->question;
    job->run_ns = (double)job->own.log->span_ns / question->load;
    job->enough_budget_ns = budget_run_ns(job) / real_share;
    bool fits = TARGET_ROUNDS * budget_run_ns(job) <= real_time_ns(job);
    if (!job->whole.given[SETTING_REPEAT])
        job->passes_needed =
            CLAMP(real_time_ns(job) / TARGET_ROUNDS / budget_run_ns(job), 1, USUAL_PASSES);
    if (fits)
        return true;
    double enough_ns =
        requests_to_confirm(question) * 1e9 / (question_rate_per_s(question) * question->load);
    double share_ns = real_time_ns(job) / job->passes_needed, whole_ns = job->run_ns;
    job->run_ns =
        fmin(CLAMP(enough_ns, share_ns / STRETCHES_IN_BUDGET, 2 * share_ns / STRETCHES_IN_BUDGET),
             whole_ns);
    if (budget_run_ns(job) > share_ns)
        job->doubt = DOUBT_FEW_SAMPLES;
    if (job->run_ns == whole_ns)
        return true;
    if (!tasks_choose_stretch(job, point, error))
        return false;
    double class_requests = question_class_requests_for(question, 1) / job->passes_needed;
    if ((double)job->own.stretch->count < fmax(LEAST_REQUESTS_IN_A_STRETCH, class_requests))
        job->doubt = DOUBT_FEW_SAMPLES;
    return true;
}

/* The question's runs are as long as they should be, whatever the budget. */
static void choose_lengths(tune_job *job) {
    tune_question *question = &job->question;
    workload_spec *spec = &question->workload;
    if (!job_has_own_length(job))
        spec->duration_ns = (int64_t)rounded_up(
            fmax(least_duration_ns, (double)question_telling_run_ns(question, question->load)));
    double settling_ns =
        DRAIN_TASK_TIMES * question_task_ns(question) + distribution_mean_ns(&spec->think);
    if (!job->given.given[SETTING_WARMUP])
        spec->warmup_ns = (int64_t)fmax(least_warmup_ns, rounded_up(settling_ns));
    job->warmup_ns = (double)spec->warmup_ns;
}

/* The real ones are short enough for a second try if that leaves enough samples, and otherwise for
 * one. */
static void plan_runs(tune_job *job) {
    const tune_question *question = &job->question;
    const workload_spec *spec = &question->workload;
    bool own_length = job_has_own_length(job);
    double per_s = question_rate_per_s(question) * question->load;
    double enough_ns = requests_to_confirm(question) * 1e9 / per_s / job->passes_needed;
    if (spec->arrival.kind == ARRIVAL_BURSTS)
        enough_ns = fmax(enough_ns, (double)spec->arrival.period_ns);
    double fixed_ns = budget_run_ns(job), share_ns = real_time_ns(job) / job->passes_needed;
    double shorter_ns =
        fmax(share_ns / (question_has_target(question) ? TARGET_ROUNDS : KNEE_ROUNDS) - fixed_ns,
             enough_ns);
    job->run_ns = own_length ? spec->duration_ns : fmin(spec->duration_ns, rounded_up(shorter_ns));
    job->enough_budget_ns = (job->passes_needed * (fmax(job->run_ns, enough_ns) + fixed_ns) +
                             telling_incident_ns(job, usual_cut_ns)) /
                            real_share;
    if (job->run_ns >= enough_ns && budget_run_ns(job) <= share_ns)
        return;
    job->doubt = DOUBT_FEW_SAMPLES;
    job->passes_needed = 1;
    if (!own_length)
        job->run_ns = fmin(job->run_ns, rounded_down(real_time_ns(job) / STRETCHES_IN_BUDGET));
}

bool budget_plan(tune_job *job, const settings *point, GError **error) {
    job->passes_needed = job->whole.given[SETTING_REPEAT]
                             ? settings_number(&job->whole, SETTING_REPEAT)
                             : USUAL_PASSES;
    if (!job->own.log)
        choose_lengths(job);
    job->reserved_ns = incident_reserve_ns(job);
    if (job->own.log)
        return plan_replays(job, point, error);
    /* If the budget holds the targets or the incident but not both, it goes to the targets. */
    tune_job targets_alone = *job;
    targets_alone.reserved_ns = 0;
    plan_runs(&targets_alone);
    plan_runs(job);
    if (job->doubt != DOUBT_NONE && targets_alone.doubt == DOUBT_NONE)
        *job = targets_alone;
    return true;
}
