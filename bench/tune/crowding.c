#include "bench/tune/crowding.h"

#include "workloads/machine/noise.h"
#include "workloads/machine/topology.h"

#include <sys/resource.h>

/* Others crowd a run when they take this much of the CPUs, and this much of what it leaves free. */
static const double least_of_all = 0.1, least_of_free = 0.4;

static double used_ns(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return 1e9 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

cpu_tally cpu_tally_now(const machine *host) {
    cpu_times times = noise_cpu_times(host, hwloc_topology_get_topology_cpuset(host->topology));
    return (cpu_tally){.available_ns = (double)times.all_ns,
                       .busy_ns = (double)times.busy_ns,
                       .own_ns = used_ns(RUSAGE_SELF) + used_ns(RUSAGE_CHILDREN)};
}

double crowding_between(cpu_tally before, cpu_tally after) {
    double all_ns = after.available_ns - before.available_ns, own_ns = after.own_ns - before.own_ns;
    double others_ns = after.busy_ns - before.busy_ns - own_ns;
    bool crowds =
        others_ns > least_of_all * all_ns && others_ns > least_of_free * (all_ns - own_ns);
    return crowds ? others_ns / all_ns : 0;
}
