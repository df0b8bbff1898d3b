/* Finds sweep scripts: the user's by path, and the shipped ones by name. */
#ifndef BENCH_SWEEP_CATALOG_H
#define BENCH_SWEEP_CATALOG_H

#include "bench/settings/request.h"

/* The names (char *) of the shipped scripts, sorted. */
GPtrArray *catalog_names(void);

/* The script's cases, as script_parse gives them. A file of that name wins over a shipped one. */
GPtrArray *catalog_load(const char *name_or_path, GError **error);

/* Its only case, or the one that `flags` names as its `case`, with `flags` over it. */
request *catalog_load_one(const char *name_or_path, const request *flags, GError **error);

#endif
