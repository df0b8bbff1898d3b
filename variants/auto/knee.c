/* Tasks that have become slow and tasks that wait for one another look alike, until the number of
 * threads is changed: only the second kind get quicker with fewer. So the search grows until it
 * believes in a knee, descends until it knows where that is, and then stays a little above it.
 *
 * A crowd at a lock or a pool of connections is parked, which shows the knee at once. The search
 * then tries that first. Where tasks park anyway, only those at one futex count as a crowd. A crowd
 * in another process shows nothing, and takes the long way. */
#include "variants/auto/knee.h"

#include "variants/auto/arithmetic.h"

/* Doubling shows a crowd clearly and is soon undone. More is for when the last step paid. */
static const double wary_growth = 2, bold_growth = 3, most_growth = 4;
/* Room for chance among few threads; so few can do little harm. */
static const double spare_threads = 8;
/* A factor that one measure seldom shows by chance. */
static const double clear_change = 1.35;
/* About one standard error either side. A knee once believed is kept down to a lower chance, so
 * that the search does not swing between the two. */
static const double unlikely = 0.15, likely = 0.85, still_likely = 0.7, more_likely = 0.55;
/* The chance of a lower knee that is just enough for one step under the one believed. */
static const double doubt_for_one_step = 0.4;
/* A descent takes several measures, and should leave most of a second for the rest. */
static const double descent_ns = 600e6;
/* A descent delays tasks for about three task times. A pool that keeps up is spared a long one. */
static const double brief_task_ns = 200e6;
/* A knee can move and leave throughput as it was. Looking above it costs little; below, more. */
static const double hold_ns = 300e6, peek_ns = 200e6, stale_ns = 60e9;
/* Of two sightings. Among hundreds of parked threads, one may be of a task that is just ending. */
static const double most_active_variance = 0.45;

/* What one move is decided from. */
typedef struct situation {
    const tpe_sample *sample;
    tpe_measure now, before;
    bool is_full;
    bool is_pinned; /* the limit, or callers who wait for their answers, fix the threads in tasks */
} situation;

void tpe_knee_restart(tpe_knee_search *self, double limit, double task_ns) {
    *self = (tpe_knee_search){.limit = limit,
                              .parks_anyway = self->parks_anyway,
                              .contends_anyway = self->contends_anyway,
                              .meter = {.settling = TPE_DRAINING, .last.task_ns = task_ns}};
}

/* A crowd waits for a thread that is not parked, so there is one for most of the time. */
bool tpe_knee_blames_parking(const tpe_knee_search *self, double active) {
    return !self->parks_anyway && active > 0.6;
}

static void set_limit(tpe_knee_search *self, tpe_knee_phase phase, double limit,
                      const tpe_sample *sample) {
    bool lets_tasks_in = sample->held_back && sample->busy + 1 > self->limit;
    if (limit < 0.9 * sample->busy || (lets_tasks_in && limit > 1.1 * sample->busy))
        self->meter.settling = TPE_DRAINING;
    if (phase != self->phase)
        self->phase_ns = 0;
    if (phase != TPE_DESCENDING)
        self->crowd = 0;
    self->phase = phase;
    self->limit = limit;
}

static double knee_at(const tpe_knee_search *self, double probability) {
    return tpe_belief_quantile(&self->belief, probability);
}

static double chance_below(const tpe_knee_search *self, double threads) {
    return tpe_belief_chance_below(&self->belief, threads);
}

static double least_knee(const tpe_knee_search *self, const situation *at) {
    return greater(knee_at(self, unlikely), at->sample->core);
}

/* That a knee is anywhere among the threads that have been tried, or just past them. */
static double chance_of_knee(const tpe_knee_search *self, const situation *at) {
    double tried = greater(self->crowd, self->phase >= TPE_HOLDING ? self->limit : 0);
    return chance_below(self, 1.3 * greater(tried, at->now.threads));
}

/* From the upper quartile of the knee, if there is one. Tasks reach a resource unevenly, so it
 * takes some more threads than that to keep it busy. */
static double enough_threads(const tpe_knee_search *self, const situation *at) {
    return 1.1 * knee_at(self, 0.75 * chance_of_knee(self, at)) + 1.5;
}

static void forget(tpe_knee_search *self, const situation *at) {
    self->belief = (tpe_belief){0};
    tpe_belief_update(&self->belief, at->now, at->now.ns, false);
}

/* A full pool takes one more measure before a doubtful step. One with room waits for longer, so
 * that its limit does not run ahead of a crowd. */
static bool hesitates(tpe_knee_search *self, const situation *at) {
    bool may_be_crowded = chance_below(self, at->now.threads) > more_likely;
    if (at->is_pinned)
        return !self->has_hesitated && (may_be_crowded || at->now.doubt > 0.15);
    return may_be_crowded && (at->now.threads > at->before.threads || at->now.held_back == 0);
}

