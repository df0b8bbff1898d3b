/* Whole files in and out, with errors in this library's terms. */
#ifndef RESULTS_FORMATS_FILE_H
#define RESULTS_FORMATS_FILE_H

#include "common/error.h"

/* Refuses what is not a regular file, or is larger than `most_mib`. */
GMappedFile *file_map(const char *path, unsigned most_mib, GError **error);

/* The contents after any byte order mark. Never NULL, and not terminated. */
const char *file_text(GMappedFile *file, size_t *size);

/* Replaces folder/name in one step: after a failure the old file is still whole. */
bool file_write(const char *folder, const char *name, const GString *contents, GError **error);

/* The same for what cannot be made again: it is on disk when this returns. */
bool file_write_durably(const char *folder, const char *name, const GString *contents,
                        GError **error);

bool file_make_folder(const char *path, GError **error);

/* Fails with errno's reason. Unless the disk is full, the path that the user gave is at fault. */
bool file_refused(const char *what, const char *path, GError **error);

#endif
