#include "bench/pools/pool.h"

bool pool_is_built(const pool_kind *pool) {
    return pool->open || pool->play;
}

bool pool_honours(const pool_kind *pool, setting_id id) {
    if (!pool->honours || (int)id < FIRST_POOL_SETTING || (int)id >= FIRST_LOAD_SETTING)
        return true;
    g_auto(GStrv) names = g_strsplit(pool->honours, " ", -1);
    return g_strv_contains((const char *const *)names, setting_table[id].name);
}

void pool_fail_for_thread(trial_record *record, int problem) {
    record_fail(record, TRIAL_OVER_THREADS,
                "the system refused a thread (%s); see ulimit -u, ulimit -v and pids.max",
                g_strerror(problem));
}
