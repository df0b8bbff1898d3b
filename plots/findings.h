/* The results in words. */
#ifndef PLOTS_FINDINGS_H
#define PLOTS_FINDINGS_H

#include "results/dataset.h"

/* What the results show, as sentences (char *), the weightiest first. */
GPtrArray *plots_findings(const dataset *data);

#endif
