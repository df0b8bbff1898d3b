/* Scripts: YAML that is flat, but for `pools`, `resources` and `classes`. The first document holds
 * the shared settings, and each further one is a case that adds its own. */
#ifndef BENCH_SETTINGS_SCRIPT_H
#define BENCH_SETTINGS_SCRIPT_H

#include "bench/settings/request.h"

/* The cases (request *), each with the shared settings under it; at least one. `path` names the
 * script in messages, and the files that it mentions are looked for beside it first. */
GPtrArray *script_parse(const char *path, const char *text, size_t length, GError **error);

#endif
