/* The two files that make a folder a results folder, and the lock of whoever writes them. */
#ifndef RESULTS_FOLDER_FILES_H
#define RESULTS_FOLDER_FILES_H

#include "results/manifest.h"

#define MANIFEST_FILE "manifest.json"
#define TRIALS_FILE "trials.jsonl"

bool folder_has_manifest(const char *folder);
sweep_manifest *folder_read_manifest(const char *folder, GError **error);
bool folder_write_manifest(const char *folder, const sweep_manifest *manifest, GError **error);

/* Makes the folder if need be, and returns its trials file, locked and open for appending, or -1.
 * Refuses a folder that is in use, or in which someone else's files have our names. */
int folder_claim(const char *folder, GError **error);

#endif
