/* What an incident does at a given time. Times are from the start of the warm-up. */
#ifndef WORKLOADS_MODEL_INCIDENT_H
#define WORKLOADS_MODEL_INCIDENT_H

#include "workloads/model/spec.h"

/* The part of workload_check that covers it. */
bool incident_check(const workload_spec *spec, GError **error);

/* The same for a load that goes on, so that the incident may have any length. */
bool incident_check_endless(const workload_spec *spec, GError **error);

static inline int64_t incident_start_ns(const workload_spec *spec) {
    return (spec->load == LOAD_LOG ? 0 : spec->warmup_ns) + spec->incident.at_ns;
}

static inline int64_t incident_end_ns(const workload_spec *spec) {
    return incident_start_ns(spec) + spec->incident.for_ns;
}

static inline bool incident_is_on(const workload_spec *spec, incident_kind kind, int64_t now_ns) {
    return spec->incident.kind == kind && now_ns >= incident_start_ns(spec) &&
           now_ns < incident_end_ns(spec);
}

/* When a task can next make progress: now, or at the end of a pause. */
static inline int64_t incident_resume_ns(const workload_spec *spec, int64_t now_ns) {
    return incident_is_on(spec, INCIDENT_PAUSE, now_ns) ? incident_end_ns(spec) : now_ns;
}

/* How long a block or hold step of `ns` lasts if it begins now: slowed, or with a pause in it. */
static inline int64_t incident_sleep_ns(const workload_spec *spec, int64_t now_ns, int64_t ns) {
    if (incident_is_on(spec, INCIDENT_SLOW, now_ns))
        return (int64_t)((double)ns * spec->incident.factor);
    if (spec->incident.kind != INCIDENT_PAUSE || now_ns >= incident_end_ns(spec) ||
        now_ns + ns <= incident_start_ns(spec))
        return ns;
    return ns + incident_end_ns(spec) - MAX(now_ns, incident_start_ns(spec));
}

/* A surge brings as many more arrivals as this much time usually does. */
static inline double incident_surge_ns(const workload_spec *spec) {
    const incident_spec *incident = &spec->incident;
    return incident->kind == INCIDENT_SURGE ? (incident->factor - 1) * (double)incident->for_ns : 0;
}

/* When an arrival is due that would be due at `usual_ns` without a surge. A surge runs the clock of
 * the arrivals faster, so those after it come sooner too. arrival_stream applies this. */
static inline double incident_arrival_ns(const workload_spec *spec, double usual_ns) {
    if (spec->incident.kind != INCIDENT_SURGE)
        return usual_ns;
    double start_ns = (double)incident_start_ns(spec), factor = spec->incident.factor;
    double surged_ns = CLAMP(usual_ns - start_ns, 0, factor * (double)spec->incident.for_ns);
    return usual_ns - surged_ns + surged_ns / factor;
}

#endif
