/* The small text files of /proc and /sys. Each call takes the folder and the name within it. */
#ifndef WORKLOADS_MACHINE_KERNEL_FILE_H
#define WORKLOADS_MACHINE_KERNEL_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Without surrounding white space; "" when the kernel offers no such file. */
char *kernel_file_text(const char *folder, const char *name);
char **kernel_file_lines(const char *folder, const char *name);

/* The whole number that follows `label` in such a text; 0 without the label. */
uint64_t number_after(const char *text, const char *label);

/* On false, errno says why. */
bool kernel_file_write(const char *folder, const char *name, const char *text);

#endif
