/* What the tests run against: every queue, with every variant that applies to it. */
#ifndef TESTS_LIBTPE_SUPPORT_SUBJECTS_H
#define TESTS_LIBTPE_SUPPORT_SUBJECTS_H

#include <tpe.h>

/* A test names the traits that it needs, and runs on every subject that has them all. */
enum trait {
    ANY = 0,
    STORES = 1 << 0, /* holds up to a capacity, and equal tasks leave in order */
    HANDS_OFF = 1 << 1,
    DELAYS = 1 << 2,
    PROMPT = 1 << 3, /* is no scheduler */
    ARRAY = 1 << 4,
    LINKED = 1 << 5,
    PRIORITY = 1 << 6,
    OWN = 1 << 7,
    FAIR = 1 << 8,
    HAS_LOCK_FREE = 1 << 9,
    HAS_SHARDS = 1 << 10,
    RESIZES = 1 << 11, /* has a capacity that can be set */

    QUEUE_FIRST = 1 << 16,
    THREADS_FIRST = 1 << 17,
    SHARDED = 1 << 18,
    SLEEPS = 1 << 19, /* idle workers give up their CPUs */
    ADAPTIVE = 1 << 20,
    PLAIN = 1 << 21, /* the faithful variant, for tests in which it plays no part */
    SIZES_ITSELF = 1 << 22,
    STEALS = 1 << 24,
};

typedef struct subject {
    char name[64];
    unsigned traits;
    tpe_variant variant;
    tpe_queue_kind queue;
    const tpe_queue_type *queue_type;
} subject;

/* Fills in the subject with this index; false past the last. */
bool subject_at(size_t index, subject *found);

bool subject_has(const subject *self, unsigned traits);

/* A keep-alive of an hour. Queues without a bound ignore the capacity. */
tpe_config subject_config(const subject *self, int core, int max, int64_t capacity);

/* A sharded subject starts with two shards and every CPU on the second, so that it keeps one
 * order. This gives even CPUs to one shard and odd CPUs to the other. */
void subject_spread_shards(subject *self);

#endif
