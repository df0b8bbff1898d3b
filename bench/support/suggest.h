/* Matching the words that people type against the ones we know. */
#ifndef BENCH_SUPPORT_SUGGEST_H
#define BENCH_SUPPORT_SUGGEST_H

#include <stdbool.h>

/* Whether they differ only in letter case, hyphens, underscores and spaces. */
bool same_word(const char *one, const char *other);

/* "; did you mean 'NAME'?" for the nearest of the NULL-terminated names, or "" if none is near.
 * The caller frees it. */
char *did_you_mean(const char *typed, const char *const *names);

#endif
