#include "bench/sweep/server.h"

#include "bench/support/bounds.h"

/* Read once, since a sweep asks for every point and the file may be a pipe. */
static const server_config *load(const settings *point, GError **error) {
    static GHashTable *loaded;
    if (!loaded)
        loaded = g_hash_table_new(g_str_hash, g_str_equal);
    const char *path = settings_text(point, SETTING_CONFIG);
    int port = (int)settings_number(point, SETTING_CONFIG_PORT);
    g_autofree char *key = g_strdup_printf("%d %s", port, path);
    server_config *config = g_hash_table_lookup(loaded, key);
    if (config)
        return config;
    config = config_read(path, port, error);
    if (config)
        g_hash_table_insert(loaded, g_steal_pointer(&key), config);
    return config;
}

const server_config *server_of(const settings *point) {
    return point->values[SETTING_CONFIG] ? load(point, NULL) : NULL;
}

bool point_is_tomcat(const settings *point) {
    return settings_form(point, SETTING_PRESET) == PRESET_TOMCAT ||
           g_str_equal(settings_text(point, SETTING_POOL), "tomcat");
}

/* No trial can tell a bound past its own limits from none. */
static const parsed_value *bound_of(setting_id id, int number) {
    return number > setting_table[id].most ? value_of_form(id, FORM_NO_NUMBER, NULL)
                                           : value_of_number(id, number);
}

bool server_settings(const settings *point, settings *from_file, GError **error) {
    if (!point->values[SETTING_CONFIG])
        return true;
    if (point->values[SETTING_PRESET] && settings_form(point, SETTING_PRESET) != PRESET_TOMCAT)
        return refuse_setting(error, "preset", "leave it out", "the config describes a Tomcat");
    const server_config *config = load(point, error);
    if (!config)
        return false;
    if (config->core > LIMIT_THREADS)
        return refuse_setting(error, "config", NULL, "its spare threads are past the limit of %d",
                              LIMIT_THREADS);
    const parsed_value **values = from_file->values;
    values[SETTING_PRESET] = value_of_form(SETTING_PRESET, PRESET_TOMCAT, NULL);
    values[SETTING_CORE] = value_of_number(SETTING_CORE, config->core);
    values[SETTING_MAX] = bound_of(SETTING_MAX, config->max);
    values[SETTING_CAPACITY] = bound_of(SETTING_CAPACITY, config->capacity);
    values[SETTING_KEEP_ALIVE] = value_of_number(SETTING_KEEP_ALIVE, 1e6 * config->keep_alive_ms);
    if (config->max <= setting_table[SETTING_LOG_THREADS].most)
        values[SETTING_LOG_THREADS] = value_of_number(SETTING_LOG_THREADS, config->max);
    g_autofree char *patterns = g_strjoinv("\n", (char **)config->log_patterns->pdata);
    if (*patterns)
        values[SETTING_LOG_PATTERN] = value_of_name(SETTING_LOG_PATTERN, patterns);
    return true;
}
