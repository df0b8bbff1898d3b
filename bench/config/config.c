#include "bench/config/readers.h"
#include "bench/support/bounds.h"
#include "bench/support/script_file.h"

#include <string.h>

/* All that matters is ASCII, so a comment in Latin-1 may lose its accents. */
static char *text_of(const char *path, GError **error) {
    size_t length;
    g_autofree char *bytes = script_file_read(path, LIMIT_SCRIPT_BYTES, &length, error);
    if (!bytes)
        return NULL;
    if (memchr(bytes, '\0', length)) {
        bad_input(error, "%s: is not text in UTF-8; save it as that", path);
        return NULL;
    }
    size_t mark = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return g_utf8_make_valid(bytes + mark, (gssize)(length - mark));
}

/* Spring too goes by the name: almost any text is a valid properties file. */
static bool find_syntax(const config_source *source, config_syntax *syntax, GError **error) {
    g_autofree char *name = g_ascii_strdown(source->path, -1);
    if (source->text[strspn(source->text, " \t\r\n")] == '<' || g_str_has_suffix(name, ".xml"))
        *syntax = CONFIG_SERVER_XML;
    else if (g_str_has_suffix(name, ".properties"))
        *syntax = CONFIG_PROPERTIES;
    else if (g_str_has_suffix(name, ".yml") || g_str_has_suffix(name, ".yaml"))
        *syntax = CONFIG_YAML;
    else
        return bad_input(error,
                         "%s: is neither Tomcat's server.xml, nor named .properties, .yml or .yaml "
                         "as Spring Boot's settings are",
                         source->path);
    return true;
}

server_config *config_read(const char *path, int port, GError **error) {
    g_autofree char *text = text_of(path, error);
    config_source source = {path, text};
    g_autoptr(server_config) config = g_new(server_config, 1);
    *config = (server_config){.core = TOMCAT_CORE,
                              .max = TOMCAT_MAX,
                              .capacity = CONFIG_UNBOUNDED,
                              .keep_alive_ms = TOMCAT_KEEP_ALIVE_MS,
                              .max_connections = TOMCAT_MAX_CONNECTIONS,
                              .log_patterns = g_ptr_array_new_null_terminated(1, g_free, TRUE)};
    if (!text || !find_syntax(&source, &config->syntax, error))
        return NULL;
    if (config->syntax == CONFIG_SERVER_XML ? !server_xml_read(&source, port, config, error)
                                            : !spring_read(&source, config, error))
        return NULL;
    config->core = MIN(config->core, config->max);
    if (config->max_connections < 0)
        config->max_connections = CONFIG_UNBOUNDED;
    return g_steal_pointer(&config);
}

void config_free(server_config *config) {
    g_ptr_array_unref(config->log_patterns);
    if (config->connectors) {
        g_ptr_array_unref(config->connectors);
        g_ptr_array_unref(config->executors);
    }
    g_free(config);
}
