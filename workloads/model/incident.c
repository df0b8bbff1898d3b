#include "workloads/model/incident.h"

static const double largest_factor = 1000;

bool incident_check_endless(const workload_spec *spec, GError **error) {
    const incident_spec *incident = &spec->incident;
    if (incident->kind == INCIDENT_NONE)
        return true;
    if (!workload_is_timed(spec))
        return refuse_setting(error, "incident", NULL, "needs a rate, clients or a log");
    if (incident->kind == INCIDENT_SURGE && spec->load == LOAD_CLIENTS)
        return refuse_setting(error, "incident", "give a rate or a log",
                              "clients have no rate for a surge to multiply");
    if (incident->kind != INCIDENT_PAUSE &&
        !(incident->factor >= 1 && incident->factor <= largest_factor))
        return refuse_setting(error, "incident", NULL, "its factor must be from 1 to %g",
                              largest_factor);
    if (incident->at_ns < 0)
        return refuse_setting(error, "incident-at", NULL, "must not be below 0");
    if (incident->for_ns <= 0)
        return refuse_setting(error, "incident-for", NULL, "must be above 0");
    return true;
}

bool incident_check(const workload_spec *spec, GError **error) {
    const incident_spec *incident = &spec->incident;
    if (incident->kind == INCIDENT_NONE)
        return true;
    if (!incident_check_endless(spec, error))
        return false;
    double ends_ns = (double)incident->at_ns + (double)incident->for_ns;
    double run_ns = (double)(workload_end_ns(spec) - workload_start_ns(spec));
    return ends_ns < run_ns ||
           refuse_setting(error, "incident",
                          spec->load == LOAD_LOG ? "lower incident-at or incident-for"
                                                 : "raise duration, or leave it out",
                          "ends after %g s, but the run is over after %g s", ends_ns / 1e9,
                          run_ns / 1e9);
}
