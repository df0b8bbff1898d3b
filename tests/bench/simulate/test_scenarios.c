/* Scenarios in the model on an ideal machine, against queueing theory and cases worked out by hand.
 */
#include "bench/model/model.h"
#include "workloads/model/incident.h"
#include "workloads/model/run_length.h"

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
static const workload_outcome *const books = &result.outcome;
static const model_machine ideal = {.cpus = 1};
static task_class classes[WORKLOAD_MAX_CLASSES];

static distribution exponential(double ns) {
    return (distribution){.kind = DISTRIBUTION_EXPONENTIAL, .ns = ns};
}

static distribution constant(double ns) {
    return (distribution){.ns = ns};
}

static workload_spec poisson(double rate_per_s, double requests, distribution block) {
    return (workload_spec){.load = LOAD_RATE,
                           .arrival.rate_per_s = rate_per_s,
                           .duration_ns = (int64_t)(requests / rate_per_s * SECOND),
                           .seed = 7,
                           .task = TASK_OF(.block = block)};
}

static workload_spec even(double rate_per_s, double requests, distribution block) {
    workload_spec spec = poisson(rate_per_s, requests, block);
    spec.arrival.kind = ARRIVAL_EVEN;
    return spec;
}

static task_spec *add_class(workload_spec *spec, double share, unsigned pool, distribution block) {
    task_class *added = &classes[spec->class_count++];
    *added = (task_class){.name = "class", .share = share, .pool = pool};
    task_add_step(&added->task, STEP_BLOCK, block);
    spec->classes = classes;
    return &added->task;
}

static model_pool fixed(unsigned threads, size_t capacity) {
    return (model_pool){.core = threads, .max = threads, .capacity = capacity};
}

static model_pool unbounded(unsigned threads) {
    return fixed(threads, WORKLOAD_UNBOUNDED);
}

static void assert_balanced(const task_counts *tasks) {
    assert_int_equal(tasks->offered, tasks->completed + tasks->rejected + tasks->dropped);
}

static void play_on(const model_machine *host, const workload_spec *spec, const model_pool *pools) {
    assert_true(workload_check(spec, NULL));
    model_run(spec, pools, host, &result);
    assert_int_equal(books->offered, books->completed + books->rejected + books->dropped);
    for (unsigned i = 0; i < workload_class_count(spec); i++)
        assert_balanced(&books->classes[i].tasks);
    for (unsigned i = 0; i < workload_pool_count(spec); i++)
        assert_balanced(&books->pools[i].tasks);
}

#define PLAY(spec, ...) play_on(&ideal, &(spec), (model_pool[]){__VA_ARGS__})

static double share_of_attempts(uint64_t count) {
    return (double)count / (double)books->offered;
}

static double erlang_b(unsigned servers, double erlangs) {
    double blocked = 1;
    for (unsigned n = 1; n <= servers; n++)
        blocked = erlangs * blocked / (n + erlangs * blocked);
    return blocked;
}

static double erlang_c(unsigned servers, double erlangs) {
    double blocked = erlang_b(servers, erlangs);
    return blocked / (1 - erlangs / servers * (1 - blocked));
}

static double mmc_wait_ns(unsigned servers, double erlangs, double service_ns) {
    return erlang_c(servers, erlangs) * service_ns / (servers - erlangs);
}

/* ---- Classes, pools and resources ---- */

/* With threads to spare in the first pool, its calls visit the others in turn: a Jackson network.
 */
static void pools_in_tandem_add_up_their_mmc_times(void **state) {
    (void)state;
    workload_spec spec = poisson(100, 4e5, constant(0));
    task_spec *front = add_class(&spec, 1, 0, constant(0));
    task_add_call(front, 1, 1);
    task_add_call(front, 2, 1);
    add_class(&spec, 0, 1, exponential(6 * MS));
    add_class(&spec, 0, 2, exponential(28 * MS));
    PLAY(spec, unbounded(1000), unbounded(1), unbounded(4));
    double first_ns = mmc_wait_ns(1, 0.6, 6 * MS), second_ns = mmc_wait_ns(4, 2.8, 28 * MS);
    double whole_ns = first_ns + second_ns + 34 * MS;
    assert_within(0.015, histogram_mean(&result.latency), whole_ns);
    assert_within(0.02, histogram_mean(&result.classes[1].latency), first_ns + 6 * MS);
    assert_within(0.03, result.pools[1].usage.wait_ns, first_ns);
    assert_within(0.04, result.pools[2].usage.wait_ns, second_ns);
    assert_within(0.01, result.pools[2].usage.utilisation, 0.7);
    assert_within(0.02, result.pools[0].usage.busy, 100 * whole_ns / SECOND);
    assert_false(books->overloaded);
}

