#include "bench/model/cpus.h"

/* The default of the kernel, Docker and Kubernetes. */
static const double period_ns = 100e6;

model_cpus cpus_new(unsigned count, double quota_cpus) {
    double allowance_ns = quota_cpus < count ? quota_cpus * period_ns : 0;
    return (model_cpus){.count = count,
                        .runnable = event_queue_new(),
                        .quota_cpus = quota_cpus,
                        .allowance_ns = allowance_ns,
                        .left_ns = allowance_ns,
                        .period_end_ns = period_ns};
}

/* Unused time is lost, and an overdraft is carried over. */
static void begin_period(model_cpus *cpus) {
    cpus->left_ns = fmin(cpus->left_ns, 0) + cpus->allowance_ns;
    cpus->period_end_ns = (floor(cpus->now_ns / period_ns) + 1) * period_ns;
}

bool cpus_advance_on_quota(model_cpus *cpus, double to_ns) {
    double busy = (double)MIN(cpus->runnable.count, cpus->count);
    while (cpus->now_ns < to_ns) {
        bool can_run_out = cpus->left_ns < busy * (cpus->period_end_ns - cpus->now_ns) ||
                           cpus->allowance_ns < busy * period_ns;
        double until_ns = can_run_out ? MIN(to_ns, cpus->period_end_ns) : to_ns;
        if (can_run_out && cpus->left_ns < busy * (until_ns - cpus->now_ns)) {
            if (cpus->left_ns > 0)
                cpus_serve(cpus, cpus->now_ns + cpus->left_ns / busy);
            cpus->left_ns = fmin(cpus->left_ns, 0);
            cpus->throttled_ns += cpus->period_end_ns - cpus->now_ns;
            cpus->waited_ns += (cpus->period_end_ns - cpus->now_ns) * (double)cpus->runnable.count;
            cpus->now_ns = cpus->period_end_ns;
            begin_period(cpus);
            return false;
        }
        double charged_from_ns = cpus->now_ns;
        cpus_serve(cpus, until_ns);
        if (until_ns >= cpus->period_end_ns) {
            begin_period(cpus);
            charged_from_ns = cpus->period_end_ns - period_ns;
        }
        cpus->left_ns -= busy * (until_ns - charged_from_ns);
    }
    return true;
}
