/* Cuts the stream of samples into measures, leaving out those just after the limit has moved. */
#ifndef TPE_METER_H
#define TPE_METER_H

#include "variants/auto/measure.h"

/* Starts zeroed. */
typedef struct tpe_meter {
    enum { TPE_SETTLED, TPE_DRAINING, TPE_TURNING_OVER } settling;
    double turning_ns;
    double old_tasks; /* that began among other numbers of threads, and have yet to end */
    bool has_turned_over;
    tpe_window window;
    tpe_measure last;
} tpe_meter;

/* True when the sample ends a measure, which is then in `last`. */
bool tpe_meter_add(tpe_meter *self, const tpe_sample *sample, double limit);

#endif
