/* Random workloads, at the default run lengths, against laws that neither `run` nor `simulate` can
 * fake. Real tasks only sleep, and for far longer than a busy machine delays a thread. */
#include "tests/bench/support.h"

#include <math.h>
#include <stdbool.h>

enum { SIMULATED_LOADS = 150, REAL_LOADS = 9, REAL_TRIES = 3 };

typedef enum { OPEN_BELOW, OPEN_ABOVE, CLOSED, FLOOD, BURSTS, KINDS } load_family;

typedef struct {
    load_family family;
    char flags[200];
    double task_s, think_s;
    unsigned threads, clients;
    double per_s; /* what throughput must be */
    bool random;  /* whether chance decides how many tasks end in the window */
} random_load;

static double log_uniform(GRand *dice, double low, double high) {
    return low * pow(high / low, g_rand_double(dice));
}

static random_load draw_load(GRand *dice, load_family family, double task_s, bool varies) {
    random_load load = {.family = family,
                        .task_s = task_s,
                        .threads = (unsigned)log_uniform(dice, 4, 64),
                        .random = varies || family == BURSTS};
    double most_per_s = load.threads / task_s;
    load.per_s = most_per_s;
    g_autoptr(GString) flags = g_string_new(NULL);
    g_string_printf(flags, "--core %u --capacity 100000 --block %s%.0fns --seed %d", load.threads,
                    varies ? "exp:" : "", task_s * 1e9, g_rand_int_range(dice, 1, 1000));
    if (family == OPEN_BELOW || family == OPEN_ABOVE) {
        double rate = most_per_s * (family == OPEN_BELOW ? g_rand_double_range(dice, 0.2, 0.6)
                                                         : g_rand_double_range(dice, 1.5, 2));
        load.per_s = fmin(rate, most_per_s);
        g_string_append_printf(flags, " --rate %f/s%s", rate, varies ? "" : " --arrival even");
    } else if (family == BURSTS) {
        double period_s = task_s * log_uniform(dice, 10, 100);
        load.per_s = most_per_s / 2;
        g_string_append_printf(flags, " --rate %f/s --arrival bursts:%.0fns:%.0fns", load.per_s,
                               period_s * 1e8, period_s * 1e9);
    } else if (family == CLOSED) {
        /* Either a long queue or none, since in between no simple law gives the throughput. */
        bool queues = g_rand_boolean(dice);
        load.clients = queues ? load.threads * g_rand_int_range(dice, 6, 10) : load.threads;
        load.think_s = task_s * g_rand_int_range(dice, 0, 2);
        load.per_s = fmin(most_per_s, load.clients / (task_s + load.think_s));
        g_string_append_printf(flags, " --clients %u --think %.0fns", load.clients,
                               load.think_s * 1e9);
    }
    g_strlcpy(load.flags, flags->str, sizeof load.flags);
    return load;
}

static json_t *result_of(const char *command, const random_load *load) {
    g_autofree char *line = g_strjoin(" ", command, "--json --repeat 1", load->flags, NULL);
    return poolbench_json(line);
}

static bool near(double value, double expected, double share) {
    return fabs(value / expected - 1) <= share;
}

/* NULL, or the first law that the result breaks by more than `slack` and chance. */
static const char *broken_law(const random_load *load, json_t *result, double slack) {
    double per_s = number_at(result, "throughput_per_s");
    double tasks = fmin(number_at(result, "offered"), number_at(result, "completed"));
    if (tasks < 16)
        return "a default run sees enough tasks";
    if (load->random)
        slack += 5 / sqrt(tasks);
    if (!near(per_s, load->per_s, slack))
        return "throughput is the lesser of what is offered and threads / task time";
    if (json_is_true(json_at(result, "overloaded")) != (load->family == OPEN_ABOVE))
        return "a pool is overloaded when it is offered more than that";
    if (load->family == FLOOD)
        return NULL;
    if (!near(number_at(result, "service_ns.mean") / 1e9, load->task_s, slack))
        return "a task takes its time";
    double round_s = number_at(result, "latency_ns.mean") / 1e9 + load->think_s;
    if (load->family == CLOSED && !near(per_s * round_s, load->clients, slack))
        return "clients = throughput x (latency + think time)";
    return NULL;
}

static void the_simulator_keeps_the_laws_from_microseconds_to_minutes(void **state) {
    (void)state;
    g_autoptr(GRand) dice = g_rand_new_with_seed(12);
    for (int i = 0; i < SIMULATED_LOADS; i++) {
        double task_s = log_uniform(dice, 300e-6, 300);
        random_load load = draw_load(dice, i % KINDS, task_s, i % 2);
        json_auto_t *model = result_of("simulate --overheads none", &load);
        const char *law = broken_law(&load, model, 0.03);
        if (law)
            fail_msg("simulate %s breaks the law: %s", load.flags, law);
    }
}

static const char *disagreement(const random_load *load, json_t *real, double slack) {
    json_auto_t *model = result_of("simulate --overheads none", load);
    if (!near(number_at(real, "throughput_per_s"), number_at(model, "throughput_per_s"), slack))
        return "the simulator has the engine's throughput";
    if (number_at(real, "largest_pool") != number_at(model, "largest_pool"))
        return "the simulator has the engine's threads";
    bool open = load->family == OPEN_BELOW || load->family == OPEN_ABOVE;
    if (open && number_at(real, "offered") != number_at(model, "offered"))
        return "the simulator has the engine's arrivals";
    return NULL;
}

/* A machine that stands still can spoil any one run, but cannot make a wrong number right. */
static void real_runs_keep_the_laws_and_agree_with_the_simulator(void **state) {
    (void)state;
    static const char *const commands[] = {"run", "run --pool fast"};
    static const double slack = 0.12;
    g_autoptr(GRand) dice = g_rand_new_with_seed(13);
    for (int i = 0; i < REAL_LOADS; i++) {
        load_family family = i % KINDS;
        double task_s = family == BURSTS ? 0.03 : g_rand_double_range(dice, 0.06, 0.13);
        random_load load = draw_load(dice, family, task_s, false);
        const char *law = "";
        for (int tries = 0; law && tries < REAL_TRIES; tries++) {
            json_auto_t *real = result_of(commands[i % 2], &load);
            law = broken_law(&load, real, slack);
            law = law ? law : disagreement(&load, real, slack);
        }
        if (law)
            fail_msg("%s %s breaks the law: %s", commands[i % 2], load.flags, law);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_simulator_keeps_the_laws_from_microseconds_to_minutes),
        scratch_test(real_runs_keep_the_laws_and_agree_with_the_simulator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