static void classes_wait_as_pollaczek_khinchine_says_of_their_mixture(void **state) {
    (void)state;
    workload_spec spec = poisson(120, 6e5, constant(0));
    add_class(&spec, 0.9, 0, constant(2 * MS));
    add_class(&spec, 0, 0, constant(SECOND));
    add_class(&spec, 0.1, 0, exponential(32 * MS));
    PLAY(spec, unbounded(1));
    double square_ms = 0.9 * 2 * 2 + 0.1 * 2 * 32 * 32, wait_ns = 0.12 * square_ms / (2 * 0.4) * MS;
    assert_within(0.04, histogram_mean(&result.classes[0].latency), wait_ns + 2 * MS);
    assert_within(0.03, histogram_mean(&result.classes[2].latency), wait_ns + 32 * MS);
    assert_within(0.01, books->classes[2].goodput_per_s, 12);
    assert_int_equal(books->classes[1].tasks.offered, 0);
    assert_within(0.01, workload_variance(&spec, 1e-9), (square_ms - 5 * 5) * MS * MS);
}

static void pools_that_share_a_resource_wait_for_it_as_erlang_c(void **state) {
    (void)state;
    workload_spec spec = poisson(300, 4e5, constant(0));
    spec.resource_count = 2;
    spec.resources[0] = (resource_spec){"unused", 1};
    spec.resources[1] = (resource_spec){"db", 4};
    task_add_hold(add_class(&spec, 0.5, 0, constant(0)), 1, exponential(10 * MS));
    task_add_hold(add_class(&spec, 0.5, 1, constant(0)), 1, exponential(10 * MS));
    PLAY(spec, unbounded(500), unbounded(500));
    assert_within(0.05, result.resources[1].wait_ns, mmc_wait_ns(4, 3, 10 * MS));
    assert_within(0.01, result.resources[1].utilisation, 0.75);
    assert_true(result.resources[0].utilisation == 0);
}

static void the_cpus_delay_tasks_as_processor_sharing(void **state) {
    (void)state;
    workload_spec spec = poisson(600, 3e5, constant(0));
    spec.task = TASK_OF(.cpu.ns = MS);
    PLAY(spec, unbounded(500));
    assert_within(0.01, result.cpus.utilisation, 0.6);
    assert_within(0.03, result.cpus.wait_ns, MS * 0.6 / 0.4);
}

static void a_call_waits_for_its_slowest_task_as_the_demand_says(void **state) {
    (void)state;
    workload_spec spec = poisson(100, 5e4, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(MS)), 1, 4);
    add_class(&spec, 0, 1, exponential(12 * MS));
    double whole_ns = MS + 12 * MS * (1 + 1.0 / 2 + 1.0 / 3 + 1.0 / 4);
    PLAY(spec, unbounded(100), unbounded(100));
    assert_within(0.01, histogram_mean(&result.latency), whole_ns);
    assert_int_equal(books->pools[1].tasks.offered, 4 * books->offered);

    workload_demand demand = workload_demand_of(&spec, &(workload_supply){0});
    assert_within(0.01, demand.held_ns[demand_on_pool(0)], whole_ns);
    assert_within(1e-6, demand.held_ns[demand_on_pool(1)], 48 * MS);
    assert_false(workload_exceeds(&spec, &(workload_supply){.pool_threads = {3, 5}}));
    assert_true(workload_exceeds(&spec, &(workload_supply){.pool_threads = {2, 5}}));
    assert_true(workload_exceeds(&spec, &(workload_supply){.pool_threads = {30, 4}}));
}

static void a_refused_call_fails_its_caller_unless_the_caller_runs_it(void **state) {
    (void)state;
    workload_spec spec = even(10, 100, constant(0));
    task_spec *front = add_class(&spec, 1, 0, constant(0));
    task_add_call(front, 1, 3);
    task_add_step(front, STEP_BLOCK, constant(20 * MS));
    add_class(&spec, 0, 1, constant(5 * MS));
    model_pool inner = fixed(2, 0);
    PLAY(spec, unbounded(1), inner);
    assert_int_equal(books->failed, 100);
    assert_int_equal(books->callers.unanswered, 100);
    assert_int_equal(books->pools[1].tasks.rejected, 100);
    assert_int_equal(result.service.max, 5 * MS);
    assert_true(books->overloaded);

    inner.reject = REJECT_CALLER_RUNS;
    PLAY(spec, unbounded(1), inner);
    assert_int_equal(books->pools[1].tasks.caller_ran, 100);
    assert_int_equal(result.latency.max, 25 * MS);
    assert_false(books->overloaded);
}

