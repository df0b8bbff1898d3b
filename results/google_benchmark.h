/* Google Benchmark's JSON, out and in. */
#ifndef RESULTS_GOOGLE_BENCHMARK_H
#define RESULTS_GOOGLE_BENCHMARK_H

#include "results/dataset.h"

/* The metrics that go out as counters, and are read back from them. */
#define GOOGLE_BENCHMARK_COUNTERS                                                                  \
    { METRIC_THROUGHPUT, METRIC_LATENCY_P50, METRIC_LATENCY_P99 }

/* benchmark.json: a repetition for each sound trial, and a median for each point. real_time is
 * the time per completed task, and cpu_time the CPU time per task. */
GString *google_benchmark_export(const dataset *data);

/* Reads what `micro`, or any program built on Google Benchmark, writes as JSON. The name
 * "offer/array/threads:2" gives benchmark=offer, variant=array and threads=2. */
dataset *google_benchmark_import(const char *path, GError **error);

#endif
