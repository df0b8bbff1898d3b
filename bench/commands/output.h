/* What the measuring commands print. */
#ifndef BENCH_COMMANDS_OUTPUT_H
#define BENCH_COMMANDS_OUTPUT_H

#include "plots/plots.h"

/* To stdout. Both take what they are given. */
void print_json(json_t *json);
void print_text(char *text);

typedef enum {
    ANSWER_BRIEF,  /* no table, and no intervals */
    ANSWER_FITTED, /* the same, unless the table is short */
    ANSWER_WHOLE,  /* every row and finding */
} answer_length;

/* A sweep's table, question and answer. */
void print_answer(const dataset *data, answer_length length);

/* To stderr: the reasons to doubt these results, or only how many there are; and the report. */
void print_warnings(const dataset *data);
void print_warning_count(const dataset *data);
void print_report_path(const char *folder);

/* As plots_publish, and says where any edited figures went. */
bool publish_folder(const dataset *data, const char *folder, plot_formats formats, GError **error);

/* For the --out of a command that writes a page (plots/verdict.h). Call the first before the work,
 * so that none is lost to a folder that is taken. `title` serves unless the user gave one. */
bool page_prepare_folder(const char *path, GError **error);
bool page_write(dataset *data, const char *title, const char *command_line, const char *path,
                GError **error);

#endif