/* ---- Callers ---- */

static void time_outs_follow_the_tail_of_the_mmc_response_time(void **state) {
    (void)state;
    workload_spec spec = poisson(70, 6e5, exponential(10 * MS));
    spec.callers.timeout_ns = 50 * MS;
    PLAY(spec, unbounded(1));
    assert_within(0.03, books->failed_share, exp(-(100 - 70) * 0.05));
    assert_int_equal(books->callers.timed_out, books->callers.unanswered);
    assert_true(result.latency.max <= 50 * MS);
    assert_within(0.01, books->throughput_per_s, 70);
    assert_within(0.01, books->goodput_per_s, 70 * (1 - exp(-1.5)));

    spec = poisson(350, 6e5, exponential(10 * MS));
    spec.callers.timeout_ns = 30 * MS;
    PLAY(spec, unbounded(5));
    double waits = erlang_c(5, 3.5), spare = 5 - 3.5, services = 3;
    double queued_tail = (spare * exp(-services) - exp(-spare * services)) / (spare - 1);
    assert_within(0.03, books->failed_share, (1 - waits) * exp(-services) + waits * queued_tail);
}

/* Retries that wait long enough are a Poisson stream too, which gives Erlang's fixed point. */
static void retries_on_a_loss_system_meet_the_erlang_fixed_point(void **state) {
    (void)state;
    workload_spec spec = poisson(800, 4e5, exponential(10 * MS));
    spec.warmup_ns = 20 * SECOND;
    spec.callers = (caller_spec){.retries = 2, .retry_wait = exponential(2 * SECOND)};
    PLAY(spec, fixed(10, 0));
    double refused = 0;
    for (int i = 0; i < 100; i++)
        refused = erlang_b(10, 8 * (1 + refused + refused * refused));
    assert_within(0.03, share_of_attempts(books->rejected), refused);
    assert_within(0.01, 1 / share_of_attempts(books->callers.requests),
                  1 + refused + refused * refused);
    assert_within(0.08, books->failed_share, pow(refused, 3));
}

static void latency_runs_from_the_first_attempt_and_each_draws_afresh(void **state) {
    (void)state;
    distribution coin = {DISTRIBUTION_BIMODAL, .ns = MS, .slow_ns = 100 * MS, .slow_share = 0.5};
    workload_spec spec = even(100, 1e5, coin);
    spec.callers = (caller_spec){10 * MS, 2, constant(5 * MS)};
    PLAY(spec, unbounded(100));
    assert_within(0.03, books->failed_share, 0.125);
    assert_within(1e-6, (double)result.latency.max, 31 * MS);
    assert_within(0.01, (double)books->offered, 1.75e5);

    spec = even(10, 10, constant(10 * MS));
    spec.callers.timeout_ns = 10 * MS;
    PLAY(spec, unbounded(1));
    assert_int_equal(books->callers.timed_out, 0);
}

static void a_client_that_gives_up_asks_again(void **state) {
    (void)state;
    workload_spec spec = even(1, 1, constant(950 * MS));
    spec.load = LOAD_CLIENTS;
    spec.clients = 2;
    spec.callers.timeout_ns = 99 * MS;
    PLAY(spec, unbounded(1));
    assert_int_equal(books->callers.unanswered, 2 * 10);
    assert_int_equal(books->classes[0].tasks.cut_short, 2 * 10 - 1);
    assert_int_equal(result.service.count, 1);
}

/* Barrer's M/M/1 queue, whose customers leave after a fixed wait. */
static void expiry_loses_the_share_that_fixed_patience_does(void **state) {
    (void)state;
    static const double loads[] = {0.8, 1.5};
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        workload_spec spec = poisson(100 * loads[i], 4e5, exponential(10 * MS));
        model_pool pool = unbounded(1);
        pool.expire_ns = 40 * MS;
        PLAY(spec, pool);
        double load = loads[i], tail = load * exp(-(1 - load) * 4);
        assert_within(0.03, share_of_attempts(books->dropped),
                      (1 - load) * tail / (1 - load * tail));
        assert_true(result.queue_wait.max < 40 * MS);
    }
}

static void a_retry_storm_stops_at_the_limit_on_memory(void **state) {
    (void)state;
    workload_spec spec = poisson(1000, 1e7, constant(10 * MS));
    spec.callers = (caller_spec){.timeout_ns = MS, .retries = 100};
    play_on(&(model_machine){.cpus = 1, .memory_bytes = 4e6}, &spec, (model_pool[]){unbounded(1)});
    assert_true(result.out_of_memory && books->overloaded);
    assert_in_range(books->offered, 1e4, 4e6 / 16);
}

