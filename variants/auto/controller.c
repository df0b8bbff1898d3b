/* Three rules give the limit. Two hold it down: no more threads than keep the CPUs busy, and few
 * more than whatever the tasks wait for can serve (knee.c). The third overrides them: it rises for
 * as long as tasks wait and hardly any end. Slow tasks leave no time to search for the second
 * from below, so for them it starts from the demand. */
#include "variants/auto/controller.h"

#include "variants/auto/arithmetic.h"

/* In samples: few, so that tasks which begin to block soon get threads; and enough to know the
 * share of runnable workers within a tenth, before any are taken away. */
enum { SAMPLES_TO_REACT = 4, SAMPLES_TO_SIZE = 24 };

/* Longer than the time slices for which a busy machine can keep a lock's holder waiting. */
static const double least_patience_ns = 30e6;
static const double most_patience_ns = 1e9;
/* In task times, of which a turn takes one at most. */
static const double patience_in_tasks = 3;
/* Few threads complete tasks unevenly, but chance does not leave out this many. */
static const double patience_in_completions = 24;
/* Enough to show that tasks are ending. */
static const double completions_to_a_turn = 10;
/* Workers that compute are seldom stuck, but may be spinning on a queued task's result. */
static const double patience_when_computing_ns = 500e6;
/* Of the busy workers. Fewer leave the rest enough room to run their children. */
static const double share_of_parents = 0.25;
/* The search has most of a second, which is enough for any number of quick tasks. */
static const double search_ns = 850e6, quick_task_ns = 50e6;
/* A lag must outlast the gap in completions that any slowing brings. */
static const double least_lag_ns = 120e6, lag_memory_ns = 1e9;
/* Of arrivals. Tasks that never end would otherwise ask for every thread there is. */
static const double longest_leap_ns = 600e6;
/* Threads. The search's first step from its least limit gives as many. */
static const double too_few_for_a_crowd = 24;
/* Over a lag, which begins with none. A leap would only add to them. */
static const double parked_share_of_a_crowd = 0.2;
/* Samples leave out the time for which a spent quota stops the process, so that shows as more use.
 * A burst across two periods seldom shows as much. */
static const double clearly_over_quota = 1.3;
/* On average. Chance then hides a thread from one window in fifty. */
static const double sightings_of_each = 4;

/* Each CPU needs one thread on it, and as many blocked as it has now. */
static double threads_to_fill_cpus(const tpe_window *window, const tpe_sample *sample) {
    double running = within(window->cpu_ns / window->ns, 1e-6, sample->cpus);
    double runnable = greater(window->runnable_ns / window->ns, running);
    double blocked = greater(window->busy_ns / window->ns - runnable, 0);
    double blocked_when_full = blocked * sample->quota_cpus / running;
    /* A quota is spent over a tenth of a second, which evens out chance. Under a load that never
     * lets up, a spare thread only spends it sooner, and stops every task for the rest. */
    bool outruns_quota = running > clearly_over_quota * sample->quota_cpus;
    if (sample->quota_cpus < sample->cpus &&
        (outruns_quota || window->held_back_ns > 0.95 * window->ns))
        return 1.03 * (sample->quota_cpus + blocked_when_full) + 0.2;
    /* Otherwise it lets a burst use more CPUs than its average; and the blocked vary by chance. */
    return lesser(sample->cpus, 2 * sample->quota_cpus) + 1.2 * blocked_when_full +
           1.5 * square_root(blocked_when_full);
}

/* Too few samples to size by, but enough to see that the CPUs are half idle, or swamped. */
static void react_to_cpus(tpe_controller *self, const tpe_sample *sample) {
    const tpe_window *recent = &self->recent;
    bool is_swamped = recent->runnable == recent->inspected && sample->busy > 2 * sample->cpus;
    if (greater(recent->runnable_ns, recent->cpu_ns) < 0.5 * sample->quota_cpus * recent->ns) {
        if (self->cpu_limit > 0 && sample->held_back)
            self->cpu_limit = greater(self->cpu_limit, 1.3 * sample->busy + 1);
    } else if (is_swamped) {
        /* Once may be a burst, and only stops the growth. */
        double fewer = self->was_swamped ? greater(sample->busy / 2.0, sample->cpus) : sample->busy;
        self->cpu_limit = self->cpu_limit > 0 ? lesser(self->cpu_limit, fewer) : fewer;
    }
    self->was_swamped = is_swamped;
}

/* A crowd has a thread at its head, which so many sightings would not all have missed. */
static bool all_are_parked(const tpe_window *window) {
    return window->parked > 0 && window->parked == window->inspected &&
           window->inspected * window->ns >= sightings_of_each * window->busy_ns;
}

/* The limit jumps only for a clear difference, so it holds still under a steady load. */
static void follow_cpus(tpe_controller *self, const tpe_sample *sample) {
    if (sample->busy > 0 && sample->inspected == 0) /* the kernel does not tell */
        return;
    tpe_window_add(&self->recent, sample);
    tpe_window_add(&self->longer, sample);
    if (self->recent.samples >= SAMPLES_TO_REACT) {
        react_to_cpus(self, sample);
        self->recent = (tpe_window){0};
    }
    if (self->longer.ns >= SAMPLES_TO_SIZE * (double)TPE_SAMPLE_INTERVAL_NS) {
        double needed = self->longer.inspected > 0 ? threads_to_fill_cpus(&self->longer, sample)
                                                   : self->cpu_limit;
        bool is_near = needed > 0.7 * self->cpu_limit && needed < 1.3 * self->cpu_limit;
        self->cpu_limit += (needed - self->cpu_limit) * (is_near ? 0.3 : 1);
        self->search.parks_anyway |= all_are_parked(&self->longer);
        self->longer = (tpe_window){0};
    }
}

