#include "plots/words/words.h"

#include "plots/selection.h"

/* In a phrase, # stands for the value, and ~ for an "s" unless that value is 1. A row without a
 * value serves all the others. A setting without a row goes by its label. */
typedef struct {
    const char *setting, *value, *phrase, *meaning;
} term;

static const term terms[] = {
    {"case", NULL, "the case “#”", NULL},
    {"benchmark", NULL, "#", NULL},
    {"variant", NULL, "#", NULL},
    {"machine", NULL, "the machine “#”", NULL},
    {"pool", "faithful", "the faithful pool", "is libtpe built as the JDK builds its executor."},
    {"pool", "fast", "the fast pool",
     "is libtpe with lock-free queues, and workers that spin briefly before they sleep."},
    {"pool", "stealing", "the stealing pool",
     "is libtpe with a queue for each worker, from which idle workers take tasks."},
    {"pool", "auto", "the auto pool", "is libtpe choosing its own number of threads as it runs."},
    {"pool", "jdk", "the JDK's executor", NULL},
    {"pool", "forkjoin", "the JDK's ForkJoinPool", NULL},
    {"pool", "tbb", "oneTBB", NULL},
    {"pool", "glib", "GLib's pool", NULL},
    {"pool", "asio", "Boost.Asio's pool", NULL},
    {"pool", "tomcat", "Tomcat's executor", NULL},
    {"pool", "virtual", "the JDK's virtual threads", NULL},
    {"pool", "thread-per-task", "a new thread for each task", NULL},
    {"pool", NULL, "the # pool", NULL},
    {"preset", NULL, "the # preset", NULL},
    {"queue", "synchronous", "synchronous queues",
     "hold nothing: a task goes straight to a thread, or is refused."},
    {"queue", NULL, "# queues", NULL},
    {"capacity", "unbounded", "an unbounded queue", NULL},
    {"capacity", NULL, "a queue of #", NULL},
    {"core", NULL, "# core thread~", NULL},
    {"max", "unbounded", "no limit on threads", NULL},
    {"max", NULL, "a limit of # thread~", NULL},
    {"keep-alive", NULL, "idle threads kept for #", NULL},
    {"core-timeout", "yes", "core threads that time out", NULL},
    {"core-timeout", "no", "core threads that stay", NULL},
    {"prestart", "yes", "threads started in advance", NULL},
    {"prestart", "no", "threads started on demand", NULL},
    {"reject", "abort", "a pool that refuses new tasks (abort)", NULL},
    {"reject", "discard", "a pool that drops new tasks (discard)", NULL},
    {"reject", "discard-oldest", "a pool that drops its oldest task (discard-oldest)", NULL},
    {"reject", "caller-runs", "a pool that makes the caller run the task (caller-runs)", NULL},
    {"expire", "none", "tasks that never expire", NULL},
    {"expire", NULL, "tasks that expire after #", NULL},
    {"timeout", "none", "callers that never give up", NULL},
    {"timeout", NULL, "callers that give up after #", NULL},
    {"retries", "0", "no retries", NULL},
    {"retries", "1", "1 retry", NULL},
    {"retries", NULL, "# retries", NULL},
    {"incident", "none", "no incident", NULL},
    {"incident", NULL, "the incident #", NULL},
    {"incident-at", NULL, "an incident that starts after #", NULL},
    {"incident-for", NULL, "an incident that lasts #", NULL},
    {"sync", "mutex", "mutex queues", "let in one thread at a time, under a lock."},
    {"sync", "lock-free", "lock-free queues", "let threads add and take tasks without a lock."},
    {"counts", "cas", "CAS counts",
     "keep the pool's state and number of threads in one word, changed by compare-and-swap."},
    {"counts", "locked", "locked counts",
     "take a lock to read or change the pool's state and number of threads."},
    {"wait", "park", "workers that sleep when idle", NULL},
    {"wait", "spin", "workers that spin when idle", NULL},
    {"wait", "adaptive", "workers that spin briefly before they sleep", NULL},
    {"growth", "queue-first", "a pool that fills its queue first",
     "grows past its core threads only once the queue is full."},
    {"growth", "threads-first", "a pool that adds threads first",
     "queues tasks only once it has all the threads it may."},
    {"growth", "auto", "a self-adjusting number of threads", NULL},
    {"shard", "worker", "a queue for each worker", NULL},
    {"shard", "none", "one shared queue", NULL},
    {"shard", "node", "a queue for each NUMA node", NULL},
    {"pacing", "on", "a paced queue", "pauses briefly, which makes floods of tasks faster."},
    {"pacing", "off", "an unpaced queue", NULL},
    {"shape", "flood", "a flood of tasks", NULL},
    {"shape", "tree", "tasks that submit tasks", NULL},
    {"shape", "burst", "batches of tasks", NULL},
    {"shape", "round-trip", "one task at a time", NULL},
    {"shape", "fork-join", "tasks that fork and join", NULL},
    {"shape", "batches", "many tasks to a call", NULL},
    {"batch", NULL, "batches of #", NULL},
    {"rate", NULL, "a load of #", NULL},
    {"arrival", NULL, "# arrivals", NULL},
    {"clients", NULL, "# client~", NULL},
    {"log", NULL, "the log #", NULL},
    {"log-from", NULL, "the log from # on", NULL},
    {"log-to", NULL, "the log up to #", NULL},
    {"log-speed", NULL, "the log at # times its speed", NULL},
    {"producers", NULL, "# submitting thread~", NULL},
    {"duration", NULL, "a run of #", NULL},
    {"seed", NULL, "seed #", NULL},
    {"workload", NULL, "the # workload", NULL},
    {"cpu", "0", "no computing", NULL},
    {"cpu", NULL, "# of computing per task", NULL},
    {"block", "0", "no waiting", NULL},
    {"block", NULL, "# of waiting per task", NULL},
    {"slowdown", NULL, "waits # times as long", NULL},
    {"alloc", NULL, "an allocation of #", NULL},
    {"downstream", "none", "no limit downstream", NULL},
    {"downstream", NULL, "# downstream slot~", NULL},
    {"pin", "none", "unpinned threads", NULL},
    {"pin", "compact", "threads pinned close together", NULL},
    {"pin", "scatter", "threads pinned far apart", NULL},
    {"pin", "node", "threads pinned to NUMA nodes", NULL},
    {"membind", "none", "unbound memory", NULL},
    {"membind", "interleave", "interleaved memory", NULL},
    {"membind", NULL, "# memory", NULL},
    {"allocator", "system", "the system's malloc", NULL},
    {"allocator", NULL, "#", NULL},
    {"cpus", NULL, "# CPU~", NULL},
    {"memory-limit", NULL, "a memory limit of #", NULL},
    {"threads", NULL, "# thread~", NULL},
    {"simulate", "yes", "the simulator", NULL},
    {"simulate", "no", "real runs", NULL},
};

