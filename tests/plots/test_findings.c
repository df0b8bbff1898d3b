/* Findings against made-up sweeps whose effects are known. */
#include "tests/results/samples.h"

#include "plots/chart/chart.h"
#include "plots/plots.h"
#include "plots/specs.h"

#include <gsl/gsl_randist.h>

typedef struct {
    const sweep_manifest *manifest;
    unsigned point;
} place;

static bool has(place at, const char *setting, const char *value) {
    return g_strcmp0(manifest_named_value(at.manifest, at.point, setting).text, value) == 0;
}

/* Every combination of "sync=mutex,lock-free core=1,2". */
static sweep_manifest *product_of(const char *text) {
    sweep_manifest *manifest = manifest_new();
    g_auto(GStrv) settings = g_strsplit(text, " ", -1);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    unsigned points = 1;
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) halves = g_strsplit(*setting, "=", 2);
        manifest_add_setting(manifest, halves[0], NULL, NULL, false);
        g_ptr_array_add(lists, g_strsplit(halves[1], ",", -1));
        points *= g_strv_length(lists->pdata[lists->len - 1]);
    }
    for (unsigned point = 0; point < points; point++) {
        setting_value values[8];
        for (unsigned i = lists->len, rest = point; i-- > 0;) {
            char **list = lists->pdata[i];
            const char *value = list[rest % g_strv_length(list)];
            rest /= g_strv_length(list);
            values[i] = (setting_value){
                value, g_ascii_isdigit(*value) ? g_ascii_strtod(value, NULL) : NAN, false};
        }
        manifest_add_point(manifest, values);
    }
    return manifest;
}

typedef void truth(place at, trial_record *record);

static dataset *measure(sweep_manifest *manifest, truth *fill, unsigned repeats, double noise,
                        unsigned seed) {
    dataset *data = dataset_new(manifest);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed + 1);
    for (unsigned point = 0; point < manifest->points->len; point++) {
        for (unsigned repeat = 0; repeat < repeats; repeat++) {
            trial_record *record = record_new();
            record->point = point;
            record->repeat = repeat;
            fill((place){manifest, point}, record);
            for (metric_id metric = 0; metric < METRIC_COUNT; metric++)
                if (!isnan(record->values[metric])) /* so that a new metric changes no draw */
                    record->values[metric] *= gsl_ran_lognormal(random, 0, noise);
            dataset_add(data, record);
        }
    }
    gsl_rng_free(random);
    return data;
}

static char *lines_of(GPtrArray *lines) {
    GString *all = g_string_new(NULL);
    for (unsigned i = 0; i < lines->len; i++)
        g_string_append_printf(all, "%s\n", (char *)lines->pdata[i]);
    return g_string_free(all, FALSE);
}

static char *answer_of(const dataset *data) {
    g_autoptr(sweep_findings) findings = plots_findings(data);
    return lines_of(findings->answer);
}

static char *exact_answer(const char *settings, truth *fill) {
    g_autoptr(dataset) data = measure(product_of(settings), fill, 5, 0, 0);
    return answer_of(data);
}

#define FLOODS "sync=mutex,lock-free counts=cas,locked capacity=16,1024 core=1,2,4"

static void ten_times_in_one_corner(place at, trial_record *record) {
    bool corner =
        has(at, "sync", "lock-free") && has(at, "counts", "cas") && has(at, "capacity", "1024");
    record->values[METRIC_THROUGHPUT] = (corner ? 10 : 1) * (has(at, "core", "4") ? 3e6 : 1e6);
}

static void an_effect_is_told_with_its_conditions(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = measure(product_of(FLOODS), ten_times_in_one_corner, 5, 0, 0);
    g_autoptr(sweep_findings) findings = plots_findings(data);
    assert_string_equal(findings->question, "Which does better: lock-free queues or mutex queues?");
    assert_string_equal(findings->answer->pdata[0],
                        "Lock-free queues ran tasks 10.0 times as fast as mutex queues (9.96 to "
                        "10.0, over 3 configurations), but only with CAS counts and a queue of "
                        "1024. Elsewhere, there was no clear difference.");
    assert_string_equal(findings->brief->pdata[0],
                        "Lock-free queues ran tasks 10.0 times as fast as mutex queues, but only "
                        "with CAS counts and a queue of 1024.");
    assert_contains((char *)findings->others->pdata[0], "CAS counts ran tasks 10.0 times");
}

static void three_times_everywhere(place at, trial_record *record) {
    record->values[METRIC_THROUGHPUT] = has(at, "sync", "lock-free") ? 3e6 : 1e6;
}

