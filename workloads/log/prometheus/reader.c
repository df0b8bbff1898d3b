/* A Prometheus histogram, as requests that have its count, its rate and its mean. */
#include "workloads/log/prometheus/draw.h"
#include "workloads/log/prometheus/histogram.h"
#include "workloads/log/readers.h"
#include "workloads/log/table/table.h"

#include <math.h>

enum { START, DURATION, FIRST_LABEL, NUMBER_BYTES = 32, MOST_LABELS = 64 };

static const double MOST_REQUESTS = 500000;
static const double SUM_TOLERANCE =
    0.02; /* a scrape reads the sum and the buckets at two moments */
static const uint64_t ARRIVAL_SEED = 0x5c7a9e; /* fixed, so that every run gets the same arrivals */

/* The labels are the columns of a table, beside the two times that are drawn. */
static const table_layout labels_layout = {
    .names = {[FIELD_ARRIVAL] = "=(start)",
              [FIELD_DURATION] = "=(duration)",
              [ROLE_CLASS] = "uri route httproute handler endpoint path view grpcmethod",
              [ROLE_STATUS] = "status code statuscode httpstatus httpresponsestatuscode"},
    .arrival_unit_ns = 1,
    .duration_unit_ns = 1,
    .vantage = TIMED_IN_SERVER,
};

typedef struct {
    const request_histogram *histogram;
    GPtrArray *names;
    table *rows;
    double scale;   /* the share of the requests, and of the time, that is drawn */
    double counted; /* in the buckets so far */
    size_t drawn;
    double sum, fitted_sum, beyond;
} drawing;

static GPtrArray *column_names(const request_histogram *histogram) {
    GPtrArray *names = g_ptr_array_new_null_terminated(FIRST_LABEL, NULL, TRUE);
    g_ptr_array_add(names, "(start)");
    g_ptr_array_add(names, "(duration)");
    for (unsigned i = 0; i < histogram->series->len; i++) {
        const scrape_series *series = histogram->series->pdata[i];
        g_autofree void **labels = g_hash_table_get_keys_as_array(series->labels, NULL);
        for (void **label = labels; *label && names->len < FIRST_LABEL + MOST_LABELS; label++)
            if (!g_ptr_array_find_with_equal_func(names, *label, g_str_equal, NULL))
                g_ptr_array_add(names, *label);
    }
    return names;
}

/* Given their number, the arrivals of a Poisson stream are uniform over its time. */
static double next_arrival_ns(drawing *self) {
    double uniform = (double)(mix_nth(ARRIVAL_SEED, self->drawn++) >> 11) * 0x1p-53;
    return uniform * self->histogram->seconds * self->scale * 1e9;
}

static bool draw_series(drawing *self, const scrape_series *series, GError **error) {
    char start[NUMBER_BYTES], duration[NUMBER_BYTES];
    const char *cells[FIRST_LABEL + MOST_LABELS] = {[START] = start, [DURATION] = duration};
    for (unsigned i = FIRST_LABEL; i < self->names->len; i++) {
        const char *value = g_hash_table_lookup(series->labels, self->names->pdata[i]);
        cells[i] = value ? value : "";
    }
    table_row row = table_row_of(self->rows, cells, self->names->len, series->line);
    bucket_fit fit = fit_buckets(series);
    self->sum += series->sum;
    self->fitted_sum += fit.sum;
    double below = 0;
    for (unsigned i = 0; i < series->buckets->len; i++) {
        scrape_bucket bucket = g_array_index(series->buckets, scrape_bucket, i);
        self->counted += bucket.count - below;
        self->beyond += isinf(bucket.upper) ? bucket.count - below : 0;
        below = bucket.count;
        size_t count = (size_t)llround(self->counted * self->scale) - self->drawn;
        for (size_t k = 0; k < count; k++) {
            double ns = draw_duration(&fit, i, k, count) * (double)self->histogram->unit_ns;
            g_snprintf(start, sizeof start, "%lld", llround(next_arrival_ns(self)));
            g_snprintf(duration, sizeof duration, "%lld", llround(fmin(ns, 1e18)));
            if (!table_add(self->rows, &row, error))
                return false;
        }
    }
    return true;
}

static void write_notes(const drawing *self, GString *notes) {
    const request_histogram *histogram = self->histogram;
    g_string_append_printf(notes,
                           "; drawn at random from %s, which counted %.0f requests in %.0f s and "
                           "cannot show bursts, idle times, queueing or refusals",
                           excerpt(histogram->metric).text, histogram->requests,
                           histogram->seconds);
    if (self->scale < 1)
        g_string_append_printf(notes, "; %zu of them are drawn, at the same rate", self->drawn);
    if (self->beyond > 0)
        g_string_append_printf(notes, "; of %.0f past the last bucket only the sum is known",
                               self->beyond);
}

size_t prometheus_recognise(G_GNUC_UNUSED const void *layout, log_source *source,
                            G_GNUC_UNUSED const log_options *options,
                            G_GNUC_UNUSED GError **error) {
    return scrapes_found(source) ? SCORE_CERTAIN : 0;
}

bool prometheus_read(G_GNUC_UNUSED const void *layout, log_source *source,
                     const log_options *options, normaliser *out, GString *notes, GError **error) {
    g_auto(scrape_pair) scrapes = {0};
    g_auto(request_histogram) histogram = {0};
    if (!scrapes_read(source, &scrapes, error) ||
        !histogram_of(&scrapes, options, &histogram, error))
        return false;
    g_autoptr(GPtrArray) names = column_names(&histogram);
    const scrape_series *first = histogram.series->pdata[0];
    table_columns columns =
        columns_find(&labels_layout, &(log_options){.class_column = options->class_column},
                     (char **)names->pdata, first->line);
    if (!columns_check(&columns, error))
        return false;
    g_auto(table) rows = table_open(&columns, options, out);
    rows.entry.drawn = true;
    drawing self = {.histogram = &histogram,
                    .names = names,
                    .rows = &rows,
                    .scale = fmin(MOST_REQUESTS / histogram.requests, 1)};
    for (unsigned i = 0; i < histogram.series->len; i++)
        if (!draw_series(&self, histogram.series->pdata[i], error))
            return false;
    if (!(fabs(self.fitted_sum - self.sum) <= SUM_TOLERANCE * self.sum))
        return workload_refuse(error, "the buckets of '%s' cannot add up to its _sum",
                               excerpt(histogram.metric).text);
    write_notes(&self, notes);
    return true;
}
