#include "bench/trial/lab.h"

#include "bench/scenario/scenario.h"

#include <stdio.h>

static void free_obstacle(void *obstacle) {
    if (obstacle)
        g_error_free(obstacle);
}

static GHashTable *memo_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

/* Values are interned, so their addresses tell them apart. */
static char *memo_key(const settings *point, setting_id first, setting_id last, setting_id also) {
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%p", (const void *)point->values[also]);
    for (setting_id id = first; id <= last; id++)
        g_string_append_printf(key, " %p", (const void *)point->values[id]);
    return g_string_free(key, FALSE);
}

lab *lab_open(GError **error) {
    machine *host = machine_open(error);
    if (!host)
        return NULL;
    lab *self = g_new(lab, 1);
    *self = (lab){.host = host,
                  .log_files = memo_new((GDestroyNotify)log_file_free),
                  .log_facts = memo_new(g_free),
                  .log_summaries = memo_new(NULL),
                  .placements = memo_new(free_obstacle)};
    return self;
}

void lab_close(lab *self) {
    machine_close(self->host);
    g_hash_table_unref(self->log_files);
    g_hash_table_unref(self->log_facts);
    g_hash_table_unref(self->log_summaries);
    g_hash_table_unref(self->placements);
    g_free(self);
}

request_log *lab_replay(lab *self, const settings *point, GError **error) {
    g_autofree char *key = memo_key(point, SETTING_LOG_ARRIVAL, SETTING_LOG_BLOCK, SETTING_LOG);
    log_file *file = g_hash_table_lookup(self->log_files, key);
    if (!file) {
        log_columns columns = log_columns_of(point);
        file = log_file_read(settings_text(point, SETTING_LOG), &columns, error);
        if (!file)
            return NULL;
        g_hash_table_insert(self->log_files, g_steal_pointer(&key), file);
    }
    log_playback how = log_playback_of(point);
    return log_replay(file, &how, error);
}

static log_facts *facts_of(const request_log *log) {
    log_facts facts = {.count = log->count,
                       .span_ns = log->span_ns,
                       .mean_cpu_ns = log->mean_cpu_ns,
                       .mean_block_ns = log->mean_block_ns,
                       .has_cpu = log->has_cpu,
                       .has_block = log->has_block,
                       .fingerprint = log->fingerprint};
    for (const log_request *one = log->requests; one < log->requests + log->count; one++)
        facts.longest_ns = MAX(facts.longest_ns, one->cpu_ns + one->block_ns);
    return g_memdup2(&facts, sizeof facts);
}

const log_facts *lab_log(lab *self, const settings *point, GError **error) {
    g_autofree char *read = memo_key(point, SETTING_LOG, SETTING_LOG_SPEED, SETTING_CPU_SHARE);
    g_autofree char *costs = memo_key(point, SETTING_LOCK, SETTING_SLOWDOWN, SETTING_CPU);
    g_autofree char *key = g_strconcat(read, costs, NULL);
    log_facts *facts = g_hash_table_lookup(self->log_facts, key);
    if (facts)
        return facts;

    g_autoptr(request_log) log = lab_replay(self, point, error);
    if (!log)
        return NULL;
    if (!self->quiet && g_hash_table_add(self->log_summaries, g_strdup(log->summary)))
        fprintf(stderr, "%s\n", log->summary);
    facts = facts_of(log);
    g_hash_table_insert(self->log_facts, g_steal_pointer(&key), facts);
    return facts;
}

/* Remembered because the check lays out every CPU, and for a quota makes a cgroup. */
const GError *lab_obstacle(lab *self, const settings *point) {
    if (self->elsewhere)
        return NULL;
    g_autofree char *key = memo_key(point, SETTING_PIN, SETTING_CPUS, SETTING_SHARD);
    GError *obstacle = NULL;
    if (!g_hash_table_lookup_extended(self->placements, key, NULL, (void **)&obstacle)) {
        placement_spec where = placement_of(point);
        placement_check(self->host, &where, &obstacle);
        g_hash_table_insert(self->placements, g_steal_pointer(&key), obstacle);
    }
    return obstacle;
}
