#include "workloads/log/table/table.h"

#include <stdlib.h>

table table_open(const table_columns *columns, const log_options *options, normaliser *out) {
    const table_layout *layout = columns->layout;
    table self = {.columns = columns,
                  .options = options,
                  .out = out,
                  .entry = {.epoch_unit_ns = layout->epoch_unit_ns,
                            .stamps_end = layout->stamps_end,
                            .vantage = layout->vantage}};
    memcpy(self.entry.fields, columns->roles, sizeof self.entry.fields);
    if (layout->sieve && layout->sieve->new_state)
        self.state = layout->sieve->new_state();
    return self;
}

table_row table_row_of(const table *self, const char *const *cells, size_t count, size_t line) {
    table_row row; /* not zeroed, which would take as long as all the rest */
    row.line = line;
    row.is_leaf = false;
    for (int role = 0; role < ROLE_COUNT; role++) {
        const log_field *field = &self->columns->roles[role];
        row.cells[role] = field->name && field->column < count ? cells[field->column] : "";
    }
    return row;
}

/* A tool's own verdict comes first, since a test may expect a 503. */
static void judge(table *self, const table_row *row) {
    log_entry *entry = &self->entry;
    const char *status = row->cells[ROLE_STATUS], *success = row->cells[ROLE_SUCCESS];
    long code = g_ascii_isdigit(*status) ? strtol(status, NULL, 10) : -1;
    entry_take_status(entry, status);
    if (*success)
        entry->failed = !g_ascii_strcasecmp(success, "false");
    else
        entry->failed |=
            *row->cells[ROLE_ERROR] || (code == 0 && self->columns->layout->zero_is_no_answer);
    /* With no answer, a client has a zero or the name of an exception in place of a status. */
    bool no_answer = *status && code <= 0 && self->columns->layout->vantage == TIMED_BY_CLIENT;
    entry->cost_unknown = entry->failed && (entry->cost_unknown || no_answer);
}

bool table_add(table *self, const table_row *row, GError **error) {
    log_entry *entry = &self->entry;
    entry->line = row->line;
    for (field_id id = 0; id < FIELD_COUNT; id++)
        entry->fields[id].text = row->cells[id];
    entry->class_text = row->cells[ROLE_CLASS];
    if (g_ascii_isdigit(*row->cells[ROLE_CALLERS]))
        entry->callers = strtoul(row->cells[ROLE_CALLERS], NULL, 10);
    judge(self, row);
    return normaliser_add(self->out, entry, error);
}

bool table_take(table *self, const table_row *row, GError **error) {
    const row_sieve *sieve = self->columns->layout->sieve;
    return sieve ? sieve->take(self, row, error) : table_add(self, row, error);
}

bool table_finish(table *self, GString *notes, GError **error) {
    const table_layout *layout = self->columns->layout;
    if (layout->caveat)
        g_string_append_printf(notes, "; %s", layout->caveat);
    return !layout->sieve || !layout->sieve->finish || layout->sieve->finish(self, notes, error);
}

void table_clear(table *self) {
    if (self->state)
        self->columns->layout->sieve->free_state(self->state);
}
