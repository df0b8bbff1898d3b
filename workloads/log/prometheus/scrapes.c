#include "workloads/log/prometheus/scrapes.h"

#include <math.h>
#include <string.h>

enum { LINES_SEARCHED = 20, MOST_SAMPLES = 500000 };

#define NAME "[a-zA-Z_:][a-zA-Z0-9_:]*+"
#define QUOTED "(?:[^\"\\\\]++|\\\\.)*+"
#define NUMBER "[-+]?(?:[0-9.]++(?:[eE][-+]?[0-9]++)?|Inf|NaN)"

/* OpenMetrics may add an exemplar after a #. */
static const char SAMPLE[] = "^(" NAME ")\\s*+(?:\\{((?:[^\"}]++|\"" QUOTED "\")*+)\\})?"
                             "\\s*+(?<=[\\s}])(" NUMBER ")(?:\\s+(" NUMBER "))?(?:\\s+#.*)?$";
static const char LABEL[] = "(" NAME ")\\s*=\\s*\"(" QUOTED ")\"";

typedef struct {
    GRegex *sample, *label;
    scrape_pair *pair;
    scrape *current;
    GHashTable *seen; /* the types and samples of the current scrape */
    size_t samples, others;
} reader;

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static void free_series(void *data) {
    scrape_series *self = data;
    g_free(self->metric);
    g_hash_table_unref(self->labels);
    g_array_unref(self->buckets);
    g_free(self);
}

static int by_text(const void *left, const void *right, G_GNUC_UNUSED void *data) {
    return strcmp(left, right);
}

static void scrape_clear(scrape *self) {
    if (self->series)
        g_tree_unref(self->series);
}

static void start_scrape(reader *self, scrape *next) {
    scrape_clear(next);
    *next = (scrape){g_tree_new_full(by_text, NULL, g_free, free_series), NAN, NAN, NAN};
    self->current = next;
    g_hash_table_remove_all(self->seen);
}

/* Nothing occurs twice in one scrape, so a repeat starts the next. Takes `identity`. */
static void note_seen(reader *self, char *identity) {
    if (g_hash_table_contains(self->seen, identity))
        start_scrape(self, &self->pair->last);
    g_hash_table_add(self->seen, identity);
}

static void take_histogram_sample(reader *self, const char *metric, const char *labels,
                                  bool is_bucket, double value, size_t line) {
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) key = g_string_new(metric);
    g_autoptr(GMatchInfo) match = NULL;
    double upper = NAN;
    for (g_regex_match(self->label, labels, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1), *text = g_match_info_fetch(match, 2);
        if (strcmp(name, "le") == 0) {
            upper = g_ascii_strtod(text, NULL);
            continue;
        }
        g_string_append_printf(key, " %s=\"%s\"", name, text);
        g_hash_table_insert(values, g_steal_pointer(&name), g_steal_pointer(&text));
    }
    scrape_series *series = g_tree_lookup(self->current->series, key->str);
    if (!series) {
        series = g_new(scrape_series, 1);
        *series = (scrape_series){g_strdup(metric), g_steal_pointer(&values),
                                  g_array_new(FALSE, FALSE, sizeof(scrape_bucket)), NAN, line};
        g_tree_insert(self->current->series, g_strdup(key->str), series);
    }
    if (!is_bucket)
        series->sum = value;
    else if (!isnan(upper))
        g_array_append_vals(series->buckets, &(scrape_bucket){upper, value}, 1);
}

static void take_sample(reader *self, const GMatchInfo *match, size_t line) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    char *name = parts[1];
    double value = g_ascii_strtod(parts[3], NULL);
    note_seen(self, g_strconcat(name, "{", parts[2], NULL));
    bool is_bucket = g_str_has_suffix(name, "_bucket");
    if (is_bucket && parts[4] && *parts[4]) {
        /* Prometheus stamps in milliseconds, and OpenMetrics in seconds. */
        double stamp = g_ascii_strtod(parts[4], NULL);
        self->current->taken_s = stamp > 1e11 ? stamp / 1e3 : stamp;
    }
    if (strcmp(name, "process_uptime_seconds") == 0) {
        self->current->uptime_s = value;
    } else if (strcmp(name, "process_start_time_seconds") == 0) {
        self->current->started_s = value;
    } else if (is_bucket || g_str_has_suffix(name, "_sum")) {
        *strrchr(name, '_') = '\0';
        take_histogram_sample(self, name, parts[2], is_bucket, value, line);
    }
}

static bool read_line(char *text, G_GNUC_UNUSED size_t size, size_t line, void *data,
                      GError **error) {
    reader *self = data;
    if (g_hash_table_size(self->seen) >= MOST_SAMPLES)
        return workload_refuse(error, "a scrape is longer than the limit of %d samples",
                               MOST_SAMPLES);
    if (g_str_has_prefix(text, "# TYPE ") || g_str_has_prefix(text, "# HELP "))
        note_seen(self, g_strdup(text));
    if (*text == '#')
        return true;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(self->sample, text, 0, &match))
        return workload_refuse(error, "line %zu: '%s' is not a sample in Prometheus's text format",
                               line, excerpt(text).text);
    take_sample(self, match, line);
    return true;
}

static int by_upper(const void *left, const void *right) {
    const scrape_bucket *a = left, *b = right;
    return (a->upper > b->upper) - (a->upper < b->upper);
}

static gboolean sort_buckets(G_GNUC_UNUSED void *key, void *series, G_GNUC_UNUSED void *data) {
    g_array_sort(((scrape_series *)series)->buckets, by_upper);
    return FALSE;
}

bool scrapes_read(log_source *source, scrape_pair *pair, GError **error) {
    g_autoptr(GRegex) sample = compile(SAMPLE);
    g_autoptr(GRegex) label = compile(LABEL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader self = {.sample = sample, .label = label, .pair = pair, .seen = seen};
    start_scrape(&self, &pair->first);
    if (!source_lines(source, read_line, &self, error))
        return false;
    g_tree_foreach(pair->first.series, sort_buckets, NULL);
    if (pair->last.series)
        g_tree_foreach(pair->last.series, sort_buckets, NULL);
    return true;
}

void scrapes_clear(scrape_pair *pair) {
    scrape_clear(&pair->first);
    scrape_clear(&pair->last);
}

static bool look_at_line(char *text, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED size_t line,
                         void *data, G_GNUC_UNUSED GError **error) {
    reader *self = data;
    if (*text != '#') {
        bool is_sample = g_regex_match(self->sample, text, 0, NULL);
        self->samples += is_sample;
        self->others += !is_sample;
    }
    return self->samples + self->others < LINES_SEARCHED;
}

bool scrapes_found(log_source *source) {
    g_autoptr(GRegex) sample = compile(SAMPLE);
    reader self = {.sample = sample};
    source_lines(source, look_at_line, &self, NULL);
    return self.samples > self.others;
}