/* ---- Incidents ---- */

static workload_spec with_incident(incident_kind kind, double factor) {
    workload_spec spec = even(500, 15000, constant(MS));
    spec.warmup_ns = SECOND;
    spec.callers.timeout_ns = 100 * MS;
    spec.incident = (incident_spec){kind, factor, 5 * SECOND, 2 * SECOND};
    return spec;
}

/* At half load, a second of backlog takes two to drain, the last 200 ms of them within the
 * time-out.
 */
static void a_backlog_drains_after_an_incident_as_a_fluid_would(void **state) {
    (void)state;
    static const struct {
        incident_kind kind;
        double factor, backlog_ns, requests;
    } cases[] = {{INCIDENT_PAUSE, 0, SECOND, 15000},
                 {INCIDENT_SLOW, 4, SECOND / 2, 15000},
                 {INCIDENT_SURGE, 5, 3 * SECOND, 19000}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        workload_spec spec = with_incident(cases[i].kind, cases[i].factor);
        PLAY(spec, unbounded(1));
        assert_float_equal(books->recovery_ns, 2 * cases[i].backlog_ns - 200 * MS, 60 * MS);
        assert_int_equal(books->callers.requests, cases[i].requests);
        const timeline_point *last = &books->timeline.points[books->timeline.count - 1];
        assert_int_equal(last->unanswered, books->callers.unanswered);
        assert_within(0.02, (double)(last->answered + last->unanswered), cases[i].requests);
    }
}

static void a_pause_stops_work_and_sleep_alike(void **state) {
    (void)state;
    const task_spec tasks[] = {TASK_OF(.cpu.ns = 600 * MS), TASK_OF(.block.ns = 600 * MS)};
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        workload_spec spec = even(1, 3, constant(0));
        spec.task = tasks[i];
        spec.incident = (incident_spec){INCIDENT_PAUSE, 0, 1200 * MS, 300 * MS};
        PLAY(spec, unbounded(5));
        assert_within(1e-6, (double)result.latency.max, 900 * MS);
        assert_within(1e-6, histogram_mean(&result.latency), 700 * MS);
    }
    workload_spec spec = even(1, 3, constant(0));
    spec.incident = (incident_spec){INCIDENT_PAUSE, 0, 900 * MS, 300 * MS};
    PLAY(spec, unbounded(5));
    assert_int_equal(result.latency.max, 200 * MS);
}

static void retries_keep_a_long_queue_down_but_not_a_short_or_expiring_one(void **state) {
    (void)state;
    workload_spec spec = with_incident(INCIDENT_SLOW, 4);
    spec.arrival.kind = ARRIVAL_POISSON;
    spec.callers.retries = 2;
    PLAY(spec, unbounded(1));
    assert_true(isinf(books->recovery_ns));
    PLAY(spec, fixed(1, 150));
    assert_true(isinf(books->recovery_ns));
    PLAY(spec, fixed(1, 50));
    assert_true(books->recovery_ns < 300 * MS);
    model_pool expiring = unbounded(1);
    expiring.expire_ns = 50 * MS;
    PLAY(spec, expiring);
    assert_true(books->recovery_ns < 300 * MS);
}

static void failures_that_were_there_before_seldom_delay_recovery(void **state) {
    (void)state;
    static const double timeouts_ns[] = {10 * MS, 20 * MS, 40 * MS};
    unsigned at_once = 0;
    for (unsigned seed = 0; seed < 30; seed++) {
        workload_spec spec = with_incident(INCIDENT_SLOW, 1.05);
        spec.arrival = (arrival_spec){.rate_per_s = 700};
        spec.task = TASK_OF(.block = exponential(4 * MS));
        spec.callers.timeout_ns = (int64_t)timeouts_ns[seed % 3];
        spec.seed = seed;
        PLAY(spec, unbounded(4));
        assert_true(isfinite(books->recovery_ns));
        at_once += books->recovery_ns == 0;
    }
    assert_in_range(at_once, 25, 30);
}

