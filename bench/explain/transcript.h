/* Steps a real pool through a script, and writes down what it does. */
#ifndef BENCH_EXPLAIN_TRANSCRIPT_H
#define BENCH_EXPLAIN_TRANSCRIPT_H

#include "bench/explain/script.h"

/* Writes one line for each command, once the pool has come to rest. A message starts with `path`
 * and the line. */
bool explain_transcribe(const char *path, const explain_script *script, const tpe_variant *variant,
                        FILE *out, GError **error);

#endif
