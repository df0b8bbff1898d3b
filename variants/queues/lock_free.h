#ifndef TPE_LOCK_FREE_H
#define TPE_LOCK_FREE_H

#include "executor/queues/queue.h"

extern const tpe_queue_impl tpe_slot_array_queue;
extern const tpe_queue_impl tpe_slot_linked_queue;
extern const tpe_queue_impl tpe_handoff_queue;
extern const tpe_queue_impl tpe_timer_queue; /* under a lock */

#endif
