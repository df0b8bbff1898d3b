/* trials.jsonl: a line for each trial. */
#ifndef RESULTS_FOLDER_TRIALS_H
#define RESULTS_FOLDER_TRIALS_H

#include "results/dataset.h"

enum { MOST_TRIALS = 1000000 };

/* How much of the file is whole records, and whether the last of them lacks its newline. */
typedef struct {
    size_t size;
    unsigned trials;
    bool unterminated;
} sound_extent;

/* Adds the file's trials to `data`. A last line that has no newline and does not parse was cut
 * short by a crash: it is no damage, and lies outside `sound`. */
bool trials_read(const char *path, dataset *data, sound_extent *sound, GError **error);

/* The record on a line, if it belongs to the dataset's sweep and is not in the dataset yet. */
trial_record *trials_parse_line(const dataset *data, const char *text, size_t size, GError **error);

void trials_append_line(GString *out, const sweep_manifest *manifest, const trial_record *record);

/* The whole file. */
GString *trials_text(const dataset *data);

#endif