static void grow(tpe_knee_search *self, const situation *at) {
    tpe_measure now = at->now;
    self->has_hesitated = self->phase == TPE_GROWING && hesitates(self, at);
    if (self->has_hesitated)
        return;
    double growth =
        at->is_full && chance_below(self, now.threads) < unlikely ? most_growth : wary_growth;
    /* Where tasks come faster than they end, that says how far to go. Elsewhere nothing does. */
    if (at->is_full)
        growth = lesser(growth, now.demand > 1.1 ? 1.4 * now.demand : bold_growth);
    double threads = at->is_pinned ? greater(now.threads, at->sample->busy) : now.threads;
    double limit = growth * threads + spare_threads;
    /* No later step will check what this one shows. */
    if (at->is_full && self->phase == TPE_GROWING && limit >= at->sample->max &&
        self->limit < at->sample->max)
        self->is_untested = true;
    bool is_near = limit <= self->limit && limit >= self->limit / 1.5;
    set_limit(self, TPE_GROWING, is_near ? self->limit : limit, at->sample);
}

static void descend_to(tpe_knee_search *self, const situation *at, double limit) {
    set_limit(self, TPE_DESCENDING, (int)greater(limit, 1), at->sample);
    self->crowd = greater(self->crowd, at->now.threads);
    self->since_descent_ns = 0;
}

/* Aims a little under the knee. A step far past it costs throughput, so steps are as small as the
 * time allows. */
static void descend(tpe_knee_search *self, const situation *at, double least_share) {
    double threads = at->now.threads;
    double share = within(0.7 - (at->now.ns + at->now.task_ns) / descent_ns, least_share, 0.6);
    descend_to(self, at, within(0.8 * knee_at(self, 0.5), share * threads, 0.7 * threads));
}

/* The threads that are not parked account for the knee. At a lock that proves nothing, since those
 * that are being woken to try for it are among them. */
static bool parking_shows_knee(const tpe_knee_search *self, tpe_measure now) {
    return knee_at(self, 0.5) < 1.3 * now.unparked.threads &&
           now.uncontending.threads > 0.95 * now.threads;
}

/* A peek is just large enough to show in its count of tasks. A pool that keeps up stays there. */
static void hold(tpe_knee_search *self, const situation *at) {
    double limit = enough_threads(self, at);
    double count = peek_ns * at->now.threads / at->now.task_ns;
    bool peeks = self->phase == TPE_PEEKING
                     ? self->phase_ns < peek_ns || !at->is_full
                     : self->phase == TPE_HOLDING && self->phase_ns > hold_ns;
    if (self->phase < TPE_HOLDING)
        self->held_cpus = -1;
    if (self->phase == TPE_PEEKING && at->is_full && parking_shows_knee(self, at->now))
        self->parks_anyway = false;
    if (peeks)
        limit = within(1 + 3.5 / square_root(count), 1.15, 1.4) * limit + 1;
    set_limit(self, peeks ? TPE_PEEKING : TPE_HOLDING, limit, at->sample);
}

/* Tasks in a crowd all wait about as long. Slow ones that differ widely gather by themselves, for
 * several times their mean, and a descent would hold them up for a second. */
static bool gathers_slowly(tpe_measure now) {
    return now.task_ns > brief_task_ns && now.spread > 0.25;
}

/* Measure after measure has more threads and longer tasks, and no more throughput. Tasks that have
 * only slowed down do that too, but not for much longer than one of them takes. A full pool can
 * find out by growing. */
static bool is_piling_up(tpe_knee_search *self, const situation *at) {
    tpe_measure now = at->now, before = at->before;
    bool rises = self->phase == TPE_GROWING && before.threads > 0 &&
                 now.threads > 1.05 * before.threads && now.task_ns > before.task_ns;
    double gain = rises ? now.threads * before.task_ns / (before.threads * now.task_ns) : 0;
    if (gain > clear_change || gain < 1 / clear_change) {
        self->calm = now;
        self->rises = 0;
        self->rising_ns = 0;
        return false;
    }
    self->rising_ns += now.ns;
    return ++self->rises >= (at->is_full ? 3 : 2) &&
           self->rising_ns > (gathers_slowly(now) ? 3 : 0.8) * now.task_ns &&
           now.threads > 1.2 * self->calm.threads + 5 * square_root(self->calm.threads) &&
           now.task_ns > clear_change * self->calm.task_ns && chance_below(self, now.threads) > 0.4;
}

