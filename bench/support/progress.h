/* A progress bar on stderr. Off a terminal it prints a line now and then instead. */
#ifndef BENCH_SUPPORT_PROGRESS_H
#define BENCH_SUPPORT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool on_terminal;
    int64_t started_us, printed_us;
} progress;

progress progress_begin(void);

/* `share` runs from 0 to 1; `label` says where the work stands, such as "12/48 trials". */
void progress_show(progress *self, double share, double seconds_left, const char *label);

/* Erases the bar, before other output and at the end. */
void progress_clear(const progress *self);

/* "40 s", "12 min", "3.5 h", "4 days". The caller frees it. */
char *rough_duration(double seconds);

#endif
