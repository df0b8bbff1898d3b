#include "bench/settings/request.h"

#include "bench/settings/list.h"

#include <string.h>

static void clear_entry(request_entry *entry) {
    if (entry->texts)
        g_ptr_array_unref(entry->texts);
    g_free(entry->origin);
    *entry = (request_entry){0};
}

static void free_entry(void *entry) {
    clear_entry(entry);
    g_free(entry);
}

request *request_new(void) {
    request *self = g_new0(request, 1);
    self->keys = g_ptr_array_new();
    self->dotted = g_hash_table_new_full(NULL, NULL, NULL, free_entry);
    return self;
}

void request_free(request *self) {
    g_ptr_array_unref(self->keys);
    g_hash_table_unref(self->dotted);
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

/* Takes `texts`. */
static void put_dotted(request *self, const dotted_key *key, GPtrArray *texts, const char *origin) {
    request_entry entry = {texts, g_strdup(origin)};
    if (g_hash_table_insert(self->dotted, (void *)key, g_memdup2(&entry, sizeof entry)))
        g_ptr_array_add(self->keys, (void *)key);
}

GPtrArray *request_begin_dotted(request *self, const dotted_key *key, const char *origin) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    put_dotted(self, key, texts, origin);
    return texts;
}

const request_entry *request_dotted(const request *self, const dotted_key *key) {
    return g_hash_table_lookup(self->dotted, key);
}

static void overlay_dotted(request *self, const request *top) {
    unsigned kept = 0;
    for (unsigned i = 0; i < self->keys->len; i++) {
        const dotted_key *key = self->keys->pdata[i];
        if (key->step && request_dotted(top, key_of(key->section, key->owner, 0, SETTING_STEPS)))
            g_hash_table_remove(self->dotted, key);
        else
            self->keys->pdata[kept++] = (void *)key;
    }
    g_ptr_array_set_size(self->keys, (int)kept);
    for (unsigned i = 0; i < top->keys->len; i++) {
        const request_entry *entry = request_dotted(top, top->keys->pdata[i]);
        put_dotted(self, top->keys->pdata[i], g_ptr_array_ref(entry->texts), entry->origin);
    }
}

void request_set(request *self, setting_id id, const char *text) {
    g_ptr_array_add(request_begin(self, id, NULL), g_strdup(text));
}

void request_overlay(request *self, const request *top) {
    overlay_dotted(self, top);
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

GPtrArray *values_of_texts(setting_id id, const GPtrArray *texts, double cpus, GError **error) {
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (unsigned i = 0; texts && i < texts->len; i++) {
        if (!list_parse(id, g_ptr_array_index(texts, i), cpus, values, error))
            return NULL;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *distinct = g_ptr_array_new();
    for (unsigned i = 0; i < values->len; i++) {
        if (g_hash_table_add(seen, g_ptr_array_index(values, i)))
            g_ptr_array_add(distinct, g_ptr_array_index(values, i));
    }
    return distinct;
}

GPtrArray *request_values(const request *self, setting_id id, double cpus, GError **error) {
    GPtrArray *values = values_of_texts(id, self->entries[id].texts, cpus, error);
    if (!values)
        request_locate(self, error);
    return values;
}

bool refuse_list(const char *setting, bool can_vary, GError **error) {
    return refuse_setting(error, setting, NULL, "takes one value%s",
                          can_vary ? " here; lists and ranges are for a sweep" : "");
}

bool request_take(const request *self, setting_id id, double cpus, settings *given,
                  GError **error) {
    g_autoptr(GPtrArray) values = request_values(self, id, cpus, error);
    if (!values)
        return false;
    if (values->len > 1) {
        refuse_list(setting_table[id].name, setting_can_vary(id), error);
        return request_locate(self, error);
    }
    settings_give(given, id, values->len ? g_ptr_array_index(values, 0) : NULL);
    return true;
}

static const request_entry *entry_named(const request *self, const char *name) {
    setting_id id = setting_find(name);
    if (id != SETTING_COUNT)
        return self->entries[id].texts ? &self->entries[id] : NULL;
    /* From the end, since a resource's units have the name of its heading, and follow it. */
    for (unsigned i = self->keys->len; i-- > 0;)
        if (g_str_equal(((const dotted_key *)self->keys->pdata[i])->name, name))
            return request_dotted(self, self->keys->pdata[i]);
    return NULL;
}

bool request_locate(const request *self, GError **error) {
    const setting_fault *fault = error ? setting_fault_of(*error) : NULL;
    if (!fault)
        return false;
    g_autofree char *name = g_strdup(fault->setting);
    const request_entry *entry = entry_named(self, name);
    for (char *dot; !entry && (dot = strrchr(name, '.'));) {
        *dot = '\0';
        entry = entry_named(self, name);
    }
    if (entry && entry->origin)
        g_prefix_error(error, "%s: ", entry->origin);
    else if (entry)
        g_prefix_error(error, "--");
    return false;
}
