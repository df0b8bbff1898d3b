/* The elements that give a server.xml a pool. */
#ifndef BENCH_TUNE_SNIPPETS_SERVER_XML_H
#define BENCH_TUNE_SNIPPETS_SERVER_XML_H

#include "bench/config/config.h"

/* `config` may be NULL, for any server.xml. `sizes` holds the Executor's attributes, each after a
 * space. `connections` is a higher limit for the Connector, or 0. */
void server_xml_write(GString *out, const server_config *config, const char *sizes,
                      size_t connections);

#endif
