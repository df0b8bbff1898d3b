#include "bench/micro/launch.h"

#include "bench/support/installed.h"

char **micro_command_line(const char *const *defaults, const char *const *flags) {
    g_autofree char *program = installed_program("micro/poolbench-micro");
    g_autoptr(GStrvBuilder) line = g_strv_builder_new();
    /* The library's own half second would make a whole run take minutes. */
    g_strv_builder_add_many(line, program, "--benchmark_min_time=" MICRO_MIN_TIME, NULL);
    g_strv_builder_addv(line, (const char **)defaults);
    g_strv_builder_addv(line, (const char **)flags);
    return g_strv_builder_end(line);
}
