#include "variants/auto/meter.h"

#include "variants/auto/arithmetic.h"

/* A measure ends when it is this exact, or has taken long: a search of five must fit in a second
 * or so. */
static const double wanted_variance = 0.13 * 0.13;
static const double least_window_ns = 40e6, long_window_ns = 170e6;

/* Tasks that began under the old limit must end first. If they take much longer than the last ones
 * did, growth has let in a crowd, and that shows without waiting. */
static bool has_settled(tpe_meter *self, const tpe_sample *sample, double limit) {
    if (self->settling == TPE_SETTLED)
        return true;
    if (self->settling == TPE_DRAINING && sample->busy <= greater(limit + 0.5, sample->core)) {
        self->settling = TPE_TURNING_OVER;
        self->old_tasks = sample->busy;
        self->turning_ns = 0;
    } else if (self->settling == TPE_TURNING_OVER) {
        self->turning_ns += sample->interval_ns;
        if (self->old_tasks <= 0 || self->turning_ns > 1.2 * self->last.task_ns)
            self->settling = TPE_SETTLED;
    }
    return false;
}

static bool is_enough(const tpe_window *window, tpe_measure now) {
    /* Tasks that began together end together, so a few of them say little about the rate. */
    bool is_fair = window->completed >= now.threads / 2 || window->completed * wanted_variance >= 1;
    return window->ns >= long_window_ns || (is_fair && now.variance <= wanted_variance);
}

bool tpe_meter_add(tpe_meter *self, const tpe_sample *sample, double limit) {
    tpe_window *window = &self->window;
    self->old_tasks -= sample->completed;
    if (!has_settled(self, sample, limit))
        return false;
    if (window->samples == 0)
        self->has_turned_over = self->old_tasks <= 0.2 * sample->busy;
    tpe_window_add(window, sample);
    if (window->ns < least_window_ns || window->busy_ns == 0 || window->completed < 4)
        return false;
    tpe_measure now = tpe_measure_of(window, sample, self->has_turned_over);
    if (!is_enough(window, now))
        return false;
    if (!now.is_level)
        self->old_tasks = sample->busy;
    *window = (tpe_window){0};
    self->last = now;
    return true;
}
