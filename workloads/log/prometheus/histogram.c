#include "workloads/log/prometheus/histogram.h"

#include "workloads/log/parse.h"

#include <math.h>

static const double MOST_COUNT = 1e15, MOST_SECONDS = 1e9;

#define FOR_EACH_NODE(node, tree)                                                                  \
    for (GTreeNode * (node) = g_tree_node_first(tree); (node); (node) = g_tree_node_next(node))

static int64_t unit_in(const char *metric) {
    const char *mark = strrchr(metric, '_');
    return mark ? parse_unit_ns(mark + 1) : 0;
}

/* 0 for a metric that does not time the requests that a server took. */
static int likelihood(const char *metric) {
    static const char *const others[] = {"client", "active", "size", "bytes"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strstr(metric, others[i]))
            return 0;
    if (!strstr(metric, "request") && !strstr(metric, "http") && !strstr(metric, "server"))
        return 0;
    return 1 + g_str_has_prefix(metric, "http_request") +
           2 * g_str_has_prefix(metric, "http_server");
}

static bool choose_metric(const scrape *from, const char *chosen, request_histogram *self,
                          GError **error) {
    g_autoptr(GString) histograms = g_string_new(NULL);
    const char *previous = "";
    int best = 0;
    bool tied = false, has_buckets = false;
    FOR_EACH_NODE(node, from->series) {
        const scrape_series *series = g_tree_node_value(node);
        if (strcmp(series->metric, previous) == 0)
            continue;
        previous = series->metric;
        if (series->buckets->len)
            g_string_append_printf(histograms, "%s%s", histograms->len ? ", " : "", previous);
        int score = *chosen ? strcmp(previous, chosen) == 0 : likelihood(previous);
        score = score ? score * 2 + (series->buckets->len > 0) : 0;
        tied = score == best || (tied && score < best);
        if (score > best) {
            best = score;
            self->metric = previous;
            has_buckets = series->buckets->len;
        }
    }
    if (best && !has_buckets)
        return workload_refuse(error,
                               "'%s' has no buckets, and so no distribution; export it as a "
                               "histogram (with Micrometer, turn on percentiles-histogram)",
                               excerpt(self->metric).text);
    if (!histograms->len)
        return workload_refuse(error, "the scrape has no histogram");
    return (best && !tied) ||
           workload_refuse(error, "name the histogram of requests with --log-duration, among: %s",
                           excerpt(histograms->str).text);
}

static bool choose_unit(const log_options *options, request_histogram *self, GError **error) {
    self->unit_ns = unit_in(self->metric);
    if (self->unit_ns && options->unit_ns && self->unit_ns != options->unit_ns)
        return workload_refuse(error, "log-unit differs from the unit in the name '%s'",
                               excerpt(self->metric).text);
    self->unit_ns = self->unit_ns ? self->unit_ns : options->unit_ns;
    return self->unit_ns || workload_refuse(error, "'%s' has no unit; give one with --log-unit",
                                            excerpt(self->metric).text);
}

/* Negative if the last scrape is the earlier. */
static bool measure_time(const scrape_pair *scrapes, double *seconds, GError **error) {
    const scrape *first = &scrapes->first, *last = &scrapes->last;
    if (!last->series) {
        *seconds = isnan(first->uptime_s) ? first->taken_s - first->started_s : first->uptime_s;
        return (*seconds > 0 && *seconds < MOST_SECONDS) ||
               workload_refuse(error, "the scrape does not tell how long it counted for; add the "
                                      "line 'process_uptime_seconds SECONDS'");
    }
    if (fabs(last->started_s - first->started_s) > 1)
        return workload_refuse(error, "the scrapes are of different processes, by their "
                                      "process_start_time_seconds; give one of them");
    *seconds = last->uptime_s - first->uptime_s;
    *seconds = isnan(*seconds) ? last->taken_s - first->taken_s : *seconds;
    return (fabs(*seconds) > 0 && fabs(*seconds) < MOST_SECONDS) ||
           workload_refuse(error, "the scrapes do not tell how far apart they are; add the line "
                                  "'process_uptime_seconds SECONDS' to the end of each");
}

static bool subtract(scrape_series *later, const scrape_series *earlier) {
    if (later->buckets->len != earlier->buckets->len)
        return false;
    for (unsigned i = 0; i < later->buckets->len; i++) {
        scrape_bucket *bucket = &g_array_index(later->buckets, scrape_bucket, i);
        scrape_bucket before = g_array_index(earlier->buckets, scrape_bucket, i);
        if (bucket->upper != before.upper || bucket->count < before.count)
            return false;
        bucket->count -= before.count;
    }
    later->sum -= earlier->sum;
    return true;
}

/* How many requests it has, or NAN if it is no whole histogram of durations. */
static double count_of(const scrape_series *series) {
    scrape_bucket below = {0};
    for (unsigned i = 0; i < series->buckets->len; i++) {
        scrape_bucket bucket = g_array_index(series->buckets, scrape_bucket, i);
        if (bucket.upper < below.upper || isinf(below.upper) ||
            !(bucket.count >= below.count && bucket.count < MOST_COUNT))
            return NAN;
        below = bucket;
    }
    return isinf(below.upper) && isfinite(series->sum) ? below.count : NAN;
}

static bool gather(const scrape *later, const scrape *earlier, request_histogram *self,
                   GError **error) {
    self->series = g_ptr_array_new();
    FOR_EACH_NODE(node, later->series) {
        scrape_series *series = g_tree_node_value(node);
        if (strcmp(series->metric, self->metric) != 0)
            continue;
        const scrape_series *before =
            earlier ? g_tree_lookup(earlier->series, g_tree_node_key(node)) : NULL;
        if (before && !subtract(series, before))
            return workload_refuse(error,
                                   "line %zu: the buckets fell or changed between the scrapes, as "
                                   "after a restart; give one of them",
                                   series->line);
        double count = count_of(series);
        if (isnan(count))
            return workload_refuse(error,
                                   "line %zu: a histogram needs counts that rise to a bucket of "
                                   "le=\"+Inf\", and a _sum",
                                   series->line);
        if (count > 0)
            g_ptr_array_add(self->series, series);
        self->requests += count;
    }
    return self->requests >= 1 ||
           workload_refuse(error, "'%s' counted no requests", excerpt(self->metric).text);
}

bool histogram_of(scrape_pair *scrapes, const log_options *options, request_histogram *self,
                  GError **error) {
    const scrape *earlier = scrapes->last.series ? &scrapes->first : NULL;
    const scrape *later = earlier ? &scrapes->last : &scrapes->first;
    if (!measure_time(scrapes, &self->seconds, error))
        return false;
    if (self->seconds < 0) {
        self->seconds = -self->seconds;
        earlier = &scrapes->last;
        later = &scrapes->first;
    }
    return choose_metric(later, options->duration ? options->duration : "", self, error) &&
           choose_unit(options, self, error) && gather(later, earlier, self, error);
}
