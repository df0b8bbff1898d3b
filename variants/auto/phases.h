/* What the phases of the search share: its constants, and the moves from one phase to another. */
#ifndef TPE_PHASES_H
#define TPE_PHASES_H

#include "variants/auto/arithmetic.h"
#include "variants/auto/knee.h"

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

static inline void set_limit(tpe_knee_search *self, tpe_knee_phase phase, double limit) {
    self->phase = phase;
    self->phase_ns = 0;
    self->limit = limit;
    self->settling = TPE_DRAINING;
    self->surprise = (tpe_measure){0};
}

static inline void grow_to(tpe_knee_search *self, double limit, bool takes_effect) {
    set_limit(self, TPE_GROWING, limit);
    self->has_stepped = takes_effect;
    if (!takes_effect)
        self->settling = TPE_SETTLED;
}

/* Where tasks come faster than they end, that says how far to go. */
static inline double next_step(tpe_measure now, double threads, double usual_growth) {
    bool shows_demand = now.held_back > 0.5 && now.demand > 1.1;
    double growth = shows_demand ? lesser(1.4 * now.demand, most_growth) : usual_growth;
    return (now.fills_cpus ? lesser(growth, 1.5) : growth) * threads + spare_threads;
}

static inline void start_from(tpe_knee_search *self, tpe_measure base, const tpe_sample *sample) {
    self->base = base;
    self->trust = TPE_UNTRIED;
    self->was_considered = false;
    self->base_age_ns = 0;
    grow_to(self, next_step(base, greater(sample->busy, base.threads), wary_growth),
            sample->held_back);
}

static inline void descend(tpe_knee_search *self, double limit) {
    self->descents++;
    set_limit(self, TPE_DESCENDING, (int)greater(limit, 1));
}

static inline void begin_descent(tpe_knee_search *self, tpe_measure now) {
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
static inline bool is_stale(const tpe_knee_search *self, tpe_measure now) {
    return self->base_age_ns > greater(stale_ns, 400 * now.task_ns);
}

/* Each acts on a finished measure in its phase. */
void tpe_judge_growing(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample);
void tpe_judge_descending(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample);
void tpe_judge_holding(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample);
void tpe_judge_peeking(tpe_knee_search *self, tpe_measure now, const tpe_sample *sample);

#endif
