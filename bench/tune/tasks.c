#include "bench/tune/tasks.h"

#include "bench/scenario/resolve.h"
#include "bench/tune/points.h"
#include "workloads/log/stretch.h"

#include <math.h>

enum { MOST_SAMPLED_REQUESTS = 100000 };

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

tune_question job_own_question(const tune_job *job) {
    tune_question own = question_roughly(&job->question);
    job_use_tasks(job, &job->own, &own);
    return own;
}

static bool load_tasks(tune_job *job, settings point, double slowdown, tune_tasks *tasks,
                       GError **error) {
    tasks->slowdown = slowdown;
    point_give_slowdown(tasks, &point);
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

bool tasks_load(tune_job *job, const settings *point, GError **error) {
    if (!load_tasks(job, *point, 1, &job->own, error))
        return false;
    const request_log *log = job->own.log;
    bool costs = log && log->mean_cpu_ns + log->mean_block_ns > 0;
    bool blocks = log && log->mean_block_ns > 0;
    for (unsigned i = 0; i < workload_distinct_classes(&job->asked.load); i++) {
        const task_spec *task = workload_task(&job->asked.load, i);
        costs |= !task_spec_is_empty(task);
        blocks |= task_mean_ns(task, STEP_BLOCK) + task_mean_ns(task, STEP_HOLD) > 0;
    }
    if (!costs)
        return bad_input(error, "%s; say what a task costs, with --cpu and --block, or --workload",
                         log ? "the log has no costs" : "tasks that cost nothing need no sizing");
    double slowdown = blocks ? job->question.load : 1;
    if (slowdown > 1 && !load_tasks(job, *point, slowdown, &job->slower, error))
        return false;
    job_use_tasks(job, slowdown > 1 ? &job->slower : &job->own, &job->question);
    return true;
}

log_part tasks_hardest_part(const tune_job *job, const tune_tasks *tasks, double *run_ns) {
    /* Leaves the stretch's requests a little of the target to wait in. */
    const double own_share = 0.9;
    stretch_rule rule = {.added_ns = task_spec_mean_ns(&tasks->task) + 1};
    const scenario_target *first_target = &job->question.targets[0];
    if (tasks->log->has_block && !first_target->class_name) {
        rule.percentile = target_percentile(first_target);
        rule.limit_ns = own_share * first_target->ns;
    }
    int64_t span_ns = (int64_t)(*run_ns * job->question.load);
    request_log hardest = log_hardest(tasks->log, span_ns, rule);
    if (hardest.count < LEAST_REQUESTS_IN_A_STRETCH)
        hardest = log_hardest(tasks->log, span_ns, (stretch_rule){.added_ns = rule.added_ns});
    const log_request *first = job->findings->reading->logged->whole.requests + tasks->log->first +
                               (hardest.requests - tasks->log->requests);
    *run_ns = (double)hardest.span_ns / job->question.load;
    /* A double does not hold every nanosecond of a log of months. */
    return (log_part){(double)first->arrival_ns,
                      ceil(nextafter((double)first[hardest.count - 1].arrival_ns, INFINITY))};
}

static bool choose_stretch(tune_job *job, settings point, tune_tasks *tasks, GError **error) {
    if (!tasks->log)
        return true;
    double run_ns = job->run_ns;
    tasks->stretch_part = tasks_hardest_part(job, tasks, &run_ns);
    point_give_slowdown(tasks, &point);
    point_give_part(tasks, tasks->stretch_part, &point);
    scenario cut = scenario_of(&point);
    tasks->stretch = harness_replay(job->shared, &cut.log, error);
    return tasks->stretch;
}

bool tasks_choose_stretch(tune_job *job, const settings *point, GError **error) {
    if (!choose_stretch(job, *point, &job->own, error) ||
        !choose_stretch(job, *point, &job->slower, error))
        return false;
    job_use_tasks(job, job_tasks(job), &job->question);
    return true;
}

void tasks_clear(tune_tasks *tasks) {
    log_free(tasks->log);
    log_free(tasks->stretch);
}
