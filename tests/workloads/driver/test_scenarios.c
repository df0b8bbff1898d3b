/* What a busy machine could change is asserted only as a lower bound. A task that takes an HOUR is
 * one that never ends of itself, so a run that returns has cut it short. */
#include "tests/workloads/driver/mock_pool.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MS INT64_C(1000000)
#define HOUR (3600000 * MS)

static workload_spec evenly(unsigned requests, int64_t duration_ns) {
    return (workload_spec){
        .load = LOAD_RATE,
        .arrival = {.kind = ARRIVAL_EVEN, .rate_per_s = requests * 1e9 / (double)duration_ns},
        .duration_ns = duration_ns,
    };
}

static workload_spec with_classes(workload_spec spec, const task_class *classes, unsigned count) {
    spec.classes = classes;
    spec.class_count = count;
    return spec;
}

static void assert_balanced(const task_counts *tasks) {
    assert_int_equal(tasks->offered, tasks->completed + tasks->rejected + tasks->dropped);
}

static mock_result sound_run(workload_spec spec, const mock_behaviour *pools) {
    mock_result result = mock_run_pools(spec, pools);
    if (result.error)
        fail_msg("%s", result.error->message);
    const workload_outcome *o = &result.outcome;
    assert_int_equal(o->offered, o->completed + o->rejected + o->dropped);
    for (unsigned i = 0; i < workload_class_count(&spec); i++)
        assert_balanced(&o->classes[i].tasks);
    for (unsigned i = 0; i < workload_pool_count(&spec); i++)
        assert_balanced(&o->pools[i].tasks);
    return result;
}

#define RUN(spec, ...) sound_run(spec, (mock_behaviour[]){__VA_ARGS__})

static void a_refusal_or_drop_is_retried_until_the_caller_gives_up(void **state) {
    (void)state;
    for (mock_fate fate = REFUSE; fate <= DROP; fate++) {
        workload_spec spec = evenly(40, 10 * MS);
        spec.producers = 2;
        spec.callers = (caller_spec){.retries = 3, .retry_wait.ns = MS};
        workload_outcome o = RUN(spec, {.fate = fate, .period = 1}).outcome;
        assert_int_equal(o.callers.requests, 40);
        assert_int_equal(o.rejected + o.dropped, 160);
        assert_int_equal(o.callers.unanswered, 40);
        assert_int_equal(o.callers.timed_out, 0);
    }
}

static void latency_runs_from_the_first_attempt(void **state) {
    (void)state;
    /* The one client's second request is refused, and its retry comes after the window. */
    workload_spec spec = {.load = LOAD_CLIENTS, .clients = 1, .duration_ns = 1000 * MS};
    spec.callers = (caller_spec){.retries = 1, .retry_wait.ns = 1000 * MS};
    mock_result r = RUN(spec, {.fate = REFUSE, .period = 2});
    assert_int_equal(r.outcome.callers.requests, 2);
    assert_int_equal(r.outcome.offered, 3);
    assert_int_equal(r.outcome.callers.unanswered, 0);
    assert_true(r.longest_latency_ns >= 1000 * MS);
}

static void every_attempt_times_out_and_the_backlog_is_cut_short(void **state) {
    (void)state;
    workload_spec loads[] = {evenly(30, 10 * MS),
                             {.load = LOAD_CLIENTS, .clients = 30, .duration_ns = 10 * MS}};
    task_spec tasks[] = {TASK_OF(.block.ns = HOUR), TASK_OF(.cpu.ns = HOUR),
                         TASK_OF(.downstream_slots = 1, .downstream.ns = HOUR)};
    for (size_t i = 0; i < G_N_ELEMENTS(loads) * G_N_ELEMENTS(tasks); i++) {
        workload_spec spec = loads[i % 2];
        spec.task = tasks[i / 2];
        spec.callers = (caller_spec){.timeout_ns = 5 * MS, .retries = 2};
        mock_result r = RUN(spec, {0});
        assert_int_equal(r.outcome.callers.requests, 30);
        assert_int_equal(r.outcome.callers.timed_out, 90);
        assert_int_equal(r.outcome.classes[0].tasks.cut_short, 90);
        assert_true(r.outcome.failed_share == 1 && r.outcome.overloaded);
        assert_int_equal(r.timings, 0);
    }
}

