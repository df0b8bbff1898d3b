#include "bench/commands/help.h"

#include <string.h>

static void append_opening(GString *out, const command *self) {
    g_auto(GStrv) examples = g_strsplit(self->example, "\n", -1);
    g_string_append_printf(out, "Usage: poolbench %s%s%s [FLAG...]\n\n%c%s.\n\nExample:\n",
                           self->name, *self->operands ? " " : "", self->operands,
                           g_ascii_toupper(self->summary[0]), self->summary + 1);
    for (char **example = examples; *example; example++)
        g_string_append_printf(out, "  %s\n", *example);
}

/* Picks their lines from GLib's list, so that a flag reads the same in both. */
static void append_common(GString *out, const command *self, const char *list) {
    g_auto(GStrv) names = g_strsplit(self->common, " ", -1);
    g_string_append(out, "\nCommon flags:\n");
    for (char **name = names; *name; name++) {
        g_autofree char *pattern = g_strdup_printf("^  (-\\w, )?--%s[= ].*\n", *name);
        g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *found =
            g_regex_match(line, list, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
        g_string_append(out, found ? found : "");
    }
    if (strstr(out->str, "DIST"))
        g_string_append(out,
                        "\nDIST is a time (5ms) or a distribution (exp:5ms, lognormal:5ms:1).");
    if (self->note)
        g_string_append_printf(out, "\n%s", self->note);
    g_string_append_printf(
        out, "\nDefaults are in brackets. `poolbench %s --help-all` lists every flag.\n",
        self->name);
}

char *help_text(const command *self, GOptionContext *context, bool all) {
    g_autofree char *whole = g_option_context_get_help(context, FALSE, NULL);
    const char *list = strstr(whole, "\n\n") + 1; /* past GLib's own line of usage */
    GString *out = g_string_new(NULL);
    append_opening(out, self);
    if (self->common && !all)
        append_common(out, self, list);
    else
        g_string_append(out, list);
    g_string_replace(out, "Application Options:", "Options:", 1);
    while (g_str_has_suffix(out->str, "\n\n"))
        g_string_truncate(out, out->len - 1);
    return g_string_free(out, FALSE);
}
