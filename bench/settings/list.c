#include "bench/settings/list.h"

#include "bench/support/bounds.h"

#include <math.h>
#include <string.h>

static bool add_value(setting_id id, const parsed_value *one, GPtrArray *values, GError **error) {
    if (!one)
        return false;
    g_ptr_array_add(values, (parsed_value *)one);
    if (values->len > LIMIT_VALUES)
        return refuse_setting(error, setting_table[id].name, NULL,
                              "the list is past the limit of %d values", LIMIT_VALUES);
    return true;
}

typedef struct {
    double first, last;
    double step; /* added, or else multiplied by */
    bool multiplies;
} range;

static bool read_range(setting_id id, const GMatchInfo *match, double cpus, range *span,
                       GError **error) {
    const char *name = setting_table[id].name, *text = g_match_info_get_string(match);
    amount kind = setting_bare_form(id)->parts[0];
    g_autofree char *first = g_match_info_fetch(match, 1), *last = g_match_info_fetch(match, 2);
    g_autofree char *how = g_match_info_fetch(match, 3), *step = g_match_info_fetch(match, 4);
    const parsed_value *from = value_parse(id, first, cpus, error);
    const parsed_value *to = from ? value_parse(id, last, cpus, error) : NULL;
    if (!to)
        return false;
    *span = (range){from->number, to->number, 1, how && *how && strchr("tT*xX", *how)};

    bool counts = kind == AMOUNT_COUNT || kind == AMOUNT_THREADS || kind == AMOUNT_CPUS;
    if (!counts && !(step && *step))
        return refuse_setting(error, name, NULL,
                              "the range '%s' needs a step, such as 'step %s' or 'times 2'", text,
                              span->first > 0 ? from->text : to->text);
    if (step && *step &&
        !amount_parse(span->multiplies ? AMOUNT_FACTOR : kind, step, cpus, &span->step))
        return refuse_setting(error, name, NULL, "cannot read the step of '%s'", text);
    if (!(span->first <= span->last))
        return refuse_setting(error, name, NULL,
                              "the range '%s' must rise from one number to another", text);
    if (span->multiplies ? span->step <= 1 || span->first == 0 : span->step == 0)
        return refuse_setting(error, name, NULL, "the range '%s' never reaches its end", text);
    return true;
}

static bool add_range(setting_id id, const range *span, const char *last, GPtrArray *values,
                      GError **error) {
    double steps = span->multiplies ? log(span->last / span->first) / log(span->step)
                                    : (span->last - span->first) / span->step;
    if (steps >= LIMIT_VALUES)
        return refuse_setting(error, setting_table[id].name, NULL,
                              "the range is past the limit of %d values", LIMIT_VALUES);
    for (int i = 0; i <= (int)(steps + 1e-9); i++) {
        double at =
            span->multiplies ? span->first * pow(span->step, i) : span->first + i * span->step;
        double number = amount_round(setting_bare_form(id)->parts[0], MIN(at, span->last));
        if (!add_value(id, value_as_written(id, value_of_number(id, number), last), values, error))
            return false;
    }
    return true;
}

static bool add_item(setting_id id, const char *item, double cpus, GPtrArray *values,
                     GError **error) {
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("^(\\d.*?)(?:\\.\\.+|\\sto\\s|(?<!e)-|\u2013)(.+?)"
                              "(?:(step|by|times|\\*|(?<=\\s)x(?=\\s*\\d))(.+))?$",
                              G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool may_be_range = setting_bare_form(id) && strlen(item) < 100;
    if (!may_be_range || !g_regex_match(pattern, item, 0, &match))
        return add_value(id, value_parse(id, item, cpus, error), values, error);
    range span;
    g_autofree char *last = g_match_info_fetch(match, 2);
    return read_range(id, match, cpus, &span, error) && add_range(id, &span, last, values, error);
}

/* A comma also marks decimals and thousands. "1,5ms", "1,500" and "2,000,000" could be one number
 * or several, and a guess would quietly measure the wrong thing. */
static bool check_commas(setting_id id, const char *text, GError **error) {
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("(?:^|[\\s:(=])\\K(?:\\d+,\\d+\\s?[^\\d\\s,.:)-][^\\s,]*|"
                              "\\d{1,3},\\d{3}(?![\\d.]|,\\d))|\\d[\\d,]*,0\\d+",
                              0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!setting_table[id].forms || !g_regex_match(pattern, text, 0, &match))
        return true;
    g_autofree char *found = g_match_info_fetch(match, 0);
    return refuse_setting(error, setting_table[id].name,
                          "write a number as 1500 or 1.5, and a list with a space after each comma",
                          "'%.80s' could be one number or a list", found);
}

/* The end of the item at `text`: a comma or semicolon outside parentheses. */
static const char *item_end(const char *text) {
    int depth = 0;
    for (; *text && (depth > 0 || !strchr(",;", *text)); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

bool list_parse(setting_id id, const char *text, double cpus, GPtrArray *values, GError **error) {
    const setting_row *row = &setting_table[id];
    g_autofree char *whole = g_strstrip(g_strdup(text));
    bool names_a_file = row->text == TEXT_PATH && g_file_test(whole, G_FILE_TEST_EXISTS);
    if (row->text == TEXT_PROSE || names_a_file || !g_utf8_validate(whole, -1, NULL))
        return add_value(id, value_parse(id, whole, cpus, error), values, error);

    const char *at = whole;
    if (*at == '[' && g_str_has_suffix(at, "]")) {
        whole[strlen(whole) - 1] = '\0';
        at++;
    } else if (!check_commas(id, whole, error)) {
        return false;
    }
    for (;;) {
        const char *end = item_end(at);
        g_autofree char *item = g_strstrip(g_strndup(at, (size_t)(end - at)));
        if (!add_item(id, item, cpus, values, error))
            return false;
        if (!*end || !end[1])
            return true;
        at = end + 1;
    }
}
