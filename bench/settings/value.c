#include "bench/settings/value.h"

#include "bench/support/bounds.h"
#include "bench/support/suggest.h"
#include "workloads/log/paths.h"

#include <math.h>
#include <string.h>

/* Takes `text`. */
static const parsed_value *intern(setting_id id, char *text, parsed_value rest) {
    static GHashTable *known[SETTING_ROWS];
    if (!known[id])
        known[id] = g_hash_table_new(g_str_hash, g_str_equal);
    parsed_value *found = g_hash_table_lookup(known[id], text);
    if (found) {
        g_free(text);
        return found;
    }
    rest.text = text;
    found = g_memdup2(&rest, sizeof rest);
    g_hash_table_insert(known[id], text, found);
    return found;
}

static unsigned part_count(const value_form *form) {
    unsigned count = 0;
    while (count < FORM_MAX_PARTS && form->parts[count] != AMOUNT_NONE)
        count++;
    return count;
}

const parsed_value *value_of_form(setting_id id, int form, const double *parts) {
    const setting_row *row = &setting_table[id];
    const value_form *shape = &row->forms[form];
    parsed_value made = {.form = form, .number = NAN};
    GString *text = g_string_new(shape->word);
    for (unsigned i = 0, count = parts ? part_count(shape) : 0; i < count; i++) {
        made.parts[i] = parts[i];
        if (i == count - 1 && parts[i] == 0 && g_strcmp0(shape->last_part, "0") == 0)
            break;
        g_autofree char *part = amount_format(shape->parts[i], parts[i]);
        g_string_append_printf(text, "%s%s", !text->len ? "" : row->equals_sign ? "=" : ":", part);
    }
    if (!*shape->word)
        made.number = made.parts[0];
    return intern(id, g_string_free(text, FALSE), made);
}

const parsed_value *value_of_number(setting_id id, double number) {
    return value_of_form(id, FORM_NUMBER, (double[FORM_MAX_PARTS]){number});
}

const parsed_value *value_as_written(setting_id id, const parsed_value *one, const char *text) {
    size_t length = strlen(text);
    while (length > 0 && g_ascii_isspace(text[length - 1]))
        length--;
    if (id != SETTING_CPUS || one->number != floor(one->number) || length == 0 ||
        g_ascii_tolower(text[length - 1]) != 'm')
        return one;
    parsed_value quota = *one;
    quota.millicores = true;
    return intern(id, g_strdup_printf("%.0fm", 1000 * one->number), quota);
}

const parsed_value *value_of_name(setting_id id, const char *name) {
    parsed_value named = {.number = NAN};
    while (setting_table[id].forms && setting_table[id].forms[named.form].word)
        named.form++;
    return intern(id, g_strdup(name), named);
}

const parsed_value *value_of_text(setting_id id, const char *text) {
    g_autoptr(GError) error = NULL;
    const parsed_value *parsed = value_parse(id, text, 1, &error);
    g_assert_no_error(error);
    return parsed;
}

char *setting_words(setting_id id, const char *between) {
    GString *words = g_string_new(NULL);
    for (const value_form *form = setting_table[id].forms; form->word; form++) {
        g_string_append_printf(words, "%s%s%s", words->len ? between : "",
                               *form->word ? form->word : amount_description(form->parts[0]),
                               form->usage ? form->usage : "");
    }
    return g_string_free(words, FALSE);
}

bool refuse_word(setting_id id, const char *text, const char *allowed, const char *hint,
                 GError **error) {
    g_autofree char *remedy = g_strconcat("allowed: ", allowed, hint, NULL);
    return refuse_setting(error, setting_table[id].name, remedy, "cannot read '%.80s'", text);
}

/* For top, 100% is one CPU. For most dashboards it is all of them, whose number is not known. */
static bool refuse_percentage(setting_id id, const char *text, double share, GError **error) {
    g_autofree char *of_one = amount_format(AMOUNT_CPU_USE, share);
    g_autofree char *of_four = amount_format(AMOUNT_CPU_USE, 4 * share);
    g_autofree char *remedy =
        g_strdup_printf("give %s if it is from top, or multiply by the CPUs if it is from a "
                        "dashboard: %s for 4",
                        of_one, of_four);
    return refuse_setting(error, setting_table[id].name, remedy,
                          "'%.80s' may be of one CPU or of all of them", text);
}

static bool refuse(setting_id id, const char *text, const char *first_piece, GError **error) {
    double share;
    if (id == SETTING_CPUS_BUSY && amount_parse(AMOUNT_SHARE, text, 1, &share))
        return refuse_percentage(id, text, share, error);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (const value_form *form = setting_table[id].forms; form->word; form++) {
        if (*form->word && g_ascii_strcasecmp(form->word, first_piece) != 0)
            g_ptr_array_add(words, (char *)form->word);
    }
    g_ptr_array_add(words, NULL);
    g_autofree char *hint = did_you_mean(first_piece, (const char *const *)words->pdata);
    g_autofree char *allowed = setting_words(id, ", ");
    return refuse_word(id, text, allowed, hint, error);
}

