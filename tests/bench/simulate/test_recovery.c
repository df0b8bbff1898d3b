/* Incidents in the model, and whether a service is judged to have recovered. */
#include "tests/bench/simulate/stage.h"

#include "workloads/model/incident.h"
#include "workloads/model/run_length.h"

#include <math.h>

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

int main(void) {
    const struct CMUnitTest tests[] = {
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
