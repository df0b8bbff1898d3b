/* The state word of a real pool that has no workers, through the engine's own accessors. */
#include "bench/micro/cases/pools.h"
#include "executor/pool/state.h"

static void *open_empty_pool(const void *variant, int64_t size) {
    (void)size;
    return pool_start(tpe_preset_cached(), variant);
}

static void close_empty_pool(void *pool) {
    MICRO_REQUIRE(tpe_worker_count(pool) == 0);
    pool_close(pool);
}

static void read_state(void *pool, int64_t count) {
    while (count-- > 0)
        MICRO_REQUIRE(tpe_run_state(pool) == TPE_RUNNING);
}

static void count_and_uncount(void *pool, int64_t count) {
    while (count-- > 0) {
        uint32_t word = tpe_word_load(pool);
        while (!tpe_word_swap(pool, word, word + 1))
            word = tpe_word_load(pool);
        tpe_uncount_worker(pool);
    }
}

static const tpe_variant locked = {.counts = &tpe_counts_locked};
static const micro_subject counts[] = {{"cas", &tpe_faithful}, {"locked", &locked}, {0}};

#define ON_COUNTS                                                                                  \
    .subjects = counts, .threaded = true, .pinned = true, .open = open_empty_pool,                 \
    .close = close_empty_pool

MICRO_OPERATION(count_read, read_state, ON_COUNTS);
MICRO_OPERATION(count_update, count_and_uncount, ON_COUNTS);
