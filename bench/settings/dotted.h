/* The dotted settings of a request, read: the values of each, and their combinations. */
#ifndef BENCH_SETTINGS_DOTTED_H
#define BENCH_SETTINGS_DOTTED_H

#include "bench/settings/request.h"

typedef struct dotted_grid dotted_grid;

/* `cpus` is what 1x stands for. NULL on bad input, which request_locate can place. */
dotted_grid *dotted_grid_new(const request *source, double cpus, GError **error);
void dotted_grid_free(dotted_grid *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dotted_grid, dotted_grid_free)

/* The number of combinations. */
double dotted_grid_size(const dotted_grid *self);

/* The pools, resources and classes in each. */
unsigned dotted_grid_parts(const dotted_grid *self);

/* A key that has several values, or NULL. */
const dotted_key *dotted_grid_axis(const dotted_grid *self);

/* Gives `point` the parts of a combination; later keys vary faster. Where some shares are flags or
 * lists, the others are not marked as given, and so make room for them (see shares_balance). */
void dotted_grid_give(const dotted_grid *self, size_t index, settings *point);

#endif
