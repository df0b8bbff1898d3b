/* A figure as a script or `plot --figure` names it: a kind, and then any options.
 *
 *     lines y=p99 x=core series=pool panels=queue
 *     ratio y=throughput series=pool against=jdk+tbb
 */
#ifndef PLOTS_PARSE_H
#define PLOTS_PARSE_H

#include "plots/chart/figure.h"

figure_spec *figure_parse(const sweep_manifest *manifest, const char *text, GError **error);

#endif
