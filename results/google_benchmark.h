/* Google Benchmark's JSON, out and in. */
#ifndef RESULTS_GOOGLE_BENCHMARK_H
#define RESULTS_GOOGLE_BENCHMARK_H

#include "results/dataset.h"

/* benchmark.json: a repetition for each sound trial, and a median for each point. real_time is
 * the time per completed task, and cpu_time the CPU time per task. */
GString *google_benchmark_export(const dataset *data);

/* Reads what `micro`, or any program built on Google Benchmark, writes as JSON. The name
 * "offer/array/threads:2" gives benchmark=offer, variant=array and threads=2. */
dataset *google_benchmark_import(const char *path, GError **error);

/* Reads a results folder or a Google Benchmark file, whichever `path` is. */
dataset *dataset_load(const char *path, GError **error);

#endif
