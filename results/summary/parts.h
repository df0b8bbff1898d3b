#ifndef RESULTS_SUMMARY_PARTS_H
#define RESULTS_SUMMARY_PARTS_H

#include "results/dataset.h"

/* A table of the point's classes and one of its pools, where it has them. */
void summary_append_parts(GString *out, const dataset *data, unsigned point);

#endif
