/* The rows that a reading leaves out, so that none is dropped in silence. */
#ifndef WORKLOADS_LOG_OMISSIONS_H
#define WORKLOADS_LOG_OMISSIONS_H

#include "workloads/log/log.h"

enum { OMISSION_MOST_KINDS = 8 };

typedef struct {
    struct {
        const char *name;
        size_t rows;
    } kinds[OMISSION_MOST_KINDS]; /* of rows that are no request */
    size_t unusable;
    GError *first; /* about the first unusable row */
} omissions;

void omit_kind(omissions *self, const char *kind);

/* Takes `problem`, which is about the first of them. */
void omit_unusable(omissions *self, size_t rows, GError *problem);

/* Refuses unusable rows that are more than a few among `rows`, which include them. */
bool omissions_are_few(const omissions *self, size_t rows, GError **error);

/* Adds them to the file's count and notes. */
void omissions_report(const omissions *self, log_file *file);

#endif
