/* The layouts of load generators whose rows are not each one request. */
#ifndef WORKLOADS_LOG_TOOLS_TOOLS_H
#define WORKLOADS_LOG_TOOLS_TOOLS_H

#include "workloads/log/table/layout.h"

extern const table_layout jmeter_layout, k6_csv_layout, k6_json_layout;

#endif
