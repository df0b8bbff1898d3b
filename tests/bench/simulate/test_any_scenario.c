/* What holds for every scenario in the model: its books balance, or it is refused. */
#include "tests/bench/simulate/stage.h"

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
        cmocka_unit_test(the_books_balance_in_random_scenarios),
        cmocka_unit_test(calls_that_cannot_end_or_pass_a_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
