/* Times are asserted only as lower bounds, which a busy machine cannot break. */
#include "tests/workloads/driver/mock_pool.h"
#include "workloads/driver/books.h"
#include "workloads/driver/tickets.h"
#include "workloads/tasks/working_set.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MS INT64_C(1000000)

static const mock_behaviour faultless = {0};

static workload_spec evenly(unsigned tasks, int64_t duration_ns) {
    return (workload_spec){
        .load = LOAD_RATE,
        .arrival = {.kind = ARRIVAL_EVEN, .rate_per_s = tasks * 1e9 / (double)duration_ns},
        .duration_ns = duration_ns,
    };
}

static mock_result sound_run(workload_spec spec, mock_behaviour behaviour) {
    mock_result result = mock_run(spec, behaviour);
    if (result.error)
        fail_msg("%s", result.error->message);
    const workload_outcome *o = &result.outcome;
    assert_int_equal(o->offered, o->completed + o->rejected + o->dropped);
    assert_int_equal(result.timings, workload_is_timed(&spec) ? o->completed : 0);
    return result;
}

/* A starved producer may get no turn within a short run, so the run grows until it has. */
static mock_result run_at_least(uint64_t tasks, workload_spec spec, mock_behaviour behaviour) {
    for (spec.duration_ns = 10 * MS;; spec.duration_ns *= 2) {
        mock_result result = sound_run(spec, behaviour);
        if (result.outcome.offered >= tasks)
            return result;
    }
}

static void assert_blames(workload_spec spec, mock_behaviour behaviour, const char *setting,
                          const char *text) {
    g_autoptr(GError) error = mock_run(spec, behaviour).error;
    const setting_fault *fault = setting_fault_of(error);
    assert_true(fault && g_str_equal(fault->setting, setting) && strstr(fault->problem, text));
}

static void assert_fails(workload_spec spec, mock_behaviour behaviour, int code, const char *text) {
    g_autoptr(GError) error = mock_run(spec, behaviour).error;
    assert_true(g_error_matches(error, WORKLOAD_ERROR, code));
    if (!strstr(error->message, text))
        fail_msg("no \"%s\" in \"%s\"", text, error->message);
}

static void every_load_counts_what_the_pool_did(void **state) {
    (void)state;
    for (load_kind load = LOAD_FLOOD; load <= LOAD_CLIENTS; load++) {
        if (load == LOAD_FORK_JOIN ||
            load == LOAD_BATCHES) /* played on real pools, in test_peers */
            continue;
        for (mock_fate fate = ACCEPT; fate <= RUN_IN_CALLER; fate++) {
            for (int rich = 0; rich <= 1; rich++) {
                workload_spec spec = {.load = load, .arrival.rate_per_s = 2e4, .clients = 5};
                spec.batch = 10;
                if (rich) {
                    spec.producers = load == LOAD_TREE || load == LOAD_CLIENTS ? 1 : 3;
                    spec.priorities = 2;
                    spec.task = TASK_OF(.alloc_bytes = 100, .cpu.ns = 200, .lock.ns = 100);
                }
                mock_result r =
                    run_at_least(100, spec, (mock_behaviour){.fate = fate, .period = 7});
                assert_int_equal(r.highest_priority, rich);
                assert_int_equal(r.outcome.dropped > 0, fate == DROP);
                assert_int_equal(r.outcome.rejected + r.outcome.retries > 0, fate == REFUSE);
                if (load != LOAD_TREE)
                    assert_int_equal(r.outcome.completed + r.outcome.skipped,
                                     r.ran + r.ran_in_caller);
                if (load != LOAD_TREE)
                    assert_in_range(r.ran_in_caller - r.outcome.caller_ran, 0, r.outcome.skipped);
                if (load != LOAD_TREE && !workload_is_timed(&spec))
                    assert_int_equal(r.outcome.rejected, 0);
            }
        }
    }
}

