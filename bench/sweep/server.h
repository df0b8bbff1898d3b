/* The server that a point's `config` describes, as settings. */
#ifndef BENCH_SWEEP_SERVER_H
#define BENCH_SWEEP_SERVER_H

#include "bench/config/config.h"
#include "bench/settings/settings.h"

/* Sets those that the file decides, and no others. Does nothing without a `config`. */
bool server_settings(const settings *point, settings *from_file, GError **error);

/* For a resolved point; NULL if it has no `config`. Lives as long as the process. */
const server_config *server_of(const settings *point);

/* Whether a resolved point stands for a Tomcat, by its pool, preset or config. */
bool point_is_tomcat(const settings *point);

#endif
