/* One jemalloc arena for each home of bound memory. In a shared arena, a thread would be handed
 * pages that another node's thread touched first. */
#ifndef BENCH_TRIAL_ARENAS_H
#define BENCH_TRIAL_ARENAS_H

/* Moves the calling thread to the arena of `home`. Does nothing without jemalloc. */
void arenas_enter(unsigned home);

/* How many have been made. */
unsigned arenas_count(void);

#endif