/* The usual lengths, for services that refuse about a twentieth of their requests. */
static void a_harmless_incident_is_not_blamed_for_bursts_of_failures(void **state) {
    (void)state;
    static const struct {
        unsigned threads;
        double rate, task_ns;
    } services[] = {{1, 23.5, 40 * MS}, {3, 41, 70 * MS}, {6, 29, 200 * MS}};
    unsigned never = 0, at_once = 0;
    for (unsigned seed = 0; seed < 300; seed++) {
        workload_spec spec = even(1, 23, exponential(services[seed % 3].task_ns));
        spec.arrival = (arrival_spec){.rate_per_s = services[seed % 3].rate};
        spec.warmup_ns = SECOND;
        spec.incident = (incident_spec){INCIDENT_SLOW, 1.01, 2 * SECOND, 3 * SECOND};
        spec.seed = seed;
        PLAY(spec, fixed(services[seed % 3].threads, 9));
        never += isinf(books->recovery_ns) ? 1 : 0;
        at_once += books->recovery_ns == 0;
    }
    assert_int_equal(never, 0);
    assert_in_range(at_once, 270, 300);
}

/* Low rates, long tails and bursts, whose failures come in runs. A surge of a half is too much to
 * pass for chance, but the threads that it needs are there, so it leaves nothing behind. */
static void bursty_services_recover_from_what_did_them_no_harm(void **state) {
    (void)state;
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    unsigned failing = 0;
    for (unsigned seed = 0; seed < 2000; seed++) {
        unsigned threads = g_rand_int_range(dice, 1, 7);
        double rate = g_rand_double_range(dice, 5, 40), busy = seed % 2 ? 0.75 : 0.4;
        distribution block = {DISTRIBUTION_LOGNORMAL, busy * threads / rate * SECOND, .shape = 1};
        workload_spec spec = even(1, 23, block);
        spec.arrival = (arrival_spec){seed % 3 ? ARRIVAL_POISSON : ARRIVAL_BURSTS, rate,
                                      .burst_ns = 2 * SECOND, .period_ns = 4 * SECOND};
        spec.warmup_ns = SECOND;
        spec.callers.timeout_ns = seed % 5 ? 0 : (int64_t)(20 * block.ns);
        spec.incident = (incident_spec){INCIDENT_SLOW, 1.01, 2 * SECOND, 3 * SECOND};
        if (seed % 2 == 0)
            spec.incident = (incident_spec){INCIDENT_SURGE, 1.5, 2 * SECOND, SECOND};
        spec.seed = seed;
        PLAY(spec, fixed(threads, g_rand_int_range(dice, 0, 20)));
        assert_true(isfinite(books->recovery_ns));
        failing += books->failed_share > 0.01;
    }
    assert_true(failing > 500);
}

/* Ten threads carry 1,000 a second, which a ramp passes long after the incident. */
static void a_service_that_catches_up_and_then_collapses_has_not_recovered(void **state) {
    (void)state;
    workload_spec spec = with_incident(INCIDENT_SLOW, 1.01);
    spec.task = TASK_OF(.block = constant(10 * MS));
    spec.arrival = (arrival_spec){ARRIVAL_RAMP, 100, .final_rate_per_s = 1700};
    spec.callers.retries = 2;
    PLAY(spec, unbounded(10));
    assert_true(books->failed_share < 0.8 && isinf(books->recovery_ns));
}

static const workload_timeline no_samples;

/* Requests fail by chance, `usual` of them until `from` of the way from the incident to the end. */
static double recovery_if_failing(double usual, double from, double lasting, unsigned seed) {
    workload_spec spec = with_incident(INCIDENT_SLOW, 4);
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    recovery_tally tally = {0};
    int64_t end_ns = workload_end_ns(&spec), over_ns = incident_end_ns(&spec);
    double worse_ns = (double)over_ns + from * (double)(end_ns - over_ns);
    for (int64_t due_ns = spec.warmup_ns; due_ns < end_ns; due_ns += 10 * MS) {
        unsigned group = recovery_group_of(&spec, due_ns);
        tally.requests[group]++;
        tally.unanswered[group] +=
            g_rand_double(chance) < ((double)due_ns < worse_ns ? usual : lasting);
    }
    return recovery_ns(&spec, false, &tally, &no_samples);
}

static void a_lasting_loss_or_a_relapse_is_no_recovery(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < 100; seed++) {
        assert_true(isinf(recovery_if_failing(0, 0, 0.12, seed)));
        assert_true(isinf(recovery_if_failing(0.05, 0, 0.25, seed)));
        assert_true(isinf(recovery_if_failing(0.4, 0, 0.7, seed)));
        assert_true(isinf(recovery_if_failing(0.02, 0.85, 1, seed)));
        assert_true(isfinite(recovery_if_failing(0.1, 0, 0.1, seed)));
    }
}

