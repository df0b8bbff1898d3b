/* Storage for the slot queues: runs of slots, recycled but never unmapped while the queue lives. A
 * thread may read a segment that was recycled under it; it finds stamps that do not match, or
 * zeros, and never a fault. The caller serialises all calls. */
#ifndef TPE_SEGMENTS_H
#define TPE_SEGMENTS_H

#include <stdatomic.h>
#include <tpe.h>

/* Atomic because a taker reads a slot before it knows that the slot is its own. */
typedef struct tpe_slot {
    _Atomic uint64_t stamp; /* the task's position + 1, so zeroed memory holds no task */
    _Atomic tpe_run_fn run;
    _Atomic(void *) arg;
    _Atomic tpe_dispose_fn dispose;
} tpe_slot;

enum { TPE_BYTES_PER_SLOT = sizeof(tpe_slot) + sizeof(int64_t) };

typedef struct tpe_segment {
    tpe_slot *slots;       /* followed by each one's due_ns, apart since takers seldom want it */
    _Atomic uint64_t base; /* the position of its first slot */
    struct tpe_segment *prev, *next;
} tpe_segment;

typedef struct tpe_segment_store {
    size_t slots_each;
    /* A store with a reserve has all its segments from the start, in one mapping. */
    tpe_segment *reserve;
    size_t reserve_count;
    tpe_segment *warm; /* spare, with their pages */
    tpe_segment *cold; /* spare, with no pages */
    size_t warm_count;
    size_t fewest_warm;        /* since the last trim: that many have not been needed */
    _Atomic int64_t next_trim; /* TPE_FOREVER if nothing is to spare; readable at any time */
} tpe_segment_store;

/* With a reserve of 0, segments are allocated as needed. False if out of memory. */
bool tpe_segments_init(tpe_segment_store *store, size_t slots_each, size_t reserve_count);
/* Frees the spares, and the chain of segments still in use. */
void tpe_segments_destroy(tpe_segment_store *store, tpe_segment *in_use);

/* NULL if out of memory. */
tpe_segment *tpe_segment_take(tpe_segment_store *store);
void tpe_segment_give_back(tpe_segment_store *store, tpe_segment *segment);

/* If it is time, returns the pages of spares that have gone unused; at TPE_FOREVER, of all. */
void tpe_segments_trim(tpe_segment_store *store, int64_t now);

#endif
