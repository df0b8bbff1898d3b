#include "workloads/tasks/cpu_work.h"

#include "workloads/clock.h"

#include <glib.h>

enum { CALIBRATION_STEPS = 1 << 15, CALIBRATION_ROUNDS = 64 };

/* Carried from call to call, so that the processor cannot overlap one task's work with the next. */
static _Thread_local uint64_t chain = 1;

/* Each step needs the last one's result, so its speed is that of the multiplier, whatever the
 * compiler or the alignment of the loop. Sanitizers would make it vary. */
__attribute__((noinline, no_sanitize("undefined"))) void cpu_work(uint64_t steps) {
    uint64_t x = chain;
    for (uint64_t i = 0; i < steps; i++)
        x = x * x + 0x9e3779b9U;
    chain = x;
}

static int compare_times(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* The median of many short rounds ignores those that were preempted. */
double cpu_work_calibrate(void) {
    int64_t round_ns[CALIBRATION_ROUNDS];
    for (int i = 0; i < CALIBRATION_ROUNDS; i++) {
        int64_t start_ns = clock_now_ns();
        cpu_work(CALIBRATION_STEPS);
        round_ns[i] = clock_now_ns() - start_ns;
    }
    qsort(round_ns, CALIBRATION_ROUNDS, sizeof *round_ns, compare_times);
    return CALIBRATION_STEPS / (double)MAX(round_ns[CALIBRATION_ROUNDS / 2], 1);
}
