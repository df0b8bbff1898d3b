/* The life of a request under a timed load, which the driver and the simulator both follow: it
 * comes due, is offered to the pool, meets its fate, and may lead to another. */
#ifndef WORKLOADS_MODEL_REQUEST_H
#define WORKLOADS_MODEL_REQUEST_H

#include "workloads/model/generator.h"

typedef enum { REQUEST_COMPLETED, REQUEST_REJECTED, REQUEST_DROPPED } request_fate;

/* The duration, on the clock of whoever plays the load. Before it comes the warm-up. */
typedef struct {
    int64_t start_ns, end_ns;
} request_window;

/* One completed request. */
typedef struct {
    int64_t latency_ns;    /* from due to finished */
    int64_t queue_wait_ns; /* from due to started; the rest of the latency is service */
    int64_t late_ns;       /* from due to submitted: the generator's part of the wait */
} workload_timing;

/* Of one thread's completions. Starts zeroed. */
typedef struct {
    uint64_t in_window; /* those of the warm-up's requests too */
    int64_t last_finished_ns;
} request_tally;

/* Whether it is among the counts and latencies. */
static inline bool request_is_measured(const request_window *window, arrival one) {
    return one.due_ns >= window->start_ns;
}

static inline workload_timing request_complete(const request_window *window, arrival one,
                                               int64_t started_ns, int64_t finished_ns,
                                               request_tally *tally) {
    tally->in_window += finished_ns >= window->start_ns && finished_ns < window->end_ns;
    if (request_is_measured(window, one))
        tally->last_finished_ns = finished_ns;
    return (workload_timing){finished_ns - one.due_ns, started_ns - one.due_ns, 0};
}

/* One try at a request. Its caller waits until attempt_deadline_ns, or until the attempt is
 * answered, refused, dropped or fails, whichever comes first. An answer at the deadline is in time.
 */
typedef struct {
    arrival request; /* with the time when it was first due */
    unsigned retry;  /* 0 for the first attempt */
    int64_t due_ns;
} attempt;

static inline attempt attempt_first(arrival first) {
    return (attempt){first, 0, first.due_ns};
}

static inline uint64_t attempt_id(attempt one) {
    return task_id_of_attempt(one.request.number, one.retry);
}

static inline int64_t attempt_deadline_ns(const workload_spec *spec, attempt one) {
    return spec->callers.timeout_ns ? one.due_ns + spec->callers.timeout_ns : INT64_MAX;
}

/* What the caller does once `one` has come to nothing at `now_ns` (its deadline, for a time-out).
 * False if it gives up, and the request stays unanswered. */
static inline bool attempt_retry(const workload_spec *spec, attempt one, int64_t now_ns,
                                 attempt *next) {
    if (one.retry >= spec->callers.retries)
        return false;
    *next = (attempt){one.request, one.retry + 1, now_ns};
    next->due_ns += generate_retry_wait_ns(spec, attempt_id(*next));
    return true;
}

/* Client c makes the requests c, c + clients, c + 2 * clients, and so on. */
static inline unsigned request_client(const workload_spec *spec, arrival one) {
    return one.number % spec->clients;
}

static inline arrival request_first(const workload_spec *spec, unsigned client, int64_t now_ns) {
    return (arrival){client, now_ns + generate_think_ns(spec, client)};
}

/* What a client asks next, once `ended` has met its fate. It stops if that is past the window. */
static inline arrival request_next(const workload_spec *spec, arrival ended, request_fate fate,
                                   int64_t now_ns) {
    uint64_t number = ended.number + spec->clients;
    int64_t think_ns = generate_think_ns(spec, number);
    int64_t least_ns = fate == REQUEST_COMPLETED ? 0 : WORKLOAD_CLIENT_BACKOFF_NS;
    return (arrival){number, now_ns + MAX(think_ns, least_ns)};
}

#endif
