/* A results folder on disk. manifest.json and trials.jsonl are its records; every other file is
 * derived from those two and can be made again. */
#ifndef RESULTS_FOLDER_H
#define RESULTS_FOLDER_H

#include "results/dataset.h"

typedef struct results_folder results_folder;

/* Creates the folder for this sweep, or resumes the one that holds it, dropping a torn last line.
 * Takes the manifest, also on failure. The folder stays locked until it is closed or the process
 * dies; the programs that it starts do not hold the lock. Refuses, and changes nothing in, a folder
 * that is in use, damaged, of a newer format, or holds files of these names or a different sweep,
 * machine or build. */
results_folder *folder_open(const char *path, sweep_manifest *manifest, GError **error);
void folder_close(results_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_folder, folder_close)

/* The trials so far, exactly as a later reader will find them. Lives as long as the folder. */
const dataset *folder_dataset(const results_folder *folder);

/* Puts a copy in the manifest, unless it is there already. */
bool folder_keep_calibration(results_folder *folder, const json_t *calibration, GError **error);

/* Stores a trial, which is on disk when this returns true. A simulated one takes less time to play
 * again than to wait for, so it may only have reached the kernel. On failure, such as a full disk,
 * the trial is stored whole or not at all. The first trial of a resumed run also stores that run's
 * warnings. The record stays the caller's. */
bool folder_append(results_folder *folder, const trial_record *record, GError **error);

/* Reads a folder without changing or locking it, so a running sweep can be looked at. */
dataset *folder_read(const char *path, GError **error);

/* The same, or a Google Benchmark file, whichever `path` is. */
dataset *dataset_load(const char *path, GError **error);

/* Stores a whole dataset as a new folder, or over an earlier copy with no trial that it lacks. */
bool folder_write(const char *path, const dataset *data, GError **error);

#endif
