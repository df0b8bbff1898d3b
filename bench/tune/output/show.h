/* The answer for people and for programs. */
#ifndef BENCH_TUNE_OUTPUT_SHOW_H
#define BENCH_TUNE_OUTPUT_SHOW_H

#include "bench/tune/answer.h"
#include "results/formats/columns.h"
#include "results/manifest.h"

/* One screen. Free with g_free(). */
char *answer_text(const tune_job *job, const tune_answer *answer);

/* Its tables: predicted beside measured, without the incident and through it; and the current pools
 * beside the advice. NULL for none. */
columns *evidence_table(const tune_job *job, const tune_evidence *shown, bool is_long_run);
columns *incident_table(const tune_job *job, const tune_answer *answer);
columns *current_table(const tune_job *job, const tune_answer *answer);

/* Makes the report of records_of_answer() the answer's page, with `tabled` in its table. */
void answer_page(const tune_job *job, const tune_answer *answer, const tune_evidence *tabled,
                 sweep_manifest *manifest);

json_t *answer_json(const tune_job *job, const tune_answer *answer);

#endif
