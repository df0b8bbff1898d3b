#include "tests/bench/simulate/stage.h"

model_result result;
const workload_outcome *const books = &result.outcome;
const model_machine ideal = {.cpus = 1};
task_class classes[WORKLOAD_MAX_CLASSES];

distribution exponential(double ns) {
    return (distribution){.kind = DISTRIBUTION_EXPONENTIAL, .ns = ns};
}

distribution constant(double ns) {
    return (distribution){.ns = ns};
}

workload_spec poisson(double rate_per_s, double requests, distribution block) {
    return (workload_spec){.load = LOAD_RATE,
                           .arrival.rate_per_s = rate_per_s,
                           .duration_ns = (int64_t)(requests / rate_per_s * SECOND),
                           .seed = 7,
                           .task = TASK_OF(.block = block)};
}

workload_spec even(double rate_per_s, double requests, distribution block) {
    workload_spec spec = poisson(rate_per_s, requests, block);
    spec.arrival.kind = ARRIVAL_EVEN;
    return spec;
}

task_spec *add_class(workload_spec *spec, double share, unsigned pool, distribution block) {
    task_class *added = &classes[spec->class_count++];
    *added = (task_class){.name = "class", .share = share, .pool = pool};
    task_add_step(&added->task, STEP_BLOCK, block);
    spec->classes = classes;
    return &added->task;
}

model_pool fixed(unsigned threads, size_t capacity) {
    return (model_pool){.core = threads, .max = threads, .capacity = capacity};
}

model_pool unbounded(unsigned threads) {
    return fixed(threads, WORKLOAD_UNBOUNDED);
}

static void assert_balanced(const task_counts *tasks) {
    assert_int_equal(tasks->offered, tasks->completed + tasks->rejected + tasks->dropped);
}

void play_on(const model_machine *host, const workload_spec *spec, const model_pool *pools) {
    assert_true(workload_check(spec, NULL));
    model_run(spec, pools, host, &result);
    assert_int_equal(books->offered, books->completed + books->rejected + books->dropped);
    for (unsigned i = 0; i < workload_class_count(spec); i++)
        assert_balanced(&books->classes[i].tasks);
    for (unsigned i = 0; i < workload_pool_count(spec); i++)
        assert_balanced(&books->pools[i].tasks);
}
