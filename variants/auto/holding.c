/* Once a crowd has been seen: find the knee, stay a little above it, and notice when it moves. */
#include "variants/auto/phases.h"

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

void tpe_judge_descending(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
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

void tpe_judge_holding(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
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
        /* A peek would end the gathering. It waits one turn, and no more, since it may be what
         * shows that the load has changed. */
        if (self->phase != TPE_HOLDING || self->phase_ns < 2 * peek_interval_ns)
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

void tpe_judge_peeking(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample) {
    tpe_measure before = self->crowded;
    if (now.held_back > 0.9)
        self->peeked = tpe_measure_pooled(self->peeked, now);
    /* Tasks that wait for a thread by chance alone gain from more, though throughput does not. */
    bool caught_up =
        now.held_back < lesser(before.held_back / 2, 0.1) && now.task_ns < 1.1 * before.task_ns;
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
