#include "packaging/manual/manual.h"

#include <stdio.h>

/* Prints `markup`, then `text` so that roff shows it as it is. */
static void put(const char *markup, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "\\(ga", 0);
    g_string_replace(escaped, "\"", "\\(dq", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    printf("%s\\&%s", markup, escaped->str);
}

static void print_flag(const flag_help *flag) {
    put(".TP\n\\fB\\-\\-", flag->name);
    put(*flag->placeholder ? "\\fR \\fI" : "", flag->placeholder);
    put("\\fR\n", flag->help);
    putchar('\n');
}

static void print_command(const command_help *help) {
    const command *row = help->row;
    put(".SS poolbench ", row->name);
    put(*row->operands ? " " : "", row->operands);
    printf("\n%c", g_ascii_toupper(row->summary[0]));
    put("", row->summary + 1);
    fputs(help->takes_settings ? ".\nTakes the flags under SETTINGS" : "", stdout);
    for (setting_id id = 0, left_out = 0; help->takes_settings && id < SETTING_COUNT; id++)
        if (!help->uses[id])
            put(left_out++ ? ", \\-\\-" : ", but for \\-\\-", setting_table[id].name);
    puts(".");
    for (unsigned i = 0; i < help->own_flags->len; i++)
        print_flag(help->own_flags->pdata[i]);
    put(".PP\n.RS\n.EX\n", row->example);
    puts("\n.EE\n.RE");
}

static void print_settings(const manual *self) {
    puts(".SH SETTINGS\n"
         "Each is both a flag and a key in a sweep script; flags win.\n"
         "In a sweep, a setting takes a list or a range.\n"
         "Times carry a unit.\n"
         "Defaults are in parentheses.");
    for (const group_row *group = setting_groups; group < setting_groups + GROUP_COUNT; group++) {
        put(".SS ", group->name);
        put("\n", group->heading);
        putchar('\n');
        for (setting_id id = 0; id < SETTING_COUNT; id++)
            if (&setting_groups[setting_table[id].group] == group)
                print_flag(self->settings[id]);
    }
}

void print_man_page(const manual *self) {
    puts(".TH POOLBENCH 1 \"\" \"poolbench " POOLBENCH_VERSION "\"\n"
         ".SH NAME\n"
         "poolbench \\- measure thread pools, plot the results and size a pool for a load\n"
         ".SH SYNOPSIS\n"
         ".B poolbench\n"
         ".I COMMAND\n"
         ".RI [ FLAG ...]\n"
         ".br\n"
         ".B poolbench\n"
         ".RI [ COMMAND ]\n"
         ".B \\-\\-help\n"
         ".br\n"
         ".B poolbench\n"
         ".I COMMAND\n"
         ".B \\-\\-help\\-all\n"
         ".br\n"
         ".B poolbench \\-\\-version\n"
         ".SH DESCRIPTION\n"
         "Results go to standard output; progress and warnings go to standard error.\n"
         ".SH COMMANDS");
    for (unsigned i = 0; i < self->commands->len; i++)
        print_command(self->commands->pdata[i]);
    print_settings(self);
    puts(".SH EXIT STATUS\n"
         ".TP\n0\nDone.\n"
         ".TP\n1\nThe work failed, or a target was not met.\n"
         ".TP\n2\nBad usage or input.");
}
