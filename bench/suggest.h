/* The near match for a mistyped word. */
#ifndef BENCH_SUGGEST_H
#define BENCH_SUGGEST_H

/* "; did you mean 'NAME'?" for the nearest of the NULL-terminated names, or "" if none is near.
 * The caller frees it. */
char *did_you_mean(const char *typed, const char *const *names);

#endif
