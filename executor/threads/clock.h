/* Monotonic time, and deadlines that saturate at TPE_FOREVER. */
#ifndef TPE_CLOCK_H
#define TPE_CLOCK_H

#include <time.h>
#include <tpe.h>

static inline int64_t tpe_clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * TPE_SECONDS(1) + now.tv_nsec;
}

static inline int64_t tpe_now(void) {
    return tpe_clock_ns(CLOCK_MONOTONIC);
}

/* Up to a few milliseconds behind, and much quicker to read. */
static inline int64_t tpe_coarse_now(void) {
    return tpe_clock_ns(CLOCK_MONOTONIC_COARSE);
}

/* A negative span counts as none. */
static inline int64_t tpe_time_after(int64_t time, int64_t span) {
    if (span <= 0)
        return time;
    return span > TPE_FOREVER - time ? TPE_FOREVER : time + span;
}

static inline int64_t tpe_deadline(int64_t timeout) {
    return timeout == TPE_FOREVER ? TPE_FOREVER : tpe_time_after(tpe_now(), timeout);
}

static inline int64_t tpe_sooner(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline bool tpe_has_passed(int64_t deadline) {
    return deadline != TPE_FOREVER && tpe_now() >= deadline;
}

#endif
