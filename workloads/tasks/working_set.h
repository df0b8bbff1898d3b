/* Memory that tasks stream through or chase pointers in, with a copy for each NUMA home. */
#ifndef WORKLOADS_TASKS_WORKING_SET_H
#define WORKLOADS_TASKS_WORKING_SET_H

#include "workloads/machine/placement.h"
#include "workloads/model/spec.h"

typedef struct working_set working_set;

working_set *working_set_new(const memory_spec *spec, placement *where, GError **error);
void working_set_free(working_set *set);

/* Reads one task's worth, from cache line `start` modulo their number. A chase returns the line
 * that it would read next, and a stream the sum of what it read. */
uint64_t working_set_visit(const working_set *set, uint64_t start);

#endif
