#include "bench/sweep/schedule.h"

#include "bench/support/bounds.h"
#include "bench/trial/lengths.h"

#include <math.h>

static int64_t choose(settings *point, setting_id id, double ns) {
    if (!point->given[id])
        point->values[id] = value_of_number(id, round(fmin(ns, LIMIT_REAL_TIME_NS)));
    return (int64_t)settings_number(point, id);
}

static double usual_ns(setting_id id) {
    static double known[SETTING_COUNT];
    if (known[id] == 0)
        known[id] = value_of_text(id, setting_table[id].fallback)->number;
    return known[id];
}

static void fit_steady_state(settings *point, scenario *whole, double cpus) {
    run_length least = {usual_ns(SETTING_WARMUP), usual_ns(SETTING_DURATION)};
    run_length needed = lengths_for(whole, cpus, least);
    whole->may_lengthen_warmup = !point->given[SETTING_WARMUP];
    whole->may_lengthen_duration = !point->given[SETTING_DURATION];
    whole->load.warmup_ns = choose(point, SETTING_WARMUP, needed.warmup_ns);
    whole->load.duration_ns = choose(point, SETTING_DURATION, needed.duration_ns);
}

/* Leaves most of the run for the recovery. */
static void place_incident_within(settings *point, incident_spec *incident, double run_ns) {
    double fifth_ns = run_ns / 5;
    double room_ns = run_ns - (double)(incident->at_ns + incident->for_ns);
    double chosen_ns = room_ns > 0 ? fmin(fifth_ns, room_ns / 4) : fifth_ns;
    incident->at_ns = choose(point, SETTING_INCIDENT_AT, chosen_ns);
    incident->for_ns = choose(point, SETTING_INCIDENT_FOR, fmax(chosen_ns, 1));
}

static void extend_for_incident(settings *point, workload_spec *load, workload_supply supply) {
    enum { TIMEOUTS_BEFORE = 2, TIMEOUTS_WITHIN = 3 };
    double timeout_ns = fmax((double)load->callers.timeout_ns, usual_ns(SETTING_DURATION));
    incident_spec *incident = &load->incident;
    incident->at_ns = choose(point, SETTING_INCIDENT_AT, TIMEOUTS_BEFORE * timeout_ns);
    incident->for_ns = choose(point, SETTING_INCIDENT_FOR, TIMEOUTS_WITHIN * timeout_ns);
    double after_ns = run_length_after_incident(load, &supply, (double)load->duration_ns);
    load->duration_ns =
        choose(point, SETTING_DURATION, (double)(incident->at_ns + incident->for_ns) + after_ns);
}

void schedule_fit(settings *point, scenario *whole, double cpus) {
    workload_spec *load = &whole->load;
    if (!load->log)
        fit_steady_state(point, whole, cpus);
    if (load->incident.kind == INCIDENT_NONE)
        return;
    if (load->log || point->given[SETTING_DURATION])
        place_incident_within(point, &load->incident,
                              (double)(load->log ? load->log->span_ns : load->duration_ns));
    else
        extend_for_incident(point, load, scenario_supply(whole, cpus));
}
