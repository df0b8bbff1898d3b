/* The model on an ideal machine, against queueing theory and cases worked out by hand. */
#include "bench/model/draws.h"
#include "bench/model/event_queue.h"
#include "bench/model/model.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define MS 1e6
#define SECOND 1e9
#define assert_within(share, value, expected)                                                      \
    assert_float_equal((value) / (expected), 1, share) // NOLINT(bugprone-macro-parentheses)

static model_result result;

static distribution exponential(double ns) {
    return (distribution){.kind = DISTRIBUTION_EXPONENTIAL, .ns = ns};
}

static workload_spec poisson(double rate_per_s, double tasks, task_spec task) {
    return (workload_spec){.load = LOAD_RATE,
                           .arrival.rate_per_s = rate_per_s,
                           .duration_ns = (int64_t)(tasks / rate_per_s * SECOND),
                           .seed = 7,
                           .task = task};
}

static workload_spec even(double rate_per_s, double tasks, task_spec task) {
    workload_spec spec = poisson(rate_per_s, tasks, task);
    spec.arrival.kind = ARRIVAL_EVEN;
    return spec;
}

static model_pool fixed(unsigned threads, size_t capacity) {
    return (model_pool){.core = threads, .max = threads, .capacity = capacity};
}

static void play_on(model_machine host, workload_spec spec, model_pool pool) {
    model_run(&spec, &pool, &host, &result);
    const workload_outcome *books = &result.outcome;
    assert_int_equal(books->offered, books->completed + books->rejected + books->dropped);
}

static void play(workload_spec spec, model_pool pool) {
    play_on((model_machine){.cpus = 1}, spec, pool);
}

static double refused_share(void) {
    return (double)result.outcome.rejected / (double)result.outcome.offered;
}

static double throughput(void) {
    return result.outcome.throughput_per_s;
}

static double erlang_c(unsigned servers, double erlangs) {
    double blocked = 1;
    for (unsigned n = 1; n <= servers; n++)
        blocked = erlangs * blocked / (n + erlangs * blocked);
    return blocked / (1 - erlangs / servers * (1 - blocked));
}

static void finite_queues_block_and_wait_as_mmck(void **state) {
    (void)state;
    play(poisson(3, 1e6, TASK_OF(.block = exponential(SECOND / 2))), fixed(2, 3));
    assert_within(0.02, refused_share(), 0.085113);
    assert_within(0.02, histogram_mean(&result.queue_wait), 0.230857 * SECOND);

    play(poisson(50, 1e6, TASK_OF(.block = exponential(SECOND / 10))), fixed(4, 2));
    assert_within(0.01, refused_share(), 0.293543);
    assert_true(result.outcome.overloaded);
}

static void a_synchronous_queue_blocks_as_erlang_b_for_any_service_time(void **state) {
    (void)state;
    distribution times[] = {exponential(SECOND), {.ns = SECOND}};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        play(poisson(8.108, 1e6, TASK_OF(.block = times[i])), fixed(15, 0));
        assert_within(0.05, refused_share(), 0.01);
    }
}

static void workers_and_downstream_slots_wait_as_erlang_c(void **state) {
    (void)state;
    double waits = erlang_c(10, 7), spare_per_ns = (10 - 7) / (10 * MS);
    play(poisson(700, 1e6, TASK_OF(.block = exponential(10 * MS))), fixed(10, WORKLOAD_UNBOUNDED));
    assert_within(0.04, histogram_mean(&result.queue_wait), waits / spare_per_ns);
    assert_within(0.04, histogram_percentile(&result.queue_wait, 99),
                  log(waits / 0.01) / spare_per_ns);
    assert_false(result.outcome.overloaded);

    play(poisson(700, 1e6, TASK_OF(.downstream_slots = 10, .downstream = exponential(10 * MS))),
         fixed(500, 0));
    assert_within(0.04, histogram_mean(&result.service) - 10 * MS, waits / spare_per_ns);
}

static void runnable_threads_share_the_cpus(void **state) {
    (void)state;
    /* Sharing gives work / (1 - load) for any distribution; taking turns would give 2.17 ms. */
    play(poisson(700, 5e5, TASK_OF(.cpu.ns = MS)), fixed(500, 0));
    assert_within(0.02, histogram_mean(&result.latency), MS / (1 - 0.7));

    play_on((model_machine){.cpus = 4}, poisson(3000, 5e5, TASK_OF(.cpu = exponential(MS))),
            fixed(500, 0));
    assert_within(0.03, histogram_mean(&result.latency), MS * (1 + erlang_c(4, 3)));
}

