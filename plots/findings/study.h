/* One comparison that gets sentences: a setting's values against a baseline, among some points. */
#ifndef PLOTS_FINDINGS_STUDY_H
#define PLOTS_FINDINGS_STUDY_H

#include "plots/chart/chart.h"

typedef struct {
    const dataset *data;
    GArray *points; /* of one machine, and of one case unless there are many */
    unsigned setting;
    GArray *baseline;
    GArray *metrics;     /* the most telling first */
    const chart *figure; /* the ratio figure that draws it, or NULL */
} study;

typedef struct {
    char *text;
    metric_id metric;
    double weight; /* the size of its largest effect, as a logarithm; 0 if none is clear */
    bool is_first; /* of those about its value */
    bool is_worse; /* wherever it is clear */
} statement;

/* ---- In studies.c ---- */

/* The sound points (GArray *) by machine and, unless they are many, by case. */
GPtrArray *scopes_of(const sweep_manifest *manifest, const GArray *points);

/* Of study *: those that ratio figures draw, and then every other setting of each scope. */
GPtrArray *studies_of(const dataset *data, const GPtrArray *charts);

/* ---- In outcomes.c ---- */

/* Adds sentences on deadlocks and on recovery. Returns their question, or NULL if there are none.
 */
const char *tell_outcomes(GPtrArray *lines, const dataset *data);

/* ---- In turns.c ---- */

/* On a value in the middle of the axis at which the metric is clearly higher (`sign` 1) or lower
 * (-1) than at both ends. Its text is NULL if there is none. */
statement study_turn(const study *self, metric_id metric, int sign);

/* ---- In sentences.c ---- */

/* Of statement, the weightiest first. */
GArray *study_statements(const study *self);
char *study_question(const study *self);

/* Adds a sentence to `lines`, after what it is about: "For empty tasks (flood), ". Takes `text`. */
void add_about(GPtrArray *lines, const sweep_manifest *manifest, const GArray *points, char *text);

#endif
