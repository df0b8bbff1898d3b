/* The machine, and what a trial obtained of it, as manifests and records keep them. */
#ifndef BENCH_SUPPORT_MACHINE_JSON_H
#define BENCH_SUPPORT_MACHINE_JSON_H

#include "workloads/machine/placement.h"

#include <jansson.h>

/* Topology and limits. */
json_t *machine_to_json(const machine *host);

/* Appends a sentence (char *) with its remedy for each source of noise. */
void machine_add_warnings(const machine *host, GPtrArray *warnings);

/* Leaves out what was not bound. */
json_t *placement_report_to_json(const placement_report *report);

#endif
