/* What the peers' pool_kinds have in common. */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "bench/pools/pool.h"

/* What a pool of a fixed size and no bound implies. */
#define PEER_UNBOUNDED "queue=linked capacity=unbounded"

/* The `check` of such a pool. */
bool peer_check_threads(const scenario *whole, const pool_spec *pool, GError **error);

/* Places the calling thread, once. */
void peer_enter_worker(placement *where);

/* For `close`. Also waits for the threads that entered to end: peers report that they have
 * stopped a moment before that, and the placement may not be freed in between. */
void peer_finish(trial_record *record, const char *version, size_t largest_pool);

#endif
