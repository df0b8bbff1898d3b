/* Holds `tune` to a separate simulation, on random workloads. With an argument, it takes that many
 * workloads, and with a second one another seed. Each gives a row of CSV. */
#include "tests/bench/tune/answers.h"
#include "tests/bench/tune/reference_pool.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { TASKS = 2000000, MOST_TASKS = 16000000, KINDS = 7 };

static unsigned workloads = KINDS, seed = 1;

static double between(GRand *random, double least, double most) {
    return least * pow(most / least, g_rand_double(random));
}

static double own_percentile(const reference_load *load) {
    double p = load->percentile / 100, shape = load->shape;
    switch (load->law) {
    case EXPONENTIAL:
        return gsl_cdf_exponential_Pinv(p, load->time);
    case LOGNORMAL:
        return gsl_cdf_lognormal_Pinv(p, log(load->time) - shape * shape / 2, shape);
    case PARETO:
        return gsl_cdf_pareto_Pinv(p, shape, load->time * (1 - 1 / shape));
    case BIMODAL:
        return shape > (1 - p) / 2 ? load->slow_time : load->time;
    default:
        return load->time;
    }
}

static reference_load random_load(GRand *random, unsigned kind) {
    static const double percentiles[] = {99, 99, 99, 99.9, 95, 90};
    static const reference_law laws[KINDS] = {CONSTANT, EXPONENTIAL, LOGNORMAL,  PARETO,
                                              BIMODAL,  BIMODAL,     EXPONENTIAL};
    reference_load load = {.law = laws[kind], .time = between(random, 1e-3, 0.3)};
    load.percentile = percentiles[g_rand_int_range(random, 0, G_N_ELEMENTS(percentiles))];
    load.rate = between(random, 2, 300) / load.time;
    if (load.law == LOGNORMAL)
        load.shape = between(random, 0.5, 2.2);
    if (load.law == PARETO)
        load.shape = between(random, 1.2, 2.5);
    if (load.law == BIMODAL) {
        load.shape = kind == 4 ? between(random, 0.002, 0.2) : between(random, 2e-5, 5e-4);
        load.slow_time = load.time * (1 + between(random, 0.1, 1) / load.shape);
    }
    if (kind == 6) {
        load.period = load.time * between(random, 10, 200);
        load.burst = load.period * between(random, 0.1, 0.6);
    }
    load.limit = own_percentile(&load) * between(random, 1.2, 8);
    return load;
}

static char *flags_of(const reference_load *load) {
    static const char *const laws[] = {"", "exp:", "lognormal:", "pareto:", "bimodal:"};
    GString *flags = g_string_new(NULL);
    g_string_printf(flags, "--slo p%g=%.3fms --rate %.3f/s --block %s%.4fms", load->percentile,
                    1e3 * load->limit, load->rate, laws[load->law], 1e3 * load->time);
    if (load->law == BIMODAL)
        g_string_append_printf(flags, ":%.3fms:%.6f%%", 1e3 * load->slow_time, 100 * load->shape);
    else if (load->shape > 0)
        g_string_append_printf(flags, ":%.4f", load->shape);
    if (load->period > 0)
        g_string_append_printf(flags, " --arrival bursts:%.3fms:%.3fms", 1e3 * load->burst,
                               1e3 * load->period);
    return g_string_free(flags, FALSE);
}

/* With the advised queue or an unbounded one, whichever takes fewer. */
static unsigned least_threads(const reference_tasks *tasks, unsigned enough, size_t capacity) {
    for (unsigned too_few = enough / 2; too_few + 1 < enough;) {
        unsigned threads = (too_few + enough) / 2;
        if (reference_meets(tasks, threads, capacity) || reference_meets(tasks, threads, SIZE_MAX))
            enough = threads;
        else
            too_few = threads;
    }
    return enough;
}

/* Enough to see rare slow tasks meet each other many times. */
static size_t tasks_to_draw(const reference_load *load) {
    double slow =
        load->law == BIMODAL ? fmax(300 / load->shape, 30 * load->slow_time * load->rate) : 0;
    return CLAMP(slow, TASKS, MOST_TASKS);
}

static bool advice_is_right(const reference_load *load, unsigned long tasks_seed) {
    g_autofree char *flags = flags_of(load);
    g_autofree char *command =
        g_strconcat("tune --json --headroom 0% " IDEAL UNHURRIED, flags, NULL);
    json_auto_t *answer = poolbench_json(command);
    unsigned max = number_at(answer, "recommended.max");
    assert_int_equal(number_at(answer, "recommended.core"), max);
    size_t capacity = number_at(answer, "recommended.capacity");

    reference_tasks tasks = reference_draw(load, tasks_to_draw(load), tasks_seed);
    bool meets = reference_meets(&tasks, max, capacity);
    unsigned least = least_threads(&tasks, meets ? max : 3 * max / 2 + 2, capacity);
    reference_clear(&tasks);
    printf("%s,%u,%zu,%s,%u,%.1f\n", flags, max, capacity, meets ? "yes" : "no", least,
           number_at(answer, "elapsed_ns") / 1e9);
    fflush(stdout);
    return meets && max <= 1.1 * least + 1;
}

static void advice_holds_and_is_near_the_least(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    unsigned wrong = 0;
    puts("workload,threads,capacity,met,least,seconds");
    for (unsigned i = 0; i < workloads; i++) {
        reference_load load = random_load(random, i % KINDS);
        wrong += !advice_is_right(&load, g_rand_int(random));
    }
    assert_int_equal(wrong, 0);
}

/* Erlang B at 10 erlangs falls below 0.1% at 21 servers. M/M/c at 10 erlangs has a p99 of 6.3
 * service times with 11 servers, and 5.0 with 12. */
static void the_reference_agrees_with_theory(void **state) {
    (void)state;
    reference_load load = {EXPONENTIAL, .time = 1, .rate = 10, .percentile = 99, .limit = 5.5};
    reference_tasks tasks = reference_draw(&load, TASKS / 4, 1);
    assert_false(reference_meets(&tasks, 20, 0));
    assert_true(reference_meets(&tasks, 21, 0));
    assert_false(reference_meets(&tasks, 11, SIZE_MAX));
    assert_true(reference_meets(&tasks, 12, SIZE_MAX));
    reference_clear(&tasks);
}

int main(int argc, char **argv) {
    workloads = argc > 1 ? g_ascii_strtoull(argv[1], NULL, 10) : workloads;
    seed = argc > 2 ? g_ascii_strtoull(argv[2], NULL, 10) : seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_agrees_with_theory),
        scratch_test(advice_holds_and_is_near_the_least),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
