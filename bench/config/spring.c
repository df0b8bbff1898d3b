/* What Spring Boot makes of its properties, for its embedded Tomcat. */
#include "bench/config/documents.h"

#include <string.h>

typedef struct {
    const config_source *source;
    GPtrArray *documents;
    GPtrArray *active; /* of char *: the profiles that the file turns on, or NULL */
} properties;

enum { MOST_PROFILES = 100 };

static GStrv split_profiles(const char *list) {
    return g_strsplit_set(list, ", ", MOST_PROFILES);
}

/* The profiles that a document is limited to, or NULL. */
static const char *condition_of(spring_document *document) {
    const char *list = document_get(document, "spring.config.activate.on-profile").text;
    if (!list)
        list = document_get(document, "spring.profiles").text;
    return list && *list ? list : NULL;
}

/* Only a document that is always in force can turn profiles on. */
static const char *profiles_under(const GPtrArray *documents, const char *key) {
    for (unsigned i = documents->len; i-- > 0;) {
        const char *list = document_get(documents->pdata[i], key).text;
        if (list && !condition_of(documents->pdata[i]))
            return list;
    }
    return "";
}

static bool has_profile(GPtrArray *profiles, const char *name) {
    return g_ptr_array_find_with_equal_func(profiles, name, g_str_equal, NULL);
}

/* False if the file does not tell them all, or has too many. */
static bool add_profiles(GPtrArray *profiles, const char *list) {
    g_auto(GStrv) names = split_profiles(list);
    for (char **name = names; *name; name++)
        if (**name && !has_profile(profiles, *name))
            g_ptr_array_add(profiles, g_strdup(*name));
    return !strpbrk(list, "$@") && profiles->len < MOST_PROFILES;
}

/* Those named as active or included, and the members of their groups. */
static GPtrArray *active_profiles(const GPtrArray *documents) {
    g_autoptr(GPtrArray) active = g_ptr_array_new_with_free_func(g_free);
    bool known = add_profiles(active, profiles_under(documents, "spring.profiles.active")) &&
                 active->len > 0 &&
                 add_profiles(active, profiles_under(documents, "spring.profiles.include"));
    for (unsigned i = 0; known && i < active->len; i++) {
        g_autofree char *group = g_strconcat("spring.profiles.group.", active->pdata[i], NULL);
        known = add_profiles(active, profiles_under(documents, group));
    }
    return known ? g_steal_pointer(&active) : NULL;
}

static bool is_active(const properties *self, const char *condition) {
    g_auto(GStrv) profiles = split_profiles(condition);
    for (char **profile = profiles; *profile; profile++)
        if (has_profile(self->active, *profile))
            return true;
    return false;
}

/* The last document in force wins. Which profile is on is usually decided outside the file, so one
 * that matters is never guessed. */
static bool find(const properties *self, const char *key, config_value *value, GError **error) {
    for (unsigned i = self->documents->len; i-- > 0;) {
        *value = document_get(self->documents->pdata[i], key);
        if (!value->text || !*value->text)
            continue;
        const char *condition = condition_of(self->documents->pdata[i]);
        if (condition && (!self->active || strpbrk(condition, "!&|")))
            return bad_input(error,
                             "%s:%d: %s: depends on the profile '%.80s'; give a copy in which "
                             "spring.profiles.active names the one in use",
                             self->source->path, value->line, key, condition);
        if (condition && !is_active(self, condition))
            continue;
        config_value cloud =
            document_get(self->documents->pdata[i], "spring.config.activate.on-cloud-platform");
        return !cloud.text || bad_input(error,
                                        "%s:%d: %s: holds only on %.80s; give a copy without that "
                                        "condition, or without this value",
                                        self->source->path, value->line, key, cloud.text);
    }
    *value = (config_value){.name = key};
    return true;
}

/* Boot leaves Tomcat's default in place of a number that is not positive. */
static bool read_positive(const properties *self, const char *key, int *number, GError **error) {
    config_value value;
    int given = 0;
    if (!find(self, key, &value, error) ||
        !config_number(self->source, value, G_MININT32, &given, error))
        return false;
    *number = given > 0 ? given : *number;
    return true;
}

static bool means_false(const char *text) {
    return g_regex_match_simple("^\\s*(false|off|no|0)\\s*$", text, G_REGEX_CASELESS, 0);
}

static bool check_is_tomcat_pool(const properties *self, GError **error) {
    static const char renamed[] = "only an old Spring Boot reads this; give a copy that has it "
                                  "under server.tomcat.threads if yours does, or else lacks it";
    static const struct {
        const char *key, *problem;
    } obstacles[] = {
        {"spring.threads.virtual.enabled", "on virtual threads, there is no pool to size"},
        {"server.tomcat.max-threads", renamed},
        {"server.tomcat.min-spare-threads", renamed},
        {"server.jetty.threads.max", "only Tomcat's pool is known"},
        {"server.undertow.threads.worker", "only Tomcat's pool is known"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        config_value value;
        if (!find(self, obstacles[i].key, &value, error))
            return false;
        if (value.text && !means_false(value.text))
            return bad_input(error, "%s:%d: %s: %s", self->source->path, value.line, value.name,
                             obstacles[i].problem);
    }
    return true;
}

bool spring_read(const config_source *source, server_config *config, GError **error) {
    g_autoptr(GPtrArray) documents = documents_new();
    if (config->syntax == CONFIG_PROPERTIES)
        properties_read(source, documents);
    else if (!spring_yaml_read(source, documents, error))
        return false;
    g_autoptr(GPtrArray) active = active_profiles(documents);
    const properties self = {source, documents, active};
    config_value pattern;
    if (!check_is_tomcat_pool(&self, error) ||
        !find(&self, "server.tomcat.accesslog.pattern", &pattern, error))
        return false;
    if (pattern.text)
        g_ptr_array_add(config->log_patterns, g_strdup(pattern.text));
    return read_positive(&self, "server.tomcat.threads.min-spare", &config->core, error) &&
           read_positive(&self, "server.tomcat.threads.max", &config->max, error) &&
           read_positive(&self, "server.tomcat.threads.max-queue-capacity", &config->capacity,
                         error) &&
           read_positive(&self, "server.tomcat.max-connections", &config->max_connections, error);
}
