/* The classes of a log's requests, in memory that does not grow with the log. */
#ifndef WORKLOADS_LOG_CLASSES_H
#define WORKLOADS_LOG_CLASSES_H

#include "workloads/log/log.h"

typedef struct class_census class_census;

class_census *census_new(void);
void census_free(class_census *self);

/* Counts a request under its path or label, which may be NULL. Returns a ticket for its class. */
uint32_t census_add(class_census *self, const char *text, double cost_ns);

/* Ends the count, and gives `file` the names of the classes that are kept. */
void census_close(class_census *self, log_file *file);

/* After that, the place of a ticket's class among those names. */
unsigned census_class(const class_census *self, uint32_t ticket);

#endif
