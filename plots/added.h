/* The figures that a user has added to a folder with `plot --figure`. They are listed in its
 * plots/added.txt, one to a line, so that every later drawing keeps them. */
#ifndef PLOTS_ADDED_H
#define PLOTS_ADDED_H

#include "results/dataset.h"

/* Appends them (figure_spec *) to `specs`, but for those that the manifest names too. */
bool added_figures_read(const sweep_manifest *manifest, const char *folder, GPtrArray *specs,
                        GError **error);

/* Lists those of `figures` (char *) that are not there yet. */
bool added_figures_extend(const char *folder, const GPtrArray *figures, GError **error);

#endif
