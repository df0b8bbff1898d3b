#include "workloads/model/recovery.h"

#include "workloads/model/incident.h"

#include <math.h>

enum { FIRST_AFTER = RECOVERY_GROUPS_BEFORE + 1 };

/* A recovery that shows only in the last tenth of the time after the incident is not trusted. */
enum { FEWEST_GOOD_GROUPS = RECOVERY_GROUPS_AFTER / 10 };

unsigned recovery_group_of(const workload_spec *spec, int64_t due_ns) {
    int64_t from_ns = workload_start_ns(spec), to_ns = incident_start_ns(spec);
    unsigned first = 0, count = RECOVERY_GROUPS_BEFORE;
    if (due_ns >= incident_end_ns(spec)) {
        from_ns = incident_end_ns(spec);
        to_ns = workload_end_ns(spec);
        first = FIRST_AFTER;
        count = RECOVERY_GROUPS_AFTER;
    } else if (due_ns >= to_ns) {
        return RECOVERY_GROUPS_BEFORE;
    }
    double part = (double)(due_ns - from_ns) / (double)MAX(to_ns - from_ns, 1);
    return first + (unsigned)CLAMP(part * count, 0, count - 1);
}

/* The incident also catches requests that were due shortly before it, so the last quarter of that
 * time is left out. */
static double usual_failed_share(const recovery_tally *tally) {
    double requests = 0, unanswered = 0;
    for (unsigned i = 0; i < RECOVERY_GROUPS_BEFORE * 3 / 4; i++) {
        requests += (double)tally->requests[i];
        unanswered += (double)tally->unanswered[i];
    }
    return unanswered / fmax(requests, 1);
}

/* A cumulative-sum test, run backwards from the end: the trouble is over from the first group
 * after which no stretch of groups has more failures than chance explains. */
double recovery_ns(const workload_spec *spec, const recovery_tally *tally) {
    double usual = usual_failed_share(tally), allowed = 2 * usual + 0.01;
    double excess = 0;
    unsigned good_from = RECOVERY_GROUPS;
    for (unsigned i = RECOVERY_GROUPS; i-- > FIRST_AFTER && excess < 5;) {
        excess += (double)tally->unanswered[i] - allowed * (double)tally->requests[i];
        if (excess <= 0) {
            excess = 0;
            good_from = i;
        }
    }
    if (excess < 5)
        return 0;
    if (RECOVERY_GROUPS - good_from < FEWEST_GOOD_GROUPS)
        return INFINITY;
    return round((double)(workload_end_ns(spec) - incident_end_ns(spec)) *
                 (good_from - FIRST_AFTER) / RECOVERY_GROUPS_AFTER);
}
