/* Figures and the report, made from a dataset alone. */
#ifndef PLOTS_PLOTS_H
#define PLOTS_PLOTS_H

#include "plots/findings/findings.h"

/* SVG is always drawn. */
typedef enum { PLOT_SVG = 0, PLOT_PNG = 1, PLOT_PDF = 2 } plot_formats;

static inline plot_formats plot_formats_of(bool png, bool pdf) {
    return (png ? PLOT_PNG : 0) | (pdf ? PLOT_PDF : 0);
}

/* As the report tells them. */
sweep_findings *plots_findings(const dataset *data);

/* Checks the figures that a manifest names, so that a typo is found before the sweep runs. */
bool plots_check(const sweep_manifest *manifest, GError **error);

/* Also that each of `figures` (char *) has something to show. */
bool plots_check_drawable(const dataset *data, const GPtrArray *figures, GError **error);

/* Writes everything that is derived from the records: summary.csv, benchmark.json, plots/ and
 * report.html. If gnuplot is missing or fails, all but the drawings are still written, and the
 * error says what to do. Figures that a user has edited first move to a new folder. Unless
 * `shelter` is NULL, it then gets that folder's path, even on error; free it with g_free(). */
bool plots_publish(const dataset *data, const char *folder, plot_formats formats, char **shelter,
                   GError **error);

/* Writes the records as a new folder, and publishes them as it holds them, so that drawing it again
 * gives the same bytes. */
bool plots_store(const dataset *data, const char *folder, plot_formats formats, GError **error);

#endif