static void no_effect(place at G_GNUC_UNUSED, trial_record *record) {
    record->values[METRIC_THROUGHPUT] = 1e6;
}

static unsigned answers_with(truth *fill, const char *words) {
    unsigned count = 0;
    for (unsigned seed = 0; seed < 100; seed++) {
        g_autoptr(dataset) data = measure(product_of(FLOODS), fill, 5, 0.15, seed);
        g_autofree char *answer = answer_of(data);
        count += strstr(answer, words) != NULL;
    }
    return count;
}

static void noise_neither_hides_conditions_nor_makes_them(void **state G_GNUC_UNUSED) {
    assert_in_range(
        answers_with(ten_times_in_one_corner, "only with CAS counts and a queue of 1024.") +
            answers_with(ten_times_in_one_corner, "With CAS counts and a queue of 1024, lock-free"),
        95, 100);
    assert_in_range(answers_with(three_times_everywhere, "over 12 configurations"), 90, 100);
    assert_in_range(answers_with(no_effect, "made no clear difference"), 90, 100);
}

static void opposite_ways(place at, trial_record *record) {
    bool helps = has(at, "counts", "cas") == has(at, "capacity", "16");
    record->values[METRIC_THROUGHPUT] = has(at, "sync", "mutex") ? 1e6 : helps ? 4e6 : 0.25e6;
}

static void effects_that_cancel_are_not_called_none(void **state G_GNUC_UNUSED) {
    g_autofree char *answer = exact_answer(FLOODS, opposite_ways);
    assert_contains(answer, "a queue of 16, the ratio was 4.00");
    assert_contains(answer, "0.25 times");
    assert_null(strstr(answer, "no clear difference"));
    g_autoptr(dataset) data = measure(product_of(FLOODS), opposite_ways, 5, 0, 0);
    g_autoptr(sweep_findings) findings = plots_findings(data);
    assert_contains((char *)findings->brief->pdata[0], "a queue of 16, the ratio was 4.00");
    assert_contains((char *)findings->brief->pdata[0], "0.25 times");
}

/* Only one size has a latency. */
static void one_p99(place at, trial_record *record) {
    record->values[METRIC_THROUGHPUT] = 2000;
    if (has(at, "core", "2"))
        record->values[METRIC_LATENCY_P99] = has(at, "sync", "mutex") ? 2e6 : 1e6;
}

static void a_sentence_counts_only_what_has_its_metric(void **state G_GNUC_UNUSED) {
    g_autofree char *answer = exact_answer("sync=mutex,lock-free core=1,2,4 rate=2000/s", one_p99);
    assert_string_equal(answer, "With 2 core threads, lock-free queues gave 0.50 times the p99 "
                                "latency of mutex queues (0.50 to 0.50).\n");
}

static void faster_with_the_same_p99(place at, trial_record *record) {
    three_times_everywhere(at, record);
    record->values[METRIC_LATENCY_P99] = 1e6;
}

static void the_drawn_metric_is_answered_when_only_another_moves(void **state G_GNUC_UNUSED) {
    sweep_manifest *manifest = product_of("sync=mutex,lock-free core=1,2");
    g_ptr_array_add(manifest->figures, g_strdup("ratio y=p99 series=sync against=mutex"));
    g_autoptr(dataset) data = measure(manifest, faster_with_the_same_p99, 5, 0, 0);
    g_autofree char *answer = answer_of(data);
    assert_contains(answer, "3.00 times as fast");
    assert_contains(answer, "made no clear difference to p99 latency,");
}

static void a_suite(place at, trial_record *record) {
    double gain = has(at, "case", "a") ? 32 : has(at, "case", "b") ? 0.5 : 2;
    bool gains = has(at, "sync", "lock-free") && !has(at, "case", "paced");
    record->values[METRIC_THROUGHPUT] = gains ? 1e6 * gain : 1e6;
}

static void a_suites_mean_is_its_figures_and_leaves_out_a_fixed_rate(void **state G_GNUC_UNUSED) {
    sweep_manifest *manifest = product_of("case=a,b,c,d,e,paced sync=mutex,lock-free rate=x");
    manifest_setting *rate = manifest_setting_at(manifest, 2);
    rate->derived = true;
    unsigned none = setting_add_level(rate, (setting_value){NULL, NAN, false});
    for (unsigned point = 0; point < 10; point++)
        manifest_point_at(manifest, point)->levels[2] = none;
    g_autoptr(dataset) data = measure(manifest, a_suite, 5, 0, 0);
    g_autofree char *answer = answer_of(data);
    assert_contains(answer, "2.64 times as fast"); /* the fifth root of 128 */
    assert_contains(answer, "over 5 cases). By case, the ratio ranged from 0.50 (b) to 32.0 (a).");

    g_autoptr(figure_spec) spec = figure_parse(manifest, "ratio y=throughput", NULL);
    g_autoptr(chart) figure = chart_new(data, spec);
    const GArray *marks = ((chart_panel *)figure->panels->pdata[0])->marks;
    assert_string_equal(g_array_index(marks, chart_mark, marks->len - 1).label.text, "2.64x");
}