/* As under discard-oldest, where a storm can go on failing a quarter of the requests in waves. */
static void lasting_waves_of_failures_after_a_clean_start_are_no_recovery(void **state) {
    (void)state;
    workload_spec spec = with_incident(INCIDENT_SLOW, 4);
    for (unsigned seed = 0; seed < 100; seed++) {
        g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
        recovery_tally tally = {0};
        for (unsigned i = 0; i < RECOVERY_GROUPS_BEFORE; i++)
            tally.requests[i] = 320 / RECOVERY_GROUPS_BEFORE;
        for (unsigned i = 1; i <= RECOVERY_GROUPS_AFTER; i++) {
            tally.requests[RECOVERY_GROUPS_BEFORE + i] = 100;
            tally.unanswered[RECOVERY_GROUPS_BEFORE + i] = g_rand_int_range(chance, 0, 51);
        }
        assert_true(isinf(recovery_ns(&spec, false, &tally, &no_samples)));
    }
}

/* Its queue stays full, while the share that fails swings between none and all. */
static void a_storm_under_discard_oldest_is_no_recovery(void **state) {
    (void)state;
    workload_spec spec = poisson(600, 2400, constant(0));
    spec.task = TASK_OF(.block = {DISTRIBUTION_LOGNORMAL, 10 * MS, .shape = 0.5});
    spec.warmup_ns = 100 * MS;
    spec.callers = (caller_spec){.timeout_ns = 200 * MS, .retries = 2};
    spec.incident = (incident_spec){INCIDENT_SLOW, 4, 500 * MS, 600 * MS};
    model_pool pool = fixed(8, 264);
    pool.reject = REJECT_DISCARD_OLDEST;
    unsigned never = 0;
    for (spec.seed = 0; spec.seed < 200; spec.seed++) {
        PLAY(spec, pool);
        assert_true(books->recovery_ns > 2 * SECOND);
        never += isinf(books->recovery_ns) ? 1 : 0;
    }
    assert_int_equal(never, 200);
}

static void the_usual_run_is_long_enough_to_show_a_slow_recovery(void **state) {
    (void)state;
    workload_spec spec = with_incident(INCIDENT_PAUSE, 0);
    spec.arrival.rate_per_s = 900;
    double after_ns = run_length_after_incident(&spec, &(workload_supply){.threads = 1}, SECOND);
    spec.duration_ns = spec.incident.at_ns + spec.incident.for_ns + (int64_t)after_ns;
    PLAY(spec, unbounded(1));
    assert_within(0.02, books->recovery_ns, 17 * SECOND);
}

/* ---- Deadlock ---- */

static void a_pool_deadlocks_once_all_its_threads_call_it(void **state) {
    (void)state;
    workload_spec spec = even(1000, 1e6, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(3.5 * MS)), 1, 1);
    add_class(&spec, 0, 0, constant(0.1 * MS));
    PLAY(spec, unbounded(3));
    assert_int_equal(books->deadlock.length, 1);
    assert_true(books->offered < 20);

    spec.duration_ns = SECOND;
    model_pool growing = {.core = 3, .max = 100, .capacity = 2, .keep_alive_ns = 60 * SECOND};
    const model_pool escapes[] = {unbounded(5), fixed(3, 0), growing};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++) {
        PLAY(spec, escapes[i]);
        assert_int_equal(books->deadlock.length, 0);
    }
    growing.capacity = 10000;
    spec.callers.timeout_ns = 10 * MS;
    PLAY(spec, growing);
    assert_int_equal(books->deadlock.length, 1);
}

/* The only thread is stuck from 3 ms, and the queue is full after `capacity` arrivals. */
static void a_pool_that_could_grow_or_discard_is_given_one_second(void **state) {
    (void)state;
    workload_spec spec = even(100, 1e6, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(3 * MS)), 1, 1);
    add_class(&spec, 0, 0, constant(0));
    model_pool growing = {.core = 1, .max = 1000, .capacity = 150, .keep_alive_ns = 60 * SECOND};
    model_pool discarding = fixed(1, 150);
    discarding.reject = REJECT_DISCARD_OLDEST;
    const model_pool late[] = {growing, discarding};
    arrival first = {0};
    arrival_stream stream = arrival_stream_of(&spec);
    assert_true(arrival_stream_next(&stream, &first));
    for (size_t i = 0; i < G_N_ELEMENTS(late); i++) {
        PLAY(spec, late[i]);
        assert_int_equal(books->deadlock.length, 1);
        assert_int_equal(books->deadlock.since_ns, first.due_ns + 3 * MS);
        assert_int_equal(books->offered, 101);
    }
    growing.capacity = 50;
    spec.duration_ns = 10 * SECOND;
    PLAY(spec, growing);
    assert_int_equal(books->deadlock.length, 0);
}

