#include "workloads/tasks/cpu_work.h"

#include "workloads/clock.h"

#include <gsl/gsl_sort.h>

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

/* The median of many short rounds ignores those that were preempted. */
double cpu_work_calibrate(void) {
    double round_ns[CALIBRATION_ROUNDS];
    for (int i = 0; i < CALIBRATION_ROUNDS; i++) {
        int64_t start_ns = clock_now_ns();
        cpu_work(CALIBRATION_STEPS);
        round_ns[i] = (double)(clock_now_ns() - start_ns);
    }
    gsl_sort(round_ns, 1, CALIBRATION_ROUNDS);
    return CALIBRATION_STEPS / MAX(round_ns[CALIBRATION_ROUNDS / 2], 1);
}
