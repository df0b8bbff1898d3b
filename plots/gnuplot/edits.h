/* Keeps what a user has changed in a plots/ folder from being written over. */
#ifndef PLOTS_GNUPLOT_EDITS_H
#define PLOTS_GNUPLOT_EDITS_H

#include "common/error.h"

/* Ends the script with a checksum of itself and its data, by which an edit shows. */
void edits_seal(GString *script, const char *data);

/* Whether the figure has a script, and it or its data is not as edits_seal left it. */
bool edits_found(const char *folder, const char *name);

/* Makes a new subfolder for such figures, and returns its path or NULL. Free with g_free(). */
char *edits_new_shelter(const char *folder, GError **error);

#endif
