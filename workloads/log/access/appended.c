/* Finds the duration among the fields that follow those of the common log format. */
#include "workloads/log/access/sample.h"

#include "workloads/log/parse.h"

#include <string.h>

enum { MOST_APPENDED = 32 };

static const double TICK_S = 0.001; /* by which nginx's times for one span may differ */

/* A virtual host or syslog's own fields may come first. */
#define COMMON "$text [$time_local] \"$request\" $status $body_bytes_sent"
/* As from an older ingress-nginx, which has the client's address in brackets. */
#define BRACKETS_AND_COMMON "$text [$text] " COMMON

/* From the least to the most likely to be the duration. */
typedef enum { NO_NUMBER, EPOCH_TIME, BARE_NUMBER, NUMBER_WITH_UNIT, THREE_DECIMALS } value_kind;

static value_kind kind_of(const char *value, double *amount) {
    parsed_number number;
    /* nginx lists a time for each server that it tried. */
    g_autofree char *first = g_strndup(value, strcspn(value, " "));
    if (!parse_number(first, DECIMAL_POINT, &number) || strchr(first, '.') != strrchr(first, '.'))
        return NO_NUMBER;
    *amount = (double)number.value;
    const char *point = strchr(first, '.');
    if (number.unit_ns)
        return NUMBER_WITH_UNIT;
    if (!point || strlen(point) != strlen(".000"))
        return BARE_NUMBER;
    return *amount >= 1e9 ? EPOCH_TIME : THREE_DECIMALS;
}

/* What most of a field's values are, apart from those that are missing. */
static value_kind survey(const GPtrArray *rows, size_t place, double *sum) {
    unsigned counts[THREE_DECIMALS + 1] = {0};
    value_kind usual = NO_NUMBER;
    for (unsigned i = 0; i < rows->len; i++) {
        const char *value = ((char **)rows->pdata[i])[place];
        double amount = 0;
        if (!*value || g_str_equal(value, "-"))
            continue;
        value_kind kind = kind_of(value, &amount);
        *sum += amount;
        if (++counts[kind] > counts[usual])
            usual = kind;
    }
    return usual;
}

/* Of nginx's times the whole request's is the longest, since the others are parts of it. */
static void find_duration(access_pattern *pattern, size_t first, const GPtrArray *rows,
                          GError **doubt) {
    pattern_field *best = NULL;
    value_kind best_kind = EPOCH_TIME;
    double best_sum = 0;
    unsigned equals = 0;
    for (size_t place = first; place < pattern->count; place++) {
        pattern_field *field = &pattern->fields[place];
        double sum = 0;
        value_kind kind = survey(rows, place, &sum);
        if (kind == EPOCH_TIME) {
            field->holds = HOLDS_STAMP;
            field->rank = 2;
            field->stamps_end = true;
        }
        equals = kind > best_kind ? 1 : equals + (kind == best_kind);
        if (kind > best_kind ||
            (best && kind == best_kind && sum > best_sum + rows->len * TICK_S)) {
            best = field;
            best_kind = kind;
            best_sum = sum;
        }
    }
    if (!best)
        return;
    if (best_kind != THREE_DECIMALS && equals > 1) {
        workload_refuse(doubt,
                        "%u numbers follow the size of the response, and any could be the "
                        "duration; give the server's format string with --log-pattern",
                        equals);
        return;
    }
    best->holds = HOLDS_DURATION;
    pattern->of_nginx = best_kind == THREE_DECIMALS;
    best->name = pattern->of_nginx ? "$request_time" : "%D";
    best->unit_ns = pattern->of_nginx ? SECOND_NS : 0;
}

/* NULL if no line starts so. */
static access_pattern *fitting_start(const GPtrArray *lines, const char *text) {
    g_autoptr(access_pattern) pattern = pattern_new(text, NULL);
    pattern->open_ended = true;
    return sample_fits(lines, pattern) ? g_steal_pointer(&pattern) : NULL;
}

access_pattern *pattern_of_sample(const GPtrArray *lines, GError **doubt) {
    g_autoptr(access_pattern) pattern = fitting_start(lines, COMMON);
    if (!pattern)
        pattern = fitting_start(lines, BRACKETS_AND_COMMON);
    if (!pattern)
        return NULL;
    pattern->open_ended = pattern->of_nginx = false;
    size_t first = pattern->count, best_count = first, best_fits = sample_fits(lines, pattern);
    while (pattern->count < first + MOST_APPENDED && best_fits * 2 <= lines->len) {
        pattern->fields[pattern->count - 1].after = " ";
        pattern->fields[pattern->count++] = (pattern_field){.name = "appended", .after = ""};
        size_t fits = sample_fits(lines, pattern);
        best_count = fits > best_fits ? pattern->count : best_count;
        best_fits = MAX(fits, best_fits);
    }
    pattern->count = best_count;
    pattern->fields[best_count - 1].after = "";
    g_autoptr(GPtrArray) rows = sample_rows(lines, pattern);
    find_duration(pattern, first, rows, doubt);
    return g_steal_pointer(&pattern);
}
