#include "workloads/log/log.h"

#include "workloads/log/rows.h"
#include "workloads/model/mix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int64_t SECOND_NS = 1000000000;
static const double MOST_SPAN_NS = 4.6e18;
static const uint64_t SPREAD_SEED = 0x106; /* fixed, so that every trial gets the same arrivals */

static uint64_t costs_hash(const log_request *request) {
    uint32_t bits[2];
    memcpy(&bits[0], &request->cpu_ns, sizeof bits[0]);
    memcpy(&bits[1], &request->block_ns, sizeof bits[1]);
    return mix_nth(bits[0], bits[1]);
}

/* Ties go by a hash of the costs: the order of rows then changes nothing, and short tasks are not
 * favoured as they would be in the order of the costs themselves. */
static int by_arrival(const void *left, const void *right) {
    const log_request *a = left;
    const log_request *b = right;
    if (a->arrival_ns != b->arrival_ns)
        return a->arrival_ns < b->arrival_ns ? -1 : 1;
    return (costs_hash(a) > costs_hash(b)) - (costs_hash(a) < costs_hash(b));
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
            return log_fail(error, LOG_ERROR_INVALID,
                            "the arrivals have no seconds, as when a spreadsheet has saved them; "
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

static bool cut_window(request_log *log, const log_options *options, GString *notes,
                       GError **error) {
    int64_t first_ns = log->requests[0].arrival_ns;
    int64_t span_ns = log->requests[log->count - 1].arrival_ns - first_ns;
    size_t kept = 0;
    for (size_t i = 0; i < log->count; i++) {
        int64_t since_ns = log->requests[i].arrival_ns - first_ns;
        if (since_ns >= options->from_ns && (!options->to_ns || since_ns < options->to_ns))
            log->requests[kept++] = log->requests[i];
    }
    if (!kept)
        return log_fail(error, LOG_ERROR_INVALID,
                        "no request lies between log-from and log-to; the log spans %.3f s",
                        span_ns / 1e9);
    if (kept < log->count)
        g_string_append_printf(notes, "; %zu outside the window", log->count - kept);
    log->count = kept;
    log->requests = g_renew(log_request, log->requests, kept);
    return true;
}

static bool set_clock(request_log *log, double speed, GError **error) {
    int64_t first_ns = log->requests[0].arrival_ns;
    if ((double)(log->requests[log->count - 1].arrival_ns - first_ns) / speed > MOST_SPAN_NS)
        return log_fail(error, LOG_ERROR_LIMIT, "the replay is longer than the limit of 145 years");
    for (size_t i = 0; i < log->count; i++) {
        log_request *request = &log->requests[i];
        request->arrival_ns =
            (int64_t)((long double)(request->arrival_ns - first_ns) / speed + 0.5L);
        log->span_ns = request->arrival_ns;
        log->fingerprint =
            mix_nth(log->fingerprint, (uint64_t)request->arrival_ns) ^ costs_hash(request);
    }
    return true;
}

static bool decide_costs(request_log *log, const log_header *header, const log_options *options,
                         GString *notes, GError **error) {
    bool duration = header->columns[ROLE_DURATION].present;
    bool cpu = header->columns[ROLE_CPU].present;
    bool block = header->columns[ROLE_BLOCK].present;
    if (options->has_cpu_share && (!duration || cpu || block))
        return log_fail(error, LOG_ERROR_INVALID, "cpu-share splits durations, but this log has %s",
                        cpu || block ? "CPU or blocked time of its own"
                                     : "none; give cpu and block instead");
    log->has_cpu = cpu || (duration && (block || options->has_cpu_share));
    log->has_block = block || duration;
    if (duration && !log->has_cpu)
        g_string_append(notes, "; durations are all blocked time unless cpu-share splits them");
    else if (!log->has_cpu || !log->has_block)
        g_string_append_printf(notes, "; it has no %s, which the settings supply",
                               log->has_cpu     ? "blocked times"
                               : log->has_block ? "CPU times"
                                                : "costs");
    return true;
}

static char *summarise(const request_log *log, const log_rows *rows, GString *notes) {
    double total_ns = 0;
    for (size_t i = 0; i < log->count; i++)
        total_ns += (double)log->requests[i].cpu_ns + log->requests[i].block_ns;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s log of %zu %s over %.6g s", log->format, log->count,
                    log->count == 1 ? "request" : "requests", log->span_ns / 1e9);
    if (log->has_cpu || log->has_block)
        g_string_append_printf(text, ", %.5g ms each on average", total_ns / log->count / 1e6);
    if (rows->other_metrics)
        g_string_append_printf(text, "; %zu rows of other metrics", rows->other_metrics);
    if (rows->repeated_headers)
        g_string_append_printf(text, "; header repeated on %zu more rows", rows->repeated_headers);
    return g_string_free(g_string_append(text, notes->str), FALSE);
}

static bool check_options(const log_options *options, GError **error) {
    if (!(options->speed >= 0) || isinf(options->speed))
        return log_fail(error, LOG_ERROR_INVALID, "log-speed must be a number above 0");
    if (!(options->cpu_share >= 0 && options->cpu_share <= 1))
        return log_fail(error, LOG_ERROR_INVALID, "cpu-share must lie between 0%% and 100%%");
    if (options->from_ns < 0 || (options->to_ns && options->to_ns <= options->from_ns))
        return log_fail(error, LOG_ERROR_INVALID, "log-to must come after log-from");
    return true;
}

static bool load(request_log *log, const char *path, const log_options *options, GError **error) {
    static const char *const formats[] = {
        [FORMAT_PLAIN] = "plain", [FORMAT_JMETER] = "JMeter", [FORMAT_K6] = "k6"};
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(table) source = table_open(path, error);
    g_auto(log_header) header = {0};
    if (!source || !header_find(source, options, &header, error) ||
        !decide_costs(log, &header, options, notes, error))
        return false;
    log->format = formats[header.format];

    log_rows rows = {0};
    bool read =
        rows_read(source, &header, options->has_cpu_share ? options->cpu_share : 0, &rows, error);
    log->requests = rows.requests;
    log->count = rows.count;
    if (!read)
        return false;
    if (!log->count)
        return log_fail(error, LOG_ERROR_INVALID, "no %s below the header on line %zu",
                        header.format == FORMAT_K6 ? "rows of http_req_duration" : "requests",
                        header.line);
    if (!recover_arrivals(log, &header, rows.wall_clock, notes, error) ||
        !cut_window(log, options, notes, error) ||
        !set_clock(log, options->speed ? options->speed : 1, error))
        return false;
    log->summary = summarise(log, &rows, notes);
    return true;
}

request_log *log_load(const char *path, const log_options *options, GError **error) {
    static const log_options defaults = {0};
    options = options ? options : &defaults;
    if (!check_options(options, error))
        return NULL;
    g_autoptr(request_log) log = g_new0(request_log, 1);
    if (load(log, path, options, error))
        return g_steal_pointer(&log);
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

void log_free(request_log *log) {
    if (!log)
        return;
    g_free(log->requests);
    g_free(log->summary);
    g_free(log);
}
