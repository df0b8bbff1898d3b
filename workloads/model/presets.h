/* Named kinds of task, for users who have no profile of their own yet. */
#ifndef WORKLOADS_MODEL_PRESETS_H
#define WORKLOADS_MODEL_PRESETS_H

#include "workloads/model/task.h"

typedef struct {
    const char *name;
    const char *summary;
    task_parts task;
} workload_preset;

/* Ends with a row whose name is NULL. */
extern const workload_preset workload_presets[];

#endif
