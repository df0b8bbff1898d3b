/* Reads control groups of either version, at their usual mount points. */
#include "variants/quota.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATH = 1024 }; /* a worker's stack may be small */

static FILE *open_in(const char *folder, const char *name) {
    char path[LONGEST_PATH];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < LONGEST_PATH ? fopen(path, "re")
                                                                             : NULL;
}

/* Reads up to two numbers. Each is 0 if missing, or if it is the word "max". */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char line[64], *rest = line;
    FILE *file = open_in(folder, name);
    if (!file || !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        (void)fclose(file);
    numbers[0] = strtoll(rest, &rest, 10);
    numbers[1] = strtoll(rest, &rest, 10);
}

static double quota_of(const char *group, bool unified) {
    long long limit[2], period[2];
    read_numbers(group, unified ? "cpu.max" : "cpu.cfs_quota_us", limit);
    if (limit[0] > 0 && !unified) {
        read_numbers(group, "cpu.cfs_period_us", period);
        limit[1] = period[0];
    }
    return limit[0] > 0 && limit[1] > 0 ? (double)limit[0] / (double)limit[1] : INFINITY;
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

/* Every group above counts too. A container may see only its own, which it finds at the top. */
static double tightest_above(const char *root, const char *group, bool unified) {
    char folder[LONGEST_PATH];
    int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s/", root,
                          unified ? "" : "/cpu", group);
    double quota = INFINITY;
    for (int end = length - 1; length < LONGEST_PATH && end >= length - 1 - (int)strlen(group);
         end--) {
        if (folder[end] == '/' && folder[end - 1] != '/') {
            folder[end] = '\0';
            quota = lesser(quota, quota_of(folder, unified));
        }
    }
    return quota;
}

static bool lists_cpu(char *controllers) {
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

double tpe_cpu_quota(const char *root) {
    double quota = INFINITY;
    FILE *memberships = open_in(root, "proc/self/cgroup");
    if (!memberships)
        return quota;
    for (char line[LONGEST_PATH]; fgets(line, sizeof line, memberships);) {
        char *rest = line; /* number:controllers:group, with no controllers in version 2 */
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        bool unified = group && !*controllers;
        if (unified || (group && lists_cpu(controllers)))
            quota = lesser(quota, tightest_above(root, group, unified));
    }
    (void)fclose(memberships);
    return quota;
}