static void a_figure_takes_no_mean_across_a_condition(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = measure(product_of(FLOODS), ten_times_in_one_corner, 5, 0, 0);
    g_autoptr(figure_spec) spec = figure_parse(data->manifest, "ratio y=throughput", NULL);
    g_autoptr(chart) figure = chart_new(data, spec);
    const GArray *marks = ((chart_panel *)figure->panels->pdata[0])->marks;
    assert_true(marks->len > 12);
    for (unsigned i = 0; i < marks->len; i++) {
        double ratio = g_array_index(marks, chart_mark, i).value;
        assert_true(fabs(ratio - 1) < 1e-9 || fabs(ratio - 10) < 1e-9);
    }
}

static void only_the_median_moves(place at, trial_record *record) {
    record->overloaded = has(at, "rate", "6000/s");
    record->values[METRIC_THROUGHPUT] = 1500;
    record->values[METRIC_LOST_SHARE] = record->overloaded ? 0.75 : 0;
    record->values[METRIC_LATENCY_P99] = 30e6;
    record->values[METRIC_LATENCY_P50] =
        record->overloaded && has(at, "reject", "discard-oldest") ? 5e6 : 20e6;
}

static void a_difference_in_the_median_alone_is_found(void **state G_GNUC_UNUSED) {
    g_autofree char *answer =
        exact_answer("reject=abort,discard-oldest rate=1500/s,6000/s", only_the_median_moves);
    assert_contains(answer,
                    "0.25 times the p50 latency of a pool that refuses new tasks (abort; 0.25 to "
                    "0.25, under overload), but only with a load of 6000/s.");
    assert_contains(answer, "overloaded in 2 of 4 configurations, all with a load of 6000/s. It "
                            "lost up to 75% of its tasks.");
}

static void one_trial_proves_nothing(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data = measure(product_of(FLOODS), three_times_everywhere, 1, 0, 0);
    g_autofree char *answer = answer_of(data);
    assert_contains(answer,
                    "3.00 times as fast as mutex queues (too few comparable trials to be sure");
}

static void a_larger_pool_doubles(place at, trial_record *record) {
    record->values[METRIC_THROUGHPUT] =
        has(at, "pools.web.max", "8") && has(at, "colour", "red") ? 2e3 : 1e3;
}

static void dotted_and_unknown_settings_have_words(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data =
        measure(product_of("colour=blue,red pools.web.max=4,8"), a_larger_pool_doubles, 5, 0, 0);
    data->manifest->title = g_strdup("Is red faster?");
    g_autoptr(sweep_findings) findings = plots_findings(data);
    assert_string_equal(findings->question, "Is red faster?");
    assert_contains((char *)findings->answer->pdata[0],
                    "Colour red ran tasks 2.00 times as fast as colour blue");
    assert_contains((char *)findings->answer->pdata[0],
                    "but only with a limit of 8 threads in the web pool");
}

static void least_latency_in_the_middle(place at, trial_record *record) {
    const char *best = has(at, "capacity", "64") ? "8" : "4";
    record->values[METRIC_LATENCY_P99] = has(at, "core", best) ? 10e6 : 30e6;
    record->values[METRIC_LATENCY_P50] = record->values[METRIC_LATENCY_P99] / 2;
}

static void least_throughput_in_the_middle(place at, trial_record *record) {
    record->values[METRIC_THROUGHPUT] = has(at, "core", "2") ? 100 : 400;
}

static void a_turn_in_the_middle_of_an_axis_is_told(void **state G_GNUC_UNUSED) {
    g_autofree char *best = exact_answer("core=16,1,4,8", least_latency_in_the_middle);
    assert_contains(best, "The p99 latency was lowest in the middle of the range: 10.0 ms with 4 "
                          "core threads, against 30.0 ms with 1 core thread and 30.0 ms with 16");
    assert_null(strstr(best, "p50 latency was lowest"));
    g_autofree char *two = exact_answer("core=1,4,8,16 capacity=8,64", least_latency_in_the_middle);
    assert_contains(two, "With a queue of 8, the p99 latency was lowest");
    assert_contains(two, "With a queue of 64, it was lowest with 8 core threads.");
    g_autofree char *worst = exact_answer("core=1,2,4", least_throughput_in_the_middle);
    assert_contains(worst, "throughput was lowest in the middle of the range");
}

