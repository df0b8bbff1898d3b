/* Ways for an idle worker to wait, other than parking at once. */
#include "executor/seams.h"
#include "executor/threads/clock.h"

#include <sched.h>

enum {
    /* About what a sleep and a wake-up cost together: spinning longer could not pay. */
    SHORT_WAIT_NS = 30000,
    /* Waits in a row that must be short before a worker spins. One is often chance. */
    SHORT_WAITS_TO_SPIN = 2,
    SHORT_WAITS_REMEMBERED = 4,
    /* The submitter may be waiting for this very CPU. */
    YIELD_INTERVAL_NS = 8000,
    OUTCOME_SPIN_US = 5,
    /* A worker whose whole spell of work was this short cost more to wake than it was worth. */
    BRIEF_WORK_NS = 5000,
    STANDBY_NS = 100000,
};

static void note_idle(tpe_pace *pace) {
    pace->idle_since = tpe_now();
}

static void note_work(tpe_pace *pace) {
    pace->busy_since = tpe_now();
    if (pace->busy_since - pace->idle_since > SHORT_WAIT_NS)
        pace->short_waits /= 2;
    else if (pace->short_waits < SHORT_WAITS_REMEMBERED)
        pace->short_waits++;
}

static void spin_for_a_short_wait(tpe_pace *pace, bool (*look)(void *), void *context) {
    int64_t now = pace->idle_since, next_yield = now + (pace->cpus == 1 ? 0 : YIELD_INTERVAL_NS);
    for (; !look(context) && now < pace->idle_since + SHORT_WAIT_NS; now = tpe_now()) {
        if (now < next_yield) {
            tpe_cpu_pause(1);
        } else {
            sched_yield();
            next_yield = now + (pace->cpus == 1 ? 0 : YIELD_INTERVAL_NS);
        }
    }
}

static void spin_if_waits_are_short(tpe_pace *pace, bool (*look)(void *), void *context) {
    if (pace->short_waits >= SHORT_WAITS_TO_SPIN)
        spin_for_a_short_wait(pace, look, context);
}

static int64_t stand_by_after_brief_work(const tpe_pace *pace) {
    return pace->idle_since - pace->busy_since < BRIEF_WORK_NS ? STANDBY_NS : 0;
}

const struct tpe_wait tpe_wait_adaptive = {
    .wakes_latest = true,
    .outcome_spin_us = OUTCOME_SPIN_US,
    .went_idle = note_idle,
    .found_work = note_work,
    .linger = spin_if_waits_are_short,
    .standby_ns = stand_by_after_brief_work,
    .sleep = tpe_signal_await,
};

/* Never sets TPE_SIGNAL_ASLEEP, so wakers make no system call. */
static bool spin_for_signal(tpe_thread *self, unsigned signals, int64_t deadline) {
    while (!tpe_signal_is_set(self, signals)) {
        if (tpe_has_passed(deadline))
            return false;
        sched_yield();
    }
    return true;
}

const struct tpe_wait tpe_wait_spin = {
    .wakes_latest = true,
    .outcome_spin_us = OUTCOME_SPIN_US,
    .went_idle = note_idle,
    .linger = spin_for_a_short_wait,
    .sleep = spin_for_signal,
};
