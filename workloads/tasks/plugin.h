/* The user's own task, loaded from a shared object. */
#ifndef WORKLOADS_TASKS_PLUGIN_H
#define WORKLOADS_TASKS_PLUGIN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    void *library;
    int (*task)(void *state, uint64_t number);
    void (*teardown)(void *state);
    void *state;
} task_plugin;

/* Loads the file and runs its set-up. On failure `plugin` stays zeroed. */
bool plugin_open(task_plugin *plugin, const char *path, const char *argument, GError **error);

/* Accepts a zeroed plug-in. */
void plugin_close(task_plugin *plugin);

#endif