static void a_plateau(place at, trial_record *record) {
    record->values[METRIC_THROUGHPUT] = has(at, "core", "1") ? 1e6 : 2e6;
}

static void noise_on_a_plateau_is_no_turn(void **state G_GNUC_UNUSED) {
    unsigned turns = 0;
    for (unsigned seed = 0; seed < 100; seed++) {
        g_autoptr(dataset) data =
            measure(product_of("core=1,2,3,4,5,6,7,8 capacity=8,64"), a_plateau, 5, 0.15, seed);
        g_autofree char *answer = answer_of(data);
        turns += strstr(answer, "in the middle") != NULL;
    }
    assert_in_range(turns, 0, 5);
}

static void a_plateau_is_told_from_where_it_starts(void **state G_GNUC_UNUSED) {
    g_autofree char *answer = exact_answer("core=1,2,4,8", a_plateau);
    assert_true(
        g_str_has_prefix(answer, "The throughput levelled off: 2.00 M/s with 2 core threads"));
}

/* "quick" sheds load for its latency; which of the others wins depends on the rate. */
static void three_designs(place at, trial_record *record) {
    record->overloaded = has(at, "case", "quick");
    record->values[METRIC_LOST_SHARE] = record->overloaded ? 0.4 : 0;
    record->values[METRIC_THROUGHPUT] = record->overloaded ? 60 : 100;
    record->values[METRIC_LATENCY_P99] = record->overloaded ? 1e6
                                         : has(at, "case", "small") == has(at, "rate", "100/s")
                                             ? 10e6
                                             : 40e6;
}

static void rival_cases_are_ranked_and_none_wins_by_shedding_load(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data =
        measure(product_of("case=quick,small,large rate=100/s,200/s"), three_designs, 5, 0, 0);
    g_autoptr(sweep_findings) findings = plots_findings(data);
    assert_string_equal(findings->question, "Which case does best?");
    assert_string_equal(
        findings->answer->pdata[0],
        "With a load of 100/s, “small” (10.0 ms) had the lowest p99 latency without "
        "overload, 0.25 times that of the next (0.25 to 0.25). Then came “large” "
        "(40.0 ms) and “quick” (1.00 ms, 40.0% lost).");
    assert_contains((char *)findings->answer->pdata[1], "200/s, “large” (10.0 ms) had the lowest");
}

static void noise_makes_no_case_the_winner(void **state G_GNUC_UNUSED) {
    unsigned ties = 0;
    for (unsigned seed = 0; seed < 100; seed++) {
        g_autoptr(dataset) data = measure(product_of("case=a,b,c,d,e,f"), no_effect, 5, 0.15, seed);
        g_autofree char *answer = answer_of(data);
        ties += g_str_has_prefix(answer, "There was no clear difference in throughput between");
    }
    assert_in_range(ties, 90, 100);
}

static void one_case_is_faster(place at, trial_record *record) {
    record->values[METRIC_THROUGHPUT] =
        (has(at, "case", "a") ? 5e6 : 1e6) * (has(at, "sync", "mutex") ? 1 : 2);
}

static void cases_with_work_of_their_own_are_not_ranked(void **state G_GNUC_UNUSED) {
    sweep_manifest *manifest = product_of("case=a,b sync=mutex,lock-free producers=1");
    manifest_setting *producers = manifest_setting_at(manifest, 2);
    producers->derived = true;
    unsigned four = setting_add_level(producers, (setting_value){"4", 4, false});
    manifest_point_at(manifest, 2)->levels[2] = manifest_point_at(manifest, 3)->levels[2] = four;
    g_autoptr(dataset) data = measure(manifest, one_case_is_faster, 5, 0, 0);
    g_autofree char *answer = answer_of(data);
    assert_contains(answer, "In the case “b”, lock-free queues ran tasks 2.00 times");
    assert_null(strstr(answer, "had the highest"));
}

static void a_ratio_between_cases_is_told(void **state G_GNUC_UNUSED) {
    sweep_manifest *manifest = product_of("case=a,b sync=mutex,lock-free");
    g_ptr_array_add(manifest->figures, g_strdup("ratio y=throughput series=case against=b"));
    g_autoptr(dataset) data = measure(manifest, one_case_is_faster, 5, 0, 0);
    g_autofree char *answer = answer_of(data);
    assert_true(
        g_str_has_prefix(answer, "The case “a” ran tasks 5.00 times as fast as the case “b”"));
}

