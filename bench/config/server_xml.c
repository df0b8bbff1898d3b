/* GMarkup knows only XML's five built-in entities, so a file can make it load nothing. */
#include "bench/config/readers.h"

#include <string.h>

enum { EXECUTOR_CORE = 25, MOST_ELEMENTS = 1000 };

const char *config_attribute(const config_element *element, const char *name) {
    for (size_t i = 0; element->names[i]; i++)
        if (g_str_equal(element->names[i], name))
            return element->values[i];
    return NULL;
}

static bool has_attribute(const config_element *element, const char *name, const char *value) {
    return g_strcmp0(config_attribute(element, name), value) == 0;
}

const config_element *config_executor(const server_config *config, const char *name) {
    for (unsigned i = 0; name && i < config->executors->len; i++)
        if (has_attribute(config->executors->pdata[i], "name", name))
            return config->executors->pdata[i];
    return NULL;
}

static void element_free(void *data) {
    config_element *element = data;
    g_strfreev(element->names);
    g_strfreev(element->values);
    g_free(element);
}

typedef struct {
    server_config *config;
    config_element *open; /* the Connector or Executor that the parser is in */
    GPtrArray *served_by; /* each Connector's Executor, or NULL */
} parse;

static void on_start(GMarkupParseContext *context, const char *name, const char **names,
                     const char **values, void *data, GError **error) {
    parse *self = data;
    server_config *config = self->config;
    config_element element = {.names = (GStrv)names, .values = (GStrv)values};
    if (self->open)
        self->open->has_content = true;
    const char *pattern = config_attribute(&element, "pattern");
    if (pattern &&
        has_attribute(&element, "className", "org.apache.catalina.valves.AccessLogValve"))
        g_ptr_array_add(config->log_patterns, g_strdup(pattern));
    GPtrArray *list = g_str_equal(name, "Connector")  ? config->connectors
                      : g_str_equal(name, "Executor") ? config->executors
                                                      : NULL;
    if (!list)
        return;
    if (list->len == MOST_ELEMENTS) {
        bad_input(error, "is past the limit of %d of %s", MOST_ELEMENTS, name);
        return;
    }
    /* Tomcat looks the name up at once, so an Executor further down is not used. */
    if (list == config->connectors)
        g_ptr_array_add(self->served_by,
                        (void *)config_executor(config, config_attribute(&element, "executor")));
    element = (config_element){g_strdupv(element.names), g_strdupv(element.values), false, 0};
    g_markup_parse_context_get_position(context, &element.line, NULL);
    self->open = g_memdup2(&element, sizeof element);
    g_ptr_array_add(list, self->open);
}

static void on_end(GMarkupParseContext *context G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                   void *data, GError **error G_GNUC_UNUSED) {
    ((parse *)data)->open = NULL;
}

static bool parse_elements(const config_source *source, parse *self, GError **error) {
    static const GMarkupParser handlers = {.start_element = on_start, .end_element = on_end};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&handlers, 0, self, NULL);
    g_autoptr(GError) problem = NULL;
    if (g_markup_parse_context_parse(context, source->text, -1, &problem) &&
        g_markup_parse_context_end_parse(context, &problem))
        return true;
    return bad_input(error, "%s: %.300s", source->path, problem->message);
}

static bool read_number(const config_source *source, const config_element *element,
                        const char *name, int least, int *number, GError **error) {
    config_value value = {name, config_attribute(element, name), element->line};
    return config_number(source, value, least, number, error);
}

/* With an Executor, Tomcat ignores the sizes on the Connector. */
static bool read_pool(const config_source *source, server_config *config, GError **error) {
    const config_element *executor = config->executor;
    const config_element *owner = executor ? executor : config->connector;
    const char *class = executor ? config_attribute(executor, "className") : NULL;
    if (class && !g_str_equal(class, "org.apache.catalina.core.StandardThreadExecutor"))
        return bad_input(error, "%s:%d: %.80s is not Tomcat's pool of threads", source->path,
                         owner->line, class);
    if (!executor && has_attribute(owner, "useVirtualThreads", "true"))
        return bad_input(error, "%s:%d: a Connector on virtual threads has no pool to size",
                         source->path, owner->line);
    if (executor)
        config->core = EXECUTOR_CORE;
    return read_number(source, owner, "minSpareThreads", 0, &config->core, error) &&
           read_number(source, owner, "maxThreads", 1, &config->max, error) &&
           read_number(source, owner, "maxQueueSize", 1, &config->capacity, error) &&
           read_number(source, owner, executor ? "maxIdleTime" : "threadsMaxIdleTime", 0,
                       &config->keep_alive_ms, error) &&
           read_number(source, config->connector, "maxConnections", -1, &config->max_connections,
                       error);
}

static bool are_alike(const server_config *one, const server_config *other) {
    return one->executor == other->executor && one->core == other->core && one->max == other->max &&
           one->capacity == other->capacity && one->keep_alive_ms == other->keep_alive_ms;
}

static bool choose_connector(const config_source *source, const parse *parsed, int port,
                             GError **error) {
    server_config *config = parsed->config;
    const server_config defaults = *config;
    g_autofree char *wanted = g_strdup_printf("%d", port);
    for (unsigned i = 0; i < config->connectors->len; i++) {
        server_config one = defaults;
        one.connector = config->connectors->pdata[i];
        one.executor = parsed->served_by->pdata[i];
        if (port && !has_attribute(one.connector, "port", wanted))
            continue;
        if (!read_pool(source, &one, error))
            return false;
        if (!config->connector)
            *config = one;
        else if (!are_alike(config, &one))
            return bad_input(error,
                             "%s: the Connectors on lines %d and %d have different pools; choose "
                             "one with config-port",
                             source->path, config->connector->line, one.connector->line);
    }
    return config->connector || bad_input(error, "%s: has no Connector%s%s", source->path,
                                          port ? " on port " : "", port ? wanted : "");
}

bool server_xml_read(const config_source *source, int port, server_config *config, GError **error) {
    config->connectors = g_ptr_array_new_with_free_func(element_free);
    config->executors = g_ptr_array_new_with_free_func(element_free);
    g_autoptr(GPtrArray) served_by = g_ptr_array_new();
    parse self = {.config = config, .served_by = served_by};
    return parse_elements(source, &self, error) && choose_connector(source, &self, port, error);
}
