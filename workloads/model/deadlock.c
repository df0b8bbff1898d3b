#include "workloads/model/deadlock.h"

static bool waits_only_for(const pool_waits *pool, const bool *stuck, unsigned count) {
    unsigned waiting = 0;
    for (unsigned other = 0; other < count; other++)
        waiting += stuck[other] ? pool->waiting_for[other] : 0;
    return waiting >= pool->threads;
}

/* Leaves the largest set of pools whose threads all wait for that set. Calls end in tasks that make
 * none, and no thread of the set runs such a task, so those must be in its queues. */
static void find_stuck(const pool_waits *pools, unsigned count, bool *stuck) {
    for (unsigned i = 0; i < count; i++)
        stuck[i] = pools[i].threads > 0 && !pools[i].may_come_free;
    for (unsigned round = 0; round < count; round++)
        for (unsigned i = 0; i < count; i++)
            stuck[i] = stuck[i] && waits_only_for(&pools[i], stuck, count);
}

static unsigned awaited_by(const pool_waits *pool, const bool *stuck) {
    unsigned other = 0;
    while (!stuck[other] || pool->waiting_for[other] == 0)
        other++;
    return other;
}

deadlock_cycle deadlock_find(const pool_waits *pools, unsigned count) {
    bool stuck[WORKLOAD_MAX_POOLS] = {0}, seen[WORKLOAD_MAX_POOLS] = {0};
    find_stuck(pools, count, stuck);
    deadlock_cycle cycle = {0};
    unsigned at = 0;
    while (at < count && !stuck[at])
        at++;
    if (at == count)
        return cycle;
    for (; !seen[at]; at = awaited_by(&pools[at], stuck))
        seen[at] = true;
    do {
        cycle.pools[cycle.length++] = at;
        at = awaited_by(&pools[at], stuck);
    } while (at != cycle.pools[0]);
    return cycle;
}
