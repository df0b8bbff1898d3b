/* Placement plans on synthetic machines. tests/numa/ checks real placement. */
#include "workloads/machine/plan.h"

#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* CPUs are numbered in order, so a core's are 0 and 1, the next one's 2 and 3. */
#define NODE " [numa(memory=1GB)] "
#define TWO_NODES "pack:2" NODE "l3:2 core:2 pu:2"
#define FOUR_NODES "pack:2 l3:2" NODE "core:2 pu:2"
#define EIGHT_NODES "pack:4 l3:2" NODE "core:2 pu:1"

static machine *open_with(const char *variable, const char *value) {
    g_setenv(variable, value, TRUE);
    machine *host = machine_open(NULL);
    g_unsetenv(variable);
    assert_non_null(host);
    return host;
}

static machine *synthetic(const char *description) {
    return open_with("HWLOC_SYNTHETIC", description);
}

/* hwloc's short descriptions cannot give nodes different sizes, but its XML can. */
static machine *without_memory_on(const char *description, unsigned node) {
    g_autoptr(machine) whole = synthetic(description);
    hwloc_get_numanode_obj_by_os_index(whole->topology, node)->attr->numanode.local_memory = 0;
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_int_equal(hwloc_topology_export_xml(whole->topology, path, 0), 0);
    machine *host = open_with("HWLOC_XMLFILE", path);
    unlink(path);
    return host;
}

/* `expected` gives each new worker's CPUs and, after an @, the nodes of its memory. */
static void assert_workers(const machine *host, placement_spec spec, const char *expected) {
    g_autoptr(plan) places = plan_new(host, &spec, NULL);
    assert_non_null(places);
    g_auto(GStrv) workers = g_strsplit(expected, " ", -1);
    g_autoptr(GString) got = g_string_new(NULL);
    for (char **worker = workers; *worker; worker++) {
        place *seat = plan_next_worker_place(places);
        seat->workers++;
        g_autofree char *cpus = bitmap_text(seat->cpus);
        g_string_append_printf(got, "%s%s", got->len ? " " : "", cpus);
        if (spec.membind) {
            g_autofree char *nodes = bitmap_text(places->homes->pdata[seat->home]);
            g_string_append_printf(got, "@%s", nodes);
        }
    }
    assert_string_equal(got->str, expected);
}

static void compact_fills_a_cache_cores_first(void **state) {
    (void)state;
    g_autoptr(machine) two = synthetic(TWO_NODES);
    assert_workers(two, (placement_spec){.pin = PIN_COMPACT}, "0 2 1 3 4 6 5 7 8 10");
    g_autoptr(machine) eight = synthetic(EIGHT_NODES);
    assert_workers(eight, (placement_spec){.pin = PIN_COMPACT}, "0 1 2 3 4");
}

static void scatter_shares_a_core_last(void **state) {
    (void)state;
    g_autoptr(machine) four = synthetic(FOUR_NODES);
    assert_workers(four, (placement_spec){.pin = PIN_SCATTER},
                   "0 8 4 12 2 10 6 14 1 9 5 13 3 11 7 15 0");
    g_autoptr(machine) eight = synthetic(EIGHT_NODES);
    assert_workers(eight, (placement_spec){.pin = PIN_SCATTER}, "0 4 8 12 2 6 10 14 1");
}

static void siblings_are_found_under_linux_numbering(void **state) {
    (void)state;
    g_autoptr(machine) host = synthetic("pack:2" NODE "core:2 pu:2(indexes=0,4,1,5,2,6,3,7)");
    assert_workers(host, (placement_spec){.pin = PIN_COMPACT}, "0 1 4 5 2 3 6 7");
    assert_workers(host, (placement_spec){.pin = PIN_NODE}, "0-1,4-5 2-3,6-7 0-1,4-5");
    assert_memory_equal(host->cpu_to_node, ((int[]){0, 0, 1, 1, 0, 0, 1, 1}), 8 * sizeof(int));
}

static void workers_follow_the_producers_and_refill_gaps(void **state) {
    (void)state;
    g_autoptr(machine) host = synthetic("core:4 pu:1");
    placement_spec spec = {.pin = PIN_COMPACT, .producers = 2};
    assert_workers(host, spec, "2 3 0 1 2");
    g_autoptr(plan) places = plan_new(host, &spec, NULL);
    assert_int_equal(hwloc_bitmap_first(plan_producer_place(places, 1)->cpus), 1);
    for (int i = 0; i < 4; i++)
        plan_next_worker_place(places)->workers++;
    places->places[1].workers--;
    assert_ptr_equal(plan_next_worker_place(places), &places->places[1]);
}

