#include "workloads/driver/pacer.h"

#include <glib.h>

/* Reading a thread's CPU time is a system call, so most sleeps go without. */
enum { SLEEPS_PER_SAMPLE = 7 };

/* Two reads in a row tell what a read costs, which the span around the sleep includes once. */
static void sample_sleep(pacer *self, int64_t due_ns) {
    int64_t first_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    clock_sleep_until(due_ns);
    self->sampled_cpu_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    self->sampled_clock_cpu_ns += before_ns - first_ns;
    self->sampled_sleeps++;
}

void pacer_sleep(pacer *self, int64_t due_ns, bool measured) {
    if (measured && self->sleeps++ % SLEEPS_PER_SAMPLE == 0)
        sample_sleep(self, due_ns);
    else
        clock_sleep_until(due_ns);
}

int64_t pacer_cpu_ns(const pacer *self) {
    if (self->sampled_sleeps == 0)
        return 0;
    double per_sleep_ns = (double)MAX(self->sampled_cpu_ns - self->sampled_clock_cpu_ns, 0) /
                          (double)self->sampled_sleeps;
    return (int64_t)(per_sleep_ns * (double)self->sleeps) + 3 * self->sampled_clock_cpu_ns;
}
