#include "bench/settings/request.h"

#include "bench/settings/list.h"

request *request_new(void) {
    return g_new0(request, 1);
}

static void clear_entry(request_entry *entry) {
    if (entry->texts)
        g_ptr_array_unref(entry->texts);
    g_free(entry->origin);
    *entry = (request_entry){0};
}

void request_free(request *self) {
    for (setting_id id = 0; id < SETTING_COUNT; id++)
        clear_entry(&self->entries[id]);
    g_free(self);
}

GPtrArray *request_begin(request *self, setting_id id, const char *origin) {
    request_entry *entry = &self->entries[id];
    clear_entry(entry);
    *entry = (request_entry){g_ptr_array_new_with_free_func(g_free), g_strdup(origin)};
    return entry->texts;
}

void request_set(request *self, setting_id id, const char *text) {
    g_ptr_array_add(request_begin(self, id, NULL), g_strdup(text));
}

void request_overlay(request *self, const request *top) {
    bool names_load = false;
    for (size_t i = 0; i < LOAD_SETTING_COUNT; i++)
        names_load |= top->entries[load_settings[i]].texts != NULL;
    for (size_t i = 0; names_load && i < LOAD_SETTING_COUNT; i++)
        clear_entry(&self->entries[load_settings[i]]);

    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        const request_entry *entry = &top->entries[id];
        if (!entry->texts)
            continue;
        clear_entry(&self->entries[id]);
        self->entries[id] = (request_entry){g_ptr_array_ref(entry->texts), g_strdup(entry->origin)};
    }
}

GPtrArray *request_values(const request *self, setting_id id, double cpus, GError **error) {
    const GPtrArray *texts = self->entries[id].texts;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (unsigned i = 0; texts && i < texts->len; i++) {
        if (!list_parse(id, g_ptr_array_index(texts, i), cpus, values, error)) {
            request_locate(self, error);
            return NULL;
        }
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *distinct = g_ptr_array_new();
    for (unsigned i = 0; i < values->len; i++) {
        if (g_hash_table_add(seen, g_ptr_array_index(values, i)))
            g_ptr_array_add(distinct, g_ptr_array_index(values, i));
    }
    return distinct;
}

bool request_take(const request *self, setting_id id, double cpus, settings *given,
                  GError **error) {
    g_autoptr(GPtrArray) values = request_values(self, id, cpus, error);
    if (!values)
        return false;
    if (values->len > 1) {
        refuse_setting(error, setting_table[id].name, NULL, "takes one value%s",
                       setting_can_vary(id) ? " here; lists and ranges are for a sweep" : "");
        return request_locate(self, error);
    }
    settings_give(given, id, values->len ? g_ptr_array_index(values, 0) : NULL);
    return true;
}

bool request_single(const request *self, double cpus, settings *given, GError **error) {
    *given = (settings){0};
    if (!request_take(self, SETTING_CPUS, cpus, given, error))
        return false;
    double unit = given->given[SETTING_CPUS] ? settings_number(given, SETTING_CPUS) : cpus;
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (id != SETTING_CPUS && !request_take(self, id, unit, given, error))
            return false;
    }
    return true;
}

bool request_locate(const request *self, GError **error) {
    const setting_fault *fault = error ? setting_fault_of(*error) : NULL;
    setting_id id = fault ? setting_find(fault->setting) : SETTING_COUNT;
    if (id == SETTING_COUNT || !self->entries[id].texts)
        return false;
    if (self->entries[id].origin)
        g_prefix_error(error, "%s: ", self->entries[id].origin);
    else
        g_prefix_error(error, "--");
    return false;
}
