/* Java's .properties. GKeyFile cannot stand in: it needs groups, and has neither `key: value` nor
 * continued lines. */
#include "bench/config/documents.h"

#include <string.h>

/* Returns how many characters of `escape`, which follows a backslash, it used. */
static size_t append_escape(GString *out, const char *escape) {
    static const char letters[] = "tnrf", meanings[] = "\t\n\r\f";
    if (*escape == 'u' && strspn(escape + 1, "0123456789abcdefABCDEF") >= 4) {
        g_autofree char *digits = g_strndup(escape + 1, 4);
        gunichar character = g_ascii_strtoull(digits, NULL, 16);
        g_string_append_unichar(out, character && g_unichar_validate(character) ? character : '?');
        return 5;
    }
    const char *letter = strchr(letters, *escape);
    g_string_append_c(out, *(letter ? &meanings[letter - letters] : escape));
    return 1;
}

/* Returns whether the line goes on in the next one. */
static bool append_line(GString *out, const char *line) {
    while (*line) {
        if (*line != '\\')
            g_string_append_c(out, *line++);
        else if (line[1])
            line += 1 + append_escape(out, line + 1);
        else
            return true;
    }
    return false;
}

static void set_pair(spring_document *document, const char *pair, int line) {
    const char *value = pair + strcspn(pair, "=: \t");
    g_autofree char *key = g_strndup(pair, value - pair);
    value += strspn(value, " \t");
    value += *value == '=' || *value == ':';
    document_set(document, key, value + strspn(value, " \t"), line);
}

void properties_read(const config_source *source, GPtrArray *documents) {
    spring_document *document = documents_add(documents);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", source->text, G_REGEX_RAW, 0);
    for (int i = 0; lines[i]; i++) {
        if (g_str_equal(lines[i], "#---") || g_str_equal(lines[i], "!---"))
            document = documents_add(documents);
        char start = *g_strchug(lines[i]);
        if (!start || start == '#' || start == '!')
            continue;
        g_autoptr(GString) pair = g_string_new(NULL);
        int first = i + 1;
        while (append_line(pair, g_strchug(lines[i])) && lines[i + 1])
            i++;
        set_pair(document, pair->str, first);
    }
}