static void linked_wins_but_once(place at, trial_record *record) {
    const char *winner = has(at, "core", "4") ? "array" : "linked";
    record->values[METRIC_THROUGHPUT] = has(at, "queue", winner) ? 2e6 : 1e6;
}

static void of_several_variants_the_winner_is_named_first(void **state G_GNUC_UNUSED) {
    g_autofree char *answer =
        exact_answer("queue=array,linked,list core=1,2,4", linked_wins_but_once);
    assert_true(g_str_has_prefix(
        answer, "Linked queues had the highest throughput in 2 of 3 configurations.\n"));
}

static void scattered(place at, trial_record *record) {
    record->values[METRIC_THROUGHPUT] =
        (has(at, "capacity", "16") ? 0.8e6 : 1e6) * (1 + record->repeat);
}

static void a_wide_interval_is_not_called_no_difference(void **state G_GNUC_UNUSED) {
    g_autofree char *answer = exact_answer("capacity=1,16", scattered);
    assert_contains(answer, "The trials cannot tell a queue of 16 from a queue of 1 in throughput");
    assert_contains(answer, "anywhere from 0.");
}

static void scattered_but_for_one_core(place at, trial_record *record) {
    scattered(at, record);
    if (has(at, "core", "1"))
        record->values[METRIC_THROUGHPUT] = has(at, "capacity", "16") ? 1e8 : 1e6;
}

static void a_wide_interval_beside_a_clear_one_is_given(void **state G_GNUC_UNUSED) {
    g_autoptr(dataset) data =
        measure(product_of("capacity=1,16 core=1,2"), scattered_but_for_one_core, 5, 0, 0);
    g_autofree char *answer = answer_of(data);
    assert_contains(answer, ", the trials cannot tell: the ratio could be anywhere from 0.");
}

static void only_a_noisy_tie_of_cases_gives_its_interval(void **state G_GNUC_UNUSED) {
    g_autofree char *noisy = exact_answer("case=a,b,c", scattered);
    assert_contains(noisy, ", but the ratio could be anywhere from 0.");
    g_autofree char *exact = exact_answer("case=a,b,c", no_effect);
    assert_contains(exact, "no clear difference in throughput");
    assert_null(strstr(exact, "anywhere"));
}

static void short_queue_sheds(place at, trial_record *record) {
    bool is_short = has(at, "capacity", "1");
    record->values[METRIC_LATENCY_P99] = is_short ? 1e6 : 2e6;
    record->values[METRIC_LOST_SHARE] = is_short ? 0.156 : 0;
}

static void a_loss_comes_before_the_latency_that_it_buys(void **state G_GNUC_UNUSED) {
    g_autofree char *answer = exact_answer("capacity=1,64", short_queue_sheds);
    assert_true(g_str_has_prefix(
        answer, "A queue of 1 lost 15.6% of the tasks, and a queue of 64 lost none."));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_effect_is_told_with_its_conditions),
        cmocka_unit_test(noise_neither_hides_conditions_nor_makes_them),
        cmocka_unit_test(effects_that_cancel_are_not_called_none),
        cmocka_unit_test(a_sentence_counts_only_what_has_its_metric),
        cmocka_unit_test(the_drawn_metric_is_answered_when_only_another_moves),
        cmocka_unit_test(a_suites_mean_is_its_figures_and_leaves_out_a_fixed_rate),
        cmocka_unit_test(a_figure_takes_no_mean_across_a_condition),
        cmocka_unit_test(a_difference_in_the_median_alone_is_found),
        cmocka_unit_test(a_turn_in_the_middle_of_an_axis_is_told),
        cmocka_unit_test(noise_on_a_plateau_is_no_turn),
        cmocka_unit_test(a_plateau_is_told_from_where_it_starts),
        cmocka_unit_test(rival_cases_are_ranked_and_none_wins_by_shedding_load),
        cmocka_unit_test(noise_makes_no_case_the_winner),
        cmocka_unit_test(cases_with_work_of_their_own_are_not_ranked),
        cmocka_unit_test(a_ratio_between_cases_is_told),
        cmocka_unit_test(of_several_variants_the_winner_is_named_first),
        cmocka_unit_test(a_wide_interval_is_not_called_no_difference),
        cmocka_unit_test(a_wide_interval_beside_a_clear_one_is_given),
        cmocka_unit_test(only_a_noisy_tie_of_cases_gives_its_interval),
        cmocka_unit_test(a_loss_comes_before_the_latency_that_it_buys),
        cmocka_unit_test(one_trial_proves_nothing),
        cmocka_unit_test(dotted_and_unknown_settings_have_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
