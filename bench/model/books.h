/* The model's counts and times, of tasks and of requests. */
#ifndef BENCH_MODEL_BOOKS_H
#define BENCH_MODEL_BOOKS_H

#include "bench/model/scheduler.h"

/* Totals of time, from which a model_usage is made. */
typedef struct {
    double busy_ns; /* within the window */
    double wait_ns; /* of measured tasks */
} usage_totals;

typedef struct {
    const workload_spec *spec;
    const model_scheduler *scheduler;
    model_result *result;
    bool timed, by_class;
    request_window window;
    request_tally tally;
    int64_t first_due_ns;
    uint64_t answered_later; /* than the window */
    uint64_t unanswered;     /* since the warm-up */
    uint64_t attempts_cut_short;
    double cpu_ns;
    usage_totals pools[WORKLOAD_MAX_POOLS];
} model_books;

/* Clears the result. */
void books_open(model_books *self, const workload_spec *spec, const model_scheduler *scheduler,
                model_result *result);

void books_offer(model_books *self, const model_task *task);
void books_lose(model_books *self, const model_task *task, request_fate fate);
void books_complete(model_books *self, const model_thread *thread);

/* Nobody waits for the task, and the run is over. `thread` is NULL if it has not begun. */
void books_cut_short(model_books *self, const model_task *task, const model_thread *thread);

/* A request has ended, now. */
void books_conclude(model_books *self, const model_task *last, int64_t first_due_ns, bool answered);

void books_time_out(model_books *self, const model_task *task);

/* One unit has been in use from then until now. */
void books_add_use(const model_books *self, usage_totals *usage, double since_ns);

model_usage books_usage(const model_books *self, const usage_totals *totals, double units);

/* Adds the pools' state to the timeline, with the totals. Returns when the next point is due. */
double books_sample(model_books *self, timeline_point point);

void books_close(model_books *self, const workload_supply *supply);

#endif
