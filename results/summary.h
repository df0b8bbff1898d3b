/* A dataset's medians and intervals, for people and for programs. */
#ifndef RESULTS_SUMMARY_H
#define RESULTS_SUMMARY_H

#include "results/dataset.h"

/* One point as an aligned table, a row for each metric. Free with g_free(). */
char *summary_point_text(const dataset *data, unsigned point);

/* A sweep as an aligned table, a row for each point. Free with g_free(). */
char *summary_sweep_text(const dataset *data);

/* One point: its medians in the shape of a record, with "settings", "repeats", "intervals" and
 * "in_force". Dump with RECORD_JSON_FLAGS. */
json_t *summary_point_json(const dataset *data, unsigned point);

/* {"title", "machine", "simulated", "states", "points": [each as above], "warnings"} */
json_t *summary_sweep_json(const dataset *data);

/* Reasons to doubt the numbers, each a sentence (char *) with its remedy: failed trials, wide
 * intervals, a late generator, steal, throttling, and the manifest's own warnings. */
GPtrArray *summary_warnings(const dataset *data);

/* A line (char *) for each reason why points were skipped, with their number. */
GPtrArray *summary_skipped(const dataset *data);

/* The few metrics (unsigned) that a table of this sweep leads with. */
GArray *summary_leading_metrics(const dataset *data);

/* "overloaded; 1 of 5 hung", or "". Free with g_free(). */
char *summary_point_notes(const dataset *data, unsigned point);

/* "medians of 5 trials with 94% intervals". Free with g_free(). */
char *summary_method(const dataset *data);

/* Writes summary.csv and benchmark.json into the folder. */
bool summary_write_files(const dataset *data, const char *folder, GError **error);

#endif