/* Other tasks can have the same throughput by chance, but seldom the same use of the CPUs too. */
static bool is_other_work(tpe_knee_search *self, const situation *at) {
    if (self->phase < TPE_HOLDING || !at->is_full)
        return false;
    if (self->held_cpus < 0)
        self->held_cpus = at->now.cpus;
    return greater(at->now.cpus, self->held_cpus) > 2 * lesser(at->now.cpus, self->held_cpus) + 0.2;
}

/* Where growth cannot look for a crowd, a descent must: at max, or when callers who wait for their
 * answers never fill the pool. */
static void seek_knee(tpe_knee_search *self, const situation *at) {
    bool is_stuck = at->is_full ? self->limit >= at->sample->max && at->now.is_level
                                : at->is_pinned && at->now.task_ns < brief_task_ns;
    if (is_stuck && self->is_untested) {
        forget(self, at);
        self->is_untested = false;
    }
    if (is_stuck && at->now.threads > 2 * least_knee(self, at) + 4)
        descend(self, at, 0.4);
    else
        grow(self, at);
}

/* The aim is at most twice the knee, plus four. A descent ends inside that, so that chance
 * does not start another. */
static double most_placed(double knee) {
    return 1.8 * knee + 3;
}

static void place_knee(tpe_knee_search *self, const situation *at) {
    double least = least_knee(self, at), enough = enough_threads(self, at);
    bool was_pinned = at->before.held_back > 0.5 || at->before.is_level;
    bool is_placed = self->phase >= TPE_HOLDING ? enough <= 2 * least + 4 || !was_pinned
                                                : enough <= most_placed(least);
    /* Whatever the belief, a step that made tasks no quicker was a step too far. */
    bool is_below =
        at->now.threads <= least ||
        (self->phase == TPE_DESCENDING && at->before.threads > clear_change * at->now.threads &&
         at->before.task_ns < 1.1 * at->now.task_ns);
    if (is_placed || is_below || (!at->is_pinned && self->phase != TPE_GROWING))
        hold(self, at);
    else
        descend(self, at, 0.25);
}

/* So seldom that a descent delays under 1% of tasks. */
static void doubt_if_stale(tpe_knee_search *self, const situation *at) {
    if (self->since_descent_ns < greater(stale_ns, 400 * at->now.task_ns) || !at->is_pinned ||
        !at->before.is_level)
        return;
    self->since_descent_ns = 0;
    if (self->phase >= TPE_HOLDING)
        tpe_belief_suppose_crowd(&self->belief, at->now, doubt_for_one_step);
    else
        self->is_untested = true;
}

/* Tasks that gather slowly get a step of growth at once, when they have just filled the pool. */
static bool grows_first(const tpe_knee_search *self, const situation *at) {
    return self->phase == TPE_GROWING && self->is_untested && gathers_slowly(at->now) &&
           at->before.held_back < 0.95 && self->limit < at->sample->max;
}

static bool believes_in_knee(const tpe_knee_search *self, const situation *at) {
    if (self->phase != TPE_GROWING)
        return chance_of_knee(self, at) > still_likely;
    /* Far behind, another doubling fills at once, and a crowd of that size is slow to undo. */
    bool is_wary = self->has_hesitated && at->now.demand > wary_growth;
    return at->is_pinned && chance_of_knee(self, at) > (is_wary ? more_likely : likely);
}

/* The first step of a descent made tasks no quicker, and more of them are waiting. */
static bool was_no_crowd(const tpe_knee_search *self, const situation *at) {
    return self->phase == TPE_DESCENDING && at->before.threads >= self->crowd &&
           at->before.task_ns < 1.2 * at->now.task_ns && at->now.demand > 1.1;
}

static void undo_descent(tpe_knee_search *self, const situation *at) {
    forget(self, at);
    self->shed = TPE_SHED_NONE;
    set_limit(self, TPE_GROWING, 1.4 * self->crowd + spare_threads, at->sample);
}

/* Where tasks park anyway, a pool without its parked threads still has many, and does less. */
static bool shed_in_vain(const tpe_knee_search *self, const situation *at) {
    tpe_measure now = at->now, before = at->before;
    double kept = now.threads * before.task_ns / (before.threads * now.task_ns);
    if (self->shed == TPE_SHED_CONTENDING)
        return at->is_pinned && now.uncontending.threads < 0.55 * now.threads && kept < 0.7;
    bool does_less = at->is_pinned && now.unparked.threads < 0.55 * now.threads &&
                     (kept < 0.7 || now.unparked.threads < 0.7 * before.unparked.threads);
    return self->shed == TPE_SHED_PARKED && (does_less || self->parks_anyway);
}

/* A pool that keeps up has passing crowds, so it needs a larger one. So does a knee that has been
 * placed, or sooner or later the chance in a few sightings would unseat it. */
