/* Matching the words that people type against the ones we know. */
#ifndef BENCH_SUPPORT_SUGGEST_H
#define BENCH_SUPPORT_SUGGEST_H

#include <stdbool.h>

/* In lower case, without hyphens, underscores and spaces: what must be equal in two spellings of
 * one word. The caller frees it. */
char *word_letters(const char *word);

/* Whether their word_letters are equal. */
bool same_word(const char *one, const char *other);

/* "; did you mean 'NAME'?" for the nearest of the NULL-terminated names, or "" if none is near.
 * The caller frees it. */
char *did_you_mean(const char *typed, const char *const *names);

#endif
