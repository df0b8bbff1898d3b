#include "executor/seams.h"
#include "variants/queues/lock_free.h"

const struct tpe_sync tpe_sync_lock_free = {.array = &tpe_slot_array_queue,
                                            .linked = &tpe_slot_linked_queue,
                                            .synchronous = &tpe_handoff_queue};

const tpe_variant tpe_fast = {.sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive};
