/* The reading of CPU quotas, from made-up /proc and /sys folders. */
#include "variants/quota.h"

#include <ftw.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static char root[64];

static int make_root(void **state) {
    (void)state;
    (void)snprintf(root, sizeof root, "%s", "quota-XXXXXX");
    return mkdtemp(root) == NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text) {
    char path[256];
    (void)snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_tightest_group_above_counts(void **state) {
    (void)state;
    put("proc/self/cgroup", "0::/pods/one/app\n");
    put("sys/fs/cgroup/pods/cpu.max", "800000 100000\n");
    put("sys/fs/cgroup/pods/one/cpu.max", "75000 50000\n");
    put("sys/fs/cgroup/pods/one/app/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/pods/other/cpu.max", "1000 100000\n");
    assert_true(tpe_cpu_quota(root) == 1.5);
}

static void a_container_finds_its_group_at_the_top(void **state) {
    (void)state;
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/cpu.max", "25000 100000\n");
    assert_true(tpe_cpu_quota(root) == 0.25);
}

static void version_1_is_read_for_the_cpu_controller_alone(void **state) {
    (void)state;
    put("proc/self/cgroup", "5:cpuset:/tight\n4:cpuacct,cpu:/docker/abc\n");
    put("sys/fs/cgroup/cpu/tight/cpu.cfs_quota_us", "1000\n");
    put("sys/fs/cgroup/cpu/tight/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_true(tpe_cpu_quota(root) == 0.5);
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_true(isinf(tpe_cpu_quota(root)));
}

static void missing_or_garbled_files_mean_no_quota(void **state) {
    (void)state;
    assert_true(isinf(tpe_cpu_quota(root)));
    put("proc/self/cgroup", "nonsense\n1:cpu\n\n0::/\n");
    put("sys/fs/cgroup/cpu.max", "50000\n");
    assert_true(isinf(tpe_cpu_quota(root)));
}

#define IN_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_ROOT(the_tightest_group_above_counts),
        IN_ROOT(a_container_finds_its_group_at_the_top),
        IN_ROOT(version_1_is_read_for_the_cpu_controller_alone),
        IN_ROOT(missing_or_garbled_files_mean_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
