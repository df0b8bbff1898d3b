/* Google Benchmark, as C calls it. */
#ifndef BENCH_MICRO_SHIM_H
#define BENCH_MICRO_SHIM_H

#include "bench/micro/micro.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Registers one benchmark for each subject, size and, in powers of two, number of threads. */
void shim_add(const micro_operation *operation, int most_threads);

/* A line of the output's header, and a member of the JSON's context. */
void shim_describe(const char *key, const char *value);

/* Obeys Google Benchmark's flags. False, after a message, for a bad flag or an empty selection. */
bool shim_run(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
