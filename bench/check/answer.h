/* Whether a service meets its targets, and how much more load or slowness it would take. */
#ifndef BENCH_CHECK_ANSWER_H
#define BENCH_CHECK_ANSWER_H

#include "bench/check/probe.h"

typedef enum {
    LIMIT_FOUND,       /* in the model */
    LIMIT_NOT_REACHED, /* it holds as far as was tried */
    LIMIT_NO_EFFECT,   /* a slowdown, of tasks that never block */
    LIMIT_CEILING,     /* behind the pool, which a log shows and the model lacks */
    LIMIT_CLOSED_LOOP, /* a log shows nothing further */
} limit_kind;

typedef struct {
    limit_kind kind;
    double times;    /* it holds up to this multiple; 0 if at none, INFINITY if at any */
    double modelled; /* the same, by the model alone */
    /* Just past that, unless it was not reached. */
    verdict missed;
    bottleneck blamed;
    bool by_incident; /* the steady load still holds there */
} stress_limit;

typedef struct {
    bool ok;
    bool past_ceiling;
    probe *steady, *incident; /* at the user's own load; the second is NULL if there is none */
    stress_limit limits[STRESS_KINDS];
    bool has_bottleneck, behind_pool;
    bottleneck blamed; /* for the miss, or else for the first miss under more load */
} check_answer;

/* `answer` starts zeroed. */
bool answer_check(const checked_service *service, check_answer *answer, GError **error);
void check_answer_clear(check_answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(check_answer, check_answer_clear)

/* The limit that there would be without the incident. */
stress_limit check_steady_limit(const checked_service *service, const check_answer *answer,
                                stress_kind kind);

/* The requests that fail through the incident, beyond those that would without it. NAN if there is
 * no incident, or its run gave no figures. */
double check_incident_cost(const check_answer *answer);

/* Of verdict_miss, at the user's own load. */
unsigned check_answer_misses(const check_answer *answer);

#endif
