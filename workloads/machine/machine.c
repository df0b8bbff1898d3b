#include "workloads/machine/machine.h"

#include "workloads/machine/cgroup.h"
#include "workloads/machine/topology.h"

#include <errno.h>
#include <math.h>
#include <sys/utsname.h>

/* The variables with which hwloc describes another machine. Left to itself it passes over a bad
 * value and loads the real one, so those that have a call of their own are applied here. */
static const struct {
    const char *variable;
    int (*apply)(hwloc_topology_t, const char *);
} descriptions[] = {
    {"HWLOC_SYNTHETIC", hwloc_topology_set_synthetic},
    {"HWLOC_XMLFILE", hwloc_topology_set_xml},
    {"HWLOC_FSROOT", NULL},
    {"HWLOC_CPUID_PATH", NULL},
};

static bool load_described(machine *host, size_t source, const char *value, GError **error) {
    host->synthetic = true;
    if ((!descriptions[source].apply || descriptions[source].apply(host->topology, value) == 0) &&
        hwloc_topology_load(host->topology) == 0)
        return true;
    return workload_refuse(error, "%s='%s' describes no topology that hwloc can load",
                           descriptions[source].variable, value);
}

static bool load_topology(machine *host, GError **error) {
    /* Without RESTRICT_TO_CPUBINDING hwloc ignores taskset, and without INCLUDE_DISALLOWED it
     * drops the nodes that have no memory. DONT_CHANGE_BINDING spares a visit to every CPU. */
    const unsigned long flags =
        HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING |
        HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING |
        HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS;
    if (hwloc_topology_init(&host->topology) == 0) {
        for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++) {
            const char *value = g_getenv(descriptions[i].variable);
            if (value && *value)
                return load_described(host, i, value, error);
        }
        if (hwloc_topology_set_flags(host->topology, flags) == 0 &&
            hwloc_topology_load(host->topology) == 0) {
            host->synthetic = !hwloc_topology_is_thissystem(host->topology);
            return true;
        }
    }
    return workload_fail(error, WORKLOAD_ERROR_SYSTEM, "cannot read this machine's topology: %s",
                         g_strerror(errno));
}

/* A package or core whose CPUs are all forbidden stays in the tree while it holds memory. */
static unsigned count_with_cpus(hwloc_topology_t topology, hwloc_obj_type_t type) {
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(topology);
    int count = hwloc_get_nbobjs_inside_cpuset_by_type(topology, all, type);
    return (unsigned)MAX(count, 0);
}

static void describe_cpus(machine *host) {
    static const hwloc_obj_type_t caches[] = {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE,
                                              HWLOC_OBJ_L3CACHE};
    hwloc_topology_t topology = host->topology;
    hwloc_obj_t first = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
    const char *model = NULL;
    for (hwloc_obj_t part = first; part && !model; part = part->parent)
        model = hwloc_obj_get_info_by_name(part, "CPUModel");
    host->cpu_model = g_strconcat(host->synthetic ? "synthetic " : "", model ? model : "CPU", NULL);

    host->cpu_list = bitmap_text(hwloc_topology_get_topology_cpuset(topology));
    host->allowed_cpus = count_with_cpus(topology, HWLOC_OBJ_PU);
    unsigned cores = count_with_cpus(topology, HWLOC_OBJ_CORE);
    host->cores = cores ? cores : host->allowed_cpus;
    unsigned packages = count_with_cpus(topology, HWLOC_OBJ_PACKAGE);
    host->packages = MAX(packages, 1);
    for (size_t level = 0; level < G_N_ELEMENTS(caches); level++) {
        hwloc_obj_t cache = hwloc_get_obj_by_type(topology, caches[level], 0);
        host->cache_bytes[level] = cache ? cache->attr->cache.size : 0;
    }

    host->quota_cpus = host->synthetic ? 0 : cgroup_read_quota(host->root).cpus;
    host->usable_cpus = host->allowed_cpus;
    if (host->quota_cpus > 0)
        host->usable_cpus = MIN(host->usable_cpus, host->quota_cpus);
}

static void describe_node(machine *host, hwloc_obj_t node) {
    g_autoptr(bitmap) cpus = hwloc_bitmap_alloc();
    hwloc_obj_t cpu = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_PU, 0);
    for (; cpu; cpu = cpu->next_cousin) {
        if (topology_node_of(cpu) == node->logical_index) {
            hwloc_bitmap_set(cpus, cpu->os_index);
            host->cpu_to_node[cpu->os_index] = host->cpu_node_count;
        }
    }
    hwloc_const_nodeset_t allowed = hwloc_topology_get_allowed_nodeset(host->topology);
    machine_node *described = &host->nodes[node->logical_index];
    *described = (machine_node){
        .id = node->os_index,
        .cpu_count = (unsigned)hwloc_bitmap_weight(cpus),
        .cpu_list = bitmap_text(cpus),
        .memory_bytes =
            hwloc_bitmap_isset(allowed, node->os_index) ? node->attr->numanode.local_memory : 0,
    };
    host->cpu_node_count += described->cpu_count > 0;
    host->memory_bytes += described->memory_bytes;
}

static void describe_nodes(machine *host) {
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(host->topology);
    host->cpu_to_node_length = (unsigned)hwloc_bitmap_last(all) + 1;
    host->cpu_to_node = g_new0(int, host->cpu_to_node_length);
    host->node_count = (unsigned)hwloc_get_nbobjs_by_type(host->topology, HWLOC_OBJ_NUMANODE);
    host->nodes = g_new0(machine_node, host->node_count);
    hwloc_obj_t node = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_NUMANODE, 0);
    for (; node; node = node->next_cousin)
        describe_node(host, node);
}

static char *name_hardware(const machine *host) {
    GString *name = g_string_new(NULL);
    char cpus[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_printf(name, "%s, %s %s", host->cpu_model,
                    g_ascii_formatd(cpus, sizeof cpus, "%g", host->usable_cpus),
                    host->usable_cpus == 1 ? "CPU" : "CPUs");
    if (host->node_count > 1)
        g_string_append_printf(name, ", %u NUMA nodes", host->node_count);
    return g_string_free(name, FALSE);
}

machine *machine_open_at(const char *root, GError **error) {
    g_autoptr(machine) host = g_new0(machine, 1);
    host->root = g_strdup(root);
    if (!load_topology(host, error))
        return NULL;
    struct utsname system;
    uname(&system);
    host->host = g_utf8_make_valid(system.nodename, -1);
    host->kernel = g_strconcat(system.sysname, " ", system.release, NULL);
    host->architecture = g_strdup(system.machine);
    describe_cpus(host);
    describe_nodes(host);
    host->name = name_hardware(host);
    return g_steal_pointer(&host);
}

machine *machine_open(GError **error) {
    return machine_open_at("/", error);
}

void machine_close(machine *host) {
    if (!host)
        return;
    for (unsigned i = 0; i < host->node_count; i++)
        g_free(host->nodes[i].cpu_list);
    if (host->topology)
        hwloc_topology_destroy(host->topology);
    g_free(host->nodes);
    g_free(host->cpu_to_node);
    g_free(host->cpu_list);
    g_free(host->cpu_model);
    g_free(host->architecture);
    g_free(host->kernel);
    g_free(host->host);
    g_free(host->root);
    g_free(host->name);
    g_free(host);
}

unsigned machine_whole_cpus(const machine *host) {
    return (unsigned)ceil(host->usable_cpus);
}
