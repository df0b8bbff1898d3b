#include "bench/settings/key.h"

#include "bench/support/bounds.h"
#include "bench/support/suggest.h"
#include "workloads/model/spec.h"

#include <string.h>

const section_row section_table[SECTION_COUNT] = {
    [SECTION_POOLS] = {"pools", "pool", WORKLOAD_MAX_POOLS},
    [SECTION_RESOURCES] = {"resources", "resource", WORKLOAD_MAX_RESOURCES},
    [SECTION_CLASSES] = {"classes", "class", WORKLOAD_MAX_CLASSES},
};

static unsigned key_hash(const void *pointer) {
    const dotted_key *key = pointer;
    return g_direct_hash(key->owner) * 4099U + key->step * SETTING_ROWS + key->id;
}

static int key_equal(const void *one, const void *other) {
    const dotted_key *a = one, *b = other;
    return a->section == b->section && a->owner == b->owner && a->step == b->step && a->id == b->id;
}

static char *name_of(const dotted_key *key) {
    GString *name = g_string_new(section_table[key->section].name);
    if (key->owner)
        g_string_append_printf(name, ".%s", key->owner);
    if (key->step)
        g_string_append_printf(name, ".steps.%u", key->step);
    if (key->id != SETTING_COUNT && key->id != SETTING_UNITS)
        g_string_append_printf(name, ".%s", setting_table[key->id].name);
    return g_string_free(name, FALSE);
}

const dotted_key *key_of(section_id section, const char *owner, unsigned step, setting_id id) {
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(key_hash, key_equal);
    dotted_key wanted = {NULL, section, g_intern_string(owner), step, id};
    dotted_key *found = g_hash_table_lookup(known, &wanted);
    if (!found) {
        found = g_memdup2(&wanted, sizeof wanted);
        found->name = name_of(found);
        g_hash_table_add(known, found);
    }
    return found;
}

static bool check_name(section_id section, const char *name, GError **error) {
    const char *what = section_table[section].singular;
    if (strlen(name) > LIMIT_NAME_BYTES)
        return bad_input(error, "the name of a %s is past the limit of %d bytes", what,
                         LIMIT_NAME_BYTES);
    bool printable = *name && g_utf8_validate(name, -1, NULL);
    for (const char *at = name; printable && *at; at = g_utf8_next_char(at))
        printable = !g_unichar_iscntrl(g_utf8_get_char(at));
    return printable || bad_input(error, "a %s needs a name, in printable UTF-8 text", what);
}

const dotted_key *key_of_owner(section_id section, const char *name, GError **error) {
    g_autofree char *bare = g_strstrip(g_strdup(name));
    return check_name(section, bare, error) ? key_of(section, bare, 0, SETTING_COUNT) : NULL;
}

const dotted_key *key_of_step(const dotted_key *owner, guint64 step, GError **error) {
    if (step >= 1 && step <= TASK_MAX_STEPS)
        return key_of(owner->section, owner->owner, step, SETTING_COUNT);
    bad_input(error, "classes.%s.steps: they are numbered from 1 to the limit of %d", owner->owner,
              TASK_MAX_STEPS);
    return NULL;
}

static bool belongs_under(const dotted_key *heading, setting_id id) {
    if (heading->section == SECTION_POOLS)
        return setting_is_of_pool(id);
    if (heading->step)
        return id == SETTING_CPU || id == SETTING_BLOCK || id == SETTING_LOCK ||
               (id >= SETTING_HOLD && id <= SETTING_CALL_COUNT);
    return id == SETTING_SLO || (id >= SETTING_SHARE && id <= SETTING_STEPS);
}

const dotted_key *key_under(const dotted_key *heading, const char *word, GError **error) {
    const char *names[SETTING_ROWS] = {0}, **next = names;
    for (setting_id id = 0; id < SETTING_ROWS; id++) {
        if (id == SETTING_COUNT || !belongs_under(heading, id))
            continue;
        if (same_word(word, setting_table[id].name))
            return key_of(heading->section, heading->owner, heading->step, id);
        *next++ = setting_table[id].name;
    }
    g_autofree char *allowed = g_strjoinv(", ", (char **)names);
    g_autofree char *hint = did_you_mean(word, names);
    bad_input(error, "%s: a %s has no setting '%.80s'%s%s", heading->name,
              heading->step ? "step" : section_table[heading->section].singular, word,
              *hint ? "" : "; allowed: ", *hint ? hint : allowed);
    return NULL;
}

