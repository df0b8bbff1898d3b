#include "tests/auto/loads.h"

#include <math.h>

void load_draw_task(const load *self, GRand *random, double step_ns[STEPS]) {
    for (int step = 0; step < STEPS; step++) {
        distribution time = {.kind = self->shape, .ns = self->step_ns[step], .shape = 0.7};
        step_ns[step] = time.ns > 0 ? (double)distribution_quantile_ns(
                                          &time, g_rand_double_range(random, 1e-9, 1 - 1e-9))
                                    : 0;
    }
}

double load_draw_gap_ns(const load *self, GRand *random) {
    return self->clients ? INFINITY : -log1p(-g_rand_double(random)) * 1e9 / self->per_s;
}

static double task_ns(const load *self) {
    return self->step_ns[COMPUTE] + self->step_ns[LOCK] + self->step_ns[HOLD] +
           self->step_ns[BLOCK];
}

static double most_per_s(const load *self) {
    double cpus = self->quota_cpus > 0 ? self->quota_cpus : CPUS;
    double gap_ns =
        fmax((self->step_ns[COMPUTE] + self->step_ns[LOCK]) / cpus, self->step_ns[LOCK]);
    if (self->slots)
        gap_ns = fmax(gap_ns, self->step_ns[HOLD] / self->slots);
    return 1e9 / fmax(gap_ns, task_ns(self) / MAX);
}

double load_knee(const load *self) {
    if (self->clients)
        return fmin(self->clients, most_per_s(self) * task_ns(self) / 1e9);
    return fmin(self->per_s, most_per_s(self)) * task_ns(self) / 1e9;
}

static double between(GRand *random, double least, double most) {
    return least * pow(most / least, g_rand_double(random));
}

static load draw_costs(GRand *random, double ns) {
    double part = between(random, 0.05, 0.5);
    unsigned slots = (unsigned)between(random, 2, 48);
    switch (g_rand_int_range(random, 0, 9)) {
    case 0:
    case 1:
        return (load){"blocking", .step_ns[BLOCK] = ns};
    case 2:
        return (load){"computing", .step_ns[COMPUTE] = ns / 4};
    case 3:
        return (load){"lock", .step_ns = {[LOCK] = ns * part / 2, [BLOCK] = ns * (0.5 - part)}};
    case 4:
    case 5:
        return (load){"downstream", .step_ns[HOLD] = ns, .slots = slots};
    case 6:
        return (load){"compute+block", .step_ns = {[COMPUTE] = ns * part / 2, [BLOCK] = ns}};
    case 7:
        return (load){"downstream+block", .slots = slots / 2 + 1,
                      .step_ns = {ns / 200, [HOLD] = ns * part, [BLOCK] = ns * (1 - part)}};
    default:
        return (load){"quota", .quota_cpus = between(random, 0.4, 1.5),
                      .step_ns = {ns * part / 2, [BLOCK] = g_rand_boolean(random) ? ns : 0}};
    }
}

load load_draw(GRand *random, int capacity) {
    for (;;) {
        load drawn = draw_costs(random, between(random, 200e3, 300e6));
        drawn.shape = g_rand_int_range(random, DISTRIBUTION_CONSTANT, DISTRIBUTION_LOGNORMAL + 1);
        double share =
            g_rand_int_range(random, 0, 3) ? between(random, 1.1, 2) : between(random, 0.3, 0.85);
        if (task_ns(&drawn) == drawn.step_ns[BLOCK])
            share = between(random, 0.004, 0.7);
        drawn.per_s = share * most_per_s(&drawn);
        if (g_rand_int_range(random, 0, 8) == 0)
            drawn.clients = (unsigned)between(random, 16, 64);
        /* Enough tasks for a 99th percentile, and few enough to play quickly, and no backlog that
         * outlasts the next load's settling. */
        double per_s = load_knee(&drawn) / task_ns(&drawn) * 1e9;
        if (per_s >= MAX(100, share > 1 ? 1.5 * capacity : 0) && per_s <= 20000)
            return drawn;
    }
}

