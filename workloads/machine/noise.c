#include "workloads/machine/noise.h"

#include "workloads/machine/kernel_file.h"
#include "workloads/machine/topology.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CPU_FOLDER "sys/devices/system/cpu/"

static const double NOTABLE_STEAL = 0.01; /* of the time that the CPUs had work */
static const double NOTABLE_LOAD = 0.5;   /* runnable threads for each CPU */

/* Lines read "cpuN user nice system idle iowait irq softirq steal …", in clock ticks. */
cpu_times noise_cpu_times(const machine *host, const struct hwloc_bitmap_s *cpus) {
    enum { IDLE = 3, IOWAIT = 4, STEAL = 7 };
    const uint64_t tick_ns = 1000000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    cpu_times times = {0};
    g_auto(GStrv) lines = kernel_file_lines(host->root, "proc/stat");
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "cpu") || !g_ascii_isdigit((*line)[3]))
            continue;
        char *rest = NULL;
        if (!hwloc_bitmap_isset(cpus, (unsigned)strtoul(*line + 3, &rest, 10)))
            continue;
        for (int column = 0; column <= STEAL; column++) {
            uint64_t ns = g_ascii_strtoull(rest, &rest, 10) * tick_ns;
            times.busy_ns += column == IDLE || column == IOWAIT ? 0 : ns;
            times.all_ns += ns;
            times.steal_ns += column == STEAL ? ns : 0;
        }
    }
    return times;
}

static char *find_synthetic(const machine *host) {
    return host->synthetic ? g_strdup("the topology is synthetic, not this machine's") : NULL;
}

static char *find_governor(const machine *host) {
    hwloc_obj_t cpu = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_PU, 0);
    for (; cpu; cpu = cpu->next_cousin) {
        g_autofree char *name =
            g_strdup_printf(CPU_FOLDER "cpu%u/cpufreq/scaling_governor", cpu->os_index);
        g_autofree char *governor = kernel_file_text(host->root, name);
        if (*governor && strcmp(governor, "performance") != 0)
            return g_strdup_printf("the %s governor changes the clock with the load", governor);
    }
    return NULL;
}

static char *find_boost(const machine *host) {
    g_autofree char *boost = kernel_file_text(host->root, CPU_FOLDER "cpufreq/boost");
    g_autofree char *no_turbo = kernel_file_text(host->root, CPU_FOLDER "intel_pstate/no_turbo");
    if (*boost != '1' && *no_turbo != '0')
        return NULL;
    return g_strdup("frequency boost makes one busy core faster than many");
}

static char *find_smt(const machine *host) {
    if (host->allowed_cpus <= host->cores)
        return NULL;
    return g_strdup_printf("%u CPUs share %u %s", host->allowed_cpus, host->cores,
                           host->cores == 1 ? "core" : "cores");
}

static cpu_times times_of_all_cpus(const machine *host) {
    return noise_cpu_times(host, hwloc_topology_get_topology_cpuset(host->topology));
}

bool noise_host_is_shared(const machine *host) {
    return times_of_all_cpus(host).steal_ns > 0;
}

static char *find_steal(const machine *host) {
    cpu_times times = times_of_all_cpus(host);
    double share = times.busy_ns ? (double)times.steal_ns / (double)times.busy_ns : 0;
    if (share < NOTABLE_STEAL)
        return NULL;
    return g_strdup_printf("the hypervisor has taken %.0f%% of the busy time since boot",
                           share * 100);
}

static char *find_quota(const machine *host) {
    if (host->usable_cpus >= host->allowed_cpus)
        return NULL;
    return g_strdup_printf("a quota of %.0f%% of a CPU pauses every thread once it is spent",
                           host->quota_cpus * 100);
}

/* The average remembers work that has ended, such as a build or the sweep before this one. Its
 * file also counts the threads that are runnable now, this one among them. */
static bool load_goes_on(const machine *host, double notable) {
    enum { LOOKS = 10, LOOK_INTERVAL_US = 4000 };
    int loaded = 0;
    for (int look = 0; look < LOOKS; look++) {
        g_usleep(LOOK_INTERVAL_US);
        g_autofree char *text = kernel_file_text(host->root, "proc/loadavg");
        g_auto(GStrv) fields = g_strsplit(text, " ", -1);
        loaded += g_strv_length(fields) > 3 && g_ascii_strtod(fields[3], NULL) - 1 >= notable;
    }
    return 2 * loaded >= LOOKS;
}

static char *find_load(const machine *host) {
    g_autofree char *averages = kernel_file_text(host->root, "proc/loadavg");
    /* The average counts the whole machine, whatever this process is confined to. */
    double notable = NOTABLE_LOAD * (double)sysconf(_SC_NPROCESSORS_ONLN);
    if (g_ascii_strtod(averages, NULL) < notable || !load_goes_on(host, notable))
        return NULL;
    return g_strdup_printf("the load average of the last minute is %.*s",
                           (int)strcspn(averages, " "), averages);
}

static const struct {
    const char *name;
    char *(*find)(const machine *host); /* NULL when all is well */
    const char *remedy;
} sources[] = {
    {"synthetic", find_synthetic, "unset HWLOC_SYNTHETIC and HWLOC_XMLFILE to measure placement"},
    {"governor", find_governor, "sudo cpupower frequency-set --governor performance"},
    {"boost", find_boost,
     "write 0 to cpufreq/boost, or 1 to intel_pstate/no_turbo, in /" CPU_FOLDER},
    {"smt", find_smt, "use --pin scatter with at most a thread for each core, or turn SMT off"},
    {"steal", find_steal, "use a dedicated instance or bare metal, or raise --repeat"},
    {"quota", find_quota,
     "confine with a cpuset or taskset instead, unless the quota is the study"},
    {"load", find_load, "stop other work, or give poolbench CPUs of its own"},
};

static void clear_source(void *source) {
    g_free(((noise_source *)source)->finding);
}

GArray *noise_survey(const machine *host) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(noise_source));
    g_array_set_clear_func(found, clear_source);
    /* The other findings would mix the described machine with the real one. */
    size_t count = host->synthetic ? 1 : G_N_ELEMENTS(sources);
    for (size_t i = 0; i < count; i++) {
        noise_source source = {sources[i].name, sources[i].find(host), sources[i].remedy};
        if (source.finding)
            g_array_append_val(found, source);
    }
    return found;
}
