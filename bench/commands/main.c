/* Picks the command and turns its outcome into a message and an exit status. */
#include "bench/commands/command.h"
#include "bench/support/suggest.h"
#include "bench/trial/trial.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void print_help(FILE *out) {
    fputs("Usage: poolbench COMMAND [FLAG...]\n\n"
          "Measures thread pools, plots the results and sizes a pool for a load.\n\nCommands:\n",
          out);
    for (const command *const *row = command_table; *row; row++)
        fprintf(out, "  %-10s %s\n", (*row)->name, (*row)->summary);
    fputs("\n`poolbench COMMAND --help` gives examples and the common flags, and --help-all the "
          "rest.\n"
          "Exit status: 0 done, 1 failed or target not met, 2 bad usage or input.\n",
          out);
}

static bool run_named(int argc, char **argv, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const command *const *row = command_table; *row; row++) {
        if (strcmp((*row)->name, argv[0]) == 0)
            return (*row)->run(*row, argc, argv, error);
        g_ptr_array_add(names, (char *)(*row)->name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = did_you_mean(argv[0], (const char *const *)names->pdata);
    return bad_input(error, "there is no command '%s'%s (see poolbench --help)", argv[0], hint);
}

static bool dispatch(int argc, char **argv, GError **error) {
    bool asks_help = strcmp(argv[0], "help") == 0 || strcmp(argv[0], "--help") == 0 ||
                     strcmp(argv[0], "-h") == 0;
    if (asks_help && argc > 1)
        return run_named(2, (char *[]){argv[1], "--help", NULL}, error);
    if (asks_help)
        print_help(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        puts("poolbench " POOLBENCH_VERSION);
    else if (strcmp(argv[0], TRIAL_COMMAND) == 0)
        return trial_serve(argv, error);
    else
        return run_named(argc, argv, error);
    return true;
}

int main(int argc, char **argv) {
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A closed pipe or a file size limit is then a failed write, which gets a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    fail_when_out_of_memory();

    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    bool done = dispatch(argc - 1, argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        done = failure(&error, "cannot write the output: %s", g_strerror(errno));
    if (error) {
        fprintf(stderr, "poolbench: %s\n", error->message);
        return (int)status_of(error);
    }
    return done ? STATUS_DONE : STATUS_FAILED;
}