static void trees_and_bursts_come_whole_and_fit_the_queue(void **state) {
    (void)state;
    workload_spec tree = {.load = LOAD_TREE, .batch = 21, .duration_ns = MS};
    mock_result r = run_at_least(100, tree, (mock_behaviour){.capacity = 50});
    assert_int_equal(r.outcome.completed % 21, 0);
    assert_int_equal(r.outcome.completed, r.ran);
    assert_int_equal(r.outcome.rejected + r.outcome.retries, 0);
    assert_blames(tree, (mock_behaviour){.capacity = 20}, "capacity", "a tree");

    r = run_at_least(100, (workload_spec){.load = LOAD_BURST, .batch = 9}, faultless);
    assert_int_equal(r.outcome.completed % 9, 0);
    assert_in_range(r.longest_queue, 1, 9);
    r = run_at_least(100, (workload_spec){.load = LOAD_ROUND_TRIP}, faultless);
    assert_int_equal(r.longest_queue, 1);
}

static void a_flood_caps_an_unbounded_queue_and_fills_a_bounded_one(void **state) {
    (void)state;
    workload_spec slow = {.task = TASK_OF(.block.ns = MS)};
    assert_in_range(run_at_least(100, slow, faultless).longest_queue, 1, 100);
    assert_int_equal(run_at_least(300, slow, (mock_behaviour){.capacity = 150}).longest_queue, 150);
}

static void the_warmup_runs_and_is_not_counted(void **state) {
    (void)state;
    workload_spec spec = evenly(100, 20 * MS);
    spec.warmup_ns = 10 * MS;
    spec.producers = 3;
    mock_result r = sound_run(spec, faultless);
    assert_int_equal(r.outcome.offered, 100);
    assert_int_equal(r.ran, 150);

    /* A starved producer may get no turn within a warm-up. */
    for (int runs = 0; runs < 10; runs++) {
        r = run_at_least(1, (workload_spec){.warmup_ns = 300 * MS}, faultless);
        if (r.outcome.completed < r.ran)
            return;
    }
    fail_msg("a flood's warm-up was counted");
}

/* Eight threads end at most eight such tasks in each 100 ms, and one more wave on the window's
 * edge. The drain ends 200 more, or would if a flood worked its queue off. */
static void throughput_leaves_out_the_drain(void **state) {
    (void)state;
    workload_spec spec = {
        .task = TASK_OF(.block.ns = 100 * MS), .warmup_ns = 150 * MS, .duration_ns = 200 * MS};
    workload_outcome o = {0};
    /* A starved producer may get no turn within a run. */
    for (int runs = 0; runs < 10 && o.skipped == 0; runs++) {
        o = sound_run(spec, (mock_behaviour){.workers = 8, .capacity = 200}).outcome;
        assert_true(o.throughput_per_s <= 8 * 3 / 0.2);
    }
    assert_true(o.skipped > 0);

    spec = evenly(10, MS);
    spec.task = TASK_OF(.block.ns = 20 * MS);
    o = sound_run(spec, (mock_behaviour){.workers = 8}).outcome;
    assert_int_equal(o.completed, 10);
    assert_true(o.throughput_per_s == 0);
}

/* The only task is due in the warm-up, and ends early in the window. */
static void throughput_counts_warmup_tasks_that_end_in_the_window(void **state) {
    (void)state;
    workload_spec spec = evenly(1, 8000 * MS);
    spec.warmup_ns = 10 * MS;
    spec.duration_ns = 4000 * MS;
    spec.task = TASK_OF(.block.ns = 20 * MS);
    workload_outcome o = sound_run(spec, faultless).outcome;
    assert_int_equal(o.offered, 0);
    assert_true(o.throughput_per_s == 0.25);
}

static void a_long_task_in_its_caller_is_no_stall(void **state) {
    (void)state;
    workload_spec spec = evenly(1, 4000 * MS);
    spec.duration_ns = 2000 * MS; /* long enough for few looks, which keep time well */
    spec.task = TASK_OF(.block.ns = 4600 * MS);
    mock_behaviour caller_runs = {.fate = RUN_IN_CALLER, .period = 1};
    assert_int_equal(sound_run(spec, caller_runs).outcome.caller_ran, 1);
}

