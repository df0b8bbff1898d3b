/* From what a log recorded to the demand that it stands for. */
#ifndef WORKLOADS_LOG_ANALYSIS_READING_H
#define WORKLOADS_LOG_ANALYSIS_READING_H

#include "workloads/log/analysis/waiting.h"

typedef struct {
    const log_file *logged;
    /* The same requests at the same times, to replay: refusals are tagged and have costs, waiting
     * is taken out, and breaks are known. It borrows all else. */
    log_file demand;
    unsigned threads; /* of the pool that served the log; 0 if not known */
    waiting_result waiting;
} log_reading;

/* Borrows the file. */
log_reading *log_reading_new(const log_file *file, unsigned threads, GError **error);
void log_reading_free(log_reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(log_reading, log_reading_free)

typedef enum { VISITS_ALL, VISITS_SERVED } visits_choice;

/* The requests of a window with their logged durations. Free `at` with g_free. */
visit_list log_reading_visits(const log_reading *reading, log_window window, visits_choice choice);

#endif
