/* How a sentence says what it is about. */
#include "plots/findings/study.h"

#include "plots/selection.h"
#include "plots/words/words.h"
#include "results/formats/columns.h"

/* The number of the sweep's cases that have this kind of task, and of all. */
static unsigned cases_with(const sweep_manifest *manifest, const char *tasks, unsigned *all) {
    g_autoptr(GArray) points = all_points(manifest);
    g_autoptr(GPtrArray) cases = split_by_case(manifest, points);
    unsigned count = 0;
    for (unsigned i = 0; i < cases->len; i++)
        count += g_strcmp0(words_for_tasks(manifest, cases->pdata[i]), tasks) == 0;
    *all = cases->len;
    return count;
}

/* The kind of task is named where it sets these points apart, and the case where that is not
 * enough or the reader may want to look it up. */
static void put_opening(GString *out, const sweep_manifest *manifest, const GArray *points,
                        wording length) {
    g_autoptr(GArray) varying = axes_among(manifest, points);
    g_autoptr(GArray) machines = dividing_axes(manifest, false);
    g_autoptr(GArray) dividing = dividing_axes(manifest, true);
    g_autoptr(GArray) shared = list_without(dividing, varying);
    g_autoptr(GArray) cases = list_without(shared, machines);
    g_autofree char *machine = point_label(manifest, index_at(points, 0), machines);
    g_autofree char *name = point_label(manifest, index_at(points, 0), cases);
    const char *tasks = words_for_tasks(manifest, points);
    unsigned all, alike = cases_with(manifest, tasks, &all);
    if (*machine)
        g_string_append_printf(out, "on %s, ", machine);
    if (tasks && alike < all && *name && (length == IN_FULL || alike > 1))
        g_string_append_printf(out, "for %s (%s), ", tasks, name);
    else if (tasks && alike < all)
        g_string_append_printf(out, "for %s, ", tasks);
    else if (*name)
        g_string_append_printf(out, "in the case “%s”, ", name);
}

static char *sentence_about(const sweep_manifest *manifest, const GArray *points, const char *text,
                            wording length) {
    g_autoptr(GString) out = g_string_new(NULL);
    put_opening(out, manifest, points, length);
    return capitalise(printable_text(g_string_append(out, text)->str));
}

const char *tasks_as_object(const sweep_manifest *manifest, const GArray *points) {
    const char *tasks = words_for_tasks(manifest, points);
    unsigned all, alike = cases_with(manifest, tasks, &all);
    if (tasks && alike < all)
        return "";
    return g_strcmp0(tasks, "empty tasks") == 0 ? " empty tasks" : " tasks";
}

static void clear_statement(void *pointer) {
    statement *said = pointer;
    g_free(said->text);
    g_free(said->brief);
}

GArray *statements_new(void) {
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(statement));
    g_array_set_clear_func(statements, clear_statement);
    return statements;
}

void add_about(GArray *statements, const sweep_manifest *manifest, const GArray *points,
               statement said) {
    statement bare = said;
    said.text = sentence_about(manifest, points, bare.text, IN_FULL);
    said.brief = sentence_about(manifest, points, bare.brief ? bare.brief : bare.text, IN_BRIEF);
    clear_statement(&bare);
    g_array_append_val(statements, said);
}

void add_plain(GArray *statements, char *text) {
    statement said = {.text = capitalise(printable_text(text))};
    said.brief = g_strdup(said.text);
    g_array_append_val(statements, said);
    g_free(text);
}

short_text in_how_many(unsigned some, unsigned all, const char *things) {
    return all == 1     ? (short_text){""}
           : some == 0  ? short_format(" in any of %u %s", all, things)
           : some < all ? short_format(" in %u of %u %s", some, all, things)
           : all == 2   ? short_format(" in both %s", things)
                        : short_format(" in all %u %s", all, things);
}

GArray *narrowed_axes(const sweep_manifest *manifest, const GArray *scope, const GArray *points,
                      const GArray *axes) {
    enum { MOST_VALUES = 3 };
    GArray *narrowed = index_list_new();
    for (unsigned i = 0; i < axes->len; i++) {
        g_autoptr(GArray) all = levels_among(manifest, scope, index_at(axes, i));
        g_autoptr(GArray) own = levels_among(manifest, points, index_at(axes, i));
        if (own->len < all->len && own->len <= MOST_VALUES)
            list_add(narrowed, index_at(axes, i));
    }
    return narrowed;
}
