#include "workloads/log/arrivals.h"

#include "workloads/log/memory.h"
#include "workloads/log/parse.h"

#include <stdlib.h>

static const uint64_t SPREAD_SEED = 0x106; /* fixed, so that every run gets the same arrivals */

static uint64_t tie_breaker(const log_row *row) {
    const log_tag *tag = &row->tag;
    return log_costs_hash(&row->request) + tag->class_index * 4U + tag->failed * 2U +
           tag->cost_unknown;
}

/* Ties go by a hash of the costs: the order of rows then changes nothing, and short tasks are not
 * favoured as they would be in the order of the costs themselves. */
static int by_arrival(const void *left, const void *right) {
    const log_row *a = left, *b = right;
    if (a->request.arrival_ns != b->request.arrival_ns)
        return a->request.arrival_ns < b->request.arrival_ns ? -1 : 1;
    uint64_t first = tie_breaker(a), second = tie_breaker(b);
    return (first > second) - (first < second);
}

static void sort_rows(stamped_rows *log) {
    for (size_t i = 1; i < log->count; i++) {
        if (by_arrival(&log->rows[i - 1], &log->rows[i]) > 0) {
            qsort(log->rows, log->count, sizeof *log->rows, by_arrival);
            return;
        }
    }
}

static int64_t stamp_ns(const stamped_rows *log, size_t i) {
    return log->rows[i].request.arrival_ns;
}

/* Whether every time is a multiple of `step_ns`, and some are equal. */
static bool is_coarse(const stamped_rows *log, int64_t step_ns) {
    bool tied = false;
    for (size_t i = 0; i < log->count; i++) {
        if (stamp_ns(log, i) % step_ns)
            return false;
        tied |= i && stamp_ns(log, i) == stamp_ns(log, i - 1);
    }
    return tied;
}

/* How many rows have this stamp, from the `skip`th row at one end of the log inward. */
static size_t count_at(const stamped_rows *log, bool from_end, size_t skip, int64_t at_ns) {
    size_t i = skip;
    while (i < log->count && stamp_ns(log, from_end ? log->count - 1 - i : i) == at_ns)
        i++;
    return i - skip;
}

typedef struct {
    int64_t stamp_ns, covered_ns;
} edge_second;

/* A log begins and ends within a second. To count those two as whole would understate a short log's
 * rate, so each lasts as long as its requests take at the rate of the whole second beside it. */
static edge_second edge_of(const stamped_rows *log, bool last) {
    int64_t edge_ns = stamp_ns(log, last ? log->count - 1 : 0);
    size_t own = count_at(log, last, 0, edge_ns);
    size_t beside = count_at(log, last, own, edge_ns + (last ? -SECOND_NS : SECOND_NS));
    double share = own < beside ? (double)own / (double)beside : 1;
    return (edge_second){edge_ns, (int64_t)(share * (double)SECOND_NS)};
}

/* A clock that shows whole seconds would replay each second's requests as one burst, and even gaps
 * would hide all queueing. Uniform draws are what a Poisson stream of that count looks like. */
static void spread_within_seconds(stamped_rows *log) {
    edge_second first = edge_of(log, false), last = edge_of(log, true);
    for (size_t i = 0; i < log->count; i++) {
        int64_t *at_ns = &log->rows[i].request.arrival_ns, covered_ns = SECOND_NS;
        if (*at_ns == first.stamp_ns) {
            covered_ns = first.covered_ns;
            *at_ns += SECOND_NS - covered_ns;
        } else if (*at_ns == last.stamp_ns) {
            covered_ns = last.covered_ns;
        }
        *at_ns += (int64_t)(mix_nth(SPREAD_SEED, i) % (uint64_t)covered_ns);
    }
}

/* A request is smaller than a row, so each is written where the rows have been read already. */
static bool split_rows(stamped_rows *log, log_file *file, GError **error) {
    file->tags = log_allocate(log->count * sizeof *file->tags, error);
    if (!file->tags)
        return false;
    int64_t first_ns = stamp_ns(log, 0);
    file->first_since_tick_ns = (first_ns % SECOND_NS + SECOND_NS) % SECOND_NS;
    char *packed = (char *)log->rows;
    for (size_t i = 0; i < log->count; i++) {
        log_row row = log->rows[i];
        row.request.arrival_ns -= first_ns;
        memcpy(packed + i * sizeof row.request, &row.request, sizeof row.request);
        file->tags[i] = row.tag;
        file->failed += row.tag.failed;
        file->costs_unknown += row.tag.cost_unknown;
        file->whole.span_ns = row.request.arrival_ns;
    }
    file->whole.requests = g_realloc(g_steal_pointer(&log->rows), log->count * sizeof(log_request));
    file->whole.count = log->count;
    return true;
}

bool arrivals_from_stamps(stamped_rows *log, log_file *file, GError **error) {
    sort_rows(log);
    bool whole_seconds = log->wall_clock && is_coarse(log, SECOND_NS);
    if (whole_seconds) {
        bool one_time = stamp_ns(log, 0) == stamp_ns(log, log->count - 1);
        if (!one_time && is_coarse(log, 60 * SECOND_NS))
            return workload_refuse(
                error, "the arrivals have no seconds, as when a spreadsheet has saved them; "
                       "use the original log");
        spread_within_seconds(log);
        g_string_append(file->notes, "; whole-second times spread at random within their second");
    }
    for (size_t i = 0; log->stamps_end && i < log->count; i++) {
        log_request *one = &log->rows[i].request;
        one->arrival_ns -= (int64_t)one->cpu_ns + (int64_t)one->block_ns;
    }
    if (whole_seconds || log->stamps_end)
        sort_rows(log);
    return split_rows(log, file, error);
}
