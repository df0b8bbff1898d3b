/* The parts of report.html. Each appends to `html`. */
#ifndef PLOTS_REPORT_PARTS_H
#define PLOTS_REPORT_PARTS_H

#include "plots/report/report.h"

/* ---- In html.c. `text` stays text; the other strings are markup. ---- */

void html_put(GString *html, const char *before, const char *text, const char *after);

/* With a button that copies it. Line breaks are kept. */
void html_put_code(GString *html, const char *class, const char *text);

/* Nothing if there are no `items` (char *). */
void html_put_list(GString *html, const char *before, const GPtrArray *items, const char *after);

/* Round the answer with which a page opens. Its warnings and its figure go beside it. */
void html_begin_answer(GString *html, const char *tone, const char *heading);
void html_end_answer(GString *html, const GPtrArray *warnings, const GArray *figures,
                     unsigned shown);

/* All figures but that one, under a heading. */
void html_put_other_figures(GString *html, const GArray *figures, unsigned shown);

/* ---- How a page opens, in sweep.c and verdict.c ---- */

void report_put_findings(GString *html, const dataset *data, const GArray *figures);
void report_put_verdict(GString *html, const dataset *data, const GArray *figures);

/* ---- How it ends, in table.c and provenance.c ---- */

void report_put_table(GString *html, const dataset *data);
void report_put_provenance(GString *html, const sweep_manifest *manifest);

#endif
