/* Stored results of either sort. */
#ifndef RESULTS_LOAD_H
#define RESULTS_LOAD_H

#include "results/dataset.h"

/* Reads a results folder or a Google Benchmark file, whichever `path` is. */
dataset *dataset_load(const char *path, GError **error);

#endif
