#include "bench/support/machine_json.h"

#include "results/formats/json.h"
#include "workloads/machine/noise.h"

static json_t *cpus_to_json(double cpus) {
    return cpus > 0 ? json_from_number(cpus) : json_null();
}

static json_t *nodes_to_json(const machine *host) {
    json_t *nodes = json_array();
    for (unsigned i = 0; i < host->node_count; i++) {
        const machine_node *node = &host->nodes[i];
        json_array_append_new(nodes, json_pack("{si ss sI}", "id", node->id, "cpus", node->cpu_list,
                                               "memory_bytes", (json_int_t)node->memory_bytes));
    }
    return nodes;
}

json_t *machine_to_json(const machine *host) {
    json_t *object = json_object();
    json_object_set_new(object, "name", json_string(host->name));
    json_object_set_new(object, "host", json_string(host->host));
    json_object_set_new(object, "cpu_model", json_string(host->cpu_model));
    json_object_set_new(object, "architecture", json_string(host->architecture));
    json_object_set_new(object, "kernel", json_string(host->kernel));
    json_object_set_new(object, "synthetic", json_boolean(host->synthetic));
    json_object_set_new(object, "usable_cpus", cpus_to_json(host->usable_cpus));
    json_object_set_new(object, "quota_cpus", cpus_to_json(host->quota_cpus));
    json_object_set_new(object, "allowed_cpus", json_integer(host->allowed_cpus));
    json_object_set_new(object, "cpu_list", json_string(host->cpu_list));
    json_object_set_new(object, "cores", json_integer(host->cores));
    json_object_set_new(object, "packages", json_integer(host->packages));
    json_object_set_new(object, "cache_bytes",
                        json_pack("{sI sI sI}", "l1d", (json_int_t)host->cache_bytes[0], "l2",
                                  (json_int_t)host->cache_bytes[1], "l3",
                                  (json_int_t)host->cache_bytes[2]));
    json_object_set_new(object, "memory_bytes", json_integer((json_int_t)host->memory_bytes));
    json_object_set_new(object, "numa_nodes", json_integer(host->node_count));
    json_object_set_new(object, "nodes", nodes_to_json(host));
    return object;
}

void machine_add_warnings(const machine *host, GPtrArray *warnings) {
    g_autoptr(GArray) noise = noise_survey(host);
    for (unsigned i = 0; i < noise->len; i++) {
        const noise_source *source = &g_array_index(noise, noise_source, i);
        char *sentence = g_strdup_printf("%s: %s.", source->finding, source->remedy);
        sentence[0] = g_ascii_toupper(sentence[0]);
        g_ptr_array_add(warnings, sentence);
    }
}

static void set_list(json_t *object, const char *key, const char *list) {
    if (*list)
        json_object_set_new(object, key, json_string(list));
}

static void set_count(json_t *object, const char *key, uint64_t count) {
    if (count)
        json_object_set_new(object, key, json_integer((json_int_t)count));
}

json_t *placement_report_to_json(const placement_report *report) {
    json_t *object = json_object();
    set_list(object, "cpus", report->cpus);
    if (report->quota_cpus > 0)
        json_object_set_new(object, "quota_cpus", cpus_to_json(report->quota_cpus));
    set_list(object, "worker_cpus", report->worker_cpus);
    set_list(object, "producer_cpus", report->producer_cpus);
    set_list(object, "memory_nodes", report->memory_nodes);
    set_count(object, "threads_bound", report->threads_bound);
    set_list(object, "page_nodes", report->page_nodes);
    set_count(object, "pages_checked", report->pages_checked);
    set_count(object, "throttled_periods", report->throttled_periods);
    set_count(object, "throttled_ns", report->throttled_ns);
    set_count(object, "steal_ns", report->steal_ns);
    return object;
}