/* From "item" or "item.steps.2". */
static const dotted_key *parse_heading(section_id section, const char *text, GError **error) {
    const char *steps = section == SECTION_CLASSES ? g_strrstr(text, ".steps.") : NULL;
    guint64 step = 0;
    if (!steps ||
        !g_ascii_string_to_unsigned(steps + strlen(".steps."), 10, 0, G_MAXUINT64, &step, NULL))
        return key_of_owner(section, text, error);
    g_autofree char *name = g_strndup(text, steps - text);
    const dotted_key *owner = key_of_owner(section, name, error);
    return owner ? key_of_step(owner, step, error) : NULL;
}

/* An owner's name may hold dots, so the rest is read from the right. */
const dotted_key *key_parse(const char *name, GError **error) {
    section_id section = key_section_of(name);
    const char *rest = strchr(name, '.') + 1, *last_dot = strrchr(rest, '.');
    if (section == SECTION_RESOURCES) {
        const dotted_key *owner = key_of_owner(section, rest, error);
        return owner ? key_of(section, owner->owner, 0, SETTING_UNITS) : NULL;
    }
    if (last_dot) {
        g_autofree char *path = g_strndup(rest, last_dot - rest);
        const dotted_key *heading = parse_heading(section, path, error);
        bool names_step = g_str_has_suffix(path, ".steps") && g_ascii_isdigit(last_dot[1]);
        const dotted_key *key =
            heading && !names_step ? key_under(heading, last_dot + 1, error) : NULL;
        if (key ? !key_is_heading(key) : !heading || !names_step)
            return key;
    }
    bad_input(error, "'%.80s' names no one setting; write it like %s", name,
              section == SECTION_POOLS ? "pools.web.max"
                                       : "classes.item.share or classes.item.steps.1.cpu");
    return NULL;
}

section_id section_find(const char *word) {
    section_id section = 0;
    while (section < SECTION_COUNT && !same_word(word, section_table[section].name))
        section++;
    return section;
}

section_id key_section_of(const char *name) {
    const char *dot = strchr(name, '.');
    g_autofree char *first = dot ? g_strndup(name, dot - name) : NULL;
    return first ? section_find(first) : SECTION_COUNT;
}

section_id setting_refers_to(setting_id id) {
    return id == SETTING_CLASS_POOL ? SECTION_POOLS
           : id == SETTING_HOLD     ? SECTION_RESOURCES
           : id == SETTING_CALL     ? SECTION_CLASSES
                                    : SECTION_COUNT;
}

char *key_label(const dotted_key *key) {
    const char *label = setting_table[key->id].label;
    return key->step ? g_strdup_printf("%s (%s, step %u)", label, key->owner, key->step)
                     : g_strdup_printf("%s (%s)", label, key->owner);
}

bool key_blame(const dotted_key *key, GError **error) {
    const setting_fault *fault = error ? setting_fault_of(*error) : NULL;
    if (!fault)
        return false;
    GError *original = g_steal_pointer(error);
    refuse_setting(error, key->name, fault->remedy, "%s", fault->problem);
    g_error_free(original);
    return false;
}

bool refuse_owner(const char *setting, section_id section, const char *name, const GPtrArray *known,
                  GError **error) {
    const section_row *row = &section_table[section];
    g_autofree char **names = g_new0(char *, known->len + 1);
    for (unsigned i = 0; i < known->len; i++)
        names[i] = known->pdata[i];
    g_autofree char *hint = did_you_mean(name, (const char *const *)names);
    g_autofree char *list = g_strjoinv(", ", names);
    g_autofree char *remedy = *hint    ? NULL
                              : *names ? g_strdup_printf("the %s are: %s", row->name, list)
                                       : g_strdup_printf("name it under `%s`", row->name);
    return refuse_setting(error, setting, remedy, "there is no %s '%.200s'%s", row->singular, name,
                          hint);
}
