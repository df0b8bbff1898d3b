#include "bench/sweep/figure_words.h"

#include "results/formats/quantity.h"

#include <string.h>

const char *figure_word(const char *key, const char *value) {
    g_autofree char *word = g_strconcat(key, "=", value, NULL);
    g_autofree char *quoted = g_shell_quote(word);
    return g_intern_string(strpbrk(word, " \t'\"\\#") ? quoted : word);
}

char *figure_aim(const scenario_target *target) {
    const char *alias = metric_table[target->metric].alias;
    g_autofree char *of_class = g_strconcat("classes.", target->class_name, ".", alias, NULL);
    return g_strconcat(figure_word("y", target->class_name ? of_class : alias),
                       target->ns > 0 ? " target=" : NULL, quantity_plain(target->ns).text, NULL);
}

const char *figure_load_axis(const workload_spec *spec) {
    return spec->load == LOAD_RATE      ? "rate"
           : spec->load == LOAD_CLIENTS ? "clients"
           : spec->load == LOAD_LOG     ? "log-speed"
                                        : NULL;
}
