/* What the measuring commands print. */
#ifndef BENCH_COMMANDS_OUTPUT_H
#define BENCH_COMMANDS_OUTPUT_H

#include "results/dataset.h"

/* To stdout. Both take what they are given. */
void print_json(json_t *json);
void print_text(char *text);

/* To stderr: the reasons to doubt these results. */
void print_warnings(const dataset *data);

#endif
