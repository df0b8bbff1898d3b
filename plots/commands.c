#include "plots/commands.h"

#include "plots/selection.h"
#include "results/formats/shell.h"

/* Takes --out from `words`, and returns its value or NULL. */
static const char *without_out(char **words, GPtrArray *kept) {
    const char *out = NULL;
    for (; *words; words++) {
        if ((g_str_equal(*words, "--out") || g_str_equal(*words, "-o")) && words[1])
            out = *++words;
        else if (g_str_has_prefix(*words, "--out="))
            out = *words + strlen("--out=");
        else
            g_ptr_array_add(kept, *words);
    }
    return out;
}

static bool was_a_pipe(const char *word) {
    return g_str_equal(word, "-") || g_str_has_suffix(word, "=-") || strstr(word, "/dev/stdin") ||
           strstr(word, "/dev/fd/");
}

/* The old folder would be resumed or refused. The time makes the name one that is not yet taken,
 * also when the new folder's page is followed in its turn. */
char *command_to_repeat(const sweep_manifest *manifest) {
    g_auto(GStrv) words = NULL;
    if (!manifest->command || !g_str_has_prefix(manifest->command, "poolbench ") ||
        !g_shell_parse_argv(manifest->command, NULL, &words, NULL))
        return NULL;
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    const char *out = without_out(words + 1, kept);
    g_autoptr(GString) line = g_string_new("poolbench");
    for (unsigned i = 0; i < kept->len; i++) {
        if (was_a_pipe(kept->pdata[i]))
            return NULL;
        shell_append_word(line, kept->pdata[i]);
    }
    g_autofree char *name = g_path_get_basename(out ? out : "sweep");
    g_autoptr(GString) folder = g_string_new(NULL);
    g_string_printf(folder, "out/%s-again-", name);
    for (const char *c = manifest->started; c && *c; c++)
        if (g_ascii_isdigit(*c))
            g_string_append_c(folder, *c);
    shell_append_word(line, "--out");
    shell_append_word(line, folder->str);
    return g_string_free(g_steal_pointer(&line), FALSE);
}

/* Where the folder does not say, whatever its script names or its points differ in. */
static bool was_given(const sweep_manifest *manifest, unsigned point,
                      const manifest_setting *setting) {
    if (g_str_equal(setting->name, "case") || g_str_equal(setting->name, "machine"))
        return false;
    if (g_str_has_prefix(setting->name, "classes.") ||
        g_str_has_prefix(setting->name, "resources."))
        return true;
    return manifest_point_at(manifest, point)->given
               ? point_names(manifest, point, setting)
               : setting->levels->len > 1 || json_object_get(manifest->sweep, setting->name);
}

void command_append_settings(GString *line, const sweep_manifest *manifest, unsigned point) {
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        const char *value = manifest_value(manifest, point, i)->text;
        if (!value || !was_given(manifest, point, setting))
            continue;
        bool joined = *value == '-';
        g_autofree char *flag = g_strconcat("--", setting->name, joined ? "=" : NULL, value, NULL);
        shell_append_word(line, flag);
        if (!joined)
            shell_append_word(line, value);
    }
}

char *command_for_point(const sweep_manifest *manifest, unsigned point) {
    /* Other programs' benchmarks have no pool, flat or named. */
    if (manifest_find_setting(manifest, "pool") < 0 &&
        manifest_find_setting(manifest, "thread-limit") < 0)
        return NULL;
    GString *line = g_string_new("poolbench run");
    command_append_settings(line, manifest, point);
    if (manifest->repeat > 1)
        g_string_append_printf(line, " --repeat %u", manifest->repeat);
    return g_string_free(line, FALSE);
}
