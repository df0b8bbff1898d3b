/* Tasks that have become slow and tasks that wait for one another look alike, until the number of
 * threads is changed: only the second kind get quicker with fewer. So the search grows while tasks
 * keep their time. When they lose it, it descends until throughput falls, which gives the time of a
 * task that waits for no other. By Little's law, that time and the most throughput give the knee.
 */
#include "variants/auto/knee.h"

#include "variants/auto/arithmetic.h"

/* Two steps reach ten times the threads, and one step too many is undone in a few task times. */
static const double bold_growth = 3, wary_growth = 2, most_growth = 6;
/* Room for chance among few threads; so few can do little harm. */
static const double spare_threads = 8;
/* Factors in a task's time. Threads may be twice the knee, so less than this can be left alone. */
static const double slight_change = 1.2, clear_change = 1.35, gross_change = 2;
/* A measure ends when it is this exact, or has taken long: a search of five must fit in a second
 * or so. Holding is in no hurry. */
static const double search_variance = 0.12 * 0.12, holding_variance = 0.05 * 0.05;
static const double least_window_ns = 40e6, long_window_ns = 250e6;
/* A descent delays tasks for about three task times. A pool that keeps up is spared a long one. */
static const double brief_task_ns = 200e6;
/* A knee can move and leave throughput as it was. Looking above it costs little; below, more. */
static const double peek_interval_ns = 400e6;
static const double stale_ns = 20e9;

static void set_limit(tpe_knee_search *self, tpe_knee_phase phase, double limit) {
    self->phase = phase;
    self->phase_ns = 0;
    self->limit = limit;
    self->settling = TPE_DRAINING;
    self->surprise = (tpe_measure){0};
}

void tpe_knee_restart(tpe_knee_search *self, double limit, double task_ns) {
    *self = (tpe_knee_search){.expected_task_ns = task_ns};
    set_limit(self, TPE_GROWING, limit);
}

static void grow_to(tpe_knee_search *self, double limit, bool takes_effect) {
    set_limit(self, TPE_GROWING, limit);
    self->has_stepped = takes_effect;
    if (!takes_effect)
        self->settling = TPE_SETTLED;
}

/* Where tasks come faster than they end, that says how far to go. */
static double next_step(tpe_measure now, double threads, double usual_growth) {
    bool shows_demand = now.held_back > 0.5 && now.demand > 1.1;
    double growth = shows_demand ? lesser(1.4 * now.demand, most_growth) : usual_growth;
    return (now.fills_cpus ? lesser(growth, 1.5) : growth) * threads + spare_threads;
}

static void start_from(tpe_knee_search *self, tpe_measure base, const tpe_sample *sample) {
    self->base = base;
    self->trust = TPE_UNTRIED;
    self->was_considered = false;
    self->base_age_ns = 0;
    grow_to(self, next_step(base, greater(sample->busy, base.threads), wary_growth),
            sample->held_back);
}

/* One surprising measure may be chance. True at the second, with both in *now. */
static bool is_confirmed(tpe_knee_search *self, tpe_measure *now, tpe_measure expected) {
    tpe_measure first = self->surprise;
    self->surprise = *now;
    if (tpe_differs(*now, expected, gross_change))
        return true;
    if (first.task_ns == 0 ||
        (first.task_ns > expected.task_ns) != (now->task_ns > expected.task_ns))
        return false;
    if (!tpe_differs(first, *now, slight_change))
        *now = tpe_measure_pooled(first, *now);
    return true;
}

static void descend(tpe_knee_search *self, double limit) {
    self->descents++;
    set_limit(self, TPE_DESCENDING, (int)greater(limit, 1));
}

