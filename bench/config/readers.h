/* What config.c and the reader of each syntax share. */
#ifndef BENCH_CONFIG_READERS_H
#define BENCH_CONFIG_READERS_H

#include "bench/config/config.h"

typedef struct {
    const char *path;
    const char *text; /* valid UTF-8 */
} config_source;

/* Each changes only what the file sets: `config` starts with Tomcat's defaults. */
bool server_xml_read(const config_source *source, int port, server_config *config, GError **error);
bool spring_read(const config_source *source, server_config *config, GError **error);

typedef struct {
    const char *name;
    const char *text; /* NULL if the file does not set it */
    int line;
} config_value;

/* Sets `*number` to a Java int of at least `least`, unless the value is not set. */
bool config_number(const config_source *source, config_value value, int least, int *number,
                   GError **error);

#endif
