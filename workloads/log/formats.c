/* The formats that a log can have, and the choice among them. */
#include "workloads/log/access/access.h"
#include "workloads/log/paths.h"
#include "workloads/log/readers.h"
#include "workloads/log/tools/tools.h"

/* The surest reads a log, or the first of equals. The last takes any, and says what it lacks. Rows
 * with one name are neighbours. */
static const log_format formats[] = {
    {"W3C", w3c_recognise, w3c_read, NULL},
    {"Envoy", access_recognise, access_read, &access_envoy},
    {"Envoy", json_recognise, json_read, &envoy_json_layout},
    {"nginx", access_recognise, access_read, &access_nginx},
    {"nginx", json_recognise, json_read, &nginx_json_layout},
    {"access", access_recognise, access_read, &access_common},
    {"Tomcat", access_recognise, access_read, &access_tomcat},
    {"Tomcat", json_recognise, json_read, &tomcat_json_layout},
    {"Apache", access_recognise, access_read, &access_apache},
    {"HAProxy", access_recognise, access_read, &access_haproxy},
    {"ALB", access_recognise, access_read, &access_alb},
    {"k6", csv_recognise, csv_read, &k6_csv_layout},
    {"k6", json_recognise, json_read, &k6_json_layout},
    {"JMeter", csv_recognise, csv_read, &jmeter_layout},
    {"JMeter", jmeter_xml_recognise, jmeter_xml_read, &jmeter_layout},
    {"vegeta", csv_recognise, csv_read, &vegeta_layout},
    {"vegeta", json_recognise, json_read, &vegeta_layout},
    {"hey", csv_recognise, csv_read, &hey_layout},
    {"Locust", csv_recognise, csv_read, &locust_layout},
    {"Gatling", gatling_recognise, gatling_read, NULL},
    {"Caddy", json_recognise, json_read, &caddy_layout},
    {"JSON", json_recognise, json_read, &json_layout},
    {"Prometheus", prometheus_recognise, prometheus_read, NULL},
    {"plain", csv_recognise, csv_read, &plain_layout},
};

static bool refuse_name(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(formats[0].name);
    for (size_t i = 1; i < G_N_ELEMENTS(formats); i++)
        if (strcmp(formats[i].name, formats[i - 1].name) != 0)
            g_string_append_printf(names, ", %s", formats[i].name);
    return workload_refuse(error, "log-format: '%s' is none of %s", excerpt(name).text, names->str);
}

static bool read_source(log_file *file, log_source *source, const log_options *options,
                        GError **error) {
    const char *name = options->format && *options->format ? options->format : NULL;
    g_autoptr(GError) problem = NULL;
    const log_format *best = NULL;
    size_t best_score = 0;
    for (const log_format *one = formats; one < formats + G_N_ELEMENTS(formats); one++) {
        if (name && g_ascii_strcasecmp(name, one->name) != 0)
            continue;
        size_t score = one->recognise(one->layout, source, options, &problem);
        if (problem)
            return workload_fail(error, problem->code, "%s", problem->message);
        best = !best || score > best_score ? one : best;
        best_score = MAX(score, best_score);
    }
    return best ? normalise(best, source, options, file, error) : refuse_name(name, error);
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
