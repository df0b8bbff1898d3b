/* Plays simulated trials on every CPU, and hands their records over in the order in which they were
 * added, so that the results do not depend on the number of CPUs. All calls, `deliver` too, are on
 * one thread. */
#ifndef BENCH_TRIAL_SIMULATION_QUEUE_H
#define BENCH_TRIAL_SIMULATION_QUEUE_H

#include "bench/trial/harness.h"
#include "results/record.h"

typedef struct simulation_queue simulation_queue;

/* Takes the record. False stops the work. */
typedef bool record_receiver(void *context, trial_record *record, GError **error);

/* How many trials it plays at once. */
unsigned simulation_queue_width(const machine *host);

/* Until it is freed, SIGINT and SIGTERM end the program only once every finished trial has been
 * delivered. There can be only one queue at a time. */
simulation_queue *simulation_queue_new(harness *shared, record_receiver *deliver, void *context);

/* Abandons the trials that have not been delivered. No thread is left. */
void simulation_queue_free(simulation_queue *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(simulation_queue, simulation_queue_free)

/* For a scenario that simulation_calibrate has seen. Delivers what is finished, and waits if enough
 * trials are ahead. */
bool simulation_queue_add(simulation_queue *self, const scenario *whole, unsigned point,
                          unsigned repeat, GError **error);

/* Waits until every trial has been delivered. */
bool simulation_queue_drain(simulation_queue *self, GError **error);

#endif
