#include "results/google_benchmark/runs.h"

#include "results/formats/json.h"

#include <string.h>

static const char *entry_name(const json_t *entry) {
    const char *name = json_member_text(entry, "run_name");
    return name ? name : json_member_text(entry, "name");
}

static bool has_name(GHashTable *names, const char *stem, const char *suffix) {
    g_autofree char *name = g_strconcat(stem, suffix, NULL);
    return g_hash_table_contains(names, name);
}

/* "median" or the like, which it cuts off the name, or NULL for a repetition. Before version 1.5
 * only the name tells, and a benchmark's own name may end in "_mean" too. */
static const char *take_statistic(const json_t *entry, char *name, GHashTable *names) {
    static const char *const known[] = {"mean", "median", "stddev", "cv", "min", "max", NULL};
    const char *type = json_member_text(entry, "run_type");
    if (type && !g_str_equal(type, "aggregate"))
        return NULL;
    if (type && json_object_get(entry, "run_name"))
        return json_member_text(entry, "aggregate_name") ? json_member_text(entry, "aggregate_name")
                                                         : "";
    char *suffix = strrchr(name, '_');
    if (!suffix)
        return type;
    g_autofree char *stem = g_strndup(name, suffix - name);
    bool in_set = has_name(names, stem, "_mean") &&
                  (has_name(names, stem, "_stddev") || has_name(names, stem, "_median"));
    if (!type && !(in_set && g_strv_contains(known, suffix + 1)))
        return NULL;
    *suffix = '\0';
    return suffix + 1;
}

static json_int_t index_in(const json_t *entry, const char *key) {
    return json_integer_value(json_object_get(entry, key));
}

/* Without a family's index, a namesake shows only in that its repetitions start again. */
static bool starts_again(const json_t *run, const json_t *entry) {
    const json_t *index = json_object_get(entry, "repetition_index");
    const json_t *first = json_array_get(json_object_get(run, "trials"), 0);
    return !json_object_get(entry, "family_index") &&
           (json_object_get(run, "summed_up") ||
            json_equal(index, json_object_get(first, "repetition_index")));
}

/* `latest` has the last run of each name and place in the program. */
static void add_entry(GPtrArray *runs, json_t *latest, json_t *entry, GHashTable *names) {
    g_autofree char *name = g_strdup(entry_name(entry));
    const char *statistic = take_statistic(entry, name, names);
    g_autofree char *key = g_strdup_printf("%lld %lld %s", index_in(entry, "family_index"),
                                           index_in(entry, "per_family_instance_index"), name);
    json_t *run = json_object_get(latest, key);
    if (!run || (!statistic && starts_again(run, entry))) {
        run = json_pack("{ss s[] sO}", "name", name, "trials", "first", entry);
        g_ptr_array_add(runs, run);
        json_object_set(latest, key, run);
    }
    if (!statistic) {
        json_array_append(json_object_get(run, "trials"), entry);
        return;
    }
    json_object_set(run, "summed_up", json_true());
    if (g_str_equal(statistic, "median") || g_str_equal(statistic, "mean"))
        json_object_set(run, statistic, entry);
}

/* Interleaved runs are reported in a random order, which must not decide who is "NAME #2". */
static int by_place_in_program(const void *a, const void *b) {
    const json_t *x = json_object_get(*(json_t *const *)a, "first");
    const json_t *y = json_object_get(*(json_t *const *)b, "first");
    const char *key = index_in(x, "family_index") != index_in(y, "family_index")
                          ? "family_index"
                          : "per_family_instance_index";
    return (index_in(x, key) > index_in(y, key)) - (index_in(x, key) < index_in(y, key));
}

json_t *google_benchmark_runs(const json_t *entries) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    size_t i;
    json_t *entry, *runs = json_array();
    json_array_foreach(entries, i, entry) {
        if (entry_name(entry))
            g_hash_table_add(names, (char *)entry_name(entry));
    }
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    json_auto_t *latest = json_object();
    json_array_foreach(entries, i, entry) {
        bool is_fit = json_object_get(entry, "big_o") || json_object_get(entry, "rms");
        if (entry_name(entry) && !is_fit)
            add_entry(all, latest, entry, names);
    }
    g_ptr_array_sort(all, by_place_in_program);
    for (i = 0; i < all->len; i++) {
        json_t *run = all->pdata[i];
        json_t *trials = json_object_get(run, "trials"), *median = json_object_get(run, "median");
        if (json_array_size(trials) == 0)
            json_array_append(trials, median ? median : json_object_get(run, "mean"));
        if (json_array_size(trials) > 0)
            json_array_append(runs, run);
    }
    return runs;
}
