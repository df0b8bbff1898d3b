/* What a case's tasks do, and how they arrive. */
#include "plots/words/words.h"

#include "plots/selection.h"
#include "results/formats/quantity.h"

#include <math.h>

/* The point's value, unless it stands for "nothing". */
static const char *value_in_use(const sweep_manifest *manifest, unsigned point, const char *name) {
    const char *text = manifest_named_value(manifest, point, name).text;
    return text && !g_str_equal(text, "0") && !g_str_equal(text, "none") ? text : NULL;
}

/* The same, if all the points have it. */
static const char *shared_value(const sweep_manifest *manifest, const GArray *points,
                                const char *name) {
    int setting = manifest_find_setting(manifest, name);
    g_autoptr(GArray) levels = setting < 0 ? NULL : levels_among(manifest, points, setting);
    return levels && levels->len == 1 ? value_in_use(manifest, index_at(points, 0), name) : NULL;
}

/* Of a time, or of a distribution that starts with its mean, as "exp:250us" does. Else NAN. */
static double mean_ns(setting_value value) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    const char *colon = value.text ? strchr(value.text, ':') : NULL;
    if (!colon || g_str_has_prefix(value.text, "bimodal"))
        return value.number;
    char *unit;
    double number = g_ascii_strtod(colon + 1, &unit);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_has_prefix(unit, units[i].name))
            return number * units[i].ns;
    return NAN;
}

static const char *kind_of_task(const sweep_manifest *manifest, unsigned point) {
    static const char *const opaque[] = {"log", "plugin"};
    static const char *const others[] = {"memory", "alloc", "lock", "downstream"};
    for (size_t i = 0; i < G_N_ELEMENTS(opaque); i++)
        if (value_in_use(manifest, point, opaque[i]))
            return NULL;
    double cpu = mean_ns(manifest_named_value(manifest, point, "cpu"));
    double block = mean_ns(manifest_named_value(manifest, point, "block"));
    if (block > 2 * cpu && !value_in_use(manifest, point, "lock") &&
        !value_in_use(manifest, point, "memory"))
        return "tasks that mostly wait";
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (value_in_use(manifest, point, others[i]))
            return NULL;
    if (cpu > 2 * block)
        return "tasks that compute";
    return cpu == 0 && block == 0 ? "empty tasks" : NULL;
}

const char *words_for_tasks(const sweep_manifest *manifest, const GArray *points) {
    const char *kind = kind_of_task(manifest, index_at(points, 0));
    for (unsigned i = 1; kind && i < points->len; i++)
        if (g_strcmp0(kind, kind_of_task(manifest, index_at(points, i))) != 0)
            return NULL;
    return kind;
}

/* "5 ms", or "5 ms on average (exp:5ms)". */
static char *time_in_words(setting_value value) {
    g_auto(GStrv) parts = g_strsplit(value.text, ":", -1);
    if (g_strv_length(parts) == 4 && g_str_equal(parts[0], "bimodal"))
        return g_strdup_printf("%s (%s in %s of tasks)",
                               g_str_equal(parts[1], "0") ? "no time" : parts[1], parts[2],
                               parts[3]);
    if (isnan(mean_ns(value)))
        return g_strdup(value.text);
    short_text time = quantity_round(mean_ns(value), "ns");
    return strchr(value.text, ':') ? g_strdup_printf("%s on average (%s)", time.text, value.text)
                                   : g_strdup(time.text);
}

