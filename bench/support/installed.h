/* Files that ship with the program. */
#ifndef BENCH_SUPPORT_INSTALLED_H
#define BENCH_SUPPORT_INSTALLED_H

/* `name` beside the program, as in a build folder, or else in the data folder of the prefix that
 * the program is in now. The caller frees it. */
char *installed_path(const char *name);

/* The same for compiled code, which is installed apart from data. */
char *installed_program(const char *name);

#endif
