/* A setting's values in order of merit, under one set of conditions. */
#ifndef PLOTS_FINDINGS_STANDING_H
#define PLOTS_FINDINGS_STANDING_H

#include "results/dataset.h"

/* Smaller shares of a load are noise, as they are in the verdict on overload. */
#define LEAST_SHARE 0.001

typedef struct {
    unsigned point;
    double value;
    bool is_flattered; /* by overload */
    bool leads;        /* is not clearly behind the first */
} entry;

typedef struct {
    metric_id metric;
    GArray *entries; /* the leaders first, and then by merit */
    GArray *leading; /* the leaders' levels */
    bool is_unsure;
} standing;

static inline const entry *entry_at(const standing *self, unsigned i) {
    return &g_array_index(self->entries, entry, i);
}

static inline bool is_tie(const standing *self) {
    return self->leading->len == self->entries->len;
}

/* Each value that the points have enters with its best. NULL if fewer than two have the metric, or
 * the load fixes it for them all. */
standing *standing_of(const dataset *data, const GArray *points, unsigned setting,
                      metric_id metric);
void standing_free(standing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(standing, standing_free)

/* The interval allows for every pair of entries, since any might have come first. */
ratio_estimate standing_ratio(const dataset *data, const standing *self, const entry *one,
                              const entry *base);

bool is_share(metric_id metric);

#endif
