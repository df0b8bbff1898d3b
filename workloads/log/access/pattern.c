#include "workloads/log/access/pattern.h"

#include <string.h>

int pattern_find(const access_pattern *self, field_content holds) {
    int best = -1;
    for (int i = 0; i < (int)self->count; i++)
        if (self->fields[i].holds == holds &&
            (best < 0 || self->fields[i].rank > self->fields[best].rank))
            best = i;
    return best;
}

/* Where the text goes on after `literal`, or NULL if it does not start with it. */
static char *skip_literal(char *text, const char *literal) {
    for (; *literal; literal++, text++)
        if (*text != *literal)
            return NULL;
    return text;
}

/* The next quote that has no backslash before it, or the end of the line. */
static char *next_quote(char *text) {
    for (text += strcspn(text, "\"\\"); *text == '\\'; text += strcspn(text, "\"\\"))
        text += text[1] ? 2 : 1;
    return text;
}

/* Old servers leave the quotes in a header as they came. One in a request line means that a torn
 * line has run into the next. */
static char *quoted_end(const pattern_field *field, char *text) {
    char *end = next_quote(text);
    while (field->holds == HOLDS_OTHER && *end && !skip_literal(end, field->after))
        end = next_quote(end + 1);
    return end;
}

/* nginx lists the servers that it tried as "a, b" and "a : b". */
static bool continues_list(const char *start, const char *space) {
    return space > start && (space[-1] == ',' || g_str_has_prefix(space, " : ") ||
                             (space - start > 1 && space[-1] == ':' && space[-2] == ' '));
}

static char *bare_end(const pattern_field *field, char *start) {
    char stop = *field->after;
    int skips = field->skips;
    for (char *at = start;; at++) {
        while (*at && *at != stop && *at != ' ' && *at != '"')
            at++;
        if (!*at)
            return at;
        if (*at == ' ' && !field->inside && continues_list(start, at))
            continue;
        if (*at == stop && skips-- <= 0 && skip_literal(at, field->after))
            return at;
        if (*at == ' ' && !field->has_spaces)
            return at;
        if (*at == '"' && !field->has_spaces) {
            at = next_quote(at + 1);
            if (!*at)
                return NULL;
        }
    }
}

bool pattern_cut(const access_pattern *self, char *line, char *values[PATTERN_MOST_FIELDS]) {
    char *at = skip_literal(line, self->before);
    for (size_t i = 0; at && i < self->count; i++) {
        const pattern_field *field = &self->fields[i];
        char *end = *field->after == '"' ? quoted_end(field, at) : bare_end(field, at);
        values[i] = at;
        at = end ? skip_literal(end, field->after) : NULL;
        if (at && *at && i + 1 == self->count && !self->open_ended)
            return false;
        if (at)
            *end = '\0';
    }
    return at;
}

char *bare_value(char *text) {
    size_t key = 0;
    while (g_ascii_isalpha(text[key]) || text[key] == '_')
        key++;
    text += key && (text[key] == '=' || text[key] == ':') ? key + 1 : 0;
    if (*text != '"')
        return text;
    *next_quote(text + 1) = '\0';
    return text + 1;
}