char *load_describe(const load *self) {
    static const char *const steps[] = {"cpu", "lock", "hold", "block"};
    static const char *const shapes[] = {"constant", "exponential", "lognormal"};
    GString *text = g_string_new(NULL);
    if (self->clients)
        g_string_printf(text, "%s: %u clients", self->kind, self->clients);
    else
        g_string_printf(text, "%s: %.0f/s", self->kind, self->per_s);
    for (int step = 0; step < STEPS; step++)
        if (self->step_ns[step] > 0)
            g_string_append_printf(text, ", %s %.3g ms", steps[step], self->step_ns[step] / 1e6);
    if (self->slots)
        g_string_append_printf(text, ", %u slots", self->slots);
    if (self->quota_cpus > 0)
        g_string_append_printf(text, ", %.2g CPUs", self->quota_cpus);
    g_string_append_printf(text, ", %s", shapes[self->shape]);
    return g_string_free(text, false);
}

void outcome_add_slice(outcome *self, double threads, double measured_ns) {
    self->fewest = self->threads > 0 ? fmin(self->fewest, threads) : threads;
    self->most = fmax(self->most, threads);
    self->threads += threads * SLICE_NS / measured_ns;
}

double outcome_throughput(const outcome *self) {
    return fmin(self->completed_per_s, self->offered_per_s);
}

static const char *speed_missed(goal wanted, const outcome *got) {
    if (outcome_throughput(got) < 0.95 * wanted.completed_per_s)
        return "throughput";
    return got->p99_ns > 1.25 * wanted.p99_ns ? "p99" : NULL;
}

/* The best size has the least p99 of those that refuse hardly more than they must. */
goal goal_of(const int *sizes, const outcome *fixed, int count) {
    double most_per_s = 0;
    for (int i = 0; i < count; i++)
        most_per_s = fmax(most_per_s, outcome_throughput(&fixed[i]));
    goal best = {INFINITY, most_per_s, MAX};
    for (int i = 0; i < count; i++)
        if (outcome_throughput(&fixed[i]) >= 0.97 * most_per_s && fixed[i].p99_ns < best.p99_ns)
            best = (goal){fixed[i].p99_ns, outcome_throughput(&fixed[i]), MAX};
    for (int i = 0; i < count; i++)
        if (!speed_missed(best, &fixed[i]))
            best.least_size = MIN(best.least_size, sizes[i]);
    return best;
}

const char *goal_missed(goal wanted, const outcome *got) {
    const char *missed = speed_missed(wanted, got);
    if (!missed && got->threads > 2 * wanted.least_size + 4)
        return "threads";
    return missed || got->most <= 2 * got->fewest + 4 ? missed : "steadiness";
}

int load_size_near(const load *self, double times_knee) {
    return (int)CLAMP(ceil(times_knee * load_knee(self)), CORE, MAX);
}

goal goal_simulated(const sequence *plan, int index) {
    static const double multiples[] = {0.9, 1, 1.15, 1.3, 1.6, 2, 3, 6};
    enum { TRIED = G_N_ELEMENTS(multiples) };
    int first = MAX(index - 1, 0), sizes[TRIED];
    outcome fixed[TRIED];
    for (int i = 0; i < TRIED; i++) {
        sizes[i] = load_size_near(&plan->loads[index], multiples[i]);
        if (i > 0 && sizes[i] == sizes[i - 1]) {
            fixed[i] = fixed[i - 1];
            continue;
        }
        sequence part = *plan;
        part.loads += first;
        part.seed += first;
        part.count = index - first + 1;
        part.sizes = index > 0 ? (int[]){load_size_near(part.loads, 1.6), sizes[i]} : &sizes[i];
        outcome pair[2] = {0};
        play_simulated(&part, pair);
        fixed[i] = pair[part.count - 1];
    }
    return goal_of(sizes, fixed, TRIED);
}

int misses_in_random_sequence(int seed) {
    static const int capacities[] = {256, 64, 256, 1024};
    load drawn[RANDOM_SEQUENCE_LOADS];
    outcome got[RANDOM_SEQUENCE_LOADS] = {0};
    const int sizes[RANDOM_SEQUENCE_LOADS] = {SIZES_ITSELF};
    const sequence plan = {drawn, sizes,       RANDOM_SEQUENCE_LOADS,   capacities[seed & 3],
                           4e9,   100U * seed, (waiting)(seed >> 2 & 3)};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int i = 0; i < plan.count; i++)
        drawn[i] = load_draw(random, plan.capacity);
    play_simulated(&plan, got);

    int misses = 0;
    for (int i = 0; i < plan.count; i++) {
        const char *missed = goal_missed(goal_simulated(&plan, i), &got[i]);
        g_autofree char *name = load_describe(&drawn[i]);
        if (missed)
            g_print("%d.%d misses on %s, with a queue of %d: %s\n", seed, i, missed, plan.capacity,
                    name);
        misses += missed != NULL;
    }
    return misses;
}
