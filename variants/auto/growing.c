/* While no knee is known: grow, and watch for a crowd of tasks that wait for one another. */
#include "variants/auto/phases.h"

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

/* A base that was measured as tasks slowed has some of the old ones in it. Left so, it would make a
 * chance measure look like a crowd. A pool that keeps up and gathers no threads has none. */
static bool mends_base(const tpe_knee_search *self, tpe_measure now) {
    return self->trust == TPE_RAISED && self->base.variance > search_variance / 2 &&
           now.held_back < 0.05 && self->pile_measures == 0;
}

static void judge_unchanged(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    double slowing = greater(now.task_ns / self->base.task_ns, 1);
    bool can_grow = now.held_back > 0.5 && self->limit < sample->max;
    if (now.threads > 1.5 * self->base.threads && slowing < slight_change)
        self->trust = TPE_PROVEN;
    if (self->base.variance > search_variance / 8 &&
        (now.threads < slight_change * self->base.threads || slowing < 1.1 ||
         mends_base(self, now)))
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

void tpe_judge_growing(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    if (is_piling_up(self, now)) {
        self->base.task_ns = 0;
        begin_descent(self, now);
        return;
    }
    if (self->base.task_ns == 0) {
        start_from(self, now, sample);
        return;
    }
    bool is_sudden = self->surprise.task_ns == 0 && !self->has_stepped &&
                     tpe_is_slower(now, self->base, gross_change);
    if (!tpe_differs(now, self->base, clear_change))
        judge_unchanged(self, now, sample);
    else if (now.held_back < 0.5 && !is_confirmed(self, &now, self->base))
        return;
    else if (now.task_ns < self->base.task_ns)
        start_from(self, now, sample);
    else if (is_sudden || !is_small_crowd(self, now))
        judge_slower(self, now, is_sudden, sample);
}
