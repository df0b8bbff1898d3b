#include "tests/results/samples.h"

#include "results/compare.h"
#include "results/states.h"
#include "results/summary.h"

#include <gsl/gsl_randist.h>

enum { FAST, JDK, TBB, POOLS };
static const double near_ns = 80, far_ns = 420;

/* Far CPUs slow fast 4x, jdk 2x and tbb not at all. So fast is 6x jdk when near and 3x when far. */
static const double far_speeds[POOLS] = {0.25, 0.5, 1};
#define FAST_OVER_JDK sqrt(6 * 3)

typedef struct {
    gsl_rng *random;
    double far_share, speed, noise;
    bool slow_tasks; /* of milliseconds, which the distance leaves alone */
} guest;

static guest guest_new(unsigned seed, double far_share) {
    guest machine = {gsl_rng_alloc(gsl_rng_mt19937), far_share, .speed = 1, .noise = 0.05};
    gsl_rng_set(machine.random, seed + 1);
    return machine;
}

static void guest_clear(guest *machine) {
    gsl_rng_free(machine->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(guest, guest_clear)

static bool is_far_now(guest *machine) {
    return gsl_rng_uniform(machine->random) < machine->far_share;
}

static void measure(guest *machine, dataset *data, unsigned point, bool far) {
    double speed = machine->slow_tasks ? 0.1 : 1e3 * (far ? far_speeds[point % POOLS] : 1);
    trial_record *record = sample_record(point, dataset_trials(data, point)->len,
                                         speed * machine->speed *
                                             gsl_ran_lognormal(machine->random, 0, machine->noise));
    record->values[METRIC_LATENCY_P50] = record->values[METRIC_LATENCY_P99] = NAN;
    record->values[METRIC_CPU_DISTANCE] =
        (far ? far_ns : near_ns) * gsl_ran_lognormal(machine->random, 0, 0.12);
    dataset_add(data, record);
}

static dataset *sweep(guest *machine, unsigned cores) {
    dataset *data = dataset_new(sample_manifest(cores));
    for (unsigned trial = 0; trial < 5 * POOLS * cores; trial++)
        measure(machine, data, trial / 5, is_far_now(machine));
    return data;
}

/* Returns the number of trials that it added. */
static unsigned fill_states(guest *machine, dataset *data, unsigned most_trials) {
    for (unsigned added = 0;; added++) {
        bool far = is_far_now(machine);
        int point = states_next_point(data, far ? far_ns : near_ns, NAN, most_trials);
        if (point < 0)
            return added;
        measure(machine, data, point, far);
    }
}

/* A string for each pool, with 'f' for a trial with the CPUs far. */
static dataset *sweep_as(guest *machine, const char *fast, const char *jdk, const char *tbb) {
    dataset *data = dataset_new(sample_manifest(1));
    const char *trials[POOLS] = {fast, jdk, tbb};
    for (unsigned point = 0; point < POOLS; point++)
        for (const char *state = trials[point]; *state; state++)
            measure(machine, data, point, *state == 'f');
    return data;
}

static pair_estimate fast_over_jdk(const dataset *data) {
    return dataset_compare((dataset_point){data, FAST}, (dataset_point){data, JDK},
                           METRIC_THROUGHPUT, 1);
}

static void a_ratio_does_not_follow_the_luck_of_the_trials(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(1, 0);
    machine.noise = 0;
    g_autoptr(dataset) lucky = sweep_as(&machine, "nnnff", "nnfff", "nnnnn");
    g_autoptr(dataset) unlucky = sweep_as(&machine, "nnfff", "nnnff", "nnnnn");
    assert_near(fast_over_jdk(lucky).ratio.ratio, FAST_OVER_JDK, 1e-9);
    assert_near(fast_over_jdk(unlucky).ratio.ratio, FAST_OVER_JDK, 1e-9);
    pair_estimate pair = fast_over_jdk(lucky);
    assert_near(pair.other.median / pair.base.median, FAST_OVER_JDK, 1e-9);

    g_autoptr(dataset) one_shared = sweep_as(&machine, "fffff", "nnnnf", "nnnnn");
    assert_near(fast_over_jdk(one_shared).ratio.ratio, 3, 1e-9);
    assert_true(ratio_is_clear(fast_over_jdk(one_shared).ratio));
    g_autoptr(dataset) none_shared = sweep_as(&machine, "fffff", "nnnnn", "nnnnn");
    assert_int_equal(fast_over_jdk(none_shared).likeness, PAIR_UNLIKE);
}

static void all_trials_count_if_the_state_is_harmless_or_unknown(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(2, 0);
    g_autoptr(dataset) data = sweep_as(&machine, "nnnff", "nnfff", "nnnnn");
    for (unsigned i = 0; i < 5; i++)
        ((trial_record *)dataset_trials(data, JDK)->pdata[i])->values[METRIC_CPU_DISTANCE] = NAN;
    assert_int_equal(fast_over_jdk(data).likeness, PAIR_ONE_STATE);
    assert_near(fast_over_jdk(data).ratio.ratio, 12, 0.15);

    machine.slow_tasks = true;
    g_autoptr(dataset) slow = sweep_as(&machine, "fffff", "nnnnn", "nnnnn");
    assert_int_equal(fast_over_jdk(slow).likeness, PAIR_INDIFFERENT);
    assert_near(fast_over_jdk(slow).ratio.ratio, 6, 0.15);
    assert_int_equal(fill_states(&machine, slow, 30), 0);
}

static void intervals_cover_the_true_ratio_whatever_the_mix(void **state G_GNUC_UNUSED) {
    enum { RUNS = 300, CORES = 7 };
    int singles = 0, means = 0, close = 0;
    for (unsigned run = 0; run < RUNS; run++) {
        g_auto(guest) machine = guest_new(run, 0.3 + 0.4 * run / RUNS);
        g_autoptr(dataset) data = sweep(&machine, CORES);
        fill_states(&machine, data, 30);
        point_pair pairs[CORES];
        for (unsigned i = 0; i < CORES; i++)
            pairs[i] = (point_pair){POOLS * i + FAST, POOLS * i + JDK};
        ratio_estimate one = fast_over_jdk(data).ratio;
        ratio_estimate mean = dataset_mean_ratio(data, pairs, CORES, METRIC_THROUGHPUT);
        singles += one.low <= FAST_OVER_JDK && FAST_OVER_JDK <= one.high;
        means += mean.low <= FAST_OVER_JDK && FAST_OVER_JDK <= mean.high;
        close += fabs(log(mean.ratio / FAST_OVER_JDK)) < log(1.05);
    }
    print_message("covered, of %d: %d ratios and %d means; %d means within 5%%\n", RUNS, singles,
                  means, close);
    assert_in_range(close, RUNS * 95 / 100, RUNS);
    assert_in_range(singles, RUNS * 92 / 100, RUNS * 99 / 100);
    assert_in_range(means, RUNS * 92 / 100, RUNS * 995 / 1000);
}

static void measuring_again_is_bounded_and_only_where_it_helps(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(3, 0.5);
    machine.noise = 0;
    g_autoptr(dataset) data = sweep_as(&machine, "nnnnf", "nffff", "nnnnf");
    assert_int_equal(states_next_point(data, far_ns, NAN, 30), FAST);
    assert_int_equal(states_next_point(data, near_ns, NAN, 30), JDK);
    assert_int_equal(states_next_point(data, NAN, NAN, 30), FAST);
    assert_int_equal(states_next_point(data, far_ns, NAN, 5), -1);

    /* The far state never comes back. */
    machine.far_share = 0;
    assert_int_equal(fill_states(&machine, data, 10), 1 + 5);
    assert_int_equal(dataset_trials(data, TBB)->len, 5);
    assert_int_equal(states_next_point(data, far_ns, NAN, 10), -1);

    g_autoptr(dataset) lopsided = sweep_as(&machine, "nnnnn", "nnnnn", "nnfff");
    assert_int_equal(fill_states(&machine, lopsided, 30), 8);
    g_autoptr(dataset) steady = sweep(&machine, 30);
    assert_int_equal(states_of_sweep(steady).count, 1);
    assert_int_equal(fill_states(&machine, steady, 30), 0);
}

static void a_sweep_with_far_cpus_asks_for_near_ones(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(5, 0);
    machine.noise = 0;
    g_autoptr(dataset) near = sweep_as(&machine, "nnnnn", "nnnnn", "nnnnn");
    g_autoptr(dataset) far = sweep_as(&machine, "fffff", "nffff", "nffff");
    dataset_point ours = {far, FAST}, theirs = {near, FAST};
    assert_int_equal(states_next_near_point(near, 30), -1);
    assert_int_equal(states_next_near_point(far, 5), -1);
    assert_int_equal(dataset_compare(ours, theirs, METRIC_THROUGHPUT, 1).likeness, PAIR_UNLIKE);

    for (int point; (point = states_next_near_point(far, 30)) >= 0;)
        measure(&machine, far, point, false);
    assert_int_equal(dataset_trials(far, FAST)->len, 7);
    assert_int_equal(dataset_trials(far, JDK)->len, 6);
    assert_int_equal(dataset_trials(far, TBB)->len, 5);
    assert_near(dataset_compare(ours, theirs, METRIC_THROUGHPUT, 1).ratio.ratio, 1, 1e-9);

    machine.slow_tasks = true;
    g_autoptr(dataset) slow = sweep_as(&machine, "fffff", "fffff", "fffff");
    assert_int_equal(states_next_near_point(slow, 30), -1);
}

static void compare_sees_through_the_states(void **state G_GNUC_UNUSED) {
    enum { RUNS = 100 };
    unsigned false_alarms = 0, blamed = 0, seen = 0;
    for (unsigned run = 0; run < RUNS; run++) {
        g_auto(guest) machine = guest_new(run, 0.3);
        g_autoptr(dataset) a = sweep(&machine, 2);
        fill_states(&machine, a, 30);
        machine.far_share = 0.7;
        g_autoptr(dataset) same = sweep(&machine, 2);
        fill_states(&machine, same, 30);
        machine.speed = 0.75;
        g_autoptr(dataset) slower = sweep(&machine, 2);
        fill_states(&machine, slower, 30);

        g_autoptr(comparison) equal = compare_datasets(a, same, 0.1, NULL);
        g_autofree char *text = comparison_text(equal);
        false_alarms += equal->regressions > 0;
        blamed += strstr(text, "the machine changed") != NULL;
        g_autoptr(comparison) worse = compare_datasets(a, slower, 0.1, NULL);
        seen += worse->regressions >= 4;
    }
    print_message("of %d: %u false alarms, %u blamed the machine, %u slowdowns seen\n", RUNS,
                  false_alarms, blamed, seen);
    assert_in_range(false_alarms, 0, 5);
    assert_in_range(blamed, 0, 3);
    assert_in_range(seen, 95, RUNS);
}

static const double own_width = 7, shared_width = 4.5;

/* As sweep_as(), with 's' for near CPUs whose cores are shared. That halves the speed of fast. */
static dataset *sharing_sweep_as(guest *machine, const char *fast, const char *jdk) {
    dataset *data = sweep_as(machine, fast, jdk, jdk);
    for (unsigned point = 0; point < POOLS; point++) {
        const GPtrArray *trials = dataset_trials(data, point);
        for (unsigned i = 0; i < trials->len; i++) {
            double *values = ((trial_record *)trials->pdata[i])->values;
            bool shared = (point == FAST ? fast : jdk)[i] == 's';
            values[METRIC_ISSUE_WIDTH] =
                (shared ? shared_width : own_width) * gsl_ran_lognormal(machine->random, 0, 0.015);
            values[METRIC_THROUGHPUT] /= shared && point == FAST ? 2 : 1;
        }
    }
    return data;
}

static void a_ratio_does_not_follow_how_often_cores_were_shared(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(6, 0);
    machine.noise = 0;
    g_autoptr(dataset) quiet = sharing_sweep_as(&machine, "nnnns", "nnnss");
    g_autoptr(dataset) busy = sharing_sweep_as(&machine, "nssss", "nnsss");
    g_autoptr(dataset) moving = sharing_sweep_as(&machine, "nsssf", "nnsff");
    assert_near(fast_over_jdk(quiet).ratio.ratio, sqrt(6 * 3), 1e-9);
    assert_near(fast_over_jdk(busy).ratio.ratio, sqrt(6 * 3), 1e-9);
    assert_near(fast_over_jdk(moving).ratio.ratio, cbrt(6 * 3 * 3), 1e-9);
    g_autoptr(comparison) same = compare_datasets(quiet, busy, 0.1, NULL);
    assert_int_equal(same->regressions, 0);

    assert_int_equal(states_next_point(busy, near_ns, own_width, 30), FAST);
    g_autoptr(GPtrArray) warnings = summary_warnings(moving);
    assert_contains((char *)warnings->pdata[0], "3 states");
    assert_contains((char *)warnings->pdata[0], "with their cores shared in 5 trials and ");

    g_autoptr(dataset) far_shares = sharing_sweep_as(&machine, "nnnnf", "nnnnn");
    ((trial_record *)dataset_trials(far_shares, FAST)->pdata[4])->values[METRIC_ISSUE_WIDTH] =
        shared_width;
    cpu_states met = states_of_sweep(far_shares);
    assert_int_equal(met.count, 2);
    assert_true(!met.at[0].shares_cores && met.at[1].shares_cores);
}

static void compare_blames_a_busy_host_only_for_what_it_could_do(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(8, 0);
    machine.noise = 0.02;
    g_autoptr(dataset) quiet = sharing_sweep_as(&machine, "nnnnn", "nnnnn");
    g_autoptr(dataset) busy = sharing_sweep_as(&machine, "sssss", "nnnnn");
    machine.speed = 0.7;
    g_autoptr(dataset) worse = sharing_sweep_as(&machine, "sssss", "nnnnn");
    g_autoptr(comparison) excused = compare_datasets(quiet, busy, 0.1, NULL);
    g_autofree char *text = comparison_text(excused);
    assert_int_equal(excused->regressions, 0);
    assert_contains(text, "the machine changed");
    g_autoptr(comparison) blamed = compare_datasets(quiet, worse, 0.1, NULL);
    assert_int_equal(blamed->regressions, POOLS);
}

/* Older records have no width, and another model of CPU has its own. */
static void distance_alone_serves_where_widths_do_not_compare(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(7, 0);
    machine.noise = 0;
    g_autoptr(dataset) older = sweep_as(&machine, "nnnnf", "nnnnn", "nnnnn");
    g_autoptr(dataset) wide = sharing_sweep_as(&machine, "nnnnn", "nnnnn");
    g_autoptr(dataset) narrow = sharing_sweep_as(&machine, "sssss", "sssss");
    const dataset *bases[] = {older, wide};
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        pair_estimate pair = dataset_compare((dataset_point){narrow, FAST},
                                             (dataset_point){bases[i], FAST}, METRIC_THROUGHPUT, 1);
        assert_int_not_equal(pair.likeness, PAIR_UNLIKE);
        assert_near(pair.ratio.ratio, 0.5, 1e-9);
    }
}

static void a_sweep_says_which_states_it_met(void **state G_GNUC_UNUSED) {
    g_auto(guest) machine = guest_new(4, 0);
    machine.noise = 0;
    g_autoptr(dataset) data = sweep_as(&machine, "nnnff", "nnnnn", "nnfff");
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    assert_int_equal(warnings->len, 2);
    assert_contains((char *)warnings->pdata[0], "2 states");
    assert_contains((char *)warnings->pdata[0], " ns in 10 trials and ");
    assert_contains((char *)warnings->pdata[0], "at 2 of 3 points");
    assert_contains((char *)warnings->pdata[1],
                    "too few trials at 1 of 3 points, such as pool=jdk");

    g_autoptr(dataset) steady = sweep(&machine, 1);
    g_autoptr(GPtrArray) none = summary_warnings(steady);
    assert_int_equal(none->len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ratio_does_not_follow_the_luck_of_the_trials),
        cmocka_unit_test(all_trials_count_if_the_state_is_harmless_or_unknown),
        cmocka_unit_test(intervals_cover_the_true_ratio_whatever_the_mix),
        cmocka_unit_test(measuring_again_is_bounded_and_only_where_it_helps),
        cmocka_unit_test(a_sweep_with_far_cpus_asks_for_near_ones),
        cmocka_unit_test(compare_sees_through_the_states),
        cmocka_unit_test(a_ratio_does_not_follow_how_often_cores_were_shared),
        cmocka_unit_test(compare_blames_a_busy_host_only_for_what_it_could_do),
        cmocka_unit_test(distance_alone_serves_where_widths_do_not_compare),
        cmocka_unit_test(a_sweep_says_which_states_it_met),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
