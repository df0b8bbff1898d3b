/* Builds scenarios, and plays them in the model. */
#ifndef TESTS_BENCH_SIMULATE_STAGE_H
#define TESTS_BENCH_SIMULATE_STAGE_H

#include "bench/model/model.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define MS 1e6
#define SECOND 1e9
#define assert_within(share, value, expected)                                                      \
    assert_float_equal((value) / (expected), 1, share) // NOLINT(bugprone-macro-parentheses)

/* Of the last play. */
extern model_result result;
extern const workload_outcome *const books;

extern const model_machine ideal;
extern task_class classes[WORKLOAD_MAX_CLASSES]; /* where add_class keeps them */

distribution exponential(double ns);
distribution constant(double ns);

workload_spec poisson(double rate_per_s, double requests, distribution block);
workload_spec even(double rate_per_s, double requests, distribution block);
task_spec *add_class(workload_spec *spec, double share, unsigned pool, distribution block);

model_pool fixed(unsigned threads, size_t capacity);
model_pool unbounded(unsigned threads);

/* Also asserts that the books balance, for each class and pool. */
void play_on(const model_machine *host, const workload_spec *spec, const model_pool *pools);
#define PLAY(spec, ...) play_on(&ideal, &(spec), (model_pool[]){__VA_ARGS__})

#endif
