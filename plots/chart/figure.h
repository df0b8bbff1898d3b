/* What a figure is asked to show, and what a kind of figure provides. */
#ifndef PLOTS_FIGURE_H
#define PLOTS_FIGURE_H

#include "results/dataset.h"

struct chart;
struct chart_panel;
struct figure_spec;

typedef enum {
    ALONG_NOTHING, /* its own axis, such as time */
    ALONG_SETTING, /* x */
    ALONG_GRID,    /* x and rows, and no series */
    ALONG_REST,    /* a row for each combination of the settings that are left */
} figure_layout;

typedef struct {
    const char *name;
    const char *script; /* draws one panel */
    figure_layout layout;
    metric_id usual_metric; /* METRIC_COUNT: the first of the sweep's leading metrics */

    /* Turns a panel's points into marks, and sets the axis that they lie along. */
    void (*fill)(struct chart *chart, struct chart_panel *panel);

    /* The rest may be left out. */
    bool (*has_data)(const dataset *data, unsigned point); /* if it takes other than the metric */
    const char *usual_x; /* the setting to draw along, if it varies */
    const char *subject; /* names the figure's files in place of its metric */
    unsigned facets;     /* panels of the same points, each with values of its own; 0 is one */
    bool has_baseline;   /* holds the values of one series setting against each other */
    bool (*check)(const struct figure_spec *figure, GError **error);
} figure_kind;

typedef struct {
    unsigned setting, level;
} figure_filter;

typedef enum { SCALE_AUTO, SCALE_LINEAR, SCALE_LOG } figure_scale;

/* Whatever is left open is chosen from what the points vary. */
typedef struct figure_spec {
    const figure_kind *kind;
    metric_id y;    /* METRIC_COUNT: open */
    int x, rows;    /* settings; -1: open */
    GArray *series; /* of settings */
    GArray *panels; /* of settings */
    GArray *where;  /* of figure_filter; several for one setting are alternatives */
    GArray *only;   /* of points; NULL for all that pass the filters */
    char **against; /* values of the series setting, or NULL */
    double target;  /* a line at this value; NAN for none */
    figure_scale scale;
    char *title;
    char *label;   /* of the values, in place of the metric's; or NULL */
    bool is_added; /* to the folder afterwards, so it has no say in the findings */
} figure_spec;

figure_spec *figure_new(const figure_kind *kind);
void figure_free(figure_spec *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(figure_spec, figure_free)

/* Whether the point passes the figure's filters. */
bool figure_admits(const figure_spec *figure, const sweep_manifest *manifest, unsigned point);

#endif
