/* Holds `auto` to its goal. scripts/judge-auto runs all of this.
 *
 *   judge simulated FIRST COUNT    that many random sequences; lists the loads that miss
 *   judge threads SIZE ORDER       the loads below on real threads; a row of numbers for each.
 *                                  SIZE is times the load's knee, or 0 for auto. ORDER is a seed,
 *                                  and its remainder by 4 is how tasks wait (see loads.h)
 *   judge table                    the verdicts, from such rows on standard input */
#include "tests/auto/loads.h"

#include <math.h>
#include <stdio.h>

#define US 1e3
#define MS 1e6
#define EXPONENTIAL .shape = DISTRIBUTION_EXPONENTIAL
#define LOGNORMAL .shape = DISTRIBUTION_LOGNORMAL

/* The second, fifth and eighth were used to develop the controller. */
static const load loads[] = {
    {"blocking", 6000, .step_ns[BLOCK] = 400 * US, LOGNORMAL},
    {"blocking", 900, .step_ns[BLOCK] = 220 * MS},
    {"computing", 9000, .step_ns[COMPUTE] = 300 * US, EXPONENTIAL},
    {"computing", 350, .step_ns[COMPUTE] = 4 * MS},
    {"lock", 5000, .step_ns = {50 * US, [LOCK] = 250 * US, [BLOCK] = 1 * MS}},
    {"downstream", 900, .step_ns[HOLD] = 28 * MS, .slots = 20, LOGNORMAL},
    {"downstream", 8000, .step_ns[HOLD] = 500 * US, .slots = 3},
    {"mixture", 1400, .step_ns = {2 * MS, [BLOCK] = 30 * MS}, EXPONENTIAL},
    {"mixture", 700, .step_ns = {200 * US, [HOLD] = 8 * MS, [BLOCK] = 25 * MS}, .slots = 4,
     EXPONENTIAL},
    {"quota", 1500, .step_ns[COMPUTE] = 700 * US, .quota_cpus = 0.8, LOGNORMAL},
    {"lock", 2000, .step_ns = {[LOCK] = 700 * US, [BLOCK] = 6 * MS}, LOGNORMAL},
    {"quota", 2400, .step_ns = {[COMPUTE] = 400 * US, [BLOCK] = 5 * MS}, .quota_cpus = 0.7,
     EXPONENTIAL},
};
enum { LOADS = G_N_ELEMENTS(loads), MOST_ROWS = 64 };

static int judge_simulated(int first, int count) {
    int missed = 0;
    for (int seed = first; seed < first + count; seed++)
        missed += misses_in_random_sequence(seed);
    printf("%d of %d simulated loads miss the goal\n", missed, count * RANDOM_SEQUENCE_LOADS);
    return 0;
}

static int judge_threads(double times_knee, int order_seed) {
    int order[LOADS] = {0}, sizes[LOADS];
    g_autoptr(GRand) random = g_rand_new_with_seed(order_seed);
    for (int i = 0; i < LOADS; i++) {
        int place = order_seed ? g_rand_int_range(random, 0, i + 1) : i;
        order[i] = order[place];
        order[place] = i;
    }
    load played[LOADS];
    for (int i = 0; i < LOADS; i++) {
        played[i] = loads[order[i]];
        sizes[i] = times_knee > 0 ? load_size_near(&played[i], times_knee) : SIZES_ITSELF;
    }
    outcome got[LOADS] = {0};
    if (!play_on_threads(&(sequence){played, sizes, LOADS, 256, 4e9, 1, order_seed % 4}, got))
        return 1;
    for (int i = 0; i < LOADS; i++)
        printf("%d %d %.0f %.1f %.1f %.2f %.2f %.2f\n", order[i], sizes[i], got[i].p99_ns,
               got[i].offered_per_s, got[i].completed_per_s, got[i].threads, got[i].fewest,
               got[i].most);
    return 0;
}

typedef struct {
    int sizes[MOST_ROWS], count;
    outcome outcomes[MOST_ROWS];
} rows;

static void print_verdict(const load *each, const rows *fixed, const rows *moving) {
    goal wanted = goal_of(fixed->sizes, fixed->outcomes, fixed->count);
    double p99 = 0, throughput = INFINITY, threads = 0;
    int met = 0;
    for (const outcome *got = moving->outcomes; got < moving->outcomes + moving->count; got++) {
        p99 = fmax(p99, got->p99_ns / wanted.p99_ns);
        throughput = fmin(throughput, outcome_throughput(got) / wanted.completed_per_s);
        threads = fmax(threads, got->threads);
        met += !goal_missed(wanted, got);
    }
    g_autofree char *name = load_describe(each);
    printf("| %s | %.3g | %d | %.2fx | %.0f%% | %.0f | %d of %d |\n", name, wanted.p99_ns / MS,
           wanted.least_size, p99, 100 * throughput, threads, met, moving->count);
}

static int judge_table(void) {
    static rows fixed[LOADS], moving[LOADS];
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        double cell[8];
        char *rest = line;
        for (size_t i = 0; i < G_N_ELEMENTS(cell); i++)
            cell[i] = g_ascii_strtod(rest, &rest);
        rows *into = cell[0] >= 0 && cell[0] < LOADS
                         ? &(cell[1] == SIZES_ITSELF ? moving : fixed)[(int)cell[0]]
                         : NULL;
        if (!into || into->count == MOST_ROWS || !(cell[2] > 0)) {
            g_printerr("not a row of `judge threads`, or one too many: %s", line);
            return 2;
        }
        into->sizes[into->count] = (int)cell[1];
        into->outcomes[into->count++] =
            (outcome){cell[2], cell[3], cell[4], cell[5], cell[6], cell[7], 0};
    }
    puts("| load | best p99, ms | least size | p99 | throughput | threads | goal met |\n"
         "|---|---|---|---|---|---|---|");
    for (int i = 0; i < LOADS; i++)
        print_verdict(&loads[i], &fixed[i], &moving[i]);
    return 0;
}

int main(int argc, char **argv) {
    double first = argc == 4 ? g_ascii_strtod(argv[2], NULL) : 0;
    int second = argc == 4 ? (int)g_ascii_strtoll(argv[3], NULL, 10) : 0;
    if (argc == 4 && g_str_equal(argv[1], "simulated"))
        return judge_simulated((int)first, second);
    if (argc == 4 && g_str_equal(argv[1], "threads"))
        return judge_threads(first, second);
    if (argc == 2 && g_str_equal(argv[1], "table"))
        return judge_table();
    g_printerr("usage: judge simulated FIRST COUNT | threads SIZE ORDER | table\n");
    return 2;
}
