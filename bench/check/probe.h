/* The service in the model under some stress, for long enough to stand for a load that goes on.
 * Every probe has the same seeds, so that its figures move smoothly with the stress. */
#ifndef BENCH_CHECK_PROBE_H
#define BENCH_CHECK_PROBE_H

#include "bench/check/service.h"
#include "bench/verdict/bottleneck.h"
#include "bench/verdict/verdict.h"

enum {
    PROBE_INCIDENT_RUNS = 5,
    PROBE_MOST_LOGGED = 1000000, /* of a longer log, the busiest part is played */
};

typedef enum { STRESS_LOAD, STRESS_SLOWDOWN, STRESS_KINDS } stress_kind;

/* Multiples of what the user gave. */
typedef struct {
    double times[STRESS_KINDS];
} stress;

static inline stress stress_of(stress_kind kind, double times) {
    stress made = {{1, 1}};
    made.times[kind] = times;
    return made;
}

typedef struct {
    planned_point planned;
    trial_record *record;
    verdict_figures figures;
    verdict judged;
    bottleneck blamed;
    bool has_incident;
    double usual_per_s; /* of requests, outside a surge */
} probe;

void probe_free(probe *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(probe, probe_free)

/* The nearest multiple, not above this one, that can be played: clients are whole, and a clock
 * runs out. The least and the most that there are come from 0 and INFINITY. */
double probe_playable(const checked_service *service, stress_kind kind, double times);

double three_digits_down(double value);

/* The multiple, not above this one, that gives the stressed setting three digits. */
double probe_rounded(const checked_service *service, stress_kind kind, double times);

/* Without the incident. Bad input if a run would take too long. */
probe *probe_steady(const checked_service *service, stress under, GError **error);

/* With it: a run that recovers if most do, and otherwise one that does not. */
probe *probe_incident(const checked_service *service, stress under, GError **error);

#endif
