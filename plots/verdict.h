/* The page of a command that answers one question. It is kept in the manifest, so that `plot` makes
 * it again. Its figures and table of runs come from the dataset as a sweep's do; a point with a
 * `mark` is picked out in both. All text is copied, and NULL adds nothing. */
#ifndef PLOTS_VERDICT_H
#define PLOTS_VERDICT_H

#include "results/dataset.h"
#include "results/formats/columns.h"

typedef enum { TONE_GOOD, TONE_DOUBTFUL, TONE_BAD } verdict_tone;

typedef enum {
    PART_SUPPORT,    /* under the verdict: how sure it is */
    PART_WARNING,    /* beside it: what weakens it */
    PART_REASON,     /* further down */
    PART_ASSUMPTION, /* likewise */
} verdict_part;

/* Makes the manifest's report such a page. Comes before the calls below. */
void verdict_begin(sweep_manifest *manifest, verdict_tone tone, const char *verdict);

void verdict_add(sweep_manifest *manifest, verdict_part part, const char *sentences);

/* Settings or a command to copy. */
void verdict_add_snippet(sweep_manifest *manifest, const char *label, const char *text);

/* Says in its place why there is none. */
void verdict_omit_snippet(sweep_manifest *manifest, const char *label, const char *reason);

/* Its first row holds the headings. */
void verdict_add_table(sweep_manifest *manifest, const char *title, const columns *table);

/* For records that are no trials: "read from shop.jtl" then stands under each figure's title, and
 * the page shows no runs and no machine. */
void verdict_set_source(sweep_manifest *manifest, const char *source);

/* NULL if there is none. */
const char *verdict_source(const sweep_manifest *manifest);

#endif
