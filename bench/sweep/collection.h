/* Points and their records that a command chooses as it goes, kept until all are known and a
 * manifest can describe them. */
#ifndef BENCH_SWEEP_COLLECTION_H
#define BENCH_SWEEP_COLLECTION_H

#include "bench/sweep/plan.h"
#include "results/dataset.h"

typedef struct {
    harness *shared;
    sweep_plan plan;
    GPtrArray *records;
    GPtrArray *marks; /* of const char *, for each point */
} point_collection;

/* `whole` are the settings that hold for every point. */
point_collection collection_new(harness *shared, request *flags, const settings *whole);
void collection_clear(point_collection *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(point_collection, collection_clear)

/* Copies the point. Its case and its mark, which must outlast the collection, may be NULL. */
void collection_add_point(point_collection *self, const planned_point *point, const char *case_name,
                          const char *mark);

/* Both are for the latest point. The first takes the record; the second leaves a mark that is
 * there. */
void collection_add_record(point_collection *self, trial_record *record);
void collection_mark(point_collection *self, const char *mark);

/* Hands the records over. Lengths of time only follow the load, so they tell no points apart. */
dataset *collection_finish(point_collection *self);

/* For another setting of that sort, which the manifest may lack. */
void mark_derived(sweep_manifest *manifest, const char *name);

#endif
