#include "bench/trial/lab.h"

#include "bench/trial/workload.h"

#include <stdio.h>

lab *lab_open(GError **error) {
    machine *host = machine_open(error);
    if (!host) {
        blame_input(error);
        return NULL;
    }
    lab *self = g_new0(lab, 1);
    self->host = host;
    self->logs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return self;
}

void lab_close(lab *self) {
    machine_close(self->host);
    g_hash_table_unref(self->logs);
    g_free(self);
}

static log_facts *facts_of(const request_log *log) {
    log_facts facts = {.count = log->count,
                       .span_ns = log->span_ns,
                       .has_cpu = log->has_cpu,
                       .has_block = log->has_block,
                       .fingerprint = log->fingerprint};
    for (const log_request *one = log->requests; one < log->requests + log->count; one++) {
        facts.mean_cpu_ns += one->cpu_ns / facts.count;
        facts.mean_block_ns += one->block_ns / facts.count;
        facts.longest_ns = MAX(facts.longest_ns, one->cpu_ns + one->block_ns);
    }
    return g_memdup2(&facts, sizeof facts);
}

const log_facts *lab_log(lab *self, const settings *point, GError **error) {
    g_autoptr(GString) key = g_string_new(settings_text(point, SETTING_CPU_SHARE));
    for (setting_id id = SETTING_LOG; id <= SETTING_LOG_SPEED; id++)
        g_string_append_printf(key, " %p", (const void *)point->values[id]);
    log_facts *facts = g_hash_table_lookup(self->logs, key->str);
    if (facts)
        return facts;

    g_autoptr(request_log) log = log_of(point, error);
    if (!log)
        return NULL;
    if (!self->quiet)
        fprintf(stderr, "%s\n", log->summary);
    facts = facts_of(log);
    g_hash_table_insert(self->logs, g_strdup(key->str), facts);
    return facts;
}
