#include "workloads/clock.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/prctl.h>

void clock_sleep_until(int64_t deadline_ns) {
    static _Thread_local bool slack_removed;
    if (!slack_removed) {
        prctl(PR_SET_TIMERSLACK, 1UL);
        slack_removed = true;
    }
    struct timespec deadline = clock_timespec(deadline_ns);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR)
        continue;
}

void clock_sleep_for(int64_t ns) {
    clock_sleep_until(clock_now_ns() + ns);
}
