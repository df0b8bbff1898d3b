/* What the files of this folder share. */
#ifndef PLOTS_FINDINGS_STUDY_H
#define PLOTS_FINDINGS_STUDY_H

#include "plots/chart/chart.h"
#include "plots/effects.h"

/* One comparison that gets sentences: a setting's values against a baseline, among some points. */
typedef struct {
    const dataset *data;
    GArray *points; /* of one machine, and of one case unless there are many */
    unsigned setting;
    GArray *baseline;
    GArray *metrics;     /* the most telling first */
    const chart *figure; /* the ratio figure that draws it, or NULL */
} study;

typedef enum { IN_FULL, IN_BRIEF } wording;

typedef struct {
    char *text;
    char *brief; /* without intervals and lesser effects */
    metric_id metric;
    double weight; /* the size of its largest effect, as a logarithm; 0 if none is clear */
    bool is_first; /* of those about its value */
    bool is_worse; /* wherever it is clear */
} statement;

static inline const manifest_setting *setting_of(const study *self) {
    return manifest_setting_at(self->data->manifest, self->setting);
}

static inline bool is_latency(metric_id metric) {
    return metric >= METRIC_LATENCY_MEAN && metric <= METRIC_LATENCY_MAX;
}

/* ---- In about.c ---- */

GArray *statements_new(void);

/* Adds it after what it is about: "For empty tasks (flood), ". Takes its texts; `brief` may be
 * NULL. */
void add_about(GArray *statements, const sweep_manifest *manifest, const GArray *points,
               statement said);

/* Takes `text`, which needs no opening. */
void add_plain(GArray *statements, char *text);

/* What follows "ran": " tasks", " empty tasks", or "" if the opening names them. */
const char *tasks_as_object(const sweep_manifest *manifest, const GArray *points);

/* " in 2 of 3 cases", " in all 3 cases"; "" if there is only one. */
short_text in_how_many(unsigned some, unsigned all, const char *things);

/* Those of `axes` in which the points have only a few of the values in `scope`. */
GArray *narrowed_axes(const sweep_manifest *manifest, const GArray *scope, const GArray *points,
                      const GArray *axes);

/* ---- In studies.c ---- */

/* The sound points (GArray *) by machine and, unless they are many, by case. */
GPtrArray *scopes_of(const sweep_manifest *manifest, const GArray *points);

/* Of study *: those that ratio figures draw, and then every other setting of each scope. */
GPtrArray *studies_of(const dataset *data, const GPtrArray *charts);

/* ---- In effect_words.c ---- */

/* With the digits that a figure gives it. */
short_text ratio_number(double ratio);

/* The ends of the intervals of some ratios, none of which is clear. */
typedef struct {
    double least, most;
} ratio_span;
#define RATIO_SPAN_EMPTY ((ratio_span){1, 1})

void ratio_span_add(ratio_span *span, ratio_estimate ratio);
/* Whether a difference that matters could hide in it. */
bool ratio_span_is_wide(ratio_span span);
/* "the ratio could be anywhere from 0.60 to 1.40" */
short_text ratio_span_in_words(ratio_span span);

/* "mutex queues", "the best of 5 rival pools" */
char *baseline_in_words(const study *self);

/* On a value's effects (effect *). Its text is NULL if none is clear. `size` gets the logarithm of
 * the largest. */
statement effects_statement(const study *self, unsigned level, metric_id metric,
                            const GPtrArray *effects, double *size);

/* ---- In turns.c. The text is NULL if there is nothing to tell. ---- */

/* On a value in the middle of the axis at which the metric is clearly higher (`sign` 1) or lower
 * (-1) than at both ends. */
statement study_turn(const study *self, metric_id metric, int sign);

/* On the value from which the metric improves no further. */
statement study_plateau(const study *self, metric_id metric);

/* ---- In statements.c ---- */

/* Of statement, the weightiest first. */
GArray *study_statements(const study *self);
char *study_question(const study *self);

/* ---- In outcomes.c, ranking.c and scopes.c. Each adds to lists of statements. ---- */

/* On deadlocks and on recovery. Returns their question, or NULL if there are none. */
const char *tell_outcomes(GArray *statements, const dataset *data);

/* On cases that are rivals. Returns the metric that tells most, or METRIC_COUNT. */
metric_id tell_ranking(GArray *answer, GArray *rest, const dataset *data, const GPtrArray *charts);

/* Which of a setting's three or more words most often does best among the points. */
void tell_leader(GArray *statements, const dataset *data, const GArray *points, unsigned setting,
                 metric_id metric);

/* Where each scope is overloaded, and its best point. */
void tell_scopes(GArray *overloads, GArray *bests, const dataset *data);

#endif
