/* GLib's own readers take ISO 8601 alone, to the microsecond, or a date by the locale; a log may
 * need nanoseconds and must read the same everywhere. GLib still does the calendar. */
#include "workloads/log/parse.h"

#include <glib.h>
#include <string.h>

enum { DAYS_BEFORE_1970 = 719163, FIRST_YEAR = 1900, LAST_YEAR = 2100 };

/* Reads up to `most` digits, and returns how many there were. */
static int take_digits(const char **text, int most, int *value) {
    int digits = 0;
    for (*value = 0; digits < most && g_ascii_isdigit(**text); digits++)
        *value = *value * 10 + (*(*text)++ - '0');
    return digits;
}

/* `word` is in lower case. */
static inline bool take_word(const char **text, const char *word) {
    const char *at = *text;
    for (; *word; word++, at++)
        if (*at != *word && (*at < 'A' || g_ascii_tolower(*at) != *word))
            return false;
    *text = at;
    return true;
}

static void skip_spaces(const char **text) {
    while (take_word(text, " ") || take_word(text, "\u202F"))
        continue;
}

/* The place, from 1, of the name that `word` starts with; 0 for none. */
static int find_name(const char *word, const char *names) {
    for (const char *name = names; *name; name += 3)
        if (g_ascii_strncasecmp(word, name, 3) == 0)
            return (int)(name - names) / 3 + 1;
    return 0;
}

typedef struct {
    int values[3];
    int first_digits;
    int named_month; /* its place among the values, from 1; 0 if the month is a number */
    bool dotted;
} date_parts;

static bool split_date(const char **text, date_parts *parts) {
    const char *at = *text;
    if (g_ascii_isalpha(*at) && find_name(at, "montuewedthufrisatsun"))
        at += strcspn(at, " ,");
    for (int i = 0; i < 3; i++) {
        parts->dotted |= *at == '.';
        while (*at == '-' || *at == '/' || *at == '.' || *at == ' ' || *at == ',')
            at++;
        int digits = take_digits(&at, 4, &parts->values[i]);
        parts->first_digits = i == 0 ? digits : parts->first_digits;
        if (digits)
            continue;
        parts->values[i] = find_name(at, "janfebmaraprmayjunjulaugsepoctnovdec");
        if (!parts->values[i] || parts->named_month || i == 2)
            return false;
        parts->named_month = i + 1;
        while (g_ascii_isalpha(*at))
            at++;
    }
    *text = at;
    return !g_ascii_isdigit(*at);
}

static bool is_day_first(const date_parts *parts, unsigned known, parse_evidence *evidence) {
    if (parts->named_month || parts->dotted)
        return parts->named_month != 1;
    if (parts->values[0] > 12 || parts->values[1] > 12)
        evidence->shown = parts->values[0] > 12 ? DAY_FIRST : MONTH_FIRST;
    else
        evidence->assumed = (known & DATE_EITHER) == DAY_FIRST ? DAY_FIRST : MONTH_FIRST;
    return (evidence->shown | evidence->assumed) == DAY_FIRST;
}

static bool take_day(const char **text, unsigned known, parsed_date *date) {
    date_parts parts = {0};
    if (!split_date(text, &parts))
        return false;
    int year = parts.values[0], month = parts.values[1], day = parts.values[2];
    if (parts.first_digits != 4) {
        bool day_first = is_day_first(&parts, known, &date->evidence);
        year = parts.values[2] + (parts.values[2] < 100 ? 2000 : 0);
        month = parts.values[day_first];
        day = parts.values[!day_first];
    }
    if (year < FIRST_YEAR || year > LAST_YEAR || month > 12 || day > 31 ||
        !g_date_valid_dmy(day, month, year))
        return false;
    GDate calendar;
    g_date_clear(&calendar, 1);
    g_date_set_dmy(&calendar, day, month, year);
    date->day = (int)g_date_get_julian(&calendar) - DAYS_BEFORE_1970;
    return true;
}

static int64_t take_fraction_ns(const char **text) {
    int64_t ns = 0;
    if ((**text == '.' || **text == ',') && g_ascii_isdigit((*text)[1])) {
        ++*text;
        for (int64_t worth = SECOND_NS / 10; g_ascii_isdigit(**text); worth /= 10)
            ns += (*(*text)++ - '0') * worth;
    }
    return ns;
}

static bool take_time(const char **text, int64_t *ns) {
    int hour = 0, minute = 0, second = 0;
    if (!take_digits(text, 2, &hour) || !take_word(text, ":") || take_digits(text, 2, &minute) != 2)
        return false;
    if (take_word(text, ":")) {
        if (take_digits(text, 2, &second) != 2)
            return false;
        *ns = take_fraction_ns(text);
    }
    skip_spaces(text);
    bool afternoon = take_word(text, "pm");
    if (afternoon || take_word(text, "am")) {
        if (hour < 1 || hour > 12)
            return false;
        hour = hour % 12 + (afternoon ? 12 : 0);
    }
    *ns += ((hour * 60 + minute) * 60 + second) * SECOND_NS;
    return hour < 24 && minute < 60 && second <= 60;
}

static bool take_zone(const char **text, int64_t *offset_ns) {
    skip_spaces(text);
    if (!take_word(text, "z") && !take_word(text, "utc"))
        take_word(text, "gmt");
    bool west = take_word(text, "-");
    if (!west && !take_word(text, "+"))
        return true;
    int hours = 0, minutes = 0;
    if (!take_digits(text, 2, &hours))
        return false;
    take_word(text, ":");
    take_digits(text, 2, &minutes);
    *offset_ns = (west ? -1 : 1) * (hours * 60 + minutes) * SECOND_NS * 60;
    return hours < 24 && minutes < 60;
}

bool parse_date(const char *text, unsigned known, parsed_date *date) {
    *date = (parsed_date){0};
    int64_t time_ns = 0, offset_ns = 0;
    if (!take_day(&text, known, date))
        return false;
    text += strspn(text, "Tt ,:_");
    if (!take_time(&text, &time_ns))
        return false;
    date->zoned = *text != '\0';
    if (date->zoned && !take_zone(&text, &offset_ns))
        return false;
    date->ns = date->day * SECOND_NS * 86400 + time_ns - offset_ns;
    return !*text;
}
