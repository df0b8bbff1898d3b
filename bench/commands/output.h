/* What the measuring commands print. */
#ifndef BENCH_COMMANDS_OUTPUT_H
#define BENCH_COMMANDS_OUTPUT_H

#include "results/dataset.h"

/* To stdout. Both take what they are given. */
void print_json(json_t *json);
void print_text(char *text);

/* A sweep's question and answer, after its table if that is short or `whole` is asked for. */
void print_answer(const dataset *data, bool whole);

/* To stderr: the reasons to doubt these results. */
void print_warnings(const dataset *data);

/* For the --out of a command that writes a page (plots/verdict.h). Call the first before the work,
 * so that none is lost to a folder that is taken. `title` serves unless the user gave one. */
bool page_prepare_folder(const char *path, GError **error);
bool page_write(dataset *data, const char *title, const char *command_line, const char *path,
                GError **error);

#endif
