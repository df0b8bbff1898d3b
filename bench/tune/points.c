#include "bench/tune/points.h"

#include "bench/settings/parts.h"

#include <math.h>

static void give_number(settings *point, setting_id id, double number) {
    const value_form *form = setting_bare_form(id);
    settings_give(point, id, value_of_number(id, amount_round(form->parts[0], number)));
}

/* Without the last digits that multiplying leaves. */
static double to_six_digits(double value) {
    double unit = pow(10, 5 - floor(log10(value)));
    return value > 0 ? round(value * unit) / unit : 0;
}

void point_give_part(const tune_tasks *tasks, log_part part, settings *point) {
    give_number(point, SETTING_LOG_FROM, part.from_ns);
    give_number(point, SETTING_LOG_TO, part.to_ns);
    /* The CPUs were that busy over the user's window, and busier in its hardest stretch. */
    if (point->values[SETTING_CPUS_BUSY]) {
        settings_give(point, SETTING_CPUS_BUSY, NULL);
        give_number(point, SETTING_CPU_SHARE, to_six_digits(tasks->log->cpu_share));
    }
}

void point_give_slowdown(const tune_tasks *tasks, settings *point) {
    double own = settings_number(point, SETTING_SLOWDOWN);
    if (tasks->slowdown > 1)
        give_number(point, SETTING_SLOWDOWN, to_six_digits((own > 0 ? own : 1) * tasks->slowdown));
}

static void give_load(const tune_job *job, point_order order, settings *point) {
    double load = order.load;
    const workload_spec *spec = &job->question.workload;
    if (spec->load == LOAD_LOG) {
        double speed = settings_number(&job->given, SETTING_LOG_SPEED);
        give_number(point, SETTING_LOG_SPEED, to_six_digits((speed > 0 ? speed : 1) * load));
        const tune_tasks *tasks = job_tasks(job);
        if (order.incident ? !order.incident->whole : job_plays_stretch(job))
            point_give_part(tasks, order.incident ? order.incident->part : tasks->stretch_part,
                            point);
        return;
    }
    g_auto(scaled_workload) scaled;
    scaled_workload_init(&scaled, spec, load);
    give_number(point, SETTING_DURATION, order.incident ? order.incident->run_ns : job->run_ns);
    give_number(point, SETTING_WARMUP, order.incident ? order.incident->warmup_ns : job->warmup_ns);
    if (spec->load == LOAD_CLIENTS)
        give_number(point, SETTING_CLIENTS, scaled.spec.clients);
    if (spec->load == LOAD_RATE)
        give_number(point, SETTING_RATE, to_six_digits(scaled.spec.arrival.rate_per_s));
    double final_rate[FORM_MAX_PARTS] = {to_six_digits(scaled.spec.arrival.final_rate_per_s)};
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
    point_give_slowdown(job_tasks(job), point);
    settings_give(point, SETTING_SIMULATE, value_of_form(SETTING_SIMULATE, simulated, NULL));
    if (!simulated)
        settings_give(point, SETTING_OVERHEADS, NULL);
    return point_resolve(job->shared, point, &made->scenario, error) == POINT_OK;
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
