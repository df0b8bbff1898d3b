/* Command lines that a shell reads back as they were meant. */
#ifndef RESULTS_FORMATS_SHELL_H
#define RESULTS_FORMATS_SHELL_H

#include <glib.h>
#include <string.h>

/* Appends a space and the word, in quotes if it needs them. */
static inline void shell_append_word(GString *line, const char *word) {
    static const char harmless[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:=,%+@";
    g_autofree char *quoted = *word && !word[strspn(word, harmless)] ? NULL : g_shell_quote(word);
    g_string_append_printf(line, " %s", quoted ? quoted : word);
}

#endif
