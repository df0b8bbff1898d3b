#include "bench/commands/command.h"

#include "bench/commands/help.h"
#include "bench/support/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool refuse_flag(const command *self, const char *typed, const GOptionEntry *flags,
                        const char *const *names, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const GOptionEntry *flag = flags; flag && flag->long_name; flag++)
        g_ptr_array_add(known, (char *)flag->long_name);
    for (const char *const *name = names; name && *name; name++)
        g_ptr_array_add(known, (char *)*name);
    g_ptr_array_add(known, NULL);

    const char *bare = typed + strspn(typed, "-");
    g_autofree char *name = g_strndup(bare, strcspn(bare, "="));
    g_autofree char *hint = did_you_mean(name, (const char *const *)known->pdata);
    return bad_input(error, "%s has no flag %s%s (see poolbench %s --help%s)", self->name, typed,
                     hint, self->name, self->common ? "-all" : "");
}

/* Unknown flags are left among the operands, so that the message can suggest a known one. */
static bool check_operands(const command *self, const GOptionEntry *flags, const char *const *names,
                           int *argc, char **argv, GError **error) {
    for (int i = 1; i < *argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            memmove(&argv[i], &argv[i + 1], (size_t)(*argc - i - 1) * sizeof *argv);
            argv[--*argc] = NULL;
            break;
        }
        if (argv[i][0] == '-' && argv[i][1])
            return refuse_flag(self, argv[i], flags, names, error);
    }
    return true;
}

bool command_parse_groups(const command *self, const GOptionEntry *flags, GOptionGroup **groups,
                          const char *const *names, int least, int most, int *argc, char ***argv,
                          GError **error) {
    g_autofree char *program = g_strconcat("poolbench ", self->name, NULL);
    g_set_prgname(program);

    g_autoptr(GOptionContext) context = g_option_context_new(self->operands);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    if (flags)
        g_option_context_add_main_entries(context, flags, NULL);
    for (GOptionGroup **group = groups; group && *group; group++)
        g_option_context_add_group(context, *group);

    g_option_context_set_help_enabled(context, FALSE);
    gboolean asks_help = FALSE, asks_all = FALSE;
    const GOptionEntry help[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &asks_help,
                                  self->common ? "Show the common flags" : "Show this help", NULL},
                                 {"help-all", 0, self->common ? 0 : G_OPTION_FLAG_HIDDEN,
                                  G_OPTION_ARG_NONE, &asks_all, "Show every flag", NULL},
                                 {0}};
    g_option_context_add_main_entries(context, help, NULL);
    if (!g_option_context_parse(context, argc, argv, error))
        return false;
    if (asks_help || asks_all) {
        char *text = help_text(self, context, asks_all);
        fputs(text, stdout);
        g_free(text);
        exit(fflush(stdout) != 0 || ferror(stdout) ? STATUS_FAILED : STATUS_DONE);
    }
    if (!check_operands(self, flags, names, argc, *argv, error))
        return false;
    if (*argc - 1 > most)
        return bad_input(error, "%s does not expect '%s' (see %s --help)", self->name,
                         (*argv)[most + 1], program);
    if (*argc - 1 < least)
        return bad_input(error, "usage: %s %s", program, self->operands);
    return true;
}

bool command_parse(const command *self, const GOptionEntry *flags, int least, int most, int *argc,
                   char ***argv, GError **error) {
    return command_parse_groups(self, flags, NULL, NULL, least, most, argc, argv, error);
}
