/* Bindings on the machine at hand, checked through the kernel's own calls. */
#include "tests/sandbox.h"
#include "workloads/machine/cgroup.h"
#include "workloads/machine/placement.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static cpu_set_t own_cpus(void) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

static int own_cpu_count(void) {
    cpu_set_t cpus = own_cpus();
    return CPU_COUNT(&cpus);
}

static int own_memory_policy(void) {
    int policy = -1;
    syscall(SYS_get_mempolicy, &policy, NULL, 0, NULL, 0);
    return policy;
}

typedef struct {
    placement *places;
    bool forbidden; /* the kernel refuses this thread's bindings, as a container may */
    int cpu_count;
    int cpu;
    int policy;
} worker;

static void *work(void *data) {
    worker *self = data;
    if (self->forbidden)
        deny_system_call(SYS_sched_setaffinity);
    placement_enter_worker(self->places);
    placement_enter_worker(self->places);
    self->cpu_count = own_cpu_count();
    self->cpu = sched_getcpu();
    self->policy = own_memory_policy();
    return NULL;
}

static worker run_worker(worker self) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, work, &self), 0);
    pthread_join(thread, NULL);
    return self;
}

static void usable_cpus_follow_taskset(void **state) {
    (void)state;
    cpu_set_t all = own_cpus();
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    g_autoptr(machine) host = machine_open(NULL);
    sched_setaffinity(0, sizeof all, &all);
    assert_int_equal(host->allowed_cpus, 1);
    assert_false(placement_check(host, &(placement_spec){.cpus = 2}, NULL));
}

static void a_worker_is_pinned_and_its_successor_takes_its_place(void **state) {
    (void)state;
    g_autoptr(machine) host = machine_open(NULL);
    g_autoptr(placement) places =
        placement_begin(host, &(placement_spec){.pin = PIN_SCATTER}, NULL);
    worker first = run_worker((worker){.places = places});
    assert_int_equal(first.cpu_count, 1);
    assert_int_equal(run_worker((worker){.places = places}).cpu, first.cpu);

    placement_report report;
    assert_true(placement_finish(places, &report, NULL));
    g_autofree char *cpu = g_strdup_printf("%d", first.cpu);
    assert_string_equal(report.worker_cpus, cpu);
    assert_int_equal(report.threads_bound, 2);
    placement_report_clear(&report);
}

static void a_denied_binding_fails_with_its_cause(void **state) {
    (void)state;
    g_autoptr(machine) host = machine_open(NULL);
    g_autoptr(placement) places =
        placement_begin(host, &(placement_spec){.pin = PIN_COMPACT}, NULL);
    run_worker((worker){.places = places, .forbidden = true});
    placement_report report;
    g_autoptr(GError) error = NULL;
    assert_false(placement_finish(places, &report, &error));
    assert_true(g_error_matches(error, WORKLOAD_ERROR, WORKLOAD_ERROR_SYSTEM));
    assert_non_null(strstr(error->message, g_strerror(EPERM)));
    placement_report_clear(&report);
}

static void cpus_confines_new_threads_until_the_end(void **state) {
    (void)state;
    int before = own_cpu_count();
    g_autoptr(machine) host = machine_open(NULL);
    if (host->usable_cpus < 1)
        skip();
    placement *places = placement_begin(host, &(placement_spec){.cpus = 1}, NULL);
    assert_int_equal(run_worker((worker){.places = places}).cpu_count, 1);
    placement_free(places);
    assert_int_equal(own_cpu_count(), before);
}

static void bound_memory_is_located(void **state) {
    (void)state;
    /* Containers often forbid these calls. */
    if (own_memory_policy() < 0 || syscall(SYS_move_pages, 0, 0, NULL, NULL, NULL, 0) != 0)
        skip();
    g_autoptr(machine) host = machine_open(NULL);
    g_autoptr(placement) places =
        placement_begin(host, &(placement_spec){.membind = MEMBIND_LOCAL}, NULL);
    assert_int_equal(run_worker((worker){.places = places}).policy, MPOL_BIND);
    size_t bytes = 10 * (size_t)sysconf(_SC_PAGESIZE);
    char *memory = placement_alloc(places, 0, bytes, NULL);
    memset(memory, 1, bytes);
    placement_release(places, 0, memory, bytes);

    placement_report report;
    assert_true(placement_finish(places, &report, NULL));
    assert_int_equal(report.pages_checked, 10);
    assert_string_equal(report.page_nodes, report.memory_nodes);
    placement_report_clear(&report);
}

static bool can_set_quota(const placement_spec *spec) {
    g_autoptr(machine) host = machine_open(NULL);
    return placement_check(host, spec, NULL);
}

static void a_fraction_throttles_until_the_end(void **state) {
    (void)state;
    const placement_spec spec = {.cpus = 0.05};
    if (!can_set_quota(&spec))
        skip();
    g_autoptr(machine) host = machine_open(NULL);
    placement *places = placement_begin(host, &spec, NULL);
    while (cgroup_read_quota("/").throttled_periods == 0)
        assert_float_equal(cgroup_read_quota("/").cpus, 0.05, 1e-9);
    placement_report report;
    assert_true(placement_finish(places, &report, NULL));
    assert_float_equal(report.quota_cpus, 0.05, 1e-9);
    placement_report_clear(&report);
    placement_free(places);
    assert_float_equal(cgroup_read_quota("/").cpus, host->quota_cpus, 0);
}

static void the_cgroup_of_a_dead_trial_is_removed(void **state) {
    (void)state;
    if (!can_set_quota(&(placement_spec){.cpus = 0.05}))
        skip();
    g_autofree char *own = cgroup_create("/", 0.05, NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(!cgroup_create("/", 0.05, NULL));
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);

    g_autofree char *parent = g_path_get_dirname(own);
    g_autofree char *orphan = g_strdup_printf("%s/poolbench-%d", parent, child);
    placement_tidy();
    assert_false(g_file_test(orphan, G_FILE_TEST_EXISTS));
    assert_true(g_file_test(own, G_FILE_TEST_EXISTS));
    cgroup_remove(own);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usable_cpus_follow_taskset),
        cmocka_unit_test(a_worker_is_pinned_and_its_successor_takes_its_place),
        cmocka_unit_test(a_denied_binding_fails_with_its_cause),
        cmocka_unit_test(cpus_confines_new_threads_until_the_end),
        cmocka_unit_test(bound_memory_is_located),
        cmocka_unit_test(a_fraction_throttles_until_the_end),
        cmocka_unit_test(the_cgroup_of_a_dead_trial_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
