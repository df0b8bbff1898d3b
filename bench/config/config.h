/* What a Tomcat's server.xml, or a Spring Boot's application.properties or application.yml, says
 * about the pool that serves its requests. Only that one file is read. */
#ifndef BENCH_CONFIG_CONFIG_H
#define BENCH_CONFIG_CONFIG_H

#include "bench/support/error.h"

/* Java's Integer.MAX_VALUE, which is how Tomcat spells "no bound". */
enum { CONFIG_UNBOUNDED = G_MAXINT32 };

/* The defaults of a Connector's own pool, which are also Spring Boot's. */
enum {
    TOMCAT_CORE = 10,
    TOMCAT_MAX = 200,
    TOMCAT_KEEP_ALIVE_MS = 60000,
    TOMCAT_MAX_CONNECTIONS = 8192,
};

typedef enum { CONFIG_SERVER_XML, CONFIG_PROPERTIES, CONFIG_YAML } config_syntax;

typedef struct {
    GStrv names, values; /* of its attributes, in order */
    bool has_content;
    int line;
} config_element;

typedef struct {
    config_syntax syntax;
    int core, max, capacity, keep_alive_ms, max_connections;
    GPtrArray *log_patterns; /* of char *: one for each access log in Tomcat's own line format */

    /* server.xml alone. */
    GPtrArray *connectors, *executors; /* of config_element * */
    const config_element *connector;   /* the one described above */
    const config_element *executor;    /* its Executor, or NULL if it has a pool of its own */
} server_config;

/* `port` chooses among Connectors, and may be 0 if their pools are alike. NULL on bad input. */
server_config *config_read(const char *path, int port, GError **error);
void config_free(server_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(server_config, config_free)

/* NULL if the element lacks it. */
const char *config_attribute(const config_element *element, const char *name);

/* The Executor of that name, or NULL. */
const config_element *config_executor(const server_config *config, const char *name);

#endif