static double least_crowd(const tpe_knee_search *self, const situation *at, double active) {
    double threads = at->is_pinned ? most_placed(active) + 1 : 2.5 * active + 12;
    return self->phase >= TPE_HOLDING ? 1.5 * threads : threads;
}

/* True if it moved the limit. Threads at one futex are mostly a crowd, and place the knee at once.
 * Other parked threads do so only after the pool has done as well without them. */
static bool shed_parked(tpe_knee_search *self, const situation *at) {
    if (self->parks_anyway && self->contends_anyway) {
        self->shed = TPE_SHED_NONE;
        return false;
    }
    bool by_futex = self->parks_anyway;
    tpe_headcount seen = by_futex ? at->now.uncontending : at->now.unparked;
    double active = seen.threads * (1 + 0.5 * square_root(seen.variance));
    bool sheds = at->now.threads > least_crowd(self, at, active) &&
                 (by_futex ||
                  (tpe_knee_blames_parking(self, active) && seen.variance < most_active_variance));
    if (sheds) {
        tpe_belief_suppose_crowd(&self->belief, at->now, 1);
        self->is_untested = self->has_hesitated = false;
        descend_to(self, at, 1.3 * active + 2.5);
    }
    if (sheds ? by_futex : self->shed != TPE_SHED_NONE)
        tpe_belief_observe_parking(&self->belief, at->now.threads, seen);
    self->shed = !sheds ? TPE_SHED_NONE : by_futex ? TPE_SHED_CONTENDING : TPE_SHED_PARKED;
    return sheds;
}

static void move(tpe_knee_search *self, const situation *at) {
    if (shed_in_vain(self, at)) {
        self->parks_anyway = true;
        self->contends_anyway |= at->now.uncontending.threads < 0.55 * at->now.threads;
        undo_descent(self, at);
        return;
    }
    if (shed_parked(self, at))
        return;
    doubt_if_stale(self, at);
    if (was_no_crowd(self, at)) {
        undo_descent(self, at);
        return;
    }
    bool must_grow = grows_first(self, at);
    bool has_knee = !must_grow && believes_in_knee(self, at);
    self->has_hesitated |= must_grow;
    bool leapt_in_vain =
        at->is_full && at->now.threads / at->now.task_ns < clear_change * self->rate_before_leap;
    self->rate_before_leap = 0;
    if (is_piling_up(self, at) || leapt_in_vain ||
        (has_knee && self->is_untested && at->is_pinned)) {
        tpe_belief_suppose_crowd(&self->belief, at->now, 1);
        self->is_untested = false;
        self->phase = TPE_GROWING;
        has_knee = true;
    } else if (has_knee && self->phase == TPE_GROWING && at->is_full &&
               at->now.task_ns < brief_task_ns) {
        /* The measure that seems to be under the knee may have begun before the load changed. */
        tpe_belief_suppose_crowd(&self->belief, at->now, doubt_for_one_step);
    }
    self->has_hesitated &= !has_knee;
    if (has_knee)
        place_knee(self, at);
    else
        seek_knee(self, at);
    if (self->phase == TPE_GROWING && !at->is_full && !at->now.is_level)
        self->is_untested = true;
}

/* The CPUs have a limit of their own, and tasks that wait for them say nothing of any other. */
static void leave_to_cpus(tpe_knee_search *self, const situation *at) {
    if (self->phase != TPE_GROWING && !at->before.fills_cpus)
        return;
    self->is_untested |= at->is_full;
    set_limit(self, TPE_GROWING,
              wary_growth * greater(at->now.threads, at->sample->busy) + spare_threads, at->sample);
}

void tpe_knee_step(tpe_knee_search *self, const tpe_sample *sample) {
    if (self->limit == 0)
        self->limit = greater(greater(sample->core, sample->cpus), spare_threads);
    self->phase_ns += sample->interval_ns;
    self->since_update_ns += sample->interval_ns;
    self->since_descent_ns += sample->interval_ns;
    tpe_measure before = self->meter.last;
    if (!tpe_meter_add(&self->meter, sample, self->limit))
        return;
    tpe_measure now = self->meter.last;
    bool stays_level = now.is_level && before.is_level && now.threads < before.threads + 1 &&
                       before.threads < now.threads + 1;
    const situation at = {sample, now, before, now.held_back > 0.5,
                          now.held_back > 0.5 || stays_level};
    if (now.fills_cpus) {
        leave_to_cpus(self, &at);
        return;
    }
    if (is_other_work(self, &at)) {
        self->belief = (tpe_belief){0};
        self->phase = TPE_GROWING;
        self->is_untested = true;
    }
    bool keeps_up = now.held_back < 0.05 && !stays_level && now.threads <= before.threads;
    tpe_belief_update(&self->belief, now, self->since_update_ns, keeps_up);
    self->since_update_ns = 0;
    move(self, &at);
}
