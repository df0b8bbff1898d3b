/* The formats that a log can have, and the choice among them. */
#include "workloads/log/csv/table.h"
#include "workloads/log/paths.h"

enum { MILLISECOND_NS = 1000000, SECOND_NS = 1000000000 };

static const csv_layout k6 = {
    .signature = {"timestamp", "metricname", "metricvalue"},
    .stems = {[FIELD_ARRIVAL] = {"timestamp"}, [FIELD_DURATION] = {"metricvalue"}},
    .duration_unit_ns = MILLISECOND_NS,
    .epoch_unit_ns = SECOND_NS,
    .stamps_end = true,
    .metric_stem = "metricname",
    .metric = "http_req_duration",
};

static const csv_layout jmeter = {
    .signature = {"timestamp", "elapsed"},
    .stems = {[FIELD_ARRIVAL] = {"timestamp"}, [FIELD_DURATION] = {"elapsed"}},
    .duration_unit_ns = MILLISECOND_NS,
    .chosen_unit_ns = MILLISECOND_NS,
    .epoch_unit_ns = MILLISECOND_NS,
};

/* The surest reads a log, or the first of equals. The last takes any, and says what it lacks. */
static const log_format formats[] = {
    {"k6", csv_recognise, csv_read, &k6},
    {"JMeter", csv_recognise, csv_read, &jmeter},
    {"plain", csv_recognise, csv_read, &csv_plain},
};

static const log_format *format_named(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    workload_refuse(error, "log-format: '%s' is none of %s", excerpt(name).text, names->str);
    return NULL;
}

static bool read_source(log_file *file, log_source *source, const log_options *options,
                        GError **error) {
    if (options->format && *options->format) {
        const log_format *named = format_named(options->format, error);
        return named && normalise(named, source, options, file, error);
    }
    g_autoptr(GError) problem = NULL;
    size_t best = 0, best_score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && !problem; i++) {
        size_t score = formats[i].recognise(formats[i].layout, source, options, &problem);
        best = score > best_score ? i : best;
        best_score = MAX(score, best_score);
    }
    return problem ? workload_fail(error, problem->code, "%s", problem->message)
                   : normalise(&formats[best], source, options, file, error);
}

static bool read_files(log_file *file, const char *path, const log_options *options,
                       GError **error) {
    g_auto(log_source) source;
    g_autoptr(GError) problem = NULL;
    bool read =
        source_open(&source, path, &problem) && read_source(file, &source, options, &problem);
    g_autofree char *located = source_locate(&source, read ? file->notes->str : problem->message);
    if (!read)
        return workload_fail(error, problem->code, "%s: %s", file->name, located);
    g_string_assign(file->notes, located);
    if (source.parts->len > 1)
        g_string_append_printf(file->notes, "; %u files read as one", source.parts->len);
    return true;
}

log_file *log_file_read(const char *path, const log_options *options, GError **error) {
    g_autoptr(log_file) file = g_new(log_file, 1);
    const char *shown = g_str_equal(path, LOG_STANDARD_INPUT) ? "standard input" : path;
    *file = (log_file){.name = g_filename_display_name(shown), .notes = g_string_new(NULL)};
    return read_files(file, path, options, error) ? g_steal_pointer(&file) : NULL;
}

void log_file_free(log_file *file) {
    g_free(file->whole.requests);
    g_free(file->tags);
    g_strfreev(file->class_names);
    g_free(file->name);
    g_string_free(file->notes, TRUE);
    g_free(file);
}