/* Time-outs race with answers, refusals and drops, and each attempt must end in just one way. */
static void an_attempt_has_one_outcome(void **state) {
    (void)state;
    for (mock_fate fate = ACCEPT; fate <= RUN_IN_CALLER; fate++) {
        workload_spec loads[] = {evenly(1000, 50 * MS),
                                 {.load = LOAD_CLIENTS, .clients = 6, .duration_ns = 50 * MS}};
        for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
            workload_spec spec = loads[i];
            spec.task = TASK_OF(.block = {DISTRIBUTION_EXPONENTIAL, .ns = 1e5}, .alloc_bytes = 64);
            spec.callers = (caller_spec){.timeout_ns = MS / 5, .retries = 2};
            mock_result r = RUN(spec, {.workers = 8, .fate = fate, .period = 5});
            const request_counts *callers = &r.outcome.callers;
            assert_int_equal(r.latencies, callers->requests - callers->unanswered);
            assert_in_range(r.outcome.offered, callers->requests + 2 * callers->unanswered,
                            3 * callers->requests);
            assert_in_range(r.outcome.offered - r.latencies, callers->timed_out,
                            callers->timed_out + r.outcome.rejected + r.outcome.dropped);
            assert_true(r.longest_latency_ns <= 3 * spec.callers.timeout_ns);
        }
    }
}

static void a_call_waits_for_its_tasks_and_fails_with_them(void **state) {
    (void)state;
    task_class classes[] = {
        {.name = "page", .share = 1}, {.name = "part", .pool = 1}, {.name = "after", .pool = 2}};
    task_add_call(&classes[0].task, 1, 4);
    task_add_call(&classes[0].task, 2, 1);
    task_add_step(&classes[1].task, STEP_BLOCK, (distribution){.ns = 2 * MS});
    workload_spec spec = with_classes(evenly(10, MS), classes, 3);

    mock_result r = RUN(spec, {.workers = 1}, {.workers = 1}, {0});
    assert_int_equal(r.outcome.completed, 10);
    assert_int_equal(r.outcome.pools[1].tasks.completed, 40);
    assert_true(r.longest_latency_ns >= 79 * MS);

    for (mock_fate fate = REFUSE; fate <= DROP; fate++) {
        workload_outcome o = RUN(spec, {.workers = 1}, {.fate = fate, .period = 8}, {0}).outcome;
        assert_int_equal(o.completed, 10);
        assert_int_equal(o.failed, 5);
        assert_int_equal(o.callers.unanswered, 5);
        assert_int_equal(o.classes[1].tasks.completed, 35);
        assert_int_equal(o.classes[2].tasks.offered, 5);
    }

    r = RUN(spec, {0}, {.fate = RUN_IN_CALLER, .period = 1}, {0});
    assert_int_equal(r.outcome.classes[1].tasks.caller_ran, 40);
    assert_int_equal(r.outcome.caller_ran, 0);
}

static void classes_on_different_pools_share_a_resource(void **state) {
    (void)state;
    task_class classes[] = {{.name = "a", .share = 0.5}, {.name = "b", .share = 0.5, .pool = 1}};
    for (size_t i = 0; i < 2; i++)
        task_add_hold(&classes[i].task, 1, (distribution){.ns = 2 * MS});
    workload_spec spec = with_classes(evenly(40, MS), classes, 2);
    spec.resource_count = 2;
    spec.resources[0] = (resource_spec){"cache", 100};
    spec.resources[1] = (resource_spec){"db", 1};
    mock_result r = RUN(spec, {.workers = 4}, {.workers = 4});
    assert_true(r.outcome.elapsed_ns >= 80 * MS);
    assert_in_range(r.ran, 5, 35);
    assert_int_equal(r.outcome.classes[0].callers.requests, r.ran);
    assert_int_equal(r.outcome.pools[1].tasks.completed, 40 - r.ran);
}

