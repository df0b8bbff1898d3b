/* What a sweep shows, in plain sentences. */
#ifndef PLOTS_FINDINGS_FINDINGS_H
#define PLOTS_FINDINGS_FINDINGS_H

#include "results/dataset.h"

typedef struct {
    char *question;
    GPtrArray *answer; /* of char *; never empty */
    GPtrArray *brief;  /* the same without intervals and lesser effects */
    GPtrArray *others; /* of char *, the weightiest first */
    unsigned figure;   /* the index of the chart that shows the answer */
} sweep_findings;

/* `charts` (chart *) are the dataset's figures. What a ratio figure compares is told in its terms
 * and with its numbers, and the first of them sets the question. */
sweep_findings *findings_new(const dataset *data, const GPtrArray *charts);
void findings_free(sweep_findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_findings, findings_free)

#endif