static void begin_descent(tpe_knee_search *self, tpe_measure now) {
    /* While threads pile up, the tasks that end have not met the whole crowd. */
    now.task_ns = greater(now.task_ns, now.task_ns_by_rate);
    double knee = tpe_throughput(now) * self->base.task_ns;
    self->crowded = now;
    self->last = (tpe_measure){0};
    self->descents = 0;
    self->base_age_ns = 0;
    descend(self, within(0.6 * knee, now.threads / 6, now.threads / 2));
}

/* So seldom that a descent delays under 1% of tasks. */
static bool is_stale(const tpe_knee_search *self, tpe_measure now) {
    return self->base_age_ns > greater(stale_ns, 400 * now.task_ns);
}

/* A crowd builds up by degrees, or because the limit rose. A sudden slowing is a change of load. */
static void judge_slower(tpe_knee_search *self, tpe_measure now, bool is_sudden,
                         const tpe_sample *sample) {
    bool may_be_crowded = !now.fills_cpus && now.threads > 1.1 * self->base.threads &&
                          (!is_sudden || self->trust == TPE_RAISED);
    bool is_worth_it =
        now.task_ns < brief_task_ns || sample->held_back || self->trust == TPE_RAISED;
    bool kept_pace = now.threads / now.task_ns_by_rate > 0.6 * tpe_throughput(self->base);
    if (may_be_crowded && is_worth_it &&
        (kept_pace || now.held_back < 0.5 || self->trust == TPE_RAISED)) {
        begin_descent(self, now);
    } else {
        start_from(self, now, sample);
        self->trust = TPE_RAISED;
    }
}

/* Where growth cannot test the base, a descent must: callers who wait for their answers can crowd a
 * resource without ever filling the pool. */
static bool needs_descent(tpe_knee_search *self, tpe_measure now, bool can_grow) {
    if (can_grow || (!is_stale(self, now) && (self->trust == TPE_PROVEN || self->was_considered)))
        return false;
    self->was_considered = true;
    return !now.fills_cpus && now.threads > spare_threads && now.is_level &&
           (now.held_back > 0.5 || now.task_ns < brief_task_ns || is_stale(self, now));
}

static void judge_unchanged(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    double slowing = greater(now.task_ns / self->base.task_ns, 1);
    bool can_grow = now.held_back > 0.5 && self->limit < sample->max;
    if (now.threads > 1.5 * self->base.threads && slowing < slight_change)
        self->trust = TPE_PROVEN;
    if (self->base.variance > search_variance / 8 &&
        (now.threads < slight_change * self->base.threads || slowing < 1.1))
        self->base = tpe_measure_pooled(self->base, now);
    self->surprise = (tpe_measure){0};
    self->has_stepped = false;

    double limit = next_step(now, now.threads / slowing, bold_growth);
    if (needs_descent(self, now, can_grow))
        begin_descent(self, now);
    else if (limit > self->limit)
        grow_to(self, limit, can_grow);
}

/* Chance alone brings brief crowds to a resource that keeps up, and they are best left alone. */
static bool is_small_crowd(const tpe_knee_search *self, tpe_measure now) {
    double knee = tpe_throughput(now) * self->base.task_ns;
    return now.held_back < 0.1 && now.threads < greater(1.6 * knee, 2) + 4;
}

/* Needs no base: measure after measure has more threads and longer tasks, and no more throughput.
 */
static bool is_piling_up(tpe_knee_search *self, tpe_measure now) {
    tpe_measure last = self->last;
    self->last = now;
    double gain = now.threads * last.task_ns_by_rate / (last.threads * now.task_ns_by_rate);
    if (last.task_ns == 0 || now.fills_cpus || now.threads < 1.05 * last.threads ||
        now.task_ns < last.task_ns || gain > clear_change || gain < 1 / clear_change) {
        self->before_pile = now;
        self->pile_measures = 0;
        return false;
    }
    return ++self->pile_measures >= 2 &&
           now.threads > clear_change * self->before_pile.threads + spare_threads &&
           tpe_is_slower(now, self->before_pile, clear_change);
}

