/* Parts of the figures' specs that `check` and `tune` write for their pages. */
#ifndef BENCH_SWEEP_FIGURE_WORDS_H
#define BENCH_SWEEP_FIGURE_WORDS_H

#include "bench/scenario/scenario.h"

enum { MOST_DRAWN_TARGETS = 4 };

/* "key=value" as one word, whatever the user's name in it holds. Not to be freed. */
const char *figure_word(const char *key, const char *value);

/* "y=p99 target=50000000". Free with g_free(). */
char *figure_aim(const scenario_target *target);

/* The setting that scales the load; NULL for a flood. */
const char *figure_load_axis(const workload_spec *spec);

#endif
