/* The tested pools as other programs spell it. A platform that cannot reproduce the pool gets the
 * reason in place of a snippet. */
#ifndef BENCH_TUNE_SNIPPETS_SNIPPETS_H
#define BENCH_TUNE_SNIPPETS_SNIPPETS_H

#include "bench/tune/job.h"
#include "results/manifest.h"

#include <jansson.h>

/* For all, `point` is complete. Each pool that the job sizes gets its own. */
void snippets_put_text(GString *out, const tune_job *job, const planned_point *point);

/* Adds them to the manifest's page; see plots/verdict.h. */
void snippets_put_page(sweep_manifest *manifest, const tune_job *job, const planned_point *point);

/* Adds the members "paste" and "paste_omitted"; for named pools, each is an object by name. */
void snippets_put_json(json_t *json, const tune_job *job, const planned_point *point);

#endif
