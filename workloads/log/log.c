/* From a file to requests in order of arrival. */
#include "workloads/log/log.h"

#include "workloads/log/rows.h"

#include <stdlib.h>

static const int64_t SECOND_NS = 1000000000;
static const uint64_t SPREAD_SEED = 0x106; /* fixed, so that every run gets the same arrivals */

/* Ties go by a hash of the costs: the order of rows then changes nothing, and short tasks are not
 * favoured as they would be in the order of the costs themselves. */
static int by_arrival(const void *left, const void *right) {
    const log_request *a = left;
    const log_request *b = right;
    if (a->arrival_ns != b->arrival_ns)
        return a->arrival_ns < b->arrival_ns ? -1 : 1;
    return (log_costs_hash(a) > log_costs_hash(b)) - (log_costs_hash(a) < log_costs_hash(b));
}

static void sort_requests(request_log *log) {
    for (size_t i = 1; i < log->count; i++) {
        if (by_arrival(&log->requests[i - 1], &log->requests[i]) > 0) {
            qsort(log->requests, log->count, sizeof *log->requests, by_arrival);
            return;
        }
    }
}

/* Whether every time is a multiple of `step_ns`, and some are equal. */
static bool is_coarse(const request_log *log, int64_t step_ns) {
    bool tied = false;
    for (size_t i = 0; i < log->count; i++) {
        if (log->requests[i].arrival_ns % step_ns)
            return false;
        tied |= i && log->requests[i].arrival_ns == log->requests[i - 1].arrival_ns;
    }
    return tied;
}

/* A clock that shows whole seconds would replay each second's requests as one burst, and even gaps
 * would hide all queueing. Uniform draws are what a Poisson stream of that count looks like. */
static void spread_within_seconds(request_log *log) {
    for (size_t i = 0; i < log->count; i++)
        log->requests[i].arrival_ns += (int64_t)(mix_nth(SPREAD_SEED, i) % SECOND_NS);
}

static bool recover_arrivals(request_log *log, const log_header *header, bool wall_clock,
                             GString *notes, GError **error) {
    sort_requests(log);
    if (wall_clock && is_coarse(log, SECOND_NS)) {
        bool one_time = log->requests[0].arrival_ns == log->requests[log->count - 1].arrival_ns;
        if (!one_time && is_coarse(log, 60 * SECOND_NS))
            return workload_refuse(
                error, "the arrivals have no seconds, as when a spreadsheet has saved them; "
                       "use the original log");
        spread_within_seconds(log);
        g_string_append(notes, "; whole-second times spread at random within their second");
    }
    /* k6 stamps a request when it ends. */
    for (size_t i = 0; header->format == FORMAT_K6 && i < log->count; i++)
        log->requests[i].arrival_ns -=
            (int64_t)log->requests[i].cpu_ns + (int64_t)log->requests[i].block_ns;
    sort_requests(log);
    return true;
}

static void start_at_zero(request_log *log) {
    int64_t first_ns = log->requests[0].arrival_ns;
    for (size_t i = 0; i < log->count; i++)
        log->requests[i].arrival_ns -= first_ns;
    log->span_ns = log->requests[log->count - 1].arrival_ns;
}

/* Beside a duration, either of its parts gives the other. */
static void note_costs(log_file *file, const log_header *header) {
    bool duration = header->columns[ROLE_DURATION].present;
    bool cpu = header->columns[ROLE_CPU].present;
    bool block = header->columns[ROLE_BLOCK].present;
    file->only_durations = duration && !cpu && !block;
    file->whole.has_cpu = cpu || (duration && block);
    file->whole.has_block = block || duration;
}

static bool read_file(log_file *file, const char *path, const log_columns *columns, GString *notes,
                      GError **error) {
    static const char *const formats[] = {
        [FORMAT_PLAIN] = "plain", [FORMAT_JMETER] = "JMeter", [FORMAT_K6] = "k6"};
    g_autoptr(table) source = table_open(path, error);
    g_auto(log_header) header = {0};
    if (!source || !header_find(source, columns, &header, error))
        return false;
    file->format = formats[header.format];
    note_costs(file, &header);

    log_rows rows = {0};
    bool read = rows_read(source, &header, &rows, error);
    file->whole.requests = rows.requests;
    file->whole.count = rows.count;
    if (!read)
        return false;
    if (!rows.count)
        return workload_refuse(
            error, "no %s below the header on line %zu",
            header.format == FORMAT_K6 ? "rows of http_req_duration" : "requests", header.line);
    if (rows.other_metrics)
        g_string_append_printf(notes, "; %zu rows of other metrics", rows.other_metrics);
    if (rows.repeated_headers)
        g_string_append_printf(notes, "; header repeated on %zu more rows", rows.repeated_headers);
    if (!recover_arrivals(&file->whole, &header, rows.wall_clock, notes, error))
        return false;
    start_at_zero(&file->whole);
    return true;
}

log_file *log_file_read(const char *path, const log_columns *columns, GError **error) {
    g_autoptr(log_file) file = g_new0(log_file, 1);
    file->name = g_filename_display_name(path);
    GString *notes = g_string_new(NULL);
    bool read = read_file(file, path, columns, notes, error);
    file->notes = g_string_free(notes, FALSE);
    if (read)
        return g_steal_pointer(&file);
    g_prefix_error(error, "%s: ", file->name);
    return NULL;
}

void log_file_free(log_file *file) {
    g_free(file->whole.requests);
    g_free(file->name);
    g_free(file->notes);
    g_free(file);
}
