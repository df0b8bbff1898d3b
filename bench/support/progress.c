#include "bench/support/progress.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LOG_PERIOD_US = 15 * G_USEC_PER_SEC };

progress progress_begin(void) {
    int64_t now_us = g_get_monotonic_time();
    return (progress){isatty(STDERR_FILENO), now_us, now_us};
}

void progress_show(progress *self, double share, double seconds_left, const char *label) {
    int64_t now_us = g_get_monotonic_time();
    if (!self->on_terminal && now_us - self->printed_us < LOG_PERIOD_US)
        return;
    self->printed_us = now_us;
    g_autofree char *left = rough_duration(seconds_left);
    if (!self->on_terminal) {
        fprintf(stderr, "%s, about %s left\n", label, left);
        return;
    }
    g_autofree char *bar = g_strnfill((size_t)(CLAMP(share, 0, 1) * BAR_WIDTH), '#');
    fprintf(stderr, "\r[%-*s] %s, about %s left\033[K", BAR_WIDTH, bar, label, left);
}

void progress_clear(const progress *self) {
    if (self->on_terminal)
        fputs("\r\033[K", stderr);
}

char *rough_duration(double seconds) {
    if (seconds < 120)
        return g_strdup_printf("%.0f s", ceil(MAX(seconds, 0)));
    if (seconds < 7200)
        return g_strdup_printf("%.0f min", seconds / 60);
    if (seconds < 48 * 3600)
        return g_strdup_printf("%.1f h", seconds / 3600);
    return g_strdup_printf("%.0f days", seconds / 86400);
}
