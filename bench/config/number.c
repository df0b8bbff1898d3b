#include "bench/config/readers.h"

#include <string.h>

bool config_number(const config_source *source, config_value value, int least, int *number,
                   GError **error) {
    if (!value.text)
        return true;
    if (strchr(value.text, '$'))
        return bad_input(error,
                         "%s:%d: %s: '%.80s' is set outside the file; give a copy that has "
                         "its value",
                         source->path, value.line, value.name, value.text);
    g_autofree char *bare = g_strstrip(g_strdup(value.text));
    gint64 parsed;
    if (!g_ascii_string_to_signed(bare, 10, G_MININT32, G_MAXINT32, &parsed, NULL))
        return bad_input(error, "%s:%d: %s: '%.80s' is not a whole number that Java can hold",
                         source->path, value.line, value.name, value.text);
    if (parsed < least)
        return bad_input(error, "%s:%d: %s: must be at least %d", source->path, value.line,
                         value.name, least);
    *number = (int)parsed;
    return true;
}