static void a_deadlock_names_its_cycle_and_not_those_who_wait_for_it(void **state) {
    (void)state;
    workload_spec spec = poisson(1000, 1e5, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(0)), 1, 1);
    task_add_call(add_class(&spec, 0, 1, constant(0)), 2, 1);
    task_add_call(add_class(&spec, 0, 2, constant(MS)), 3, 1);
    add_class(&spec, 0, 1, constant(0));
    PLAY(spec, unbounded(4), unbounded(2), unbounded(2));
    assert_int_equal(books->deadlock.length, 2);
    assert_int_equal(books->deadlock.pools[0], 1);
    assert_int_equal(books->deadlock.pools[1], 2);
}

/* ---- Any scenario ---- */

#define BELOW(n) ((unsigned)g_rand_int_range(dice, 0, (int)(n)))

static distribution some_time(GRand *dice) {
    return BELOW(2) ? exponential(BELOW(5) * MS) : constant(BELOW(3) * MS);
}

static workload_spec some_scenario(GRand *dice, unsigned pools) {
    workload_spec spec = poisson(100 + BELOW(900), 300, constant(0));
    spec.seed = g_rand_int(dice);
    spec.warmup_ns = BELOW(50) * (int64_t)MS;
    spec.priorities = BELOW(3);
    if (BELOW(3) == 0) {
        spec.load = LOAD_CLIENTS;
        spec.clients = 1 + BELOW(20);
        spec.think = exponential(5 * MS);
    }
    spec.callers = (caller_spec){BELOW(3) * (int64_t)(8 * MS), BELOW(4), some_time(dice)};
    spec.incident = (incident_spec){BELOW(4), 3, 50 * MS, 100 * MS};
    if (spec.load == LOAD_CLIENTS && spec.incident.kind == INCIDENT_SURGE)
        spec.incident.kind = INCIDENT_NONE;
    spec.resource_count = 2;
    spec.resources[0] = spec.resources[1] = (resource_spec){"resource", 1 + BELOW(4)};
    unsigned count = 1 + BELOW(5), arriving = 1 + BELOW(count);
    for (unsigned i = 0; i < count; i++) {
        task_spec *task =
            add_class(&spec, i < arriving ? 1.0 / arriving : 0, BELOW(pools), some_time(dice));
        for (unsigned steps = BELOW(3); steps > 0; steps--) {
            if (i + 1 < count && BELOW(2))
                task_add_call(task, i + 1 + BELOW(count - i - 1), 1 + BELOW(3));
            else if (BELOW(2))
                task_add_hold(task, BELOW(2), some_time(dice));
            else
                task_add_step(task, BELOW(2) ? STEP_COMPUTE : STEP_LOCK, some_time(dice));
        }
    }
    return spec;
}

static model_pool some_pool(GRand *dice) {
    static const size_t capacities[] = {0, 1, 10, WORKLOAD_UNBOUNDED};
    model_pool pool = {.core = BELOW(8), .capacity = capacities[BELOW(4)]};
    pool.max = pool.core + 1 + BELOW(8);
    pool.queue = BELOW(4) ? QUEUE_LINKED : QUEUE_PRIORITY;
    pool.keep_alive_ns = BELOW(20) * (int64_t)MS;
    pool.expire_ns = BELOW(3) ? 0 : 5 * MS;
    pool.reject = BELOW(4);
    pool.threads_first = BELOW(2);
    return pool;
}

static void assert_every_request_ended_once(const workload_spec *spec) {
    const request_counts *callers = &books->callers;
    uint64_t answered = callers->requests - callers->unanswered;
    assert_int_equal(result.latency.count, answered);
    assert_in_range(books->offered, answered + callers->unanswered * (spec->callers.retries + 1),
                    callers->requests * (spec->callers.retries + 1));
    if (spec->callers.timeout_ns == 0) {
        assert_int_equal(answered, books->completed - books->failed);
        for (unsigned i = 0; i < spec->class_count; i++)
            assert_int_equal(books->classes[i].tasks.cut_short, 0);
    }
    if (spec->load != LOAD_RATE)
        return;
    uint64_t due = 0;
    arrival_stream stream = arrival_stream_of(spec);
    for (arrival next; arrival_stream_next(&stream, &next);)
        due += next.due_ns >= spec->warmup_ns;
    assert_int_equal(callers->requests, due);
}

