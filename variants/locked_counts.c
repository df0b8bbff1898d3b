/* The state word under a mutex: what the JDK's packed CAS is meant to beat. The lock does all the
 * ordering, so the word itself is only loaded and stored. */
#include "executor/seams.h"

static uint32_t locked_load(tpe_state_word *word) {
    pthread_mutex_lock(&word->lock);
    uint32_t bits = atomic_load_explicit(&word->bits, memory_order_relaxed);
    pthread_mutex_unlock(&word->lock);
    return bits;
}

static bool locked_compare_and_set(tpe_state_word *word, uint32_t expected, uint32_t desired) {
    pthread_mutex_lock(&word->lock);
    bool matches = atomic_load_explicit(&word->bits, memory_order_relaxed) == expected;
    if (matches)
        atomic_store_explicit(&word->bits, desired, memory_order_relaxed);
    pthread_mutex_unlock(&word->lock);
    return matches;
}

const struct tpe_counts tpe_counts_locked = {locked_load, locked_compare_and_set};