static int find_form(const value_form *forms, const char *word) {
    for (int i = 0; forms[i].word; i++) {
        g_auto(GStrv) aliases = g_strsplit(forms[i].aliases ? forms[i].aliases : "|", "|", -1);
        for (char **alias = aliases + 1; alias[1]; alias++)
            if (same_word(word, *alias))
                return i;
        if (same_word(word, forms[i].word))
            return i;
    }
    return -1;
}

/* "exp:5ms", "exp(5ms)", "p99 < 50ms" and "bursts:100ms/1s" all fall apart the same way. The slash
 * of a rate is followed by a letter, and stays. */
static char **split_pieces(const char *text) {
    static GRegex *separator;
    if (!separator)
        separator = g_regex_new("\\s*(?:<=|[:=<(,]|/(?=\\s*\\d))\\s*", 0, 0, NULL);
    g_autofree char *open = g_strdup(text);
    if (strchr(open, '(') && g_str_has_suffix(open, ")"))
        open[strlen(open) - 1] = '\0';
    return g_regex_split(separator, open, 0);
}

static bool read_parts(const value_form *form, char **pieces, double cpus, double *parts) {
    unsigned wanted = part_count(form), given = g_strv_length(pieces);
    if (given != wanted && !(given + 1 == wanted && form->last_part))
        return false;
    for (unsigned i = 0; i < wanted; i++) {
        if (!amount_parse(form->parts[i], i < given ? pieces[i] : form->last_part, cpus, &parts[i]))
            return false;
    }
    return true;
}

static double general_limit(amount kind) {
    return kind == AMOUNT_TIME ? LIMIT_TIME_NS : kind == AMOUNT_RATE ? LIMIT_RATE_PER_S : 0x1p50;
}

static bool check_bounds(const setting_row *row, const value_form *form, const double *parts,
                         const char *text, GError **error) {
    for (unsigned i = 0; i < part_count(form); i++) {
        bool bare = !*form->word;
        double least = bare ? row->least : 0;
        double most = bare && row->most > 0 ? row->most : general_limit(form->parts[i]);
        if (parts[i] >= least && parts[i] <= most)
            continue;
        g_autofree char *bound = amount_format(form->parts[i], parts[i] < least ? least : most);
        return refuse_setting(
            error, row->name, NULL, "'%.80s' is %s %s", text,
            parts[i] < least ? "too small; the least allowed is" : "past the limit of", bound);
    }
    return true;
}

static const parsed_value *parse_forms(setting_id id, const char *text, double cpus,
                                       GError **error) {
    const setting_row *row = &setting_table[id];
    g_auto(GStrv) pieces = split_pieces(text);
    int form = *pieces[0] && *text != '-' ? find_form(row->forms, pieces[0]) : -1;
    char **amounts = form < 0 ? pieces : pieces + 1;
    if (form < 0)
        form = find_form(row->forms, "");
    double parts[FORM_MAX_PARTS] = {0};
    if (form < 0 || !read_parts(&row->forms[form], amounts, cpus, parts)) {
        refuse(id, text, pieces[0], error);
        return NULL;
    }
    if (!check_bounds(row, &row->forms[form], parts, text, error))
        return NULL;
    return value_as_written(id, value_of_form(id, form, parts), text);
}

static bool check_text(const setting_row *row, const char *text, GError **error) {
    if (strlen(text) > LIMIT_VALUE_BYTES)
        return refuse_setting(error, row->name, NULL, "the value is past the limit of %d bytes",
                              LIMIT_VALUE_BYTES);
    if (!g_utf8_validate(text, -1, NULL))
        return refuse_setting(error, row->name, NULL, "the value is not UTF-8 text");
    if (!*text)
        return refuse_setting(error, row->name, NULL, "the value is missing");
    if (row == &setting_table[SETTING_LOG]) {
        g_autoptr(GError) missing = NULL;
        g_auto(GStrv) paths = log_paths(text, &missing);
        return paths || refuse_setting(error, row->name, NULL, "%s", missing->message);
    }
    if (row->text == TEXT_PATH && !g_file_test(text, G_FILE_TEST_IS_REGULAR))
        return refuse_setting(error, row->name, NULL, "there is no regular file '%s'", text);
    return true;
}

const parsed_value *value_parse(setting_id id, const char *text, double cpus, GError **error) {
    const setting_row *row = &setting_table[id];
    g_autofree char *bare = g_strstrip(g_strdup(text));
    if (!check_text(row, bare, error))
        return NULL;
    if (row->text == TEXT_NONE)
        return parse_forms(id, bare, cpus, error);
    int form = row->forms ? find_form(row->forms, bare) : -1;
    if (form >= 0)
        return value_of_form(id, form, NULL);
    g_autofree char *folded = g_strdelimit(g_ascii_strdown(bare, -1), "_ ", '-');
    return value_of_name(id, row->text == TEXT_NAME ? folded : bare);
}
