#include "bench/trial/harness.h"

#include "bench/support/error.h"

#include <stdio.h>

static void free_obstacle(void *obstacle) {
    if (obstacle)
        g_error_free(obstacle);
}

static GHashTable *memo_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

/* Two structs that differ only in their padding get two keys, which costs a little time. Their
 * texts must stay at one address, as those of settings do. */
static char *memo_key(const void *bytes, size_t size) {
    return g_base64_encode(bytes, size);
}

harness *harness_open(GError **error) {
    machine *host = machine_open(error);
    if (!host)
        return NULL;
    harness *self = g_new(harness, 1);
    *self = (harness){.host = host,
                      .log_files = memo_new((GDestroyNotify)log_file_free),
                      .log_readings = memo_new((GDestroyNotify)log_reading_free),
                      .log_findings = memo_new(g_free),
                      .log_outlines = memo_new((GDestroyNotify)log_free),
                      .log_summaries = memo_new(NULL),
                      .calibration = json_object(),
                      .placements = memo_new(free_obstacle)};
    return self;
}

void harness_close(harness *self) {
    machine_close(self->host);
    g_hash_table_unref(self->log_findings);
    g_hash_table_unref(self->log_readings);
    g_hash_table_unref(self->log_files);
    g_hash_table_unref(self->log_outlines);
    g_hash_table_unref(self->log_summaries);
    g_hash_table_unref(self->placements);
    json_decref(self->calibration);
    g_free(self);
}

static const log_file *file_of(harness *self, const log_origin *origin, GError **error) {
    g_autofree char *key = memo_key(origin, offsetof(log_origin, playback));
    log_file *file = g_hash_table_lookup(self->log_files, key);
    if (!file) {
        file = log_file_read(origin->path, &origin->options, error);
        if (!file)
            return NULL;
        g_hash_table_insert(self->log_files, g_steal_pointer(&key), file);
    }
    return file;
}

static const log_reading *reading_of(harness *self, const log_origin *origin, GError **error) {
    const log_file *file = file_of(self, origin, error);
    if (!file)
        return NULL;
    g_autofree char *key = g_strdup_printf("%p %u", (const void *)file, origin->playback.threads);
    log_reading *reading = g_hash_table_lookup(self->log_readings, key);
    if (!reading) {
        reading = log_reading_new(file, origin->playback.threads, error);
        if (reading)
            g_hash_table_insert(self->log_readings, g_steal_pointer(&key), reading);
    }
    return reading;
}

request_log *harness_replay(harness *self, const log_origin *origin, GError **error) {
    const log_reading *reading = reading_of(self, origin, error);
    return reading ? log_replay(&reading->demand, &origin->playback, error) : NULL;
}

const log_findings *harness_findings(harness *self, const log_origin *origin, GError **error) {
    const log_reading *reading = reading_of(self, origin, error);
    log_window window;
    if (!reading || !log_window_of(reading->logged, &origin->playback, &window, error))
        return NULL;
    g_autofree char *key =
        g_strdup_printf("%p %zu %zu", (const void *)reading, window.first, window.count);
    log_findings *found = g_hash_table_lookup(self->log_findings, key);
    if (!found) {
        found = g_new(log_findings, 1);
        *found = log_findings_of(reading, window);
        g_hash_table_insert(self->log_findings, g_steal_pointer(&key), found);
    }
    return found;
}

static void tell_of_log(harness *self, const log_origin *origin, const request_log *log) {
    if (g_hash_table_add(self->log_summaries, g_strdup(log->summary)))
        fprintf(stderr, "%s\n", log->summary);
    g_autoptr(GPtrArray) warnings = log_warnings(harness_findings(self, origin, NULL));
    for (unsigned i = 0; i < warnings->len; i++)
        if (g_hash_table_add(self->log_summaries, g_strdup(warnings->pdata[i])))
            warn("%s", (const char *)warnings->pdata[i]);
}

const request_log *harness_outline(harness *self, const log_origin *origin, GError **error) {
    g_autofree char *key = memo_key(origin, sizeof *origin);
    request_log *log = g_hash_table_lookup(self->log_outlines, key);
    if (log)
        return log;
    log = harness_replay(self, origin, error);
    if (!log)
        return NULL;
    g_free(log->requests);
    log->requests = NULL;
    log->classes = NULL;
    if (!self->quiet)
        tell_of_log(self, origin, log);
    g_hash_table_insert(self->log_outlines, g_steal_pointer(&key), log);
    return log;
}

/* Remembered because the check lays out every CPU, and for a quota makes a cgroup. */
const GError *harness_obstacle(harness *self, const placement_spec *where) {
    if (self->elsewhere)
        return NULL;
    g_autofree char *key = g_strdup_printf("%d %d %a %d %d", where->pin, where->membind,
                                           where->cpus, where->quota, where->sharded);
    GError *obstacle = NULL;
    if (!g_hash_table_lookup_extended(self->placements, key, NULL, (void **)&obstacle)) {
        placement_check(self->host, where, &obstacle);
        g_hash_table_insert(self->placements, g_steal_pointer(&key), obstacle);
    }
    return obstacle;
}
