/* What a figure is asked to show, and the kinds of figure there are. */
#ifndef PLOTS_FIGURE_H
#define PLOTS_FIGURE_H

#include "results/dataset.h"

struct chart;
struct chart_panel;

typedef enum {
    ALONG_NOTHING, /* its own axis, such as time */
    ALONG_SETTING, /* x */
    ALONG_GRID,    /* x and rows, and no series */
    ALONG_REST,    /* a row for each combination of the settings that are left */
} figure_layout;

/* A new kind is a file and a gnuplot script in kinds/, and a row in figure.c. */
typedef struct {
    const char *name;
    const char *script; /* draws one panel */
    figure_layout layout;
    const char *value_axis; /* "y", "x" or "cb" */
    metric_id usual_metric; /* METRIC_COUNT: the first of the sweep's leading metrics */
    void (*fill)(struct chart *chart, struct chart_panel *panel);
    bool (*has_data)(const dataset *data, unsigned point, metric_id metric);
} figure_kind;

typedef struct {
    unsigned setting, level;
} figure_filter;

typedef enum { SCALE_AUTO, SCALE_LINEAR, SCALE_LOG } figure_scale;

/* Whatever is left open is chosen from what the points vary. */
typedef struct {
    const figure_kind *kind;
    metric_id y;    /* METRIC_COUNT: open */
    int x, rows;    /* settings; -1: open */
    GArray *series; /* of settings */
    GArray *panels; /* of settings */
    GArray *where;  /* of figure_filter; several for one setting are alternatives */
    char **against; /* values of the series setting, or NULL */
    double target;  /* a line at this value; NAN for none */
    figure_scale scale;
    char *title;
} figure_spec;

figure_spec *figure_new(const char *kind_name);
void figure_free(figure_spec *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(figure_spec, figure_free)

bool figure_is(const figure_spec *figure, const char *kind_name);
figure_spec *figure_parse(const sweep_manifest *manifest, const char *text, GError **error);

/* The figures (figure_spec *) that the manifest names, or else ones that suit the sweep. */
GPtrArray *figures_for(const dataset *data, GError **error);

#endif
