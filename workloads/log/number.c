#include "workloads/log/parse.h"

#include "common/time_units.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define UNIT(ns, symbol, shown, spellings) {(int64_t)(ns), (spellings)},

int64_t parse_unit_ns(const char *word) {
    static const struct {
        int64_t ns;
        const char *spellings;
    } units[] = {TIME_UNITS(UNIT)};
    size_t size = strcspn(word, "|");
    char first = g_ascii_tolower(*word);
    for (size_t i = 0; i < G_N_ELEMENTS(units) && !word[size]; i++)
        for (const char *at = units[i].spellings; *at; at++)
            if (*at == '|' && at[1] == first && size && !g_ascii_strncasecmp(at + 1, word, size) &&
                at[size + 1] == '|')
                return units[i].ns;
    return 0;
}

enum { MOST_RUNS = 8, INTEGER_DIGITS = 19, MOST_DIGITS = 60, MOST_EXPONENT = 400 };

/* A number's digits, as the runs between its marks. */
typedef struct {
    long double whole; /* all the digits, as one integer */
    int lengths[MOST_RUNS];
    char marks[MOST_RUNS]; /* before each run: '.', ',' or ' ' for any other */
    int count;
    bool leading_zero;
} digit_runs;

/* The spaces and apostrophes that part thousands. */
static size_t gap_size(const char *text) {
    static const char *const gaps[] = {" ", "'", "\u00A0", "\u202F", "\u2019"};
    for (size_t i = 0; *text && i < G_N_ELEMENTS(gaps); i++)
        if (*text == *gaps[i] && g_str_has_prefix(text, gaps[i]))
            return strlen(gaps[i]);
    return 0;
}

static const char *scan_runs(const char *text, digit_runs *runs) {
    *runs = (digit_runs){.leading_zero = *text == '0'};
    uint64_t leading = 0;
    for (int digits = 0;;) {
        const char *start = text;
        /* Integers are many times faster, and as exact while they last. */
        for (; g_ascii_isdigit(*text) && digits < INTEGER_DIGITS; text++, digits++)
            leading = leading * 10 + (uint64_t)(*text - '0');
        if (digits <= INTEGER_DIGITS)
            runs->whole = leading;
        for (; g_ascii_isdigit(*text) && digits < MOST_DIGITS; text++, digits++)
            runs->whole = runs->whole * 10 + (*text - '0');
        runs->lengths[runs->count++] = (int)(text - start);
        bool point = *text == '.' || *text == ',';
        size_t mark = point ? 1 : gap_size(text);
        if (!mark || !g_ascii_isdigit(text[mark]) || runs->count == MOST_RUNS)
            return digits ? text : NULL;
        runs->marks[runs->count] = point ? *text : ' ';
        text += mark;
    }
}

/* Whether the first `count` runs can be thousands. */
static bool are_thousands(const digit_runs *runs, int count) {
    if (count > 1 && (runs->leading_zero || runs->lengths[0] < 1 || runs->lengths[0] > 3))
        return false;
    for (int i = 1; i < count; i++)
        if (runs->lengths[i] != 3 || runs->marks[i] != runs->marks[1])
            return false;
    return true;
}

static unsigned as_decimal(char mark) {
    return mark == '.' ? DECIMAL_POINT : mark == ',' ? DECIMAL_COMMA : 0;
}

/* How many of the digits are decimals, or -1 if the marks make no number. */
static int count_decimals(const digit_runs *runs, unsigned known, parse_evidence *evidence) {
    int last = runs->count - 1;
    unsigned decimal = as_decimal(runs->marks[last]);
    bool may_be_whole = are_thousands(runs, runs->count);
    bool may_be_fraction =
        decimal && are_thousands(runs, last) && (last == 1 || runs->marks[1] != runs->marks[last]);
    if (may_be_whole && may_be_fraction) {
        if ((known & DECIMAL_EITHER) == (decimal ^ DECIMAL_EITHER))
            return 0;
        evidence->assumed = decimal;
    } else if (may_be_fraction) {
        evidence->shown = decimal;
    } else {
        evidence->shown = decimal ? decimal ^ DECIMAL_EITHER : 0;
        return may_be_whole ? 0 : -1;
    }
    return runs->lengths[last];
}

static long double scaled(long double value, long exponent) {
    if (exponent == 0)
        return value;
    long double power = 1;
    for (long i = labs(exponent); i > 0; i--)
        power *= 10;
    return exponent < 0 ? value / power : value * power;
}

bool parse_number(const char *text, unsigned known, parsed_number *number) {
    *number = (parsed_number){0};
    bool negative = *text == '-';
    digit_runs runs;
    const char *rest = scan_runs(text + (negative || *text == '+'), &runs);
    if (!rest)
        return false;
    long exponent = 0;
    if (*rest == 'e' || *rest == 'E') {
        char *end = NULL;
        exponent = strtol(rest + 1, &end, 10);
        if (end == rest + 1 || exponent < -MOST_EXPONENT || exponent > MOST_EXPONENT)
            return false;
        rest = end;
        runs.leading_zero = true; /* thousands are never parted beside an exponent */
    }
    int decimals = count_decimals(&runs, known, &number->evidence);
    if (decimals < 0)
        return false;
    number->value = scaled(negative ? -runs.whole : runs.whole, exponent - decimals);
    number->rounded = exponent > decimals;
    number->unit_ns = *rest ? parse_unit_ns(rest + gap_size(rest)) : 0;
    return !*rest || number->unit_ns;
}
