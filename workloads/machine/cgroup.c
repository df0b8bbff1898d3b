#include "workloads/machine/cgroup.h"

#include "workloads/error.h"
#include "workloads/machine/kernel_file.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_PREFIX "poolbench-" /* followed by the maker's process id */
enum { PERIOD_US = 100000 };    /* the default of the kernel, Docker and Kubernetes */

/* This process's place in the hierarchy that has the cpu controller. */
typedef struct {
    bool v2;
    char *folder;
    size_t mount_length; /* of the mount point, with which `folder` starts */
} cpu_cgroup;

static void cpu_cgroup_clear(cpu_cgroup *group) {
    g_free(group->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cpu_cgroup, cpu_cgroup_clear)

static bool lists_cpu(const char *commas) {
    g_auto(GStrv) words = g_strsplit(commas, ",", -1);
    return g_strv_contains((const char *const *)words, "cpu");
}

/* Lines read "id:controllers:path". Where both versions are mounted, v1 has the controller. */
static char *own_path(const char *root, bool *v2) {
    g_auto(GStrv) lines = kernel_file_lines(root, "proc/self/cgroup");
    char *unified = NULL;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) != 3)
            continue;
        if (lists_cpu(fields[1])) {
            g_free(unified);
            *v2 = false;
            return g_strdup(fields[2]);
        }
        if (!*fields[1] && !unified)
            unified = g_strdup(fields[2]);
    }
    *v2 = true;
    return unified;
}

/* A container's mount shows only the part of the hierarchy from `top` down. */
static const char *path_below(const char *path, const char *top) {
    if (strcmp(top, "/") == 0)
        return path;
    const char *rest = g_str_has_prefix(path, top) ? path + strlen(top) : NULL;
    return rest && (!*rest || *rest == '/') ? rest : NULL;
}

/* Lines read "id parent device top mount-point … - type source options"; see proc(5). */
static cpu_cgroup locate(const char *root) {
    cpu_cgroup group = {0};
    g_autofree char *path = own_path(root, &group.v2);
    g_auto(GStrv) mounts = kernel_file_lines(root, "proc/self/mountinfo");
    for (char **line = mounts; path && *line; line++) {
        const char *tail = strstr(*line, group.v2 ? " - cgroup2 " : " - cgroup ");
        if (!tail || !(group.v2 || lists_cpu(strrchr(tail, ' ') + 1)))
            continue;
        g_auto(GStrv) fields = g_strsplit(*line, " ", 6);
        if (g_strv_length(fields) != 6)
            continue;
        g_autofree char *top = g_strcompress(fields[3]);
        const char *rest = path_below(path, top);
        if (!rest)
            continue;
        g_autofree char *point = g_strcompress(fields[4]);
        g_autofree char *mount = g_build_filename(root, point, NULL);
        /* A later mount covers an earlier one. */
        g_free(group.folder);
        group.folder = g_strconcat(mount, strcmp(rest, "/") == 0 ? "" : rest, NULL);
        group.mount_length = strlen(mount);
    }
    return group;
}

/* "No quota" is "max" in v2 and -1 in v1. */
static double quota_of(const char *folder, bool v2) {
    g_autofree char *quota = kernel_file_text(folder, v2 ? "cpu.max" : "cpu.cfs_quota_us");
    char *rest = NULL;
    double quota_us = g_ascii_strtod(quota, &rest);
    if (quota_us <= 0)
        return 0;
    g_autofree char *period = v2 ? g_strdup(rest) : kernel_file_text(folder, "cpu.cfs_period_us");
    double period_us = g_ascii_strtod(period, NULL);
    return period_us > 0 ? quota_us / period_us : 0;
}

cgroup_quota cgroup_read_quota(const char *root) {
    g_auto(cpu_cgroup) group = locate(root);
    cgroup_quota tightest = {0};
    while (group.folder && strlen(group.folder) >= group.mount_length) {
        double cpus = quota_of(group.folder, group.v2);
        if (cpus > 0 && (tightest.cpus == 0 || cpus < tightest.cpus)) {
            g_autofree char *stat = kernel_file_text(group.folder, "cpu.stat");
            tightest.cpus = cpus;
            tightest.throttled_periods = number_after(stat, "nr_throttled ");
            tightest.throttled_ns = group.v2 ? number_after(stat, "throttled_usec ") * 1000
                                             : number_after(stat, "throttled_time ");
        }
        char *slash = strrchr(group.folder, '/');
        if (!slash)
            break;
        *slash = '\0';
    }
    return tightest;
}

static bool no_quota(GError **error, const char *why, const char *folder, int cause) {
    return workload_fail(error, WORKLOAD_ERROR_NO_QUOTA,
                         "a CPU quota cannot be set here: %s %s (%s)", why, folder,
                         g_strerror(cause));
}

char *cgroup_create(const char *root, double cpus, GError **error) {
    g_auto(cpu_cgroup) group = locate(root);
    if (!group.folder) {
        no_quota(error, "cannot find the cgroup of", "this process", ENOENT);
        return NULL;
    }
    cgroup_remove_orphans(root);
    g_autofree char *folder = g_strdup_printf("%s/" OWN_PREFIX "%d", group.folder, getpid());
    if (mkdir(folder, 0755) != 0 && errno != EEXIST) {
        no_quota(error, "cannot make a cgroup in", group.folder, errno);
        return NULL;
    }
    /* A new cgroup has the default period, so the quota alone is written. */
    g_autofree char *quota = g_strdup_printf("%ld", lround(cpus * PERIOD_US));
    if (!kernel_file_write(folder, group.v2 ? "cpu.max" : "cpu.cfs_quota_us", quota)) {
        no_quota(error, "the cpu controller is not at hand below", group.folder, errno);
        cgroup_remove(folder);
        return NULL;
    }
    return g_steal_pointer(&folder);
}

/* "0" stands for the writing process. */
static bool move_into(const char *folder) {
    return kernel_file_write(folder, "cgroup.procs", "0");
}

bool cgroup_join(const char *folder, GError **error) {
    return move_into(folder) || no_quota(error, "cannot join", folder, errno);
}

void cgroup_leave(const char *folder) {
    g_autofree char *parent = g_path_get_dirname(folder);
    move_into(parent);
}

/* The kernel refuses while a process is inside; cgroup_remove_orphans then gets it later. */
void cgroup_remove(const char *folder) {
    rmdir(folder);
}

void cgroup_remove_orphans(const char *root) {
    g_auto(cpu_cgroup) group = locate(root);
    g_autoptr(GDir) children = group.folder ? g_dir_open(group.folder, 0, NULL) : NULL;
    if (!children)
        return;
    for (const char *name = g_dir_read_name(children); name; name = g_dir_read_name(children)) {
        guint64 maker = 0;
        if (!g_str_has_prefix(name, OWN_PREFIX) ||
            !g_ascii_string_to_unsigned(name + strlen(OWN_PREFIX), 10, 1, G_MAXINT, &maker, NULL))
            continue;
        if (kill((pid_t)maker, 0) != 0 && errno == ESRCH) {
            g_autofree char *folder = g_build_filename(group.folder, name, NULL);
            cgroup_remove(folder);
        }
    }
}
