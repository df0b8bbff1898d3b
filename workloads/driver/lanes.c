#include "workloads/driver/lanes.h"

#include <sched.h>
#include <sys/sysinfo.h>

/* For threads that find their CPU's lane held by one that was preempted. */
enum { SPARE_LANES = 6 };

struct timing_lanes {
    const workload_options *options;
    unsigned count;
    struct {
        alignas(128) atomic_bool taken;
    } lane[];
};

unsigned workload_lane_count(void) {
    return (unsigned)get_nprocs_conf() + SPARE_LANES;
}

timing_lanes *lanes_new(const workload_options *options) {
    unsigned count = workload_lane_count();
    timing_lanes *lanes =
        g_aligned_alloc0(1, sizeof *lanes + count * sizeof *lanes->lane, alignof(timing_lanes));
    lanes->options = options;
    lanes->count = count;
    return lanes;
}

/* Moves on instead of waiting. The acquire pairs with the release in lanes_flush. */
static unsigned take_lane(timing_lanes *lanes) {
    unsigned first = (unsigned)sched_getcpu() % lanes->count;
    unsigned at = first;
    while (atomic_exchange_explicit(&lanes->lane[at].taken, true, memory_order_acquire)) {
        at = (at + 1) % lanes->count;
        if (at == first)
            sched_yield();
    }
    return at;
}

void lanes_flush(timing_lanes *lanes, ledger *own) {
    const workload_options *options = lanes->options;
    if (options->record && own->timing_count > 0) {
        unsigned at = take_lane(lanes);
        options->record(options->context, at, own->timings, own->timing_count);
        atomic_store_explicit(&lanes->lane[at].taken, false, memory_order_release);
    }
    own->timing_count = 0;
}
