/* The access logs of web servers and proxies, for the rows of formats.c. */
#ifndef WORKLOADS_LOG_ACCESS_ACCESS_H
#define WORKLOADS_LOG_ACCESS_ACCESS_H

#include "workloads/log/readers.h"

typedef struct access_layout access_layout;

/* The first is for a log that Tomcat or Apache could have written. Its content does not tell which,
 * so the next two are only chosen by name. */
extern const access_layout access_common, access_tomcat, access_apache, access_nginx,
    access_haproxy, access_envoy, access_alb;

/* Those for W3C take no layout. */
log_recogniser access_recognise, w3c_recognise;
log_reader access_read, w3c_read;

#endif
