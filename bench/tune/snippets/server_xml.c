/* The sizes always go on an Executor, since only recent Tomcats can bound a Connector's own queue.
 */
#include "bench/tune/snippets/server_xml.h"

static void put_attribute(GString *out, const char *name, const char *value) {
    g_autofree char *text = g_markup_printf_escaped(" %s=\"%s\"", name, value);
    g_string_append(out, text);
}

static void put_attributes_but(GString *out, const config_element *element,
                               const char *const *left_out) {
    for (size_t i = 0; element->names[i]; i++)
        if (!g_strv_contains(left_out, element->names[i]))
            put_attribute(out, element->names[i], element->values[i]);
}

static void put_ending(GString *out, const char *name, const config_element *element) {
    if (element->has_content)
        g_string_append_printf(out, "> <!-- replaces the opening tag of your %s on line %d -->",
                               name, element->line);
    else
        g_string_append_printf(out, "/> <!-- replaces your %s on line %d -->", name, element->line);
}

/* Advice ends up in tickets and in the logs of CI. */
static bool holds_secret(const config_element *element) {
    for (char **name = element->names; *name; name++)
        if (g_regex_match_simple("(pass|password|secret)$", *name, G_REGEX_CASELESS, 0))
            return true;
    return false;
}

static void put_connector(GString *out, const config_element *own, const char *executor,
                          size_t connections) {
    const char *const replaced[] = {"executor",
                                    "minSpareThreads",
                                    "maxThreads",
                                    "maxQueueSize",
                                    "threadsMaxIdleTime",
                                    connections ? "maxConnections" : NULL,
                                    NULL};
    bool whole = own && !holds_secret(own);
    const char *port = own ? config_attribute(own, "port") : NULL;
    g_string_append(out, "\n<Connector");
    if (whole)
        put_attributes_but(out, own, replaced);
    else
        put_attribute(out, "port", port ? port : "8080");
    put_attribute(out, "executor", executor);
    if (connections)
        g_string_append_printf(out, " maxConnections=\"%zu\"", connections);
    if (whole)
        put_ending(out, "Connector", own);
    else
        g_string_append(out, "/> <!-- merge with your own Connector -->");
}

static char *unused_name(const server_config *config) {
    char *name = g_strdup("pool");
    for (int number = 2; config && config_executor(config, name); number++) {
        g_free(name);
        name = g_strdup_printf("pool%d", number);
    }
    return name;
}

void server_xml_write(GString *out, const server_config *config, const char *sizes,
                      size_t connections) {
    static const char *const replaced[] = {"name",         "minSpareThreads", "maxThreads",
                                           "maxQueueSize", "maxIdleTime",     NULL};
    const config_element *own = config ? config->executor : NULL;
    g_autofree char *name = own ? g_strdup(config_attribute(own, "name")) : unused_name(config);
    g_string_append(out, "<Executor");
    put_attribute(out, "name", name);
    if (own)
        put_attributes_but(out, own, replaced);
    g_string_append(out, sizes);
    if (own)
        put_ending(out, "Executor", own);
    else
        g_string_append(out, "/>");
    if (!own || connections)
        put_connector(out, config ? config->connector : NULL, name, connections);
}
