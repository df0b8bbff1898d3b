/* A figure worked out from the data: its panels, series and marks, ready to be drawn. */
#ifndef PLOTS_CHART_H
#define PLOTS_CHART_H

#include "plots/chart/axis.h"
#include "results/formats/quantity.h"

enum { CHART_MOST_PANELS = 24, CHART_MOST_ROWS = 48, CHART_MOST_SERIES = 24 };

typedef struct {
    unsigned series;
    double at, row;          /* `row`: in a grid, the row; on a line, `at` nudged aside */
    double value, low, high; /* only a grid's cell may have no value, and its label says why */
    bool overloaded; /* flagged, since a pool that sheds or defers work flatters its latency */
    short_text label;
    const char *note; /* picks it out: "advised"; or NULL */
} chart_mark;

typedef struct {
    char *name;
    const char *colour;
    int dash, symbol;
} chart_series;

typedef struct chart_panel {
    char *title;
    GArray *points;
    unsigned group; /* the panels of a group share their range of values */
    GArray *marks;  /* of chart_mark */
    chart_axis along, rows, values;

    unsigned facet;
    const char *value_label, *unit; /* of a facet; otherwise NULL, and the figure's hold */
    double shaded_from, shaded_to;  /* along; equal for none */
} chart_panel;

typedef struct chart {
    const dataset *data;
    const figure_spec *spec;
    GArray *points;

    /* The spec, with what it left open settled. A kind's fill() may change the texts and scale. */
    metric_id y;
    int x, rows;
    GArray *series_settings;
    char *title, *along_label, *value_label, *method;
    char *subtitle; /* what it is of, for a reader who has only the figure; may be "" */
    const char *unit;
    figure_scale scale;
    double target;

    GArray *series; /* of chart_series */
    unsigned *series_of_point;
    GPtrArray *panels; /* of chart_panel * */
    bool cut_short;    /* there was more than fits */
} chart;

/* NULL if the dataset has nothing for this figure to show. */
chart *chart_new(const dataset *data, const figure_spec *spec);
void chart_free(chart *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(chart, chart_free)

/* For a kind's fill(). chart_set_text() takes `text`. */
void chart_set_text(char **member, char *text);
void chart_add_mark(chart_panel *panel, chart_mark mark);
chart_mark chart_mark_of(const chart *figure, unsigned point);

/* Whether any of the point's trials did. */
bool point_deadlocked(const dataset *data, unsigned point);
bool some_point_deadlocked(const dataset *data);

/* In style.c: a series for each combination of the series settings. */
void chart_make_series(chart *figure);

#endif