static void a_lock_queues_as_md1(void **state) {
    (void)state;
    play_on((model_machine){.cpus = 8}, poisson(700, 5e5, TASK_OF(.lock.ns = MS)), fixed(500, 0));
    assert_within(0.02, histogram_mean(&result.latency), MS * (1 + 0.7 / (2 * (1 - 0.7))));
}

static void priorities_keep_the_mean_wait_and_stretch_the_tail(void **state) {
    (void)state;
    workload_spec spec = poisson(800, 1e5, TASK_OF(.block.ns = MS));
    spec.priorities = 4;
    model_pool pool = fixed(1, WORKLOAD_UNBOUNDED);
    play(spec, pool);
    double mean_ns = histogram_mean(&result.latency), longest_ns = (double)result.latency.max;
    pool.queue = QUEUE_PRIORITY;
    play(spec, pool);
    assert_within(1e-6, histogram_mean(&result.latency), mean_ns);
    assert_true((double)result.latency.max > 2 * longest_ns);
}

static void a_quota_stops_everything_until_the_next_period(void **state) {
    (void)state;
    model_machine half = {.cpus = 2, .quota_cpus = 0.5};
    play_on(half, even(1, 10, TASK_OF(.cpu.ns = 120 * MS)), fixed(1, 1));
    assert_within(1e-6, histogram_mean(&result.latency), 220 * MS);
    assert_within(1e-6, result.throttled_ns, 10 * 100 * MS);

    play_on(half, even(1, 10, TASK_OF(.cpu.ns = 40 * MS)), fixed(1, 1));
    assert_within(1e-6, histogram_mean(&result.latency), 40 * MS);

    workload_spec flood = {.duration_ns = (int64_t)(20 * SECOND), .task = TASK_OF(.cpu.ns = MS)};
    play_on((model_machine){.cpus = 2, .quota_cpus = 1.5}, flood, fixed(4, 16));
    assert_within(0.01, throughput(), 1500);
}

static void keep_alive_decides_whether_threads_outlast_a_gap(void **state) {
    (void)state;
    workload_spec spec = even(10, 20, TASK_OF(.block.ns = 10 * MS));
    model_pool pool = {.max = 4, .keep_alive_ns = 91 * MS};
    play(spec, pool);
    assert_int_equal(result.threads_started, 1);
    pool.keep_alive_ns = 89 * MS;
    play(spec, pool);
    assert_int_equal(result.threads_started, 20);
    pool.core = 1;
    play(spec, pool);
    assert_int_equal(result.threads_started, 1);
    pool.core_timeout = true;
    play(spec, pool);
    assert_int_equal(result.threads_started, 20);
}

static void the_machines_delays_add_to_latency(void **state) {
    (void)state;
    model_machine host = {.cpus = 2,
                          .costs = {.start_ns = 5 * MS, .wake_ns = MS, .oversleep_ns = MS / 4}};
    play_on(host, even(10, 20, TASK_OF(.block.ns = 10 * MS)), fixed(1, 1));
    assert_within(1e-6, (double)result.latency.max, 15.5 * MS);
    assert_within(1e-6, histogram_percentile(&result.latency, 0), 11.5 * MS);
}

static void a_caller_that_runs_a_task_delays_the_arrivals_behind_it(void **state) {
    (void)state;
    model_pool pool = fixed(1, 0);
    pool.reject = REJECT_CALLER_RUNS;
    play(even(400, 400, TASK_OF(.block.ns = 10 * MS)), pool);
    assert_int_equal(result.outcome.completed, 400);
    assert_int_equal(result.outcome.caller_ran, 200);
    assert_within(0.02, (double)result.latency.max, SECOND);
}

static void clients_obey_littles_law(void **state) {
    (void)state;
    workload_spec spec = {.load = LOAD_CLIENTS,
                          .clients = 20,
                          .think = exponential(30 * MS),
                          .duration_ns = (int64_t)(300 * SECOND),
                          .task = TASK_OF(.block = exponential(10 * MS))};
    play(spec, fixed(4, 100));
    assert_within(0.01, throughput() * (histogram_mean(&result.latency) + 30 * MS) / SECOND, 20);

    play(spec, fixed(1, 1));
    assert_true(result.outcome.rejected > 0);
    assert_within(0.03, throughput(), 100);
}

static void a_worker_that_has_just_answered_is_not_yet_waiting(void **state) {
    (void)state;
    workload_spec spec = {.load = LOAD_CLIENTS,
                          .clients = 1,
                          .duration_ns = (int64_t)(100 * SECOND),
                          .task = TASK_OF(.block.ns = MS)};
    model_machine host = {.cpus = 1, .costs = {.wake_ns = 1000, .overtaken_share = 0.25}};
    play_on(host, spec, fixed(1, 0));
    assert_within(0.03, refused_share(), 0.25 / 1.25);
    play_on(host, spec, fixed(1, 1));
    assert_int_equal(result.outcome.rejected, 0);
}