static void memory_is_local_remote_or_everywhere(void **state) {
    (void)state;
    g_autoptr(machine) two = synthetic(TWO_NODES);
    assert_workers(two, (placement_spec){.membind = MEMBIND_LOCAL}, "0-7@0 8-15@1");
    assert_workers(two, (placement_spec){.membind = MEMBIND_INTERLEAVE}, "0-15@0-1 0-15@0-1");
    g_autoptr(machine) four = synthetic(FOUR_NODES);
    assert_workers(four, (placement_spec){.pin = PIN_SCATTER, .membind = MEMBIND_REMOTE},
                   "0@1 8@3 4@2 12@0");
}

static void cpus_confines_in_the_order_of_the_pinning(void **state) {
    (void)state;
    g_autoptr(machine) host = synthetic(TWO_NODES);
    assert_workers(host, (placement_spec){.cpus = 2}, "0,2");
    assert_workers(host, (placement_spec){.cpus = 2, .pin = PIN_SCATTER}, "0 8 0");
    assert_workers(host, (placement_spec){.cpus = 1.5}, "0-15");
    assert_workers(host, (placement_spec){.cpus = 2, .quota = true}, "0-15");
    assert_workers(host, (placement_spec){.cpus = 3, .pin = PIN_NODE}, "0,4 8 0,4 0,4 8");
}

static void a_node_without_cpus_gets_memory_but_no_threads(void **state) {
    (void)state;
    g_autoptr(machine) host = synthetic("pack:1" NODE NODE "core:2 pu:1");
    assert_int_equal(host->node_count, 2);
    assert_int_equal(host->nodes[1].cpu_count, 0);
    assert_int_equal(host->cpu_node_count, 1);
    assert_workers(host, (placement_spec){.membind = MEMBIND_REMOTE}, "0-1@1 0-1@1");
    g_autoptr(machine) paired = synthetic("pack:2" NODE NODE "core:1 pu:1");
    assert_workers(paired, (placement_spec){.membind = MEMBIND_REMOTE}, "0@2 1@0");
}

static void a_node_without_memory_borrows_the_nearest(void **state) {
    (void)state;
    g_autoptr(machine) host = without_memory_on(FOUR_NODES, 2);
    assert_int_equal(host->cpu_node_count, 4);
    assert_workers(host, (placement_spec){.membind = MEMBIND_LOCAL}, "0-3@0 4-7@1 8-11@3 12-15@3");
    assert_workers(host, (placement_spec){.membind = MEMBIND_INTERLEAVE}, "0-15@0-1,3");
}

static void remote_needs_a_second_node_with_memory(void **state) {
    (void)state;
    g_autoptr(machine) host = without_memory_on(TWO_NODES, 1);
    g_autoptr(GError) error = NULL;
    assert_null(plan_new(host, &(placement_spec){.membind = MEMBIND_REMOTE}, &error));
    assert_true(g_error_matches(error, WORKLOAD_ERROR, WORKLOAD_ERROR_UNAVAILABLE));
}

static void a_synthetic_machine_is_labelled_and_binds_nothing(void **state) {
    (void)state;
    g_autoptr(machine) host = synthetic(EIGHT_NODES);
    assert_true(host->synthetic);
    assert_string_equal(host->name, "synthetic CPU, 16 CPUs, 8 NUMA nodes");
    assert_true(placement_check(host, &(placement_spec){0}, NULL));
    const placement_spec refused[] = {
        {.pin = PIN_NODE}, {.membind = MEMBIND_REMOTE}, {.cpus = 1}, {.sharded = true}};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_false(placement_check(host, &refused[i], NULL));
}

static void a_bad_description_is_not_taken_for_the_real_machine(void **state) {
    (void)state;
    g_setenv("HWLOC_SYNTHETIC", "two sockets", TRUE);
    assert_null(machine_open(NULL));
    g_unsetenv("HWLOC_SYNTHETIC");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compact_fills_a_cache_cores_first),
        cmocka_unit_test(scatter_shares_a_core_last),
        cmocka_unit_test(siblings_are_found_under_linux_numbering),
        cmocka_unit_test(workers_follow_the_producers_and_refill_gaps),
        cmocka_unit_test(memory_is_local_remote_or_everywhere),
        cmocka_unit_test(cpus_confines_in_the_order_of_the_pinning),
        cmocka_unit_test(a_node_without_cpus_gets_memory_but_no_threads),
        cmocka_unit_test(a_node_without_memory_borrows_the_nearest),
        cmocka_unit_test(remote_needs_a_second_node_with_memory),
        cmocka_unit_test(a_synthetic_machine_is_labelled_and_binds_nothing),
        cmocka_unit_test(a_bad_description_is_not_taken_for_the_real_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
