#include "bench/explain/script.h"

#include "bench/support/bounds.h"
#include "bench/support/suggest.h"

#include <string.h>

#define HAS(option) (1U << OPTION_##option)

typedef enum { NO_TASK, NEW_TASK, ANY_TASK, FUTURE_TASK } operand;

static const char *const verb_names[VERB_COUNT + 1] = {
    "pool",  "execute",  "submit",       "finish", "fail",   "cancel",   "status",       "remove",
    "purge", "prestart", "prestart-all", "set",    "expire", "shutdown", "shutdown-now",
};

static const char *const option_names[OPTION_COUNT + 1] = {
    "core", "max", "queue", "reject", "core-timeout", "priority", "stubborn", "interrupt",
};

static const struct grammar {
    const char *usage; /* what follows the verb */
    operand task;
    unsigned allowed, required;
} grammar[VERB_COUNT] = {
    [VERB_POOL] = {"core=N max=N queue=Q [reject=R]", NO_TASK,
                   HAS(CORE) | HAS(MAX) | HAS(QUEUE) | HAS(REJECT),
                   HAS(CORE) | HAS(MAX) | HAS(QUEUE)},
    [VERB_EXECUTE] = {"NAME [priority=N] [stubborn]", NEW_TASK, HAS(PRIORITY) | HAS(STUBBORN), 0},
    [VERB_SUBMIT] = {"NAME [priority=N] [stubborn]", NEW_TASK, HAS(PRIORITY) | HAS(STUBBORN), 0},
    [VERB_FINISH] = {"NAME", ANY_TASK, 0, 0},
    [VERB_FAIL] = {"NAME", ANY_TASK, 0, 0},
    [VERB_CANCEL] = {"NAME [interrupt]", FUTURE_TASK, HAS(INTERRUPT), 0},
    [VERB_STATUS] = {"NAME", FUTURE_TASK, 0, 0},
    [VERB_REMOVE] = {"NAME", ANY_TASK, 0, 0},
    [VERB_SET] = {"core=N, max=N or core-timeout=on|off", NO_TASK,
                  HAS(CORE) | HAS(MAX) | HAS(CORE_TIMEOUT), 0},
};

typedef struct {
    explain_script *script;
    GHashTable *submissions; /* from a task's name to the index of its step, which is never 0 */
} parser;

/* Returns the index of the word, however it is spelled (shutdown-now, shutdownNow), or -1. */
static int choose(const char *what, const char *word, const char *const *names, GError **error) {
    for (int i = 0; names[i]; i++)
        if (same_word(word, names[i]))
            return i;
    g_autofree char *hint = did_you_mean(word, names);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    bad_input(error, "unknown %s '%s' (one of: %s)%s", what, word, all, hint);
    return -1;
}

static bool parse_number(const char *what, const char *text, int least, int most, int *number,
                         GError **error) {
    gint64 parsed = 0;
    if (!g_ascii_string_to_signed(text, 10, least, most, &parsed, NULL))
        return bad_input(error, "%s must be a whole number from %d to %d, not '%s'", what, least,
                         most, text);
    *number = (int)parsed;
    return true;
}

static bool parse_queue(const char *text, tpe_config *config, GError **error) {
    static const char *const names[] = {"array", "linked", "synchronous", "priority", NULL};
    static const tpe_queue_kind kinds[] = {TPE_QUEUE_ARRAY, TPE_QUEUE_LINKED, TPE_QUEUE_SYNCHRONOUS,
                                           TPE_QUEUE_PRIORITY};
    const char *colon = strchrnul(text, ':');
    g_autofree char *name = g_strndup(text, (size_t)(colon - text));
    int index = choose("queue", name, names, error);
    if (index < 0)
        return false;
    config->queue = kinds[index];
    config->capacity = TPE_UNBOUNDED;
    if (!*colon)
        return config->queue != TPE_QUEUE_ARRAY ||
               bad_input(error, "an array queue needs a capacity, as in array:4");
    if (config->queue != TPE_QUEUE_ARRAY && config->queue != TPE_QUEUE_LINKED)
        return bad_input(error, "a %s queue takes no capacity", names[index]);
    int capacity = 0;
    bool parsed = parse_number("the capacity", colon + 1, 1, LIMIT_CAPACITY, &capacity, error);
    config->capacity = capacity;
    return parsed;
}

