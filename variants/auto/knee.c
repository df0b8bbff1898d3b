/* Tasks that have become slow and tasks that wait for one another look alike, until the number of
 * threads is changed: only the second kind get quicker with fewer. So the search grows while tasks
 * keep their time. When they lose it, it descends until throughput falls, which gives the time of a
 * task that waits for no other. By Little's law, that time and the most throughput give the knee.
 */
#include "variants/auto/phases.h"

void tpe_knee_restart(tpe_knee_search *self, double limit, double task_ns) {
    *self = (tpe_knee_search){.expected_task_ns = task_ns};
    set_limit(self, TPE_GROWING, limit);
}

/* Tasks that began under the old limit must end first. A crowd that growth has let in would take
 * long to, and that shows enough. */
static bool has_settled(tpe_knee_search *self, const tpe_sample *sample) {
    if (self->settling == TPE_SETTLED)
        return true;
    if (self->settling == TPE_DRAINING &&
        sample->busy <= greater(self->limit + 0.5, sample->core)) {
        self->settling = TPE_TURNING_OVER;
        self->old_tasks = sample->busy;
    } else if (self->settling == TPE_TURNING_OVER) {
        self->old_tasks -= sample->completed;
        if (self->old_tasks <= 0 || (self->phase == TPE_GROWING && self->base.task_ns > 0 &&
                                     self->phase_ns > 1.5 * self->base.task_ns))
            self->settling = TPE_SETTLED;
    }
    return false;
}

static bool is_enough(const tpe_knee_search *self, tpe_measure now) {
    const tpe_window *window = &self->window;
    bool is_long = window->ns >= long_window_ns;
    bool has_base = self->base.task_ns > 0;
    /* Tasks that began together end together, so a part of them says little about the rate. */
    if (window->completed < now.threads / 2 &&
        !(has_base && window->ns > 1.5 * self->base.task_ns) &&
        !(is_long && self->phase == TPE_GROWING))
        return false;
    /* What may be a crowd gives the most throughput, which is only as exact as its count. */
    if (self->phase == TPE_GROWING && has_base && now.task_ns > clear_change * self->base.task_ns)
        return is_long || window->completed * search_variance >= 1;
    if (self->phase == TPE_GROWING || self->phase == TPE_DESCENDING)
        return is_long || now.variance <= search_variance;
    return is_long || now.variance <= holding_variance ||
           tpe_differs(now, (tpe_measure){.task_ns = self->expected_task_ns}, gross_change);
}

void tpe_knee_step(tpe_knee_search *self, const tpe_sample *sample) {
    static void (*const judge[])(tpe_knee_search *, tpe_measure,
                                 const tpe_sample *) = {[TPE_GROWING] = tpe_judge_growing,
                                                        [TPE_DESCENDING] = tpe_judge_descending,
                                                        [TPE_HOLDING] = tpe_judge_holding,
                                                        [TPE_PEEKING] = tpe_judge_peeking};
    if (self->limit == 0)
        self->limit = greater(greater(sample->core, sample->cpus), spare_threads);
    self->phase_ns += sample->interval_ns;
    self->base_age_ns += sample->interval_ns;
    if (!has_settled(self, sample))
        return;
    tpe_window *window = &self->window;
    tpe_window_add(window, sample);
    if (window->ns < least_window_ns || window->busy_ns == 0 || window->completed < 4)
        return;
    tpe_measure now = tpe_measure_of(window, sample, self->phase != TPE_GROWING);
    if (!is_enough(self, now))
        return;
    *window = (tpe_window){0};
    self->expected_task_ns = now.task_ns;
    judge[self->phase](self, now, sample);
}
