/* Named kinds of task, for users who have no profile of their own yet. */
#ifndef BENCH_SETTINGS_PRESETS_H
#define BENCH_SETTINGS_PRESETS_H

typedef struct {
    const char *name;
    const char *summary;
    const char *settings; /* as "cpu=20us block=5ms" */
} workload_preset;

/* Ends with a row whose name is NULL. */
extern const workload_preset workload_presets[];

#endif
