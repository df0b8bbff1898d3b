/* Where results come from: the machine, the build and the command. */
#ifndef BENCH_SUPPORT_PROVENANCE_H
#define BENCH_SUPPORT_PROVENANCE_H

#include "results/manifest.h"
#include "workloads/machine/machine.h"

/* A new manifest with its machine, build and warnings filled in. */
sweep_manifest *manifest_for_machine(const machine *host);

/* "poolbench" and the arguments, quoted for a shell. The caller frees it. */
char *command_line_of(int argc, char **argv);
char *shell_line(const char *program, int argc, char **argv); /* the same, for any program */

/* Stands for a file's content; "" if it cannot be read. The caller frees it. */
char *file_digest(const char *path);

#endif