static void judge_growing(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    if (is_piling_up(self, now)) {
        self->base.task_ns = 0;
        begin_descent(self, now);
        return;
    }
    bool is_sudden = self->surprise.task_ns == 0 && !self->has_stepped &&
                     tpe_is_slower(now, self->base, gross_change);
    if (self->base.task_ns == 0)
        start_from(self, now, sample);
    else if (!tpe_differs(now, self->base, clear_change))
        judge_unchanged(self, now, sample);
    else if (now.held_back < 0.5 && !is_confirmed(self, &now, self->base))
        return;
    else if (now.task_ns < self->base.task_ns)
        start_from(self, now, sample);
    else if (is_sudden || !is_small_crowd(self, now))
        judge_slower(self, now, is_sudden, sample);
}

/* Tasks reach a resource unevenly, so it takes some more threads than the knee to keep it busy. Too
 * few cost more than too many, so the knee's own error is added. */
static double above_knee(const tpe_knee_search *self) {
    return (1.2 + lesser(square_root(self->base.variance), 0.4)) * self->knee + 1.5;
}

/* With `full`, a measure of the most throughput, nothing is left to check. */
static void hold_at(tpe_knee_search *self, double knee, tpe_measure full) {
    self->knee = knee;
    set_limit(self, TPE_HOLDING, above_knee(self));
    self->expected_task_ns = self->base.task_ns * self->limit / knee;
    self->peeked = (tpe_measure){0};
    self->held = full;
    if (full.task_ns > 0) {
        self->held.threads = (int)(self->limit + 0.5);
        self->held.task_ns = self->held.threads / tpe_throughput(full);
    }
}

static bool is_at_floor(double threads, const tpe_sample *sample) {
    return threads <= greater(sample->core, 2);
}

static void judge_descending(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    tpe_measure crowded = self->crowded;
    double kept = tpe_throughput(now) / tpe_throughput(crowded);
    bool has_changed = tpe_is_slower(now, self->descents > 1 ? self->base : crowded, clear_change);
    self->base = now;
    if (has_changed) {
        start_from(self, now, sample);
    } else if (self->descents == 1 && !tpe_exceeds(crowded.task_ns, now.task_ns, slight_change,
                                                   (crowded.variance + now.variance) / 4)) {
        self->trust = TPE_PROVEN;
        grow_to(self, wary_growth * crowded.threads + spare_threads, true);
    } else if (kept > 0.8 && now.held_back > 0.5 && !is_at_floor(self->limit, sample)) {
        if (kept > 1)
            self->crowded = now;
        descend(self, self->limit / (kept > 0.9 ? 2.5 : 1.7));
    } else {
        hold_at(self, now.threads / lesser(kept, 1), (tpe_measure){0});
    }
}

static double held_threads(const tpe_knee_search *self, const tpe_sample *sample) {
    return within(above_knee(self), sample->core, sample->max);
}

/* The first measure at the new limit checks the knee, in case the load changed in the search or
 * chance misled it. False if it has nothing to correct. */
static bool corrects_knee(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    double knee = tpe_throughput(now) * self->base.task_ns, gain = knee / self->base.threads;
    if (clear_change * knee < self->knee || knee > 0.95 * now.threads) {
        start_from(self, now, sample);
    } else if (gain < 1.15 && !is_at_floor(self->base.threads, sample)) {
        self->crowded = now;
        descend(self, self->base.threads / 2.5);
    } else if (knee > 1.1 * self->knee) {
        hold_at(self, knee, (tpe_measure){0});
    } else {
        self->held = now;
        return false;
    }
    return true;
}

static tpe_measure expected_when_holding(const tpe_knee_search *self, tpe_measure now,
                                         const tpe_sample *sample) {
    tpe_measure expected = self->held;
    if (expected.task_ns == 0) {
        expected = self->base;
        expected.task_ns *= held_threads(self, sample) / self->knee;
    }
    /* With room to spare, a task takes anything from the base time up. */
    if (now.held_back <= 0.9 && now.task_ns < expected.task_ns)
        return now.task_ns < self->base.task_ns ? self->base : now;
    return expected;
}

