#include "workloads/model/deadlock.h"

static bool waits_only_for(const pool_waits *pool, const bool *stuck, unsigned count) {
    unsigned waiting = 0;
    for (unsigned other = 0; other < count; other++)
        waiting += stuck[other] ? pool->waiting_for[other] : 0;
    return waiting >= pool->threads;
}

/* Leaves the largest set of pools whose threads all wait for that set. Calls end in tasks that make
 * none, and no thread of the set runs such a task, so those must be in its queues. */
static void find_stuck(const pool_waits *pools, unsigned count, bool for_ever, bool *stuck) {
    for (unsigned i = 0; i < count; i++)
        stuck[i] = pools[i].threads > 0 && !(for_ever && pools[i].may_come_free);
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

static deadlock_cycle find_cycle(const pool_waits *pools, unsigned count, bool for_ever) {
    bool stuck[WORKLOAD_MAX_POOLS] = {0}, seen[WORKLOAD_MAX_POOLS] = {0};
    find_stuck(pools, count, for_ever, stuck);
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

static uint64_t calls_ended_in(const deadlock_cycle *cycle, const pool_waits *pools) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < cycle->length; i++)
        sum += pools[cycle->pools[i]].calls_ended;
    return sum;
}

deadlock_verdict deadlock_judge(deadlock_watch *watch, const pool_waits *pools, unsigned count,
                                int64_t now_ns) {
    if (calls_ended_in(&watch->cycle, pools) != watch->calls_ended)
        *watch = (deadlock_watch){0};
    deadlock_cycle seen = find_cycle(pools, count, false);
    if (seen.length == 0)
        return DEADLOCK_NONE;
    deadlock_cycle lasting = find_cycle(pools, count, true);
    int64_t since_ns = watch->cycle.length ? watch->cycle.since_ns : now_ns;
    watch->cycle = lasting.length ? lasting : seen;
    watch->cycle.since_ns = since_ns;
    watch->calls_ended = calls_ended_in(&watch->cycle, pools);
    return lasting.length || now_ns - since_ns >= DEADLOCK_PATIENCE_NS ? DEADLOCK_FOUND
                                                                       : DEADLOCK_SUSPECTED;
}