/* An overdue turn raises the limit in step with its length. Tasks that have slowed down then keep
 * starting, and those that wait for queued ones get them run. */
static void watch_for_stall(tpe_controller *self, const tpe_sample *sample) {
    double interval_ns = sample->interval_ns;
    self->turn_ns += interval_ns;
    self->turn_completed += sample->completed;
    if (self->turn_completed >= lesser(self->turn_threads / 2, completions_to_a_turn)) {
        if (self->stall_limit > self->search.limit)
            tpe_knee_restart(&self->search, self->stall_limit, self->turn_ns);
        self->turn_threads = sample->busy;
        self->turn_ns = self->turn_completed = self->stall_limit = 0;
        return;
    }
    double patience_ns =
        within(greater(patience_in_tasks, patience_in_completions / self->turn_threads) *
                   self->search.meter.last.task_ns,
               least_patience_ns, most_patience_ns);
    if (!sample->held_back || self->turn_ns < patience_ns)
        return;
    double limit = greater(self->stall_limit, sample->busy);
    if (sample->runnable == 0 ||
        (sample->runnable < sample->inspected &&
         sample->busy * sample->runnable < sample->cpus * sample->inspected))
        self->stall_limit = limit + greater(self->turn_threads, 8) * interval_ns / patience_ns;
    else if (self->turn_completed == 0 && self->turn_ns > patience_when_computing_ns)
        self->stall_limit = limit + interval_ns / patience_when_computing_ns;
}

/* A lag is over when the pool nearly keeps up, or its tasks are quick enough for the search. */
static void follow_lag(tpe_controller *self, const tpe_sample *sample) {
    tpe_lag *lag = &self->lag;
    double kept = 1 - sample->interval_ns / lag_memory_ns;
    lag->ns = kept * lag->ns + sample->interval_ns;
    lag->busy_ns = kept * lag->busy_ns + sample->busy * sample->interval_ns;
    lag->parked_ns = kept * lag->parked_ns + tpe_busy_ns_like(sample, sample->parked);
    lag->contending_ns = kept * lag->contending_ns + tpe_busy_ns_like(sample, sample->contending);
    lag->completed = kept * lag->completed + sample->completed;
    lag->excess = kept * lag->excess + sample->unserved + sample->busy - self->was_busy;
    self->was_busy = sample->busy;
    if (lag->limit == 0 || lag->excess < lag->completed / 2 ||
        lag->busy_ns < quick_task_ns * lag->completed)
        *lag = (tpe_lag){.limit = self->search.limit};
}

static bool lags_in_a_crowd(const tpe_controller *self) {
    const tpe_lag *lag = &self->lag;
    double unparked = (lag->busy_ns - lag->parked_ns) / lag->ns;
    double contending_ns = self->search.contends_anyway ? 0 : lag->contending_ns;
    double waiting_ns =
        tpe_knee_blames_parking(&self->search, unparked) ? lag->parked_ns : contending_ns;
    return waiting_ns > parked_share_of_a_crowd * lag->busy_ns;
}

/* The search takes a task time for each doubling, and about three more to notice the need and clear
 * the queue. Where that is too long, the limit goes at once to what Little's law asks for. */
static void leap_if_far_behind(tpe_controller *self, const tpe_sample *sample) {
    tpe_lag *lag = &self->lag;
    if (lag->has_leapt || !sample->held_back || lag->ns < least_lag_ns || lags_in_a_crowd(self))
        return;
    double arrivals = lag->completed + lag->excess;
    double most_completed = lag->completed + square_root(lag->completed) + 1;
    if (arrivals < 2 * most_completed)
        return;
    /* Threads added since the lag began may be a crowd, which is no reason to add more. */
    double threads = greater(lag->limit, too_few_for_a_crowd);
    double task_ns = lesser(lag->busy_ns, threads * lag->ns) / most_completed;
    if (task_ns * (3 + logarithm(arrivals / most_completed) / logarithm(2)) < search_ns)
        return;
    double ahead_ns = lesser(1.2 * lag->busy_ns / most_completed, longest_leap_ns);
    tpe_knee_restart(&self->search,
                     greater(self->search.limit, sample->busy + arrivals * ahead_ns / lag->ns),
                     lesser(task_ns, longest_leap_ns));
    self->search.is_untested = true;
    self->search.rate_before_leap = most_completed / lag->ns;
    lag->has_leapt = true;
}

/* Tasks that wait for queued ones look like a crowd, but fewer threads make them slower still, and
 * the queue fills with more like them. So no knee is believed while they are many. One alone may be
 * a task that feeds the pool. */
static void make_room_for_children(tpe_controller *self, const tpe_sample *sample) {
    if (!sample->held_back || sample->parents <= greater(sample->busy * share_of_parents, 1))
        return;
    tpe_knee_restart(&self->search, greater(self->search.limit, 2 * sample->busy),
                     self->search.meter.last.task_ns);
    if (self->cpu_limit > 0)
        self->cpu_limit = greater(self->cpu_limit, 2 * sample->parents + sample->cpus);
}

int tpe_controller_step(void *state, const tpe_sample *sample) {
    tpe_controller *self = state;
    tpe_knee_step(&self->search, sample);
    follow_cpus(self, sample);
    make_room_for_children(self, sample);
    follow_lag(self, sample);
    leap_if_far_behind(self, sample);
    watch_for_stall(self, sample);
    double limit = self->search.limit;
    if (self->cpu_limit > 0)
        limit = lesser(limit, self->cpu_limit);
    limit = greater(limit, self->stall_limit);
    return (int)within(limit + 0.5, greater(sample->core, 1), sample->max);
}
