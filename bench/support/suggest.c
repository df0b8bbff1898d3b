#include "bench/support/suggest.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_WORD = 48 };

/* Insertions, deletions, replacements and swaps of neighbours that turn one word into the other. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = MIN(strlen(a), LONGEST_WORD), columns = MIN(strlen(b), LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t replace = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]);
            size_t insert_or_delete = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(replace, insert_or_delete);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

char *did_you_mean(const char *typed, const char *const *names) {
    size_t length = strlen(typed);
    size_t least = MIN(length / 3, 2) + 2;
    const char *nearest = NULL;
    for (const char *const *name = names; *name; name++) {
        size_t distance = edit_distance(typed, *name);
        if (length >= 3 && (g_str_has_prefix(*name, typed) || g_str_has_prefix(typed, *name)))
            distance = MIN(distance, 2);
        if (distance < least && distance < length) {
            least = distance;
            nearest = *name;
        }
    }
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}

static const char *next_letter(const char *at) {
    while (*at == '-' || *at == '_' || *at == ' ' || *at == '\t')
        at++;
    return at;
}

bool same_word(const char *one, const char *other) {
    for (;; one++, other++) {
        one = next_letter(one);
        other = next_letter(other);
        if (!*one || g_ascii_tolower(*one) != g_ascii_tolower(*other))
            return !*one && !*other;
    }
}