/* Each run is too short for a queue to show it. */
static void more_work_than_any_one_resource_can_do_is_overload(void **state) {
    (void)state;
    const task_parts at_100_per_s[] = {{.block.ns = 400 * MS},
                                       {.cpu.ns = 20 * MS},
                                       {.lock.ns = 10 * MS},
                                       {.downstream_slots = 5, .downstream.ns = 50 * MS}};
    for (size_t i = 0; i < G_N_ELEMENTS(at_100_per_s); i++) {
        for (int rate = 98; rate <= 102; rate += 4) {
            play_on((model_machine){.cpus = 2}, even(rate, 20, task_of_parts(&at_100_per_s[i])),
                    fixed(40, 100));
            assert_int_equal(result.outcome.overloaded, rate > 100);
        }
    }
}

/* The second task waits 2 ms for the slot at its first hold, and from then on they take turns. */
static void steps_are_played_in_any_order(void **state) {
    (void)state;
    workload_spec spec = even(1000, 2, (task_spec){.downstream_slots = 1});
    task_add_step(&spec.task, STEP_HOLD, (distribution){.ns = 3 * MS});
    task_add_step(&spec.task, STEP_COMPUTE, (distribution){.ns = 2 * MS});
    task_add_step(&spec.task, STEP_BLOCK, (distribution){.ns = 2 * MS});
    task_add_step(&spec.task, STEP_HOLD, (distribution){.ns = MS});
    play(spec, fixed(2, 1));
    assert_within(1e-6, result.latency.sum, (8 + 10) * MS);
    assert_within(1e-6, result.outcome.cpu_ns_per_task, 2 * MS);
    workload_demand demand = workload_demand_of(&spec, &(workload_supply){0});
    assert_within(1e-6, workload_capacity_per_s(&demand), 250);
}

static void play_resized(model_machine host, workload_spec spec, model_pool pool,
                         resize_step resize) {
    pool.resizes = &resize;
    pool.resize_count = 1;
    play_on(host, spec, pool);
}

/* Ten tasks of 100 ms arrive in the first 10 ms. */
static void a_resized_pool_starts_and_sheds_workers(void **state) {
    (void)state;
    workload_spec spec = even(1000, 10, TASK_OF(.block.ns = 100 * MS));
    model_machine host = {.cpus = 1};
    play_resized(host, spec, fixed(1, 100), (resize_step){50 * MS, 20, 20});
    assert_int_equal(result.largest_pool, 10);
    assert_within(1e-6, (double)result.outcome.elapsed_ns, 150 * MS);

    /* A larger max alone starts workers only if the pool grows first. */
    model_pool pool = fixed(1, 100);
    play_resized(host, spec, pool, (resize_step){50 * MS, 1, 4});
    assert_int_equal(result.largest_pool, 1);
    pool.threads_first = true;
    play_resized(host, spec, pool, (resize_step){50 * MS, 1, 4});
    assert_int_equal(result.largest_pool, 4);

    /* Five are under way. The last of them to end, at 104 ms, stays for the other five. */
    play_resized(host, spec, fixed(5, 100), (resize_step){50 * MS, 1, 1});
    assert_within(1e-6, (double)result.outcome.elapsed_ns, 604 * MS);

    /* All are still waking, and one is left to do everything. */
    pool = fixed(10, 100);
    pool.prestart = true;
    host.costs.wake_ns = 60 * MS;
    play_resized(host, spec, pool, (resize_step){50 * MS, 1, 1});
    assert_within(1e-6, (double)result.outcome.elapsed_ns, 1069 * MS);
}

/* Times repeat, so that an event often comes back at the very time of its cancelled entry. */
static void events_come_in_order_unless_cancelled(void **state) {
    (void)state;
    enum { EVENTS = 20 };
    model_event events[EVENTS];
    double due[EVENTS];
    for (int i = 0; i < EVENTS; i++)
        due[i] = INFINITY;
    event_queue queue = event_queue_new();
    g_autoptr(GRand) dice = g_rand_new_with_seed(3);
    for (int turn = 0; turn < 100000; turn++) {
        ptrdiff_t one = g_rand_int_range(dice, 0, EVENTS);
        if (due[one] == INFINITY) {
            due[one] = g_rand_int_range(dice, 0, 8);
            event_queue_add(&queue, &events[one], EVENT_BEGIN, due[one]);
        } else if (g_rand_boolean(dice)) {
            event_queue_cancel(&queue, &events[one]);
            due[one] = INFINITY;
        } else {
            double at = queue.next_at;
            one = event_queue_take(&queue) - events;
            assert_true(due[one] == at);
            due[one] = INFINITY;
        }
        double first = INFINITY;
        for (int i = 0; i < EVENTS; i++)
            first = fmin(first, due[i]);
        assert_true(queue.next_at == first);
    }
    g_free(queue.heap);
}

