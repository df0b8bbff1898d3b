/* What a sweep says before it starts: how many trials, how long, and what it leaves out. */
#ifndef BENCH_SWEEP_ANNOUNCE_H
#define BENCH_SWEEP_ANNOUNCE_H

#include "bench/sweep/runner.h"

#include <stdio.h>

void announce(const sweep_runner *runner, FILE *out);
void announce_if_long(const sweep_runner *runner, FILE *out);
json_t *announce_json(const sweep_runner *runner);

#endif
