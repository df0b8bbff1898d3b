#include "bench/settings/slo.h"

#include "bench/settings/list.h"
#include "bench/support/bounds.h"
#include "bench/support/intern.h"

#include <string.h>

metric_id slo_value_metric(const parsed_value *value) {
    const char *word = setting_table[SETTING_SLO].forms[value->form].word;
    for (int i = 0; i < TIME_STATISTIC_COUNT; i++)
        if (g_str_equal(word, time_statistics[i].name))
            return METRIC_LATENCY_MEAN + i;
    g_assert_not_reached();
}

/* Both must hold, so of two that one setting gives for a statistic, the lower counts. */
static bool add_target(GArray *targets, slo_target added, GError **error) {
    for (unsigned i = 0; i < targets->len; i++) {
        slo_target *known = &g_array_index(targets, slo_target, i);
        if (known->class_name != added.class_name || known->value->form != added.value->form)
            continue;
        if (known->setting != added.setting || added.value->parts[0] < known->value->parts[0])
            *known = added;
        return true;
    }
    g_array_append_val(targets, added);
    return targets->len <= LIMIT_TARGETS ||
           refuse_setting(error, "slo", NULL, "is past the limit of %d targets", LIMIT_TARGETS);
}

/* A class's name may hold colons, and "p99:50ms" is a target too, so the last two are tried. */
static bool parse_target(const char *text, slo_target *made) {
    made->value = value_parse(SETTING_SLO, text, 1, NULL);
    const char *colon = text + strlen(text);
    for (int tries = 0; !made->value && !made->class_name && tries < 2; tries++) {
        colon = memrchr(text, ':', colon - text);
        if (!colon || colon == text)
            break;
        made->value = value_parse(SETTING_SLO, colon + 1, 1, NULL);
        g_autofree char *name = g_strstrip(g_strndup(text, colon - text));
        made->class_name = made->value ? g_intern_string(name) : NULL;
    }
    return made->value;
}

static bool refuse_target(const char *text, GError **error) {
    const char *colon = strrchr(text, ':');
    const char *target = colon && strpbrk(colon, "=<") ? colon + 1 : text;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    return list_parse(SETTING_SLO, target, 1, values, error) &&
           refuse_setting(error, "slo", "write p99=200ms or CLASS:p99=200ms", "cannot read '%.80s'",
                          text);
}

/* A name may hold commas too, so a comma ends a target only once what is before it reads as one. */
static bool add_targets(const char *text, slo_target blank, GArray *targets, GError **error) {
    if (strlen(text) > LIMIT_VALUE_BYTES)
        return refuse_target(text, error);
    g_autofree char *copy = g_strstrip(g_strdup(text));
    char *start = copy;
    if (*start == '[' && g_str_has_suffix(start, "]")) {
        copy[strlen(copy) - 1] = '\0';
        start++;
    }
    for (char *end = start;; end++) {
        end += strcspn(end, ",;");
        g_autofree char *item = g_strndup(start, end - start);
        slo_target made = blank;
        bool is_last = !*end || !end[1];
        if (parse_target(item, &made)) {
            if (!add_target(targets, made, error))
                return false;
            if (is_last)
                return true;
            start = end + 1;
        } else if (is_last || end - start > 2L * LIMIT_NAME_BYTES) {
            return refuse_target(start, error);
        }
    }
}

static bool add_entry(const request_entry *entry, slo_target blank, GArray *targets,
                      GError **error) {
    for (unsigned i = 0; entry->texts && i < entry->texts->len; i++)
        if (!add_targets(entry->texts->pdata[i], blank, targets, error))
            return false;
    return true;
}

bool slo_take(const request *source, settings *given, GError **error) {
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(slo_target));
    for (unsigned i = 0; i < source->keys->len; i++) {
        const dotted_key *key = source->keys->pdata[i];
        if (key->id == SETTING_SLO &&
            !add_entry(request_dotted(source, key), (slo_target){key->owner, NULL, key->name},
                       targets, error))
            return key_blame(key, error);
    }
    if (!add_entry(&source->entries[SETTING_SLO],
                   (slo_target){.setting = setting_table[SETTING_SLO].name}, targets, error))
        return false;
    given->targets = intern_bytes(targets->data, targets->len * sizeof(slo_target));
    given->target_count = targets->len;
    for (unsigned i = targets->len; i-- > 0;)
        if (!given->targets[i].class_name)
            settings_give(given, SETTING_SLO, given->targets[i].value);
    return true;
}

bool slo_check(const settings *given, GError **error) {
    bool timed =
        given->values[SETTING_RATE] || given->values[SETTING_CLIENTS] || given->values[SETTING_LOG];
    for (unsigned i = 0; i < given->target_count; i++) {
        const slo_target *target = &given->targets[i];
        if (!timed)
            return refuse_setting(error, target->setting, "give a rate, clients or a log",
                                  "a flood has no latency");
        if (target->value->parts[0] == 0)
            return refuse_setting(error, target->setting, NULL, "must be above 0");
    }
    return true;
}