/* A clause for a step's setting, or the rest of the clause before it. */
static void put_step(GString *out, const char *part, setting_value value, bool is_first) {
    static const struct {
        const char *part, *before, *after;
        bool is_time, continues;
    } words[] = {
        {"cpu", "computes for ", "", true, false}, {"block", "waits for ", "", true, false},
        {"hold", "holds ", "", false, false},      {"for", " for ", "", true, true},
        {"call", "calls ", "", false, false},      {"count", " ", " times", false, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (!g_str_equal(words[i].part, part))
            continue;
        g_autofree char *amount = words[i].is_time ? time_in_words(value) : g_strdup(value.text);
        g_string_append_printf(out, "%s%s%s%s",
                               words[i].continues ? ""
                               : is_first         ? " "
                                                  : ", then ",
                               words[i].before, amount, words[i].after);
    }
}

/* A sentence for each class of a scenario, whose settings are classes.NAME.steps.N.PART. */
static char *sentences_on_classes(const sweep_manifest *manifest, const GArray *points) {
    g_autoptr(GRegex) step = g_regex_new("^classes\\.(.+)\\.steps\\.\\d+\\.(\\w+)$", 0, 0, NULL);
    g_autofree char *last = NULL;
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        setting_value value = *manifest_value(manifest, index_at(points, 0), i);
        g_autoptr(GMatchInfo) match = NULL;
        if (!value.text || !g_regex_match(step, setting->name, 0, &match))
            continue;
        g_autofree char *class = g_match_info_fetch(match, 1);
        g_autofree char *part = g_match_info_fetch(match, 2);
        g_autoptr(GArray) levels = levels_among(manifest, points, i);
        if (levels->len > 1 && (g_str_equal(part, "hold") || g_str_equal(part, "call")))
            value = (setting_value){"one of several", NAN, false};
        else if (levels->len > 1)
            value = (setting_value){g_str_equal(part, "count") ? "several" : "a time that varies",
                                    NAN, false};
        bool is_first = g_strcmp0(class, last) != 0;
        if (is_first) {
            g_autofree char *name = g_strconcat("classes.", class, ".share", NULL);
            const char *share = shared_value(manifest, points, name);
            g_string_append_printf(out, "%sA task of the class “%s”", last ? ". " : "", class);
            if (share)
                g_string_append_printf(out, " (%s of arrivals)", share);
            g_free(last);
            last = g_steal_pointer(&class);
        }
        put_step(out, part, value, is_first);
    }
    return g_string_free(g_string_append(out, last ? "." : ""), FALSE);
}

char *sentence_on_tasks(const sweep_manifest *manifest, const GArray *points) {
    static const struct {
        const char *setting, *verb;
        bool is_time;
    } steps[] = {
        {"plugin", "runs the plug-in", false},
        {"cpu", "computes for", true},
        {"memory", "reads memory as in", false},
        {"alloc", "frees an allocation of", false},
        {"lock", "holds a shared lock for", true},
        {"downstream-time", "holds a downstream slot for", true},
        {"block", "waits for", true},
    };
    if (g_strcmp0(words_for_tasks(manifest, points), "empty tasks") == 0)
        return g_strdup("Tasks are empty, so only the pool's own cost shows.");
    g_autoptr(GPtrArray) clauses = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (!shared_value(manifest, points, steps[i].setting))
            continue;
        setting_value value = manifest_named_value(manifest, index_at(points, 0), steps[i].setting);
        g_autofree char *amount = steps[i].is_time ? time_in_words(value) : g_strdup(value.text);
        g_ptr_array_add(clauses, g_strjoin(" ", steps[i].verb, amount, NULL));
    }
    g_autofree char *all = words_joined(clauses, "and");
    const char *slots = shared_value(manifest, points, "downstream");
    g_autofree char *limit =
        slots ? g_strdup_printf(" Downstream has room for %s at once.", slots) : g_strdup("");
    return g_strchug(*all ? g_strdup_printf("Each task %s.%s", all, limit) : g_strdup(limit));
}

static char *arrival_in_words(const char *arrival) {
    g_auto(GStrv) parts = g_strsplit(arrival, ":", -1);
    if (g_strv_length(parts) == 3 && g_str_equal(parts[0], "bursts"))
        return g_strdup_printf("in a burst of %s every %s", parts[1], parts[2]);
    return g_str_equal(arrival, "poisson") ? g_strdup("at random")
           : g_str_equal(arrival, "even")  ? g_strdup("evenly")
                                           : g_strconcat("in the pattern ", arrival, NULL);
}

