#include "bench/pools/pool.h"

bool pool_is_built(const pool_kind *pool) {
    return (pool->open || pool->play) && (!pool->found || pool->found());
}

void pool_fail_for_thread(trial_record *record, int problem) {
    record_fail(record, TRIAL_OVER_THREADS,
                "the system refused a thread (%s); see ulimit -u, ulimit -v and pids.max",
                g_strerror(problem));
}