static void a_deadlock_ends_the_run_and_names_its_cycle(void **state) {
    (void)state;
    task_class classes[] = {
        {.name = "page", .share = 1}, {.name = "part", .pool = 1}, {.name = "back"}};
    task_add_call(&classes[0].task, 1, 1);
    task_add_call(&classes[1].task, 2, 1);
    workload_spec spec = with_classes(evenly(3600, HOUR), classes, 3);
    /* The pool in the middle has idle threads, and could have more. */
    mock_behaviour roomy = {.workers = 4, .may_come_free = true};
    assert_int_equal(RUN(spec, {.workers = 1}, roomy).outcome.deadlock.length, 2);

    classes[1].pool = 0;
    deadlock_cycle cycle = RUN(spec, {.workers = 2}).outcome.deadlock;
    assert_true(cycle.length == 1 && cycle.pools[0] == 0);

    /* One that may yet come free is found both while the load lasts and after its end. */
    spec = with_classes(evenly(36000, HOUR), classes, 3);
    assert_int_equal(RUN(spec, {.workers = 1, .may_come_free = true}).outcome.deadlock.length, 1);
    spec = with_classes(evenly(1, 30 * MS), classes, 3);
    for (spec.callers.timeout_ns = 0; spec.callers.timeout_ns <= MS;
         spec.callers.timeout_ns += MS) {
        workload_outcome o = RUN(spec, {.workers = 1, .may_come_free = true}).outcome;
        assert_int_equal(o.deadlock.length, 1);
        assert_int_equal(o.offered, 1);
    }
}

static void one_spare_thread_is_no_deadlock(void **state) {
    (void)state;
    task_class classes[] = {{.name = "page", .share = 1}, {.name = "part"}};
    task_add_call(&classes[0].task, 1, 3);
    workload_spec spec = {.load = LOAD_CLIENTS, .clients = 3, .duration_ns = 500 * MS};
    workload_outcome o = RUN(with_classes(spec, classes, 2), {.workers = 4}).outcome;
    assert_int_equal(o.deadlock.length, 0);
    assert_int_equal(o.classes[1].tasks.completed, 3 * o.completed);
}

/* The first request is due as the incident starts, which leaves it a whole second to begin. */
static void incidents_hold_tasks_up(void **state) {
    (void)state;
    workload_spec spec = evenly(1, 1100 * MS);
    spec.incident = (incident_spec){INCIDENT_PAUSE, .for_ns = 1000 * MS};
    assert_true(RUN(spec, {0}).longest_latency_ns >= 1000 * MS);

    spec.incident = (incident_spec){INCIDENT_SLOW, .factor = 50, .for_ns = 1000 * MS};
    spec.task = TASK_OF(.block.ns = 2 * MS);
    assert_true(RUN(spec, {0}).longest_latency_ns >= 100 * MS);
}

/* One thread, newest first: one of three clients waits from the start until the others leave. */
static void a_starved_client_shows_in_the_latency(void **state) {
    (void)state;
    workload_spec spec = {
        .load = LOAD_CLIENTS, .clients = 3, .task = TASK_OF(.block.ns = 100 * MS)};
    spec.warmup_ns = 250 * MS;
    spec.duration_ns = 800 * MS;
    mock_result r = RUN(spec, {.workers = 1, .newest_first = true});
    assert_true(r.latencies > r.outcome.completed);
    assert_true(r.longest_latency_ns >= 300 * MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_or_drop_is_retried_until_the_caller_gives_up),
        cmocka_unit_test(latency_runs_from_the_first_attempt),
        cmocka_unit_test(every_attempt_times_out_and_the_backlog_is_cut_short),
        cmocka_unit_test(an_attempt_has_one_outcome),
        cmocka_unit_test(a_call_waits_for_its_tasks_and_fails_with_them),
        cmocka_unit_test(classes_on_different_pools_share_a_resource),
        cmocka_unit_test(a_deadlock_ends_the_run_and_names_its_cycle),
        cmocka_unit_test(one_spare_thread_is_no_deadlock),
        cmocka_unit_test(incidents_hold_tasks_up),
        cmocka_unit_test(a_starved_client_shows_in_the_latency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