char *sentence_on_load(const sweep_manifest *manifest, const GArray *points) {
    static const char *const shapes[][2] = {
        {"flood", "Tasks are submitted as fast as the pool takes them. A refused task is offered "
                  "again, so none is lost."},
        {"tree", "Tasks submit further tasks, in a tree."},
        {"burst", "A batch of tasks is submitted and waited for, again and again."},
        {"fork-join", "Each task forks half of its work, does the rest and joins."},
        {"batches", "Tasks are submitted many to a call, as fast as the pool takes them."},
        {"round-trip", "One task is submitted and waited for, again and again."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        if (g_strcmp0(shared_value(manifest, points, "shape"), shapes[i][0]) == 0)
            return g_strdup(shapes[i][1]);
    const char *log = shared_value(manifest, points, "log");
    const char *clients = shared_value(manifest, points, "clients");
    const char *arrival = shared_value(manifest, points, "arrival");
    const char *rate = shared_value(manifest, points, "rate");
    if (log)
        return g_strdup_printf("Tasks replay the log %s.", log);
    if (clients)
        return g_strdup_printf("Each client, of %s, waits for its task before it sends the next.",
                               clients);
    if (!arrival)
        return g_strdup("");
    g_autofree char *pattern = arrival_in_words(arrival);
    return g_strdup_printf("Tasks arrive %s%s%s, whether or not the pool keeps up.", pattern,
                           rate ? " at " : "", rate ? rate : "");
}

/* A pool that only some cases have brings all its defaults, which say nothing about a case unless
 * another sets them. A named pool's are its own. */
static bool is_mere_default(const sweep_manifest *manifest, const GPtrArray *cases, unsigned point,
                            const manifest_setting *setting) {
    if (!manifest_point_at(manifest, point)->given || point_names(manifest, point, setting))
        return false;
    for (unsigned i = 0; !g_str_has_prefix(setting->name, "pools.") && i < cases->len; i++)
        if (point_names(manifest, index_at(cases->pdata[i], 0), setting))
            return false;
    return true;
}

char *sentences_on_case(const sweep_manifest *manifest, const GArray *points) {
    /* The sentences above have told of these, or they say little about a case. */
    static const char *const told[] = {
        "case",     "machine", "shape",  "rate",  "arrival", "clients",    "log",
        "cpu",      "block",   "memory", "alloc", "lock",    "downstream", "downstream-time",
        "duration", "warmup",  "plugin", NULL};
    g_autoptr(GArray) axes = axes_among(manifest, points);
    g_autoptr(GArray) all = all_points(manifest);
    g_autoptr(GPtrArray) cases = split_by_case(manifest, all);
    g_autoptr(GArray) own = index_list_new();
    g_autoptr(GPtrArray) varied = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < manifest->settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, i);
        g_autoptr(GArray) levels = levels_among(manifest, points, i);
        bool always_told = g_regex_match_simple(
            "^((pools\\..*\\.)?(core|max)|resources\\..*|timeout|retries|incident(-at|-for)?)$",
            setting->name, 0, 0);
        if (list_has(axes, i))
            g_ptr_array_add(varied, words_for_levels(setting, levels));
        else if (levels->len == 1 && (always_told || setting->levels->len > 1) &&
                 (always_told || !is_mere_default(manifest, cases, index_at(points, 0), setting)) &&
                 !g_str_has_prefix(setting->name, "classes.") &&
                 !g_strv_contains(told, setting->name))
            list_add(own, i);
    }
    g_autofree char *tasks = sentence_on_tasks(manifest, points);
    g_autofree char *load = sentence_on_load(manifest, points);
    g_autofree char *fixed = words_for_points(manifest, points, own);
    g_autofree char *classes = sentences_on_classes(manifest, points);
    GString *out = g_string_new(*classes ? classes : tasks);
    if (*load)
        g_string_append_printf(out, " %s", load);
    if (*fixed)
        g_string_append_printf(out, " It runs with %s.", fixed);
    for (unsigned i = 0; i < varied->len; i++)
        g_string_append_printf(out, "%s%s%s", i ? "; " : " It is tried with ",
                               (char *)varied->pdata[i], i + 1 == varied->len ? "." : "");
    return g_strchug(g_string_free(out, FALSE));
}
