/* What `inspect` prints. */
#ifndef BENCH_INSPECT_SHOW_H
#define BENCH_INSPECT_SHOW_H

#include "bench/inspect/profile.h"
#include "results/dataset.h"
#include "results/formats/columns.h"
#include "results/formats/quantity.h"

#include <jansson.h>

char *findings_text(const log_findings *found);
json_t *findings_json(const log_findings *found);

/* With the page of plots/verdict.h. `tune` is that command with the same log, or NULL. */
dataset *findings_page(const log_findings *found, const char *path, const char *tune);

/* What the text and the page share. A table that would be empty is NULL. */
char *findings_verdict(const log_findings *found);
char *findings_extent(const log_findings *found);
columns *classes_table(const log_findings *found, size_t most);
columns *periods_table(const log_profile *profile, bool with_bars);
columns *levels_table(const log_profile *profile);
short_text log_level_name(const log_level *level);

#endif