/* A dotted name, such as pools.web.max, goes by its last part. */
static const term *term_of(const manifest_setting *setting, const char *value) {
    const char *dot = strrchr(setting->name, '.');
    const char *name = dot && g_str_has_prefix(setting->name, "pools.") ? dot + 1 : setting->name;
    for (const term *row = terms; row < terms + G_N_ELEMENTS(terms); row++)
        if (g_str_equal(row->setting, name) && (!row->value || !g_strcmp0(row->value, value)))
            return row;
    return NULL;
}

char *label_in_sentence(const manifest_setting *setting) {
    char *label = g_strdup(setting->label);
    if (*label && g_ascii_islower(label[1]))
        label[0] = g_ascii_tolower(label[0]);
    return label;
}

/* "5ms of waiting in step 1 of report", for classes.report.steps.1.block; NULL for other settings.
 */
static char *phrase_of_step(const char *name, const char *value) {
    static const char *const parts[][2] = {{"block", "of waiting"},
                                           {"cpu", "of computing"},
                                           {"lock", "under the lock"},
                                           {"for", "of holding"}};
    const char *steps = g_strrstr(name, ".steps."), *last = strrchr(name, '.');
    if (!steps || !g_str_has_prefix(name, "classes."))
        return NULL;
    const char *owner = name + strlen("classes."), *number = steps + strlen(".steps.");
    for (size_t i = 0; owner < steps && number < last && i < G_N_ELEMENTS(parts); i++)
        if (g_str_equal(last + 1, parts[i][0]))
            return g_strdup_printf("%s %s in step %.*s of “%.*s”", value, parts[i][1],
                                   (int)(last - number), number, (int)(steps - owner), owner);
    return NULL;
}

static char *phrase_of(const manifest_setting *setting, const term *row, const char *value) {
    if (!value)
        return g_strdup_printf("no %s", setting->name);
    if (g_str_has_prefix(setting->name, "resources."))
        return g_strdup_printf("%s unit%s of %s", value, g_str_equal(value, "1") ? "" : "s",
                               setting->name + strlen("resources."));
    char *step = phrase_of_step(setting->name, value);
    if (step)
        return step;
    if (!row) {
        g_autofree char *label = label_in_sentence(setting);
        return g_strjoin(" ", label, value, NULL);
    }
    GString *out = g_string_new(NULL);
    for (const char *c = row->phrase; *c; c++) {
        if (*c == '#')
            g_string_append(out, value);
        else if (*c != '~')
            g_string_append_c(out, *c);
        else if (!g_str_equal(value, "1"))
            g_string_append_c(out, 's');
    }
    const char *first = strchr(setting->name, '.'), *last = strrchr(setting->name, '.');
    if (first != last)
        g_string_append_printf(out, " %s the %.*s pool", g_str_equal(last, ".pool") ? "as" : "in",
                               (int)(last - first - 1), first + 1);
    return g_string_free(out, FALSE);
}

