/* The access logs of web servers and proxies, for the rows of formats.c. */
#ifndef WORKLOADS_LOG_ACCESS_ACCESS_H
#define WORKLOADS_LOG_ACCESS_ACCESS_H

#include "workloads/log/normaliser.h"

typedef struct access_layout access_layout;

/* The first is for a log that Tomcat or Apache could have written. Its content does not tell which,
 * so the next two are only chosen by name. */
extern const access_layout access_common, access_tomcat, access_apache, access_nginx,
    access_haproxy, access_envoy, access_alb;

size_t access_recognise(const void *layout, log_source *source, const log_options *options,
                        GError **error);
bool access_read(const void *layout, log_source *source, const log_options *options,
                 normaliser *out, GString *notes, GError **error);

/* These take no layout. */
size_t w3c_recognise(const void *layout, log_source *source, const log_options *options,
                     GError **error);
bool w3c_read(const void *layout, log_source *source, const log_options *options, normaliser *out,
              GString *notes, GError **error);

#endif