static bool parse_reject(const char *text, tpe_config *config, GError **error) {
    static const char *const names[] = {"abort", "discard", "discard-oldest", "caller-runs", NULL};
    static const tpe_reject_fn policies[] = {tpe_reject_abort, tpe_reject_discard,
                                             tpe_reject_discard_oldest, tpe_reject_caller_runs};
    int index = choose("policy", text, names, error);
    config->reject = index < 0 ? NULL : policies[index];
    return index >= 0;
}

/* A size that the pool refuses is no mistake in `set`: the transcript says "invalid". */
static bool parse_value(explain_option option, const char *text, explain_step *step,
                        tpe_config *config, GError **error) {
    static const char *const switches[] = {"off", "on", NULL};
    int *value = &step->values[option];
    switch (option) {
    case OPTION_QUEUE:
        return parse_queue(text, config, error);
    case OPTION_REJECT:
        return parse_reject(text, config, error);
    case OPTION_CORE_TIMEOUT:
        *value = choose("core-timeout", text, switches, error);
        return *value >= 0;
    default:
        break;
    }
    int most = option == OPTION_CORE ? LIMIT_THREADS : G_MAXINT;
    if (!parse_number(option_names[option], text, G_MININT, most, value, error))
        return false;
    /* Java takes Integer.MAX_VALUE, and stops at the same number of workers. */
    if (option == OPTION_MAX)
        *value = MIN(*value, TPE_MAX_WORKERS);
    return true;
}

static bool refuse_usage(explain_verb verb, GError **error) {
    const char *usage = grammar[verb].usage;
    return bad_input(error, "%s takes %s", verb_names[verb], usage ? usage : "nothing more");
}

static bool parse_options(char **words, explain_step *step, tpe_config *config, GError **error) {
    const struct grammar *rule = &grammar[step->verb];
    unsigned seen = 0;
    for (; *words; words++) {
        if (!rule->allowed)
            return refuse_usage(step->verb, error);
        const char *equals = strchrnul(*words, '=');
        g_autofree char *name = g_strndup(*words, (size_t)(equals - *words));
        int option = choose("option", name, option_names, error);
        if (option < 0)
            return false;
        bool bare = option == OPTION_STUBBORN || option == OPTION_INTERRUPT;
        if (!(rule->allowed & 1U << option) || bare != !*equals)
            return refuse_usage(step->verb, error);
        if (step->given[option])
            return bad_input(error, "%s is given twice", option_names[option]);
        if (!bare && !parse_value(option, equals + 1, step, config, error))
            return false;
        step->given[option] = true;
        seen |= 1U << option;
    }
    if ((seen & rule->required) != rule->required || (step->verb == VERB_SET && !seen))
        return refuse_usage(step->verb, error);
    return true;
}

static bool parse_task(parser *self, const char *name, explain_step *step, GError **error) {
    if (!name || strchr(name, '='))
        return refuse_usage(step->verb, error);
    GArray *steps = self->script->steps;
    unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(self->submissions, name));
    const explain_step *origin = index ? &g_array_index(steps, explain_step, index) : NULL;
    operand wanted = grammar[step->verb].task;
    if (wanted == NEW_TASK) {
        if (origin)
            return bad_input(error, "line %d already has a task '%s'", origin->line, name);
        char *kept = g_strdup(name);
        step->task = self->script->task_names->len;
        g_ptr_array_add(self->script->task_names, kept);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's way to store a number */
        g_hash_table_insert(self->submissions, kept, GUINT_TO_POINTER(steps->len));
        return true;
    }
    if (!origin)
        return bad_input(error, "unknown task '%s': no earlier line executes or submits it", name);
    if (wanted == FUTURE_TASK && origin->verb != VERB_SUBMIT)
        return bad_input(error, "'%s' has no future: line %d uses execute, not submit", name,
                         origin->line);
    step->task = origin->task;
    return true;
}