static void the_books_balance_in_random_scenarios(void **state) {
    (void)state;
    enum { SCENARIOS = 1000, POOLS = 3 };
    g_autoptr(GRand) dice = g_rand_new_with_seed(15);
    unsigned deadlocks = 0;
    for (unsigned i = 0; i < SCENARIOS; i++) {
        model_pool pools[POOLS];
        for (unsigned j = 0; j < POOLS; j++)
            pools[j] = some_pool(dice);
        workload_spec spec = some_scenario(dice, POOLS);
        model_machine host = {.cpus = 1 + BELOW(4)};
        host.quota_cpus = BELOW(4) ? 0 : 0.7;
        if (BELOW(2))
            host.costs = (model_costs){50e3, 10e3, 60e3, 20e3, 3e3, 200, .overtaken_share = 0.2};
        play_on(&host, &spec, pools);
        if (books->deadlock.length > 0)
            deadlocks++;
        else
            assert_every_request_ended_once(&spec);
        for (unsigned j = 0; j < workload_pool_count(&spec); j++)
            assert_true(result.pools[j].usage.utilisation <= 1.0001);
    }
    assert_in_range(deadlocks, 1, SCENARIOS / 2);
}

static void assert_refused(const workload_spec *spec, const char *words) {
    g_autoptr(GError) error = NULL;
    assert_false(workload_check(spec, &error));
    assert_non_null(strstr(error->message, words));
}

static void calls_that_cannot_end_or_pass_a_limit_are_refused(void **state) {
    (void)state;
    workload_spec spec = poisson(1, 1, constant(0));
    task_add_call(add_class(&spec, 1, 0, constant(0)), 1, 64);
    task_spec *last = add_class(&spec, 0, 0, constant(0));
    task_add_call(last, 0, 1);
    assert_refused(&spec, "calls itself");
    last->step_count = 0;
    task_add_call(last, 2, 64);
    add_class(&spec, 0, 0, constant(0));
    assert_refused(&spec, "4096 tasks");

    spec = poisson(1, 1, constant(0));
    for (unsigned i = 0; i <= WORKLOAD_MAX_CALL_DEPTH; i++)
        task_add_call(add_class(&spec, i == 0, 0, constant(0)), i + 1, 1);
    add_class(&spec, 0, 0, constant(0));
    assert_refused(&spec, "4 deep");
    classes[0].share = 0.9;
    assert_refused(&spec, "add up to 90%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pools_in_tandem_add_up_their_mmc_times),
        cmocka_unit_test(classes_wait_as_pollaczek_khinchine_says_of_their_mixture),
        cmocka_unit_test(pools_that_share_a_resource_wait_for_it_as_erlang_c),
        cmocka_unit_test(the_cpus_delay_tasks_as_processor_sharing),
        cmocka_unit_test(a_call_waits_for_its_slowest_task_as_the_demand_says),
        cmocka_unit_test(a_refused_call_fails_its_caller_unless_the_caller_runs_it),
        cmocka_unit_test(time_outs_follow_the_tail_of_the_mmc_response_time),
        cmocka_unit_test(retries_on_a_loss_system_meet_the_erlang_fixed_point),
        cmocka_unit_test(latency_runs_from_the_first_attempt_and_each_draws_afresh),
        cmocka_unit_test(a_client_that_gives_up_asks_again),
        cmocka_unit_test(expiry_loses_the_share_that_fixed_patience_does),
        cmocka_unit_test(a_retry_storm_stops_at_the_limit_on_memory),
        cmocka_unit_test(a_backlog_drains_after_an_incident_as_a_fluid_would),
        cmocka_unit_test(a_pause_stops_work_and_sleep_alike),
        cmocka_unit_test(retries_keep_a_long_queue_down_but_not_a_short_or_expiring_one),
        cmocka_unit_test(failures_that_were_there_before_seldom_delay_recovery),
        cmocka_unit_test(a_harmless_incident_is_not_blamed_for_bursts_of_failures),
        cmocka_unit_test(bursty_services_recover_from_what_did_them_no_harm),
        cmocka_unit_test(a_service_that_catches_up_and_then_collapses_has_not_recovered),
        cmocka_unit_test(a_lasting_loss_or_a_relapse_is_no_recovery),
        cmocka_unit_test(lasting_waves_of_failures_after_a_clean_start_are_no_recovery),
        cmocka_unit_test(a_storm_under_discard_oldest_is_no_recovery),
        cmocka_unit_test(the_usual_run_is_long_enough_to_show_a_slow_recovery),
        cmocka_unit_test(a_pool_deadlocks_once_all_its_threads_call_it),
        cmocka_unit_test(a_pool_that_could_grow_or_discard_is_given_one_second),
        cmocka_unit_test(a_deadlock_names_its_cycle_and_not_those_who_wait_for_it),
        cmocka_unit_test(the_books_balance_in_random_scenarios),
        cmocka_unit_test(calls_that_cannot_end_or_pass_a_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
