/* Ways for an idle worker to wait, other than parking at once. */
#include "executor/seams.h"
#include "executor/threads/clock.h"
#include "executor/threads/guard.h"
#include "variants/quota.h"

#include <sched.h>

enum {
    /* About what a sleep and a wake-up cost together: spinning longer could not pay. */
    SHORT_WAIT_NS = 30000,
    SHORT_WAITS_REMEMBERED = 4,
    LOOKS_PER_CLOCK_READ = 8, /* a task that comes during a reading has to wait for it */
    OUTCOME_SPIN_US = 5,
    /* A worker whose whole spell of work was this short cost more to wake than it was worth. */
    BRIEF_WORK_NS = 5000,
    /* Each timer takes some microseconds from a thread at work, so they thin out while it lasts. */
    FIRST_STANDBY_NS = 100000,
    LONGEST_STANDBY_NS = 400000,
    /* Another worker that ran out of work this recently is keeping up. */
    KEEPING_UP_NS = 200000,
    /* Under a quota, CPU time that is spun away is taken from tasks: the kernel stops them all for
     * the rest of its period. So a spin may then cost no more CPU time than a sleep would. */
    SPIN_UNDER_QUOTA_NS = 3000,
    WAITS_SAT_OUT_AFTER_VAIN_SPIN = 32,
    QUOTA_CHECK_INTERVAL_S = 5,
};

static void note_idle(tpe_wait_history *history) {
    history->idle_since = tpe_now();
    history->found_at = history->lull_ns = 0;
}

/* A spin would have found any task that came meanwhile, and at once. If the time to wake up
 * counted, or tasks that another worker took did not, one sleep could end the spinning for good. */
static void note_call(tpe_wait_history *history, const tpe_wait_history *latest) {
    const tpe_wait_history *later = latest->idle_since > history->idle_since ? latest : history;
    history->lull_ns = tpe_now() - later->idle_since;
}

static void note_work(tpe_wait_history *history) {
    history->busy_since = history->found_at ? history->found_at : tpe_now();
    int64_t wait_ns =
        history->lull_ns ? history->lull_ns : history->busy_since - history->idle_since;
    if (wait_ns > SHORT_WAIT_NS)
        history->short_waits /= 2;
    else if (history->short_waits < SHORT_WAITS_REMEMBERED)
        history->short_waits++;
}

/* False if it was in vain. It never yields: that would hand a busy thread a whole time slice, in
 * which nobody is woken. */
static bool spin(tpe_wait_history *history, int64_t span, bool (*look)(void *), void *context) {
    for (;;) {
        int64_t now = tpe_now();
        for (int looks = 0; looks < LOOKS_PER_CLOCK_READ; looks++) {
            if (look(context)) {
                history->found_at = now;
                return true;
            }
            if (now >= history->idle_since + span)
                return false;
            tpe_cpu_pause();
        }
    }
}

/* After a run of short waits, a longer one is likely an interrupt on the submitter's CPU. */
static void spin_for_a_short_wait(tpe_wait_history *history, bool (*look)(void *), void *context) {
    bool is_sure = history->short_waits == SHORT_WAITS_REMEMBERED;
    spin(history, is_sure ? 2 * SHORT_WAIT_NS : SHORT_WAIT_NS, look, context);
}

static bool is_under_quota(tpe_wait_history *history) {
    if (history->idle_since >= history->next_quota_check) {
        int cancellation = tpe_disable_cancellation();
        history->under_quota = tpe_cpu_quota("") < history->cpus;
        tpe_restore_cancellation(cancellation);
        history->idle_since = tpe_now(); /* the reading is no part of the wait */
        history->next_quota_check = history->idle_since + TPE_SECONDS(QUOTA_CHECK_INTERVAL_S);
    }
    return history->under_quota;
}

static void spin_if_waits_are_short(tpe_wait_history *history, bool (*look)(void *),
                                    void *context) {
    if (!tpe_waits_are_short(history))
        return;
    if (!is_under_quota(history))
        spin_for_a_short_wait(history, look, context);
    else if (!spin(history, SPIN_UNDER_QUOTA_NS, look, context))
        history->short_waits = -WAITS_SAT_OUT_AFTER_VAIN_SPIN;
}

static int64_t stand_by_after_brief_work(const tpe_wait_history *history, int64_t spun_at) {
    bool was_brief = history->idle_since - history->busy_since < BRIEF_WORK_NS;
    if (!was_brief || tpe_now() - spun_at >= KEEPING_UP_NS)
        return 0;
    return history->last_standby_ns ? tpe_sooner(2 * history->last_standby_ns, LONGEST_STANDBY_NS)
                                    : FIRST_STANDBY_NS;
}

const struct tpe_wait tpe_wait_adaptive = {
    .wakes_latest = true,
    .outcome_spin_us = OUTCOME_SPIN_US,
    .went_idle = note_idle,
    .found_work = note_work,
    .called = note_call,
    .spin = spin_if_waits_are_short,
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
    .spin = spin_for_a_short_wait,
    .sleep = spin_for_signal,
};
