#include "bench/commands/output.h"

#include "bench/support/error.h"
#include "results/summary.h"

#include <stdio.h>

void print_json(json_t *json) {
    json_dumpf(json, stdout, JSON_INDENT(2) | RECORD_JSON_FLAGS);
    putchar('\n');
    json_decref(json);
}

void print_text(char *text) {
    fputs(text, stdout);
    g_free(text);
}

void print_warnings(const dataset *data) {
    fflush(stdout);
    g_autoptr(GPtrArray) warnings = summary_warnings(data);
    for (unsigned i = 0; i < warnings->len; i++)
        warn("%s", (const char *)g_ptr_array_index(warnings, i));
}
