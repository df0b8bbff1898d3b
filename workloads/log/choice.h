/* What the user said of one field, as "NAME", "NAME:UNIT" or "none". */
#ifndef WORKLOADS_LOG_CHOICE_H
#define WORKLOADS_LOG_CHOICE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *name; /* NULL: nothing; the caller's to release */
    int64_t unit_ns;
    bool none;
} column_choice;

column_choice read_choice(const char *text);

#endif
