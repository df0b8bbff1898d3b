/* Ways for an idle worker to wait, other than parking at once. */
#include "executor/seams.h"
#include "executor/threads/clock.h"
#include "executor/threads/guard.h"
#include "variants/quota.h"

#include <sched.h>

enum {
    /* About what a sleep and a wake-up cost together: spinning longer could not pay. */
    SHORT_WAIT_NS = 30000,
    /* Waits in a row that must be short before a worker spins. One is often chance. */
    SHORT_WAITS_TO_SPIN = 2,
    SHORT_WAITS_REMEMBERED = 4,
    OUTCOME_SPIN_US = 5,
    /* A worker whose whole spell of work was this short cost more to wake than it was worth. */
    BRIEF_WORK_NS = 5000,
    STANDBY_NS = 100000,
    /* Under a quota, CPU time that is spun away is taken from tasks: the kernel stops them all for
     * the rest of its period. So a spin may then cost no more CPU time than a sleep would. */
    RATIONED_SPIN_NS = 3000,
    WAITS_SAT_OUT_AFTER_VAIN_SPIN = 32,
    QUOTA_CHECK_INTERVAL_S = 5,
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

/* False if it was in vain. It never yields: that would hand a busy thread a whole time slice, in
 * which nobody is woken. */
static bool spin(const tpe_pace *pace, int64_t span, bool (*look)(void *), void *context) {
    while (!look(context)) {
        if (tpe_now() >= pace->idle_since + span)
            return false;
        tpe_cpu_pause();
    }
    return true;
}

static void spin_for_a_short_wait(tpe_pace *pace, bool (*look)(void *), void *context) {
    spin(pace, SHORT_WAIT_NS, look, context);
}

static bool is_rationed(tpe_pace *pace) {
    if (pace->idle_since >= pace->next_quota_check) {
        int cancellation = tpe_disable_cancellation();
        pace->rationed = tpe_cpu_quota("") < pace->cpus;
        tpe_restore_cancellation(cancellation);
        pace->idle_since = tpe_now(); /* the reading is no part of the wait */
        pace->next_quota_check = pace->idle_since + TPE_SECONDS(QUOTA_CHECK_INTERVAL_S);
    }
    return pace->rationed;
}

static void spin_if_waits_are_short(tpe_pace *pace, bool (*look)(void *), void *context) {
    if (pace->short_waits < SHORT_WAITS_TO_SPIN)
        return;
    if (!is_rationed(pace))
        spin_for_a_short_wait(pace, look, context);
    else if (!spin(pace, RATIONED_SPIN_NS, look, context))
        pace->short_waits = -WAITS_SAT_OUT_AFTER_VAIN_SPIN;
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