char *words_for_level(const manifest_setting *setting, unsigned level) {
    const char *value = setting_level(setting, level)->text;
    return phrase_of(setting, term_of(setting, value), value);
}

static char *joined_by(const GPtrArray *words, const char *between, const char *before_last) {
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < words->len; i++) {
        if (i > 0)
            g_string_append(out, i + 1 == words->len ? before_last : between);
        g_string_append(out, words->pdata[i]);
    }
    return g_string_free(out, FALSE);
}

/* Neighbours that share a phrase are named in one: "1, 2 or 4 core threads". */
char *words_for_levels(const manifest_setting *setting, const GArray *levels) {
    enum { MOST_NAMED = 8 };
    g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (unsigned i = 0; i < levels->len; i++) {
        const char *value = setting_level(setting, index_at(levels, i))->text;
        const char *next =
            i + 1 < levels->len ? setting_level(setting, index_at(levels, i + 1))->text : NULL;
        const term *row = term_of(setting, value);
        g_ptr_array_add(values, (char *)value);
        if (value && next && term_of(setting, next) == row)
            continue;
        bool quoted = row && strstr(row->phrase, "“#”");
        g_autofree char *list = !value   ? NULL
                                : quoted ? joined_by(values, "”, “", "” or “")
                                : values->len > MOST_NAMED && setting_is_numeric(setting)
                                    ? g_strconcat(values->pdata[0], " to ", value, NULL)
                                    : words_joined(values, "or");
        g_ptr_array_add(phrases, phrase_of(setting, row, list));
        g_ptr_array_set_size(values, 0);
    }
    return words_joined(phrases, "or");
}

char *words_for_points(const sweep_manifest *manifest, const GArray *points,
                       const GArray *settings) {
    g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < settings->len; i++) {
        const manifest_setting *setting = manifest_setting_at(manifest, index_at(settings, i));
        g_autoptr(GArray) levels = levels_among(manifest, points, index_at(settings, i));
        if (levels->len > 1 || setting_level(setting, index_at(levels, 0))->text)
            g_ptr_array_add(phrases, words_for_levels(setting, levels));
    }
    return words_joined(phrases, "and");
}

char *words_for_point(const sweep_manifest *manifest, unsigned point, const GArray *settings) {
    g_autoptr(GArray) one = index_list_new();
    list_add(one, point);
    return words_for_points(manifest, one, settings);
}

char *words_for_where(const sweep_manifest *manifest, const GArray *points,
                      const GArray *settings) {
    g_autoptr(GArray) cases = index_list_new();
    int setting = manifest_find_setting(manifest, "case");
    if (setting >= 0 && list_has(settings, setting))
        list_add(cases, setting);
    g_autoptr(GArray) others = list_without(settings, cases);
    g_autofree char *names = words_for_points(manifest, points, cases);
    g_autofree char *values = words_for_points(manifest, points, others);
    return g_strconcat(*names ? "in " : "", names, *names && *values ? " " : "",
                       *values ? "with " : "", values, NULL);
}

char *words_for_circumstances(const sweep_manifest *manifest, unsigned point,
                              const GArray *settings) {
    g_autoptr(GArray) others = without_simulation_switch(manifest, settings);
    g_autofree char *values = words_for_point(manifest, point, others);
    bool simulated = g_strcmp0(manifest_named_value(manifest, point, "simulate").text, "yes") == 0;
    const char *how = others->len == settings->len ? ""
                      : simulated                  ? "in simulation"
                                                   : "on real threads";
    return g_strconcat(how, *how && *values ? ", " : "", *values ? "with " : "", values, NULL);
}

const char *meaning_of_level(const manifest_setting *setting, unsigned level) {
    const term *row = term_of(setting, setting_level(setting, level)->text);
    return row ? row->meaning : NULL;
}

char *words_joined(const GPtrArray *words, const char *conjunction) {
    g_autofree char *before_last = g_strconcat(" ", conjunction, " ", NULL);
    return joined_by(words, ", ", before_last);
}

/* Nor does a name such as "oneTBB" change. */
char *capitalise(char *text) {
    if (text && *text && strchr(" -,", text[1 + strspn(text + 1, G_CSET_a_2_z)]))
        text[0] = g_ascii_toupper(text[0]);
    return text;
}