static void latency_runs_from_the_due_time_when_the_producer_stalls(void **state) {
    (void)state;
    workload_spec spec = evenly(50, 50 * MS);
    spec.task = TASK_OF(.block.ns = 3 * MS);
    mock_result r = sound_run(spec, (mock_behaviour){.fate = RUN_IN_CALLER, .period = 1});
    assert_int_equal(r.outcome.caller_ran, 50);
    assert_true(r.longest_latency_ns >= 100 * MS);
    assert_true(r.shortest_service_ns >= 3 * MS);
    assert_true(r.outcome.elapsed_ns >= 150 * MS);
    assert_true(r.outcome.generator_late);
    assert_true(r.outcome.overloaded);
}

static void rejections_are_overload_and_show_in_the_timeline(void **state) {
    (void)state;
    workload_spec spec = evenly(100, 20 * MS);
    spec.task = TASK_OF(.block.ns = 5 * MS);
    workload_outcome o = sound_run(spec, (mock_behaviour){.fate = REFUSE, .period = 4}).outcome;
    assert_int_equal(o.rejected, 25);
    assert_true(o.overloaded);
    assert_true(o.timeline.count > 0);
    timeline_point last = o.timeline.points[o.timeline.count - 1];
    assert_int_equal(last.pool_size, 2);
    assert_in_range(last.rejected, 1, 25);
}

static void clients_wait_and_think(void **state) {
    (void)state;
    workload_spec spec = {.load = LOAD_CLIENTS, .clients = 4, .duration_ns = 50 * MS};
    spec.think.ns = 5 * MS;
    spec.task = TASK_OF(.block.ns = 5 * MS);
    assert_in_range(sound_run(spec, (mock_behaviour){.workers = 8}).outcome.completed, 4, 4 * 5);
}

static void a_downstream_slot_is_held_by_one_task_at_a_time(void **state) {
    (void)state;
    workload_spec spec = evenly(40, MS);
    spec.task = TASK_OF(.downstream_slots = 2, .downstream.ns = 2 * MS);
    assert_true(sound_run(spec, (mock_behaviour){.workers = 8}).outcome.elapsed_ns >= 40 * MS);
}

static void cpu_is_work_and_block_is_not(void **state) {
    (void)state;
    workload_spec spec = evenly(20, MS);
    /* A stall can spoil a calibration, and a guest may book one as CPU time. */
    double most_of_cpu_ns = 0, least_of_block_ns = 5 * MS;
    for (int runs = 0; runs < 3; runs++) {
        spec.task = TASK_OF(.cpu.ns = 5 * MS);
        workload_outcome computed = sound_run(spec, faultless).outcome;
        spec.task = TASK_OF(.block.ns = 5 * MS);
        workload_outcome blocked = sound_run(spec, faultless).outcome;
        most_of_cpu_ns = MAX(most_of_cpu_ns, computed.cpu_ns_per_task);
        least_of_block_ns = MIN(least_of_block_ns, blocked.cpu_ns_per_task);
    }
    assert_true(most_of_cpu_ns > 2 * MS);
    assert_true(least_of_block_ns < 2 * MS);
}

static void a_lost_or_repeated_task_gives_no_number(void **state) {
    (void)state;
    workload_spec trips = {.load = LOAD_ROUND_TRIP, .duration_ns = 3000 * MS};
    assert_fails(trips, (mock_behaviour){.fate = LOSE, .period = 1}, WORKLOAD_ERROR_BOOKS,
                 "1 tasks offered, but 0 completed");
    mock_behaviour repeats = {.workers = 1, .fate = RUN_TWICE, .period = 10};
    assert_fails(evenly(15, MS), repeats, WORKLOAD_ERROR_BOOKS, "15 tasks offered, but 16");
    repeats.loses_next = true;
    assert_fails(evenly(15, MS), repeats, WORKLOAD_ERROR_BOOKS, "ran twice");
}

