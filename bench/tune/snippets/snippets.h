/* The tested pool as other programs spell it. A platform that cannot reproduce the pool gets the
 * reason in place of a snippet. */
#ifndef BENCH_TUNE_SNIPPETS_SNIPPETS_H
#define BENCH_TUNE_SNIPPETS_SNIPPETS_H

#include "bench/sweep/plan.h"
#include "results/manifest.h"
#include "workloads/machine/machine.h"

#include <jansson.h>

/* For all, `point` is complete, and has a bounded queue and a bounded max. */
void snippets_put_text(GString *out, const planned_point *point, const machine *host);

/* Adds them to the manifest's page; see plots/verdict.h. */
void snippets_put_page(sweep_manifest *manifest, const planned_point *point, const machine *host);

/* Adds the members "paste" and "paste_omitted". */
void snippets_put_json(json_t *json, const planned_point *point, const machine *host);

#endif
