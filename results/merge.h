/* Joins the parts of a sweep that ran on several machines. */
#ifndef RESULTS_MERGE_H
#define RESULTS_MERGE_H

#include "results/dataset.h"

/* How each warning starts that a merge adds to those about the machine. */
#define MERGE_WARNING "The parts ran on different "

/* Reads the folders at `paths` (NULL-terminated), and adds a line (char *) to `missing` for each
 * gap. If their hardware differs, the result has a setting "machine" that keeps them apart. */
dataset *merge_folders(char *const *paths, GPtrArray *missing, GError **error);

#endif
