#include "bench/commands/flags.h"

#include "bench/commands/dotted_flags.h"
#include "bench/commands/unused.h"
#include "bench/settings/list.h"
#include "bench/sweep/catalog.h"
#include "workloads/log/paths.h"

#include <string.h>

/* GLib's columns are as wide as the widest flag, so a long list of words moves into the help. */
enum { WIDEST_PLACEHOLDER = 14 };

static gboolean take_flag(const char *flag, const char *text, void *given,
                          GError **error G_GNUC_UNUSED) {
    setting_id id = setting_find(flag);
    /* Elsewhere the last one wins, but two targets are meant to hold together. */
    if (id == SETTING_SLO && ((request *)given)->entries[id].texts)
        g_ptr_array_add(((request *)given)->entries[id].texts, g_strdup(text));
    else
        request_set(given, id, text ? text : "yes");
    return TRUE;
}

static GOptionEntry entry_of(const command *self, setting_id id, GStringChunk *strings) {
    const setting_row *row = &setting_table[id];
    g_autofree char *words = row->placeholder ? g_strdup(row->placeholder) : setting_words(id, "|");
    bool too_wide = strlen(words) > WIDEST_PLACEHOLDER;
    g_autoptr(GString) help = g_string_new(row->help);
    if (too_wide)
        g_string_append_printf(help, ": %s", words);
    const char *usual = row->usual ? row->usual : row->fallback;
    if (self->chooses && setting_is_among(id, self->chooses))
        g_string_append_printf(help, " (chosen by %s)", self->name);
    else if (usual)
        g_string_append_printf(help, " (%s)", usual);
    bool unused = setting_is_unused(self->name, id);
    return (GOptionEntry){
        .long_name = row->name,
        .flags = G_OPTION_FLAG_FILENAME | (unused ? G_OPTION_FLAG_HIDDEN : 0) |
                 (setting_is_switch(id) ? G_OPTION_FLAG_OPTIONAL_ARG : 0),
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = take_flag,
        .description = g_string_chunk_insert(strings, help->str),
        .arg_description = g_string_chunk_insert(strings, too_wide ? "WORD" : words),
    };
}

/* GLib would take the script in `--prestart study.yaml` for the switch's value. */
static void close_switches(int argc, char **argv) {
    for (int i = 1; i + 1 < argc && strcmp(argv[i], "--") != 0; i++) {
        setting_id id = g_str_has_prefix(argv[i], "--") ? setting_find(argv[i]) : SETTING_COUNT;
        if (id == SETTING_COUNT || !setting_is_switch(id))
            continue;
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        g_autofree char *closed = g_strconcat(argv[i], "=yes", NULL);
        if (!list_parse(id, argv[i + 1], 1, values, NULL))
            argv[i] = (char *)g_intern_string(closed);
    }
}

/* The shell turns `--log access.log*` into several words. A YAML file is never one of them, and
 * with `only_rotations`, only the first file's rotations are. */
static void join_log_files(int *argc, char **argv, bool only_rotations) {
    for (int i = 1; i + 2 < *argc && g_strcmp0(argv[i], "--") != 0; i++) {
        if (!g_str_has_prefix(argv[i], "--") || setting_find(argv[i]) != SETTING_LOG)
            continue;
        const char *first = argv[i + 1];
        char **rest = argv + i + 2;
        g_autoptr(GString) joined = g_string_new(first);
        while (*rest && g_file_test(*rest, G_FILE_TEST_IS_REGULAR) &&
               !g_str_has_suffix(*rest, ".yaml") && !g_str_has_suffix(*rest, ".yml") &&
               (!only_rotations || log_paths_are_rotations(first, *rest))) {
            g_string_append_printf(joined, LOG_PATH_JOINER "%s", *rest);
            memmove(rest, rest + 1, (size_t)(argv + (*argc)-- - rest) * sizeof *rest);
        }
        argv[i + 1] = (char *)g_intern_string(joined->str);
    }
}

static GOptionGroup *group_of(const char *name, const char *heading, request *given) {
    return g_option_group_new(name, heading, "Show only this group", given, NULL);
}

static void add_flag(GOptionGroup *group, GOptionEntry flag) {
    g_option_group_add_entries(group, (GOptionEntry[]){flag, {0}});
}

request *command_parse_settings(const command *self, const GOptionEntry *flags, int least, int most,
                                int *argc, char ***argv, GError **error) {
    g_autoptr(request) given = request_new();
    if (!take_dotted_flags(given, argc, *argv, error))
        return NULL;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (const group_row *row = setting_groups; row < setting_groups + GROUP_COUNT; row++)
        g_ptr_array_add(groups, group_of(row->name, row->heading, given));
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        add_flag(groups->pdata[setting_table[id].group], entry_of(self, id, strings));
    g_ptr_array_add(groups, NULL);
    join_log_files(argc, *argv, most > 0);
    if (most > 0)
        close_switches(*argc, *argv);
    bool parsed = command_parse_groups(self, flags, (GOptionGroup **)groups->pdata, setting_names(),
                                       least, most, argc, argv, error);
    return parsed && refuse_unused_flags(self->name, given, error) ? g_steal_pointer(&given) : NULL;
}

request *command_parse_scenario(const command *self, const GOptionEntry *flags, int *argc,
                                char ***argv, GError **error) {
    join_log_files(argc, *argv, false);
    g_autoptr(request) given = command_parse_settings(self, flags, 0, 1, argc, argv, error);
    if (!given || *argc == 1)
        return g_steal_pointer(&given);
    return catalog_load_one((*argv)[1], given, error);
}

request *command_parse_for_page(const command *self, char **out, gboolean *json, int *argc,
                                char ***argv, GError **error) {
    const GOptionEntry own[] = {page_flag(out), json_flag(json), {0}};
    g_autoptr(request) given = command_parse_scenario(self, own, argc, argv, error);
    return given && (*out || refuse_page_flags(given, error)) ? g_steal_pointer(&given) : NULL;
}

static request *parse_named(const command *self, const GOptionEntry *flags,
                            const char *const *names, int least, int most, int *argc, char ***argv,
                            GError **error) {
    g_autoptr(request) given = request_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    GOptionGroup *group = group_of("settings", "Settings:", given);
    for (const char *const *name = names; *name; name++)
        add_flag(group, entry_of(self, setting_find(*name), strings));
    bool parsed = command_parse_groups(self, flags, (GOptionGroup *[]){group, NULL}, names, least,
                                       most, argc, argv, error);
    return parsed ? g_steal_pointer(&given) : NULL;
}

request *command_parse_some_settings(const command *self, const char *const *names, int operands,
                                     int *argc, char ***argv, GError **error) {
    return parse_named(self, NULL, names, operands, operands, argc, argv, error);
}

request *command_parse_log_settings(const command *self, const GOptionEntry *flags, int *argc,
                                    char ***argv, GError **error) {
    const char *names[SETTING_COUNT + 1] = {0}, **next = names;
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (setting_is_among(id, "log config config-port") ||
            (setting_table[id].needs == NEEDS_LOG && id != SETTING_LOG_SPEED))
            *next++ = setting_table[id].name;
    join_log_files(argc, *argv, false);
    return parse_named(self, flags, names, 0, G_MAXINT, argc, argv, error);
}
