#include "workloads/log/choice.h"

#include "workloads/log/parse.h"

#include <glib.h>
#include <string.h>

column_choice read_choice(const char *text) {
    if (!text || !*text || strcmp(text, "none") == 0)
        return (column_choice){.none = text && *text};
    const char *colon = strrchr(text, ':');
    int64_t unit_ns = colon ? parse_unit_ns(colon + 1) : 0;
    return (column_choice){g_strndup(text, unit_ns ? (size_t)(colon - text) : strlen(text)),
                           unit_ns, false};
}
