#include "bench/pools/pool.h"

bool pool_is_built(const pool_kind *pool) {
    return pool->open || pool->play;
}

bool pool_honours(const pool_kind *pool, setting_id id) {
    if (!pool->honours || (int)id < FIRST_POOL_SETTING || (int)id >= FIRST_LOAD_SETTING)
        return true;
    return setting_is_among(id, pool->honours);
}

size_t pool_capacity(const settings *point) {
    if (settings_form(point, SETTING_QUEUE) == QUEUE_SYNCHRONOUS)
        return 0;
    return settings_unbounded(point, SETTING_CAPACITY)
               ? WORKLOAD_UNBOUNDED
               : (size_t)settings_number(point, SETTING_CAPACITY);
}

void pool_fail_for_thread(trial_record *record, int problem) {
    record_fail(record, TRIAL_OVER_THREADS,
                "the system refused a thread (%s); see ulimit -u, ulimit -v and pids.max",
                g_strerror(problem));
}
