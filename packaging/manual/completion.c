#include "packaging/manual/manual.h"

#include "bench/pools/pool.h"

#include <stdio.h>

static const char opening[] =
    "# bash completion for poolbench\n"
    "_poolbench() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
    "    # Bash splits --flag=value into three words.\n"
    "    [[ $word == = ]] && word=\n"
    "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n";

/* Where nothing matches, bash offers file names. */
static const char closing[] = "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -o default -F _poolbench poolbench";

static void print_flags(const manual *self) {
    puts("        case ${COMP_WORDS[1]} in");
    for (unsigned i = 0; i < self->commands->len; i++) {
        const command_help *help = self->commands->pdata[i];
        printf("        %s) words=\"--help%s", help->row->name,
               help->row->common ? " --help-all" : "");
        for (unsigned j = 0; j < help->own_flags->len; j++)
            printf(" --%s", ((flag_help *)help->own_flags->pdata[j])->name);
        for (setting_id id = 0; id < SETTING_COUNT; id++)
            if (help->uses[id])
                printf(" --%s", setting_table[id].name);
        puts("\" ;;");
    }
    puts("        esac");
}

static void print_words(const setting_row *row) {
    g_autoptr(GString) words = g_string_new(NULL);
    for (const value_form *form = row->forms; form && form->word; form++)
        if (*form->word)
            g_string_append_printf(words, " %s", form->word);
    if (words->len > 0)
        printf("        --%s) words='%s' ;;\n", row->name, words->str);
}

static void print_values(void) {
    fputs("        case $flag in\n        --pool) words='", stdout);
    for (const pool_kind *const *kind = pool_table; *kind; kind++)
        printf(" %s", (*kind)->name);
    puts("' ;;");
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (!setting_is_switch(id))
            print_words(&setting_table[id]);
    puts("        esac");
}

void print_completion(const manual *self) {
    fputs(opening, stdout);
    fputs("    if ((COMP_CWORD == 1)); then\n        words='--help --version", stdout);
    for (const command *const *row = command_table; *row; row++)
        printf(" %s", (*row)->name);
    puts("'\n    elif [[ $word == -* ]]; then");
    print_flags(self);
    puts("    else");
    print_values();
    puts("    fi");
    puts(closing);
}
