#include "workloads/log/omissions.h"

/* One row in a hundred may be unusable. A short log may still have its one torn line. */
enum { ROWS_PER_UNUSABLE = 100, LEAST_ROWS_FOR_ONE = 10 };

void omit_kind(omissions *self, const char *kind) {
    size_t i = 0;
    while (i < OMISSION_MOST_KINDS - 1 && self->kinds[i].name &&
           strcmp(self->kinds[i].name, kind) != 0)
        i++;
    self->kinds[i].name = i < OMISSION_MOST_KINDS - 1 ? kind : "other rows";
    self->kinds[i].rows++;
}

void omit_unusable(omissions *self, size_t rows, GError *problem) {
    self->unusable += rows;
    if (self->first)
        g_clear_error(&problem);
    else
        self->first = problem;
}

bool omissions_are_few(const omissions *self, size_t rows, GError **error) {
    if (self->unusable <= MAX(rows / ROWS_PER_UNUSABLE, (size_t)(rows >= LEAST_ROWS_FOR_ONE)))
        return true;
    return workload_refuse(error, "%s%s", self->first->message,
                           self->unusable > 1 ? " (the first of too many unusable rows)" : "");
}

void omissions_report(const omissions *self, log_file *file) {
    for (size_t i = 0; i < OMISSION_MOST_KINDS && self->kinds[i].name; i++) {
        g_string_append_printf(file->notes, "; %zu %s left out", self->kinds[i].rows,
                               self->kinds[i].name);
        file->left_out += self->kinds[i].rows;
    }
    if (self->unusable)
        g_string_append_printf(file->notes, "; %zu unusable %s left out (%s)", self->unusable,
                               self->unusable == 1 ? "row" : "rows", self->first->message);
    file->left_out += self->unusable;
}