static bool take_sizes(const explain_step *step, tpe_config *config, GError **error) {
    config->core = step->values[OPTION_CORE];
    config->max = step->values[OPTION_MAX];
    /* The queue has its own messages, in a script's words. */
    const char *problem = tpe_config_problem(
        &(tpe_config){.core = config->core, .max = config->max, .queue = TPE_QUEUE_SYNCHRONOUS});
    return !problem || bad_input(error, "%s", problem);
}

static bool parse_command(parser *self, char **words, explain_step *step, GError **error) {
    explain_script *script = self->script;
    int verb = choose("command", *words++, verb_names, error);
    if (verb < 0)
        return false;
    step->verb = verb;
    if ((verb == VERB_POOL) != (script->steps->len == 0))
        return bad_input(error, "a script has one pool command, before all the others");
    if (grammar[verb].task != NO_TASK && !parse_task(self, *words++, step, error))
        return false;
    return parse_options(words, step, &script->config, error) &&
           (verb != VERB_POOL || take_sizes(step, &script->config, error));
}

/* In place. "core = 1, max = 2" has the same two words as "core=1 max=2". */
static GPtrArray *split_words(char *line) {
    char *kept = line;
    for (const char *at = line; *at; at++) {
        while (*at == '=' && kept > line && g_ascii_isspace(kept[-1]))
            kept--;
        bool after_equals = g_ascii_isspace(*at) && kept > line && kept[-1] == '=';
        bool ends_word = *at == ',' && g_ascii_isspace(at[1]);
        if (!after_equals && !ends_word)
            *kept++ = *at;
    }
    *kept = '\0';
    GPtrArray *words = g_ptr_array_new();
    for (char *rest = line, *word = NULL; (word = strtok_r(NULL, " \t\f\v", &rest));)
        g_ptr_array_add(words, word);
    return words;
}

static bool parse_line(parser *self, int number, const char *text, size_t length, GError **error) {
    if (memchr(text, '\0', length))
        return bad_input(error, "this is not UTF-8 text; save the script as UTF-8");
    g_autofree char *line = g_strndup(text, length);
    line[strcspn(line, "#")] = '\0';
    char *answer = strstr(line, "->");
    if (answer)
        *answer = '\0';
    if (strlen(line) > LIMIT_VALUE_BYTES)
        return bad_input(error, "the command is past the limit of %d bytes", LIMIT_VALUE_BYTES);
    if (!g_utf8_validate(line, -1, NULL))
        return bad_input(error, "this is not UTF-8 text; save the script as UTF-8");

    g_autoptr(GPtrArray) words = split_words(line);
    if (words->len == 0)
        return true;
    g_ptr_array_add(words, NULL);

    explain_step step = {.line = number};
    if (!parse_command(self, (char **)words->pdata, &step, error))
        return false;
    step.text = g_strjoinv(" ", (char **)words->pdata);
    g_array_append_val(self->script->steps, step);
    return true;
}

static void clear_step(void *step) {
    g_free(((explain_step *)step)->text);
}

explain_script *explain_parse(const char *path, const char *text, size_t length, GError **error) {
    g_autoptr(explain_script) script = g_new0(explain_script, 1);
    script->steps = g_array_new(FALSE, FALSE, sizeof(explain_step));
    g_array_set_clear_func(script->steps, clear_step);
    script->task_names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) submissions = g_hash_table_new(g_str_hash, g_str_equal);
    parser self = {script, submissions};

    const char *end = text + length;
    if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    for (int number = 1; text < end; number++) {
        const char *stop = text;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        if (!parse_line(&self, number, text, (size_t)(stop - text), error)) {
            g_prefix_error(error, "%s:%d: ", path, number);
            return NULL;
        }
        text = stop + (stop < end) + (end - stop > 1 && stop[0] == '\r' && stop[1] == '\n');
    }
    if (script->steps->len == 0) {
        bad_input(error, "%s has no commands; start with: pool %s", path, grammar[VERB_POOL].usage);
        return NULL;
    }
    return g_steal_pointer(&script);
}

void explain_script_free(explain_script *self) {
    g_array_unref(self->steps);
    g_ptr_array_unref(self->task_names);
    g_free(self);
}
