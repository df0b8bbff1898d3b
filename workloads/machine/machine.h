/* The machine as this process may use it: topology, CPU limits and what disturbs timings. */
#ifndef WORKLOADS_MACHINE_MACHINE_H
#define WORKLOADS_MACHINE_MACHINE_H

#include "workloads/error.h"

#include <stdint.h>

typedef struct {
    unsigned id;        /* the kernel's node number */
    unsigned cpu_count; /* allowed CPUs whose nearest memory this is; may be 0 */
    char *cpu_list;     /* such as "0-3,8-11" */
    uint64_t memory_bytes;
} machine_node;

/* Read-only. Counts cover what taskset and cpusets allow. */
typedef struct machine {
    char *name; /* of the hardware, not the host: "AMD EPYC 7B13, 2 CPUs" */
    char *host;
    char *cpu_model;
    char *kernel;
    char *architecture;
    bool synthetic; /* described by HWLOC_SYNTHETIC or HWLOC_XMLFILE; nothing can be bound */

    double usable_cpus; /* the lesser of allowed_cpus and the quota; may be a fraction */
    double quota_cpus;  /* the tightest cgroup quota, or 0 for none */
    unsigned allowed_cpus;
    char *cpu_list;
    unsigned cores;
    unsigned packages;
    uint64_t cache_bytes[3]; /* one L1 data, L2 and L3 cache; 0 where there is none */
    uint64_t memory_bytes;

    unsigned node_count;
    machine_node *nodes;

    /* For a sharded pool: by the kernel's CPU number, a dense number below cpu_node_count that
     * stands for the CPU's node. CPUs that are not allowed map to 0. */
    int *cpu_to_node;
    unsigned cpu_to_node_length;
    unsigned cpu_node_count;

    struct hwloc_topology *topology;
    char *root; /* holds proc/ and sys/ */
} machine;

/* Takes a few milliseconds. Call it before any thread of the process is pinned. */
machine *machine_open(GError **error);
/* The same, with quotas and noise read from a copy of /proc and /sys under `root`. */
machine *machine_open_at(const char *root, GError **error);
void machine_close(machine *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(machine, machine_close)

/* What `1x` means: usable CPUs, rounded up. */
unsigned machine_whole_cpus(const machine *host);

#endif