static size_t count_ledgers(void) {
    size_t count = 0;
    for (const ledger *each = books_first_ledger(); each; each = each->next)
        count++;
    return count;
}

static void short_lived_threads_share_ledgers(void **state) {
    (void)state;
    size_t before = count_ledgers();
    mock_behaviour spawns = {.fate = RUN_IN_NEW_THREAD, .period = 1};
    workload_outcome o = sound_run(evenly(500, MS), spawns).outcome;
    assert_int_equal(o.completed, 500);
    assert_int_equal(o.caller_ran, 0);
    assert_true(count_ledgers() <= before + 2);
}

static void tickets_are_reused_around_those_still_out(void **state) {
    (void)state;
    enum { OUT = 100 };
    ticket_stock stock;
    ticket *out[OUT];
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    ticket_stock_init(&stock, 4, sizeof(ticket));
    for (uint64_t n = 0; n < 100000; n++) {
        ticket *issued = ticket_issue(&stock);
        issued->id = n;
        g_hash_table_add(seen, issued);
        if (n < OUT)
            out[n] = issued;
        else
            ticket_release(issued);
    }
    assert_true(g_hash_table_size(seen) < 5 * OUT);
    for (uint64_t n = 0; n < OUT; n++)
        assert_int_equal(out[n]->id, n);
    ticket_stock_clear(&stock);
}

static void memory_tasks_cover_the_working_set(void **state) {
    (void)state;
    enum { LINES = 1000 };
    working_set *set = working_set_new(&(memory_spec){MEMORY_CHASE, LINES * 64, 64}, NULL, NULL);
    size_t steps = 1;
    for (uint64_t at = working_set_visit(set, 0); at != 0 && steps <= LINES; steps++)
        at = working_set_visit(set, at);
    assert_int_equal(steps, LINES);
    working_set_free(set);

    set = working_set_new(&(memory_spec){MEMORY_STREAM, LINES * 64, 0}, NULL, NULL);
    assert_int_equal(working_set_visit(set, 77), LINES * (LINES - 1) / 2);
    working_set_free(set);
}

static void plugins_run_fail_and_refuse(void **state) {
    (void)state;
    workload_spec spec = evenly(30, MS);
    spec.task = TASK_OF(.plugin_path = EXAMPLE_PLUGIN);
    assert_int_equal(sound_run(spec, faultless).outcome.failed, 0);
    spec.task.plugin_argument = "many";
    assert_blames(spec, faultless, "plugin", "how many numbers");
    spec.task.plugin_path = FAILING_PLUGIN;
    assert_int_equal(sound_run(spec, faultless).outcome.failed, 10);
    spec.task.plugin_path = "missing.so";
    assert_blames(spec, faultless, "plugin", "missing.so");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_load_counts_what_the_pool_did),
        cmocka_unit_test(trees_and_bursts_come_whole_and_fit_the_queue),
        cmocka_unit_test(a_flood_caps_an_unbounded_queue_and_fills_a_bounded_one),
        cmocka_unit_test(the_warmup_runs_and_is_not_counted),
        cmocka_unit_test(throughput_leaves_out_the_drain),
        cmocka_unit_test(throughput_counts_warmup_tasks_that_end_in_the_window),
        cmocka_unit_test(a_long_task_in_its_caller_is_no_stall),
        cmocka_unit_test(latency_runs_from_the_due_time_when_the_producer_stalls),
        cmocka_unit_test(rejections_are_overload_and_show_in_the_timeline),
        cmocka_unit_test(clients_wait_and_think),
        cmocka_unit_test(a_downstream_slot_is_held_by_one_task_at_a_time),
        cmocka_unit_test(cpu_is_work_and_block_is_not),
        cmocka_unit_test(a_lost_or_repeated_task_gives_no_number),
        cmocka_unit_test(short_lived_threads_share_ledgers),
        cmocka_unit_test(tickets_are_reused_around_those_still_out),
        cmocka_unit_test(memory_tasks_cover_the_working_set),
        cmocka_unit_test(plugins_run_fail_and_refuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
