#include "workloads/tasks/plugin.h"

#include "workloads/error.h"

#include <dlfcn.h>

typedef const char *(*setup_fn)(const char *argument, void **state);

bool plugin_open(task_plugin *plugin, const char *path, const char *argument, GError **error) {
    /* Given a bare name, dlopen would search the system's libraries instead of this folder. */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    task_plugin loaded = {.library = dlopen(absolute, RTLD_NOW | RTLD_LOCAL)};
    if (!loaded.library)
        return refuse_setting(error, "plugin", NULL, "%s", dlerror());
    loaded.task = dlsym(loaded.library, "poolbench_task");
    loaded.teardown = dlsym(loaded.library, "poolbench_teardown");
    setup_fn setup = dlsym(loaded.library, "poolbench_setup");

    const char *problem = NULL;
    if (!loaded.task)
        problem = "it does not define poolbench_task (see <poolbench_plugin.h>)";
    else if (setup)
        problem = setup(argument ? argument : "", &loaded.state);
    if (problem) {
        refuse_setting(error, "plugin", NULL, "%s: %s", path, problem);
        dlclose(loaded.library);
        return false;
    }
    *plugin = loaded;
    return true;
}

void plugin_close(task_plugin *plugin) {
    if (plugin->teardown)
        plugin->teardown(plugin->state);
    if (plugin->library)
        dlclose(plugin->library);
    *plugin = (task_plugin){0};
}
