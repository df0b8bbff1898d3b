/* report.html: one file that needs no other and no network. */
#ifndef PLOTS_REPORT_REPORT_H
#define PLOTS_REPORT_REPORT_H

#include "plots/chart/chart.h"

typedef struct {
    chart *drawn;
    char *name;    /* of its files in plots/ */
    char *numbers; /* its data file */
    char *svg;     /* NULL if it could not be drawn */
} report_figure;

/* `figures` holds report_figure. */
GString *report_html(const dataset *data, const GArray *figures);

#endif
