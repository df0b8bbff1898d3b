#include "packaging/manual/manual.h"

#include <string.h>

static void flag_free(void *item) {
    flag_help *flag = item;
    if (!flag)
        return;
    g_free(flag->name);
    g_free(flag->placeholder);
    g_free(flag->help);
    g_free(flag);
}

static void command_free(void *item) {
    g_ptr_array_unref(((command_help *)item)->own_flags);
    g_free(item);
}

static void add_flags(manual *self, command_help *owner, const char *text) {
    g_autoptr(GRegex) line =
        g_regex_new("^  (?:-\\w, )?--([\\w-]+)=?(.*?)  +(.*)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        flag_help *flag = g_new(flag_help, 1);
        *flag = (flag_help){g_match_info_fetch(match, 1), g_match_info_fetch(match, 2),
                            g_match_info_fetch(match, 3)};
        setting_id id = owner->takes_settings ? setting_find(flag->name) : SETTING_COUNT;
        if (id != SETTING_COUNT)
            owner->uses[id] = true;
        if (id == SETTING_COUNT && !g_str_has_prefix(flag->name, "help"))
            g_ptr_array_add(owner->own_flags, flag);
        else if (id != SETTING_COUNT && !self->settings[id])
            self->settings[id] = flag;
        else
            flag_free(flag);
    }
}

bool manual_read(manual *self, const char *program, GError **error) {
    *self = (manual){.commands = g_ptr_array_new_with_free_func(command_free)};
    for (const command *const *row = command_table; *row; row++) {
        const char *argv[] = {program, (*row)->name, "--help-all", NULL};
        g_autofree char *text = NULL;
        int status;
        if (!g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, &text, NULL, &status, error) ||
            !g_spawn_check_wait_status(status, error))
            return false;
        command_help *added = g_new(command_help, 1);
        *added = (command_help){*row, g_ptr_array_new_with_free_func(flag_free),
                                .takes_settings = strstr(text, setting_groups[0].heading) != NULL};
        g_ptr_array_add(self->commands, added);
        add_flags(self, added, text);
    }
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (!self->settings[id])
            return failure(error, "no command's help shows --%s", setting_table[id].name);
    return true;
}

void manual_clear(manual *self) {
    g_ptr_array_unref(self->commands);
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        flag_free(self->settings[id]);
}
