/* A manifest with its trials, in memory: what every table, figure and comparison is made from.
 * A single run is a dataset of one point. */
#ifndef RESULTS_DATASET_H
#define RESULTS_DATASET_H

#include "results/manifest.h"
#include "results/record.h"
#include "results/statistics.h"

typedef struct {
    sweep_manifest *manifest;
    GPtrArray *trials_by_point;
} dataset;

/* Takes the manifest, which must have all its points. */
dataset *dataset_new(sweep_manifest *manifest);
void dataset_free(dataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

/* Takes the record, whose point must exist and must not have this repeat yet. */
void dataset_add(dataset *data, trial_record *record);

/* Whether the trial has been run, whatever its status. */
bool dataset_has(const dataset *data, unsigned point, unsigned repeat);

/* The point's trials (trial_record *) by repeat, or those of the point that it is the same as. */
const GPtrArray *dataset_trials(const dataset *data, unsigned point);

static inline const trial_record *trial_at(const GPtrArray *trials, unsigned i) {
    return g_ptr_array_index(trials, i);
}

/* The point whose trials stand for this one: itself, unless it is a duplicate. */
unsigned dataset_original(const dataset *data, unsigned point);

/* The sound trial in the middle by share lost and then by tasks completed, or NULL. */
const trial_record *dataset_middle_trial(const dataset *data, unsigned point);

/* The metric in each of the point's sound trials that has it. Free with g_free(). */
double *dataset_samples(const dataset *data, unsigned point, metric_id metric, size_t *count);

/* The metric over the point's sound trials. The counts of the books all come from one middle
 * trial, so that they still add up. */
median_estimate dataset_estimate(const dataset *data, unsigned point, metric_id metric);

/* The same for a class or a pool. */
median_estimate dataset_part_estimate(const dataset *data, unsigned point, part_metric wanted);

/* The names (const char *) of the classes or pools in the trials of `count` points from `first`, in
 * order of first appearance. */
GPtrArray *dataset_part_names(const dataset *data, unsigned first, unsigned count, part_kind kind);

typedef struct {
    const dataset *data;
    unsigned point;
} dataset_point;

/* How two points stand to the machine's states (results/states.h). */
typedef enum {
    PAIR_ONE_STATE,   /* they met one state, or a side recorded no distances */
    PAIR_INDIFFERENT, /* they met several, which matter to neither */
    PAIR_BY_STATE,    /* the ratio is the geometric mean of those within the states they share */
    PAIR_UNLIKE,      /* they share none, so the ratio may be the machine's doing */
} pair_likeness;

typedef struct {
    ratio_estimate ratio;
    median_estimate other, base; /* what it is the ratio of */
    pair_likeness likeness;
} pair_estimate;

/* The metric at `other` over that at `base`, like against like. Every ratio of trials comes from
 * here. For `comparisons`, see statistics_ratio(). */
pair_estimate dataset_compare(dataset_point other, dataset_point base, metric_id metric,
                              size_t comparisons);

/* Only the ratio. */
ratio_estimate dataset_ratio(const dataset *data, unsigned point, const dataset *base,
                             unsigned base_point, metric_id metric, size_t comparisons);

typedef struct {
    unsigned point, base_point;
} point_pair;

/* The geometric mean of the pairs' ratios. Trials that several pairs share are evidence once. */
ratio_estimate dataset_mean_ratio(const dataset *data, const point_pair *pairs, size_t count,
                                  metric_id metric);

/* Whether any sound trial measured the metric. */
bool dataset_measured(const dataset *data, metric_id metric);
bool dataset_point_measured(const dataset *data, unsigned point, metric_id metric);
bool dataset_part_measured(const dataset *data, part_metric wanted);

/* Whether the point's callers saw anything that its books do not tell: time-outs, retries, refused
 * calls or an incident. */
bool dataset_callers_matter(const dataset *data, unsigned point);

typedef struct {
    unsigned sound, failed;      /* trials */
    const trial_record *failure; /* the first to deadlock, or else to fail; or NULL */
    bool overloaded;             /* in at least half of the sound trials */
    bool late_generator;         /* likewise */
    bool simulated, deadlocked;  /* in any trial */
} point_outcome;

point_outcome dataset_outcome(const dataset *data, unsigned point);

/* "deadlocked" if any trial was, and "ok" if any was sound; else the first failure's status,
 * "skipped" or "not run". */
const char *dataset_status(const dataset *data, unsigned point);

/* Whether the point's throughput is format 1's, and would be another today. Floods and logs come
 * out the same, or nearly. */
bool dataset_has_old_throughput(const dataset *data, unsigned point);

/* Whether any trial was simulated. */
bool dataset_simulated(const dataset *data);

typedef void point_writer(GString *out, const dataset *data, unsigned point, const void *context);

/* Appends what `write` gives for each point, in order. It is called from several threads. */
void dataset_append_points(const dataset *data, point_writer *write, const void *context,
                           GString *out);

#endif
