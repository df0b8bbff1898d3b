#ifndef WORKLOADS_MIX_H
#define WORKLOADS_MIX_H

#include <stdint.h>

/* The nth number of the SplitMix64 sequence that starts from `seed`. Unlike a generator with
 * state, it lets any thread draw for any task, in any order. */
static inline uint64_t mix_nth(uint64_t seed, uint64_t n) {
    uint64_t x = seed + (n + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

#endif
