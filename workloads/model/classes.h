/* Classes as a graph of calls. */
#ifndef WORKLOADS_MODEL_CLASSES_H
#define WORKLOADS_MODEL_CLASSES_H

#include "workloads/model/spec.h"

/* The part of workload_check that covers classes and resources. */
bool classes_check(const workload_spec *spec, GError **error);

/* The part of that which adds up the shares. */
bool classes_check_shares(const workload_spec *spec, GError **error);

#endif