/* Tasks begin mostly in order, but some are skipped, late or retried. */
static void batches_give_the_generators_costs(void **state) {
    (void)state;
    distribution cut = {.kind = DISTRIBUTION_LOGNORMAL, .ns = MS, .shape = 1};
    static const uint64_t long_ids[] = {0, 1, 2, 15, 16, 20};
    cut.cut = (distribution_cut){
        .long_ids = long_ids, .long_tasks = G_N_ELEMENTS(long_ids), .long_ns = 77};
    workload_spec spec = {.seed = 5,
                          .task = TASK_OF(.cpu = cut, .lock.ns = 9,
                                          .block = {.kind = DISTRIBUTION_EXPONENTIAL, .ns = MS})};
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (spec.clients = 0; spec.clients < 9; spec.clients += 4) {
        spec.load = spec.clients ? LOAD_CLIENTS : LOAD_RATE;
        model_draws draws = draws_new(&spec, spec.task.step_count);
        for (uint64_t number = 0; number < 5000; number++) {
            int roll = g_rand_int_range(chance, 0, 40);
            uint64_t id = roll == 0   ? task_id_of_attempt(number, 1)
                          : roll == 1 ? number - MIN(number, g_rand_int(chance) % 200)
                                      : number;
            task_costs batched, alone;
            draws_take(&draws, 0, id, &batched);
            generate_costs(&spec, id, &alone);
            assert_memory_equal(&batched, &alone, spec.task.step_count * sizeof(int64_t));
        }
        draws_clear(&draws);
    }
}

static void equal_tasks_in_a_flood_do_not_fall_into_step(void **state) {
    (void)state;
    workload_spec flood = {.duration_ns = (int64_t)(5 * SECOND),
                           .task = TASK_OF(.cpu.ns = MS, .block.ns = 4 * MS)};
    play_on((model_machine){.cpus = 2}, flood, fixed(10, 16));
    /* In step they would reach 1111/s, and perfectly spread 2000/s. */
    assert_in_range(throughput(), 1650, 2000);
}

/* Longer than the model stores, so most of it is generated twice. */
static void a_huge_backlog_keeps_its_tasks(void **state) {
    (void)state;
    workload_spec spec = poisson(4000, 4e5, TASK_OF(.block = exponential(MS)));
    play(spec, fixed(1, 1 << 20));
    double stored_ns = result.latency.sum;
    play(spec, fixed(1, WORKLOAD_UNBOUNDED));
    assert_true(result.largest_queue > 250000);
    assert_true(result.latency.sum == stored_ns);
    assert_true(result.outcome.overloaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finite_queues_block_and_wait_as_mmck),
        cmocka_unit_test(a_synchronous_queue_blocks_as_erlang_b_for_any_service_time),
        cmocka_unit_test(workers_and_downstream_slots_wait_as_erlang_c),
        cmocka_unit_test(runnable_threads_share_the_cpus),
        cmocka_unit_test(a_lock_queues_as_md1),
        cmocka_unit_test(priorities_keep_the_mean_wait_and_stretch_the_tail),
        cmocka_unit_test(a_quota_stops_everything_until_the_next_period),
        cmocka_unit_test(keep_alive_decides_whether_threads_outlast_a_gap),
        cmocka_unit_test(the_machines_delays_add_to_latency),
        cmocka_unit_test(a_caller_that_runs_a_task_delays_the_arrivals_behind_it),
        cmocka_unit_test(clients_obey_littles_law),
        cmocka_unit_test(a_worker_that_has_just_answered_is_not_yet_waiting),
        cmocka_unit_test(more_work_than_any_one_resource_can_do_is_overload),
        cmocka_unit_test(steps_are_played_in_any_order),
        cmocka_unit_test(a_resized_pool_starts_and_sheds_workers),
        cmocka_unit_test(events_come_in_order_unless_cancelled),
        cmocka_unit_test(batches_give_the_generators_costs),
        cmocka_unit_test(equal_tasks_in_a_flood_do_not_fall_into_step),
        cmocka_unit_test(a_huge_backlog_keeps_its_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
