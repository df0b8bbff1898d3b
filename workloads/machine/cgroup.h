/* CPU quotas under cgroup v1 and v2. hwloc knows cpusets, but not these. */
#ifndef WORKLOADS_MACHINE_CGROUP_H
#define WORKLOADS_MACHINE_CGROUP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define CGROUP_LEAST_CPUS 0.01 /* the kernel's least quota is 1 ms of each 100 ms period */

typedef struct {
    double cpus; /* 0 for none */
    uint64_t throttled_periods;
    uint64_t throttled_ns;
} cgroup_quota;

/* The tightest quota on this process's cgroup and those above it. `root` holds proc/ and sys/. */
cgroup_quota cgroup_read_quota(const char *root);

/* Makes an empty cgroup with a quota below this process's own, where every limit that the process
 * is under still holds, and returns its folder. No existing cgroup is changed. That takes write
 * access and, under v2, a parent that hands on the cpu controller, as only the root usually does.
 * Fails with WORKLOAD_ERROR_NO_QUOTA. */
char *cgroup_create(const char *root, double cpus, GError **error);
bool cgroup_join(const char *folder, GError **error);
void cgroup_leave(const char *folder);
void cgroup_remove(const char *folder);

/* Removes the empty cgroups made by processes that have ended. */
void cgroup_remove_orphans(const char *root);

#endif