/* Gathers measures that stray the same way, until they are sure or one comes back. */
static bool strays(tpe_knee_search *self, tpe_measure now, tpe_measure expected) {
    double ratio = now.task_ns / expected.task_ns;
    if (ratio < slight_change && ratio > 1 / slight_change)
        return false;
    bool same_way = (self->surprise.task_ns > expected.task_ns) == (ratio > 1);
    self->surprise = same_way ? tpe_measure_pooled(self->surprise, now) : now;
    return true;
}

/* Other tasks can have the same throughput by chance, but seldom the same use of the CPUs too. */
static bool is_other_work(tpe_measure now, tpe_measure held) {
    return held.task_ns > 0 && now.held_back > 0.9 &&
           greater(now.cpus, held.cpus) > gross_change * lesser(now.cpus, held.cpus) + 0.2;
}

static void judge_holding(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    bool is_full = now.held_back > 0.9;
    if (self->held.task_ns == 0 && is_full && corrects_knee(self, now, sample))
        return;
    tpe_measure expected = expected_when_holding(self, now, sample);
    if (is_other_work(now, self->held)) {
        start_from(self, now, sample);
        return;
    }
    if (strays(self, now, expected)) {
        /* It was picked for straying, which makes it look surer than it is. */
        tpe_measure strayed = self->surprise;
        strayed.variance *= 1.5;
        if (tpe_differs(strayed, expected, is_full ? 1.25 : clear_change))
            start_from(self, now, sample);
        if (self->phase != TPE_HOLDING || self->phase_ns < 3 * peek_interval_ns)
            return;
    }
    if (is_full && self->surprise.held_back > 0.9)
        self->held = tpe_measure_pooled(self->held, self->surprise);
    if (is_full)
        self->held = tpe_measure_pooled(self->held, now);
    self->surprise = (tpe_measure){0};
    if (now.held_back < 0.05 || self->phase_ns < peek_interval_ns)
        return;
    if (is_full && is_stale(self, now)) {
        begin_descent(self, self->held);
        return;
    }
    self->crowded = now;
    set_limit(self, TPE_PEEKING, clear_change * held_threads(self, sample) + 1.5);
}

/* Two standard errors will do, since a few threads too many do little harm. */
static bool has_gained(tpe_measure now, tpe_measure before, double factor) {
    return now.task_ns > 0 && before.task_ns > 0 &&
           tpe_exceeds(tpe_throughput(now), tpe_throughput(before), factor,
                       (now.variance + before.variance) * 4 / 9);
}

static void judge_peeking(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    tpe_measure before = self->crowded;
    if (now.held_back > 0.9)
        self->peeked = tpe_measure_pooled(self->peeked, now);
    bool caught_up =
        before.held_back > 0.9 && now.held_back < 0.1 && now.task_ns < 1.1 * before.task_ns;
    bool has_collapsed = tpe_exceeds(tpe_throughput(before), tpe_throughput(now), gross_change,
                                     before.variance + now.variance);
    if (caught_up || has_collapsed ||
        (has_gained(now, before, slight_change) &&
         (self->held.task_ns == 0 || has_gained(now, self->held, 1.1))))
        start_from(self, now, sample);
    else if (has_gained(self->peeked, self->held, 1.05))
        hold_at(self, slight_change * self->knee, self->peeked);
    else
        set_limit(self, TPE_HOLDING, above_knee(self));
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
                                 const tpe_sample *) = {[TPE_GROWING] = judge_growing,
                                                        [TPE_DESCENDING] = judge_descending,
                                                        [TPE_HOLDING] = judge_holding,
                                                        [TPE_PEEKING] = judge_peeking};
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
