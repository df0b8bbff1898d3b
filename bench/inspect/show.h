/* What `inspect` prints. */
#ifndef BENCH_INSPECT_SHOW_H
#define BENCH_INSPECT_SHOW_H

#include "workloads/log/analysis/findings.h"

#include <jansson.h>

char *findings_text(const log_findings *found);
json_t *findings_json(const log_findings *found);

#endif
