#include "bench/commands/unused.h"

#include "bench/support/error.h"
#include "plots/words/words.h"

#include <string.h>

#define OF_SWEEPS "measure-all "
#define OF_PAGES "title figures "
#define OF_TUNING "headroom budget "
#define OF_FLOODS "shape batch "
#define OF_PRECISION "precision max-repeat "
#define OF_REAL_RUNS "simulate pin membind "

/* Every command that takes the whole table of settings. */
static const struct {
    const char *command, *unused;
} commands[] = {
    {"run", OF_SWEEPS OF_PAGES OF_TUNING},
    {"sweep", OF_TUNING "slo"},
    {"simulate", OF_SWEEPS OF_PAGES OF_TUNING OF_FLOODS OF_REAL_RUNS},
    {"check", OF_SWEEPS OF_TUNING OF_FLOODS OF_PRECISION OF_REAL_RUNS "repeat"},
    {"tune", OF_SWEEPS OF_FLOODS OF_PRECISION},
};

bool setting_is_unused(const char *command, setting_id id) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i].command, command))
            return setting_is_among(id, commands[i].unused);
    return false;
}

static char *commands_that_take(setting_id id) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (!setting_is_among(id, commands[i].unused))
            g_ptr_array_add(names, (char *)commands[i].command);
    return words_joined(names, "and");
}

/* A sweep judges no target, but runs for long enough to measure a class that one names. */
static bool sets_run_length(const request *flags, setting_id id) {
    const GPtrArray *texts = flags->entries[id].texts;
    for (unsigned i = 0; id == SETTING_SLO && i < texts->len; i++)
        if (strchr(texts->pdata[i], ':'))
            return true;
    return false;
}

bool refuse_unused_flags(const char *command, const request *flags, GError **error) {
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (!flags->entries[id].texts || !setting_is_unused(command, id) ||
            sets_run_length(flags, id))
            continue;
        g_autofree char *takers = commands_that_take(id);
        return bad_input(error, "--%s: %s has no use for it; it is for %s", setting_table[id].name,
                         command, takers);
    }
    return true;
}

bool refuse_page_flags(const request *given, GError **error) {
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        if (given->entries[id].texts && !given->entries[id].origin &&
            setting_is_among(id, OF_PAGES))
            return bad_input(error, "--%s: is for the page, so it needs --out DIR",
                             setting_table[id].name);
    return true;
}
