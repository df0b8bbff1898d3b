#include "workloads/driver/pacer.h"

#include "workloads/clock.h"

#include <glib.h>

/* Reading a thread's CPU time is a system call, so most sleeps go without. */
enum { SLEEPS_PER_SAMPLE = 7, VERY_LATE_NS = 1000000 };

/* Two reads in a row tell what a read costs, which the span around the sleep includes once. */
static void sample_sleep(pacer *self, int64_t due_ns) {
    int64_t first_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    clock_sleep_until(due_ns);
    self->sampled_cpu_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    self->sampled_clock_cpu_ns += before_ns - first_ns;
    self->sampled_sleeps++;
}

/* It never spins: on a small machine that would take a CPU from the pool under test. */
int64_t pacer_await(pacer *self, int64_t due_ns, bool measured) {
    int64_t now_ns = clock_now_ns();
    if (now_ns < due_ns) {
        if (measured && self->sleeps++ % SLEEPS_PER_SAMPLE == 0)
            sample_sleep(self, due_ns);
        else
            clock_sleep_until(due_ns);
        now_ns = clock_now_ns();
    }
    int64_t late_ns = now_ns - due_ns;
    if (measured) {
        if (self->tasks++ == 0)
            self->first_due_ns = due_ns;
        self->late_total_ns += (double)late_ns;
        self->very_late_tasks += late_ns > VERY_LATE_NS;
    }
    return late_ns;
}

int64_t pacer_cpu_ns(const pacer *self) {
    if (self->sampled_sleeps == 0)
        return 0;
    double per_sleep_ns = (double)MAX(self->sampled_cpu_ns - self->sampled_clock_cpu_ns, 0) /
                          (double)self->sampled_sleeps;
    return (int64_t)(per_sleep_ns * (double)self->sleeps) + 3 * self->sampled_clock_cpu_ns;
}
