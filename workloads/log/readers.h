/* The readers that formats.c lists. Those for CSV and JSON take a table_layout. */
#ifndef WORKLOADS_LOG_READERS_H
#define WORKLOADS_LOG_READERS_H

#include "workloads/log/normaliser.h"

/* The score of a log whose syntax leaves no doubt. */
#define SCORE_CERTAIN (SIZE_MAX / 2)

log_recogniser csv_recognise, json_recognise, jmeter_xml_recognise, gatling_recognise,
    prometheus_recognise;
log_reader csv_read, json_read, jmeter_xml_read, gatling_read, prometheus_read;

#endif
