#include "executor/seams.h"
#include "variants/queues/lock_free.h"

const struct tpe_sync tpe_sync_lock_free = {{[TPE_QUEUE_ARRAY] = &tpe_slot_array_queue,
                                             [TPE_QUEUE_LINKED] = &tpe_slot_linked_queue,
                                             [TPE_QUEUE_SYNCHRONOUS] = &tpe_handoff_queue,
                                             [TPE_QUEUE_DELAY] = &tpe_timer_queue}};

const struct tpe_pacing tpe_pacing_off = {.pauses = false};

const tpe_variant tpe_fast = {.sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive};

const tpe_variant tpe_stealing = {
    .sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive, .shard = &tpe_shard_worker};

const tpe_variant tpe_auto = {
    .sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive, .growth = &tpe_growth_auto};
