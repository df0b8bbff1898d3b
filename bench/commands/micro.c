#include "bench/commands/command.h"

#include "bench/micro/launch.h"
#include "bench/micro/versus_jdk.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_REPETITIONS = 100000 };

/* Takes one of Google Benchmark's flags, also when a space stands for its equals sign. */
static gboolean pass_on(const char *flag, const char *value, void *passed, GError **error) {
    (void)error;
    g_ptr_array_add(passed, g_strconcat(flag, "=", value ? value : "true", NULL));
    return TRUE;
}

/* The library aborts on a negative number. */
static gboolean pass_repetitions(const char *flag, const char *value, void *passed,
                                 GError **error) {
    if (!g_ascii_string_to_unsigned(value, 10, 1, MOST_REPETITIONS, NULL, NULL))
        return bad_input(error, "%s: '%s' is not a whole number from 1 to %d", flag, value,
                         MOST_REPETITIONS);
    return pass_on(flag, value, passed, error);
}

#define VALUED(name, placeholder, help)                                                            \
    {                                                                                              \
        "benchmark_" name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, pass_on, help,        \
            placeholder                                                                            \
    }
#define SWITCH(name, help)                                                                         \
    { "benchmark_" name, 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, pass_on, help, NULL }

static const GOptionEntry library_flags[] = {
    VALUED("filter", "REGEX", "Run only the benchmarks that match"),
    SWITCH("list_tests", "Print the names and run nothing"),
    {"benchmark_repetitions", 0, 0, G_OPTION_ARG_CALLBACK, pass_repetitions,
     "Measure each benchmark N times", "N"},
    VALUED("min_time", "SECONDS", "The least time for one measurement (" MICRO_MIN_TIME ")"),
    VALUED("min_warmup_time", "SECONDS", "The least time for warming up"),
    SWITCH("enable_random_interleaving", "Shuffle the repetitions"),
    SWITCH("report_aggregates_only", "Report means and medians alone"),
    SWITCH("display_aggregates_only", "The same, but not in the file"),
    VALUED("format", "WORD", "What to print: console|json|csv"),
    VALUED("out", "FILE", "Write the results to FILE too"),
    VALUED("out_format", "WORD", "What to write: json|console|csv"),
    VALUED("time_unit", "WORD", "ns|us|ms|s"),
    VALUED("color", "WORD", "auto|true|false"),
    SWITCH("counters_tabular", "Give the counters a column"),
    VALUED("perf_counters", "NAMES", "Hardware counters, if the library has libpfm"),
    VALUED("context", "KEY=VALUE", "Add to the header"),
    {0},
};

static bool parse(const command *self, const GOptionEntry *own, GPtrArray *passed, int argc,
                  char **argv, GError **error) {
    GOptionGroup *group = g_option_group_new(
        "benchmark", "Google Benchmark's flags:", "Show only this group", passed, NULL);
    g_option_group_add_entries(group, library_flags);
    const char *names[G_N_ELEMENTS(library_flags)];
    for (size_t i = 0; i < G_N_ELEMENTS(library_flags); i++)
        names[i] = library_flags[i].long_name;
    return command_parse_groups(self, own, (GOptionGroup *[]){group, NULL}, names, 0, 0, &argc,
                                &argv, error);
}

static bool micro(const command *self, int argc, char **argv, GError **error) {
    gboolean json = FALSE, jdk = FALSE;
    const GOptionEntry own[] = {
        {"jdk", 0, 0, G_OPTION_ARG_NONE, &jdk, "Time futures and timers beside the JDK's", NULL},
        json_flag(&json),
        {0},
    };
    g_autoptr(GPtrArray) passed = g_ptr_array_new_with_free_func(g_free);
    if (!parse(self, own, passed, argc, argv, error))
        return false;
    g_ptr_array_add(passed, NULL);
    const char *const *flags = (const char *const *)passed->pdata;
    if (jdk)
        return micro_versus_jdk(flags, json, error);

    const char *defaults[] = {json ? "--benchmark_format=json" : NULL, NULL};
    g_auto(GStrv) line = micro_command_line(defaults, flags);
    /* The library would go on measuring for a reader that has left. */
    signal(SIGPIPE, SIG_DFL);
    execv(line[0], line);
    return failure(error, "cannot start %s: %s", line[0], g_strerror(errno));
}

const command micro_command = {
    .name = "micro",
    .operands = "",
    .summary = "time single operations under Google Benchmark",
    .example = "poolbench micro --benchmark_filter=offer_poll\n"
               "poolbench micro --benchmark_repetitions=6 --benchmark_out=micro.json\n"
               "poolbench micro --jdk",
    .common = "benchmark_filter benchmark_list_tests benchmark_repetitions benchmark_out jdk json",
    .run = micro,
};
