/* Quotas and noise, read from made-up copies of /proc and /sys. */
#include "workloads/machine/cgroup.h"
#include "workloads/machine/noise.h"

#include "tests/scratch.h"

#include <stdio.h>

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static void put(const char *root, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    write_file(path, text);
}

static void v2_takes_the_tightest_quota_above_the_process(void **state) {
    const char *root = *state;
    put(root, "proc/self/cgroup", "0::/pods/one/app\n");
    put(root, "proc/self/mountinfo", V2_MOUNT);
    put(root, "sys/fs/cgroup/pods/one/app/cpu.max", "max 100000\n");
    assert_float_equal(cgroup_read_quota(root).cpus, 0, 0);

    put(root, "sys/fs/cgroup/pods/cpu.max", "400000 100000\n");
    put(root, "sys/fs/cgroup/pods/one/cpu.max", "25000 50000\n");
    put(root, "sys/fs/cgroup/pods/one/cpu.stat",
        "nr_periods 9\nnr_throttled 7\nthrottled_usec 12\n");
    cgroup_quota quota = cgroup_read_quota(root);
    assert_float_equal(quota.cpus, 0.5, 0);
    assert_int_equal(quota.throttled_periods, 7);
    assert_int_equal(quota.throttled_ns, 12000);

    g_autoptr(machine) host = machine_open_at(root, NULL);
    assert_float_equal(host->usable_cpus, 0.5, 0);
    assert_int_equal(machine_whole_cpus(host), 1);
}

static void v2_finds_a_containers_quota_at_its_root(void **state) {
    put(*state, "proc/self/cgroup", "0::/\n");
    put(*state, "proc/self/mountinfo", V2_MOUNT);
    put(*state, "sys/fs/cgroup/cpu.max", "150000 100000\n");
    assert_float_equal(cgroup_read_quota(*state).cpus, 1.5, 0);
}

static void v1_is_found_beside_v2_and_under_a_partial_mount(void **state) {
    const char *root = *state;
    put(root, "proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    put(root, "proc/self/mountinfo",
        V2_MOUNT "41 30 0:31 /docker/abc /cpu\\040group ro - cgroup cgroup rw,cpu,cpuacct\n"
                 "42 30 0:32 / /cpuset ro - cgroup cgroup rw,cpuset\n");
    put(root, "cpu group/cpu.cfs_period_us", "100000\n");
    put(root, "cpu group/cpu.cfs_quota_us", "-1\n");
    assert_float_equal(cgroup_read_quota(root).cpus, 0, 0);

    put(root, "cpu group/cpu.cfs_quota_us", "250000\n");
    put(root, "cpu group/cpu.stat", "nr_throttled 3\nthrottled_time 4500\n");
    assert_float_equal(cgroup_read_quota(root).cpus, 2.5, 0);
    assert_int_equal(cgroup_read_quota(root).throttled_ns, 4500);
}

static void a_quota_that_cannot_be_set_leaves_nothing_behind(void **state) {
    put(*state, "proc/self/cgroup", "0::/\n");
    put(*state, "proc/self/mountinfo", V2_MOUNT);
    put(*state, "sys/fs/cgroup/cgroup.procs", "");
    g_autoptr(GError) error = NULL;
    assert_null(cgroup_create(*state, 0.5, &error));
    assert_true(g_error_matches(error, WORKLOAD_ERROR, WORKLOAD_ERROR_NO_QUOTA));
    g_autofree char *path = g_build_filename(*state, "sys/fs/cgroup", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    assert_string_equal(g_dir_read_name(folder), "cgroup.procs");
    assert_null(g_dir_read_name(folder));
}

static bool finds(const machine *host, const char *name) {
    g_autoptr(GArray) noise = noise_survey(host);
    for (unsigned i = 0; i < noise->len; i++)
        if (strcmp(g_array_index(noise, noise_source, i).name, name) == 0)
            return true;
    return false;
}

static void assert_noise(const machine *host, const char *name, const char *file, const char *quiet,
                         const char *noisy) {
    put(host->root, file, quiet);
    assert_false(finds(host, name));
    put(host->root, file, noisy);
    assert_true(finds(host, name));
}

static void each_source_of_noise_is_named_only_when_present(void **state) {
    g_autoptr(machine) host = machine_open_at(*state, NULL);
    unsigned cpu = host->cpu_to_node_length - 1;
    g_autofree char *governor =
        g_strdup_printf("sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor", cpu);
    g_autofree char *little =
        g_strdup_printf("cpu 1 1 1 1 1 1 1 99\ncpu%u 900 0 99 5 5 0 0 1 0 0\n", cpu);
    g_autofree char *much = g_strdup_printf("cpu%u 900 0 50 99999 5 0 0 50 0 0\n", cpu);
    assert_noise(host, "governor", governor, "performance\n", "powersave\n");
    assert_noise(host, "boost", "sys/devices/system/cpu/intel_pstate/no_turbo", "1\n", "0\n");
    assert_noise(host, "steal", "proc/stat", little, much);
    const char *loaded = "9999.00 0 0 9999/9999 1\n", *was_loaded = "9999.00 0 0 1/9999 1\n";
    assert_noise(host, "load", "proc/loadavg", "0.10 9 9 1/1 1\n", loaded);
    assert_noise(host, "load", "proc/loadavg", was_loaded, loaded);
    assert_false(finds(host, "quota"));
    host->usable_cpus = host->quota_cpus = 0.5;
    assert_true(finds(host, "quota"));
    host->allowed_cpus = host->cores;
    assert_false(finds(host, "smt"));
    host->allowed_cpus *= 2;
    assert_true(finds(host, "smt"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(v2_takes_the_tightest_quota_above_the_process),
        scratch_test(v2_finds_a_containers_quota_at_its_root),
        scratch_test(v1_is_found_beside_v2_and_under_a_partial_mount),
        scratch_test(a_quota_that_cannot_be_set_leaves_nothing_behind),
        scratch_test(each_source_of_noise_is_named_only_when_present),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
