#include "bench/settings/amount.h"

#include "common/time_units.h"

#include <glib.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *spellings; /* in lower case, between bars */
    const char *written;   /* NULL: read but never written */
    double size;
} unit;

#define TIME_UNIT(ns, symbol, shown, spellings) {(spellings), (symbol), (ns)},

/* Each table runs from large to small, the order in which formatting tries them. */
static const unit time_units[] = {LONG_TIME_UNITS(TIME_UNIT) TIME_UNITS(TIME_UNIT){0}};
static const unit byte_units[] = {
    {"|t|ti|tib|", "TiB", 0x1p40}, {"|g|gi|gib|", "GiB", 0x1p30},
    {"|m|mi|mib|", "MiB", 0x1p20}, {"|k|ki|kib|", "KiB", 0x1p10},
    {"|tb|", NULL, 1e12},          {"|gb|", "GB", 1e9},
    {"|mb|", "MB", 1e6},           {"||b|byte|bytes|", "B", 1},
    {"|kb|", NULL, 1e3},           {0},
};
static const unit count_units[] = {{"|m|", NULL, 1e6}, {"|k|", NULL, 1e3}, {"||", "", 1}, {0}};
static const unit number_units[] = {{"||", "", 1}, {0}};
static const unit factor_units[] = {{"||x|\u00d7|", "", 1}, {0}};
static const unit share_units[] = {{"|%|percent|", "%", 0.01}, {0}};
static const unit cpu_units[] = {{"||cpu|cpus|core|cores|", "", 1}, {"|m|", NULL, 1e-3}, {0}};
static const unit relative_units[] = {{"|x|\u00d7|", NULL, 1}, {0}};
/* A rate's suffix is read by rate_unit_size(). */
static const unit rate_units[] = {{"", "/s", 1}, {0}};

static const struct {
    const unit *units;
    bool whole;
    const char *description;
} kinds[] = {
    [AMOUNT_NONE] = {number_units, false, ""},
    [AMOUNT_COUNT] = {count_units, true, "a whole number"},
    [AMOUNT_THREADS] = {count_units, true, "a whole number or a multiple of the CPUs (2x)"},
    [AMOUNT_CPUS] = {cpu_units, false, "a number of CPUs (2, 1.5, 1500m)"},
    [AMOUNT_CPU_USE] = {cpu_units, false, "a number of CPUs (0.6, 600m)"},
    [AMOUNT_NUMBER] = {number_units, false, "a number"},
    [AMOUNT_FACTOR] = {factor_units, false, "a factor"},
    [AMOUNT_TIME] = {time_units, true, "a time with a unit (ns, us, ms, s, min, h)"},
    [AMOUNT_RATE] = {rate_units, false, "a rate (2000/s)"},
    [AMOUNT_BYTES] = {byte_units, true, "a size (64KiB, 1MB)"},
    [AMOUNT_SHARE] = {share_units, false, "a percentage (20%)"},
};

/* 0 when the table has no such unit. */
static double unit_size(const unit *units, const char *suffix) {
    if (strchr(suffix, '|'))
        return 0;
    g_autofree char *barred = g_strconcat("|", suffix, "|", NULL);
    for (const unit *row = units; row->spellings; row++) {
        if (strstr(row->spellings, barred))
            return row->size;
    }
    return 0;
}

/* A rate's suffix is an optional k or M, then nothing, "rps" and the like, or "/" and a time. */
static double rate_unit_size(const char *suffix) {
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("^([km]?)(?:|hz|[rqt]ps|(?:req|requests|tasks)?(?:/|per)(.+))$", 0, 0,
                              NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, suffix, 0, &match))
        return 0;
    g_autofree char *multiple = g_match_info_fetch(match, 1);
    g_autofree char *period = g_match_info_fetch(match, 2);
    double period_ns = period && *period ? unit_size(time_units, period) : 1e9;
    return period_ns > 0 ? unit_size(count_units, multiple ? multiple : "") * 1e9 / period_ns : 0;
}

/* Lower case, without the spaces and underscores that only help the eye. A space between digits
 * stays unless it sets off a group of three, because "1 2" is not twelve. */
static char *compact(const char *text) {
    GString *kept = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        const char *next = g_utf8_next_char(at);
        size_t digits_after = strspn(next, "0123456789");
        bool after_digit = kept->len > 0 && g_ascii_isdigit(kept->str[kept->len - 1]);
        bool splits_number = after_digit && digits_after > 0 && digits_after != 3;
        if ((g_unichar_isspace(letter) || letter == '_') && !splits_number)
            continue;
        g_string_append_unichar(kept, g_unichar_tolower(letter));
    }
    return g_string_free(kept, FALSE);
}

/* Leading zeros are refused: "024" is the tail of "1,024" far more often than it is 24. */
static bool starts_with_decimal(const char *text) {
    return (g_ascii_isdigit(text[0]) || text[0] == '.') &&
           !(text[0] == '0' && g_ascii_isdigit(text[1]));
}

bool amount_parse(amount kind, const char *text, double cpus, double *value) {
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    g_autofree char *plain = compact(text);
    /* Cut off before the unit, so that "0x" is not taken for hexadecimal. */
    g_autofree char *digits = g_strndup(plain, strspn(plain, "0123456789.e+-"));
    char *end = NULL;
    double number = g_ascii_strtod(digits, &end);
    if (!starts_with_decimal(digits) || end == digits || !isfinite(number))
        return false;
    const char *suffix = plain + (end - digits);

    if ((kind == AMOUNT_THREADS || kind == AMOUNT_CPUS) && unit_size(relative_units, suffix) > 0) {
        *value = ceil(number * cpus - 1e-9) + 0.0;
        return true;
    }
    double size =
        kind == AMOUNT_RATE ? rate_unit_size(suffix) : unit_size(kinds[kind].units, suffix);
    if (size == 0 && (number != 0 || *suffix))
        return false;
    double exact = number * size;
    *value = amount_round(kind, exact);
    bool counts = kinds[kind].units == count_units;
    /* "10.000" is ten in some countries and ten thousand in others. */
    bool has_point = size == 1 && strchr(digits, '.') && !strchr(digits, 'e');
    return !counts || (fabs(*value - exact) < 1e-6 && !has_point);
}

static char *with_unit(double number, const char *written) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    const char *format = number == floor(number) && number < 1e18 ? "%.0f" : "%.14g";
    return g_strconcat(g_ascii_formatd(digits, sizeof digits, format, number), written, NULL);
}

char *amount_format(amount kind, double value) {
    if (value == 0 && kind != AMOUNT_SHARE)
        return g_strdup("0");
    const unit *smallest = kinds[kind].units;
    for (const unit *row = kinds[kind].units; row->spellings; row++) {
        if (!row->written)
            continue;
        /* 1.5ms reads better than 1500us, but 1.5h and 1.5KiB are kept whole. */
        double step = kind == AMOUNT_TIME && row->size <= 1e9 ? row->size / 100 : row->size;
        if (value >= row->size && fmod(value, step) == 0)
            return with_unit(value / row->size, row->written);
        smallest = row;
    }
    return with_unit(value / smallest->size, smallest->written);
}

const char *amount_description(amount kind) {
    return kinds[kind].description;
}

double amount_round(amount kind, double value) {
    /* Or 9000m would miss 9 by its last bit. */
    if (kind == AMOUNT_CPUS)
        return round(value * 1e6) / 1e6;
    return kinds[kind].whole ? round(value) : value;
}
