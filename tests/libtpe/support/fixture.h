/* The pool under test, and short ways to drive it from the main thread. */
#ifndef TESTS_LIBTPE_SUPPORT_FIXTURE_H
#define TESTS_LIBTPE_SUPPORT_FIXTURE_H

#include "tests/libtpe/support/probe.h"

/* Long enough for a wait to begin, short enough to spend on every subject. No test fails because
 * something took longer. */
#define MOMENT TPE_MILLISECONDS(2)

extern tpe_pool *pool;

/* A config for the subject under test. */
tpe_config sized(int core, int max, int64_t capacity);

/* Each destroys the test's previous pool first. */
void create(tpe_config config);
void create_sized(int core, int max, int64_t capacity);
void create_hooked(int core, int max, int64_t capacity);
void destroy(void);

/* One worker, held by the probe that this returns, before an empty queue. */
probe *create_busy(int64_t capacity);

/* Enters a submission's result in the probe's books, and returns it. */
int booked(probe *self, int result);
int try_execute(probe *self);
int try_submit(probe *self);
/* An action: tries to execute self->other. */
int execute_other(probe *self);
/* These assert that the pool takes it, and return it. */
probe *execute(probe *self);
probe *submit(probe *self);
probe *schedule(probe *self, int64_t delay_ns);

/* Calls the probe on a thread of its own, outside the pool, and gives it a moment to block. */
probe *in_background(probe *self);
/* Waits until all such threads have ended, however they end. */
void join_background(void);
/* Waits for it, and returns what its action returned. */
int answer_of(probe *self);

/* What tpe_future_get says of its future, within PATIENCE. */
int outcome_of(probe *self);
bool is_cancelled(const probe *self);

tpe_stats stats(void);
tpe_config settings(void);

/* Waits until the pool is at rest with these figures. */
#define assert_pool(workers, active, queued) assert_true(comes_to_rest(workers, active, queued))
bool comes_to_rest(int workers, int active, uint64_t queued);

#define assert_idle() assert_ok(tpe_await_idle(pool, PATIENCE))
#define assert_terminates() assert_ok(tpe_await_termination(pool, PATIENCE))

/* Asserts that the queue holds just these probes, in leaving order. */
#define assert_queue(...) assert_true(queue_holds((probe *[]){__VA_ARGS__, NULL}))
bool queue_holds(probe *const *expected);
bool list_holds(tpe_task_list list, probe *const *expected);

/* Starts a thread as a factory must. */
int plain_factory(void *(*body)(void *), void *arg, void *context);

/* Stops what the test has left running, and checks every probe's books. */
int fixture_tidy(void);

#endif
