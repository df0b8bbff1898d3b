#ifndef TPE_FACTORY_H
#define TPE_FACTORY_H

#include "executor/pool/pool.h"

/* Starts body(worker) through the pool's thread factory, for a place that is already counted.
 * TPE_EDECLINED, TPE_ETHREAD. */
int tpe_start_thread(tpe_worker *worker, void *(*body)(void *));

/* False if there is no thread to be had. */
bool tpe_start_sizer(tpe_pool *pool);

/* Waits for a worker's thread to end, and frees the worker. NULL is a no-op. */
void tpe_join_thread(tpe_worker *worker);

/* By the new thread, which can name itself far more cheaply than its starter could. */
void tpe_name_thread(const tpe_worker *worker);

/* False if threads cannot have stacks of this size. */
bool tpe_stack_size_is_valid(size_t stack_size);

#endif
