/* Whether a viewer will open what gnuplot drew. */
#ifndef PLOTS_GNUPLOT_FLAW_H
#define PLOTS_GNUPLOT_FLAW_H

#include <stddef.h>

/* What is wrong with an "svg", "png" or "pdf", as the rest of a sentence about it, or NULL. */
const char *drawing_flaw(const char *format, const char *contents, size_t size);

#endif
