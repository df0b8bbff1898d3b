#include "bench/commands/dotted_flags.h"

#include "bench/settings/list.h"

#include <string.h>

/* A name may hold an equals sign, so the value starts at the first one that ends a key. */
static const dotted_key *parse_flag(const char *flag, const char **value, GError **error) {
    for (const char *equals = strchr(flag, '='); equals; equals = strchr(equals + 1, '=')) {
        g_autofree char *name = g_strndup(flag, equals - flag);
        const dotted_key *key =
            key_section_of(name) == SECTION_COUNT ? NULL : key_parse(name, NULL);
        if (key) {
            *value = equals + 1;
            return key;
        }
    }
    const dotted_key *whole = key_parse(flag, NULL);
    g_autofree char *name = g_strndup(flag, strcspn(flag, "="));
    return whole ? whole : key_parse(name, error);
}

static bool takes_as_value(const dotted_key *key, const char *next) {
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    return next && (setting_is_switch(key->id) ? list_parse(key->id, next, 1, values, NULL)
                                               : !g_str_has_prefix(next, "--"));
}

static bool is_dotted_flag(const char *word) {
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    return g_str_has_prefix(word, "--") && key_section_of(name + 2) != SECTION_COUNT;
}

bool take_dotted_flags(request *given, int *argc, char **argv, GError **error) {
    for (int i = 1; i < *argc && strcmp(argv[i], "--") != 0;) {
        if (!is_dotted_flag(argv[i])) {
            i++;
            continue;
        }
        const char *value = NULL;
        const dotted_key *key = parse_flag(argv[i] + 2, &value, error);
        if (!key)
            return false;
        int words = !value && takes_as_value(key, argv[i + 1]) ? 2 : 1;
        if (!value && words == 1 && !setting_is_switch(key->id))
            return bad_input(error, "--%s: the value is missing", key->name);
        value = words == 2 ? argv[i + 1] : value;
        const request_entry *earlier = key->id == SETTING_SLO ? request_dotted(given, key) : NULL;
        g_ptr_array_add(earlier ? earlier->texts : request_begin_dotted(given, key, NULL),
                        g_strdup(value ? value : "yes"));
        *argc -= words;
        memmove(argv + i, argv + i + words, (size_t)(*argc - i + 1) * sizeof *argv);
    }
    return true;
}
