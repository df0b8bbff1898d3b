#include "bench/commands/command.h"
#include "bench/commands/output.h"
#include "bench/support/machine_json.h"
#include "workloads/machine/noise.h"

#include <stdio.h>

#define LABEL "%-13s"

static char *size_text(uint64_t bytes) {
    return g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
}

static void print_caches(const machine *host) {
    static const char *const names[] = {"L1 data", "L2", "L3"};
    for (size_t level = 0; level < G_N_ELEMENTS(names); level++) {
        g_autofree char *size = size_text(host->cache_bytes[level]);
        if (host->cache_bytes[level])
            printf(LABEL "%s\n", names[level], size);
    }
}

static void print_nodes(const machine *host) {
    printf(LABEL "%u\n", "NUMA nodes", host->node_count);
    for (unsigned i = 0; i < host->node_count; i++) {
        const machine_node *node = &host->nodes[i];
        g_autofree char *label = g_strdup_printf("  node %u", node->id);
        g_autofree char *size = size_text(node->memory_bytes);
        printf(LABEL "%s%s, %s\n", label, node->cpu_count ? "CPUs " : "no CPUs", node->cpu_list,
               node->memory_bytes ? size : "no memory");
    }
}

/* What a sweep would skip here, and why. */
static void print_ability(const machine *host, const char *label, placement_spec spec) {
    g_autoptr(GError) reason = NULL;
    printf(LABEL "%s\n", label, placement_check(host, &spec, &reason) ? "yes" : reason->message);
}

static void print_table(const machine *host, const GArray *noise) {
    printf(LABEL "%s%s\n", "machine", host->name, host->synthetic ? " (not real)" : "");
    printf(LABEL "%s, %s, %s\n", "host", host->host, host->kernel, host->architecture);
    printf(LABEL "%g\n", "usable CPUs", host->usable_cpus);
    printf(LABEL "%u (%s)\n", "allowed CPUs", host->allowed_cpus, host->cpu_list);
    if (host->quota_cpus > 0)
        printf(LABEL "%g CPUs\n", "quota", host->quota_cpus);
    else
        printf(LABEL "none\n", "quota");
    printf(LABEL "%u\n", "cores", host->cores);
    printf(LABEL "%u\n", "packages", host->packages);
    print_caches(host);
    print_nodes(host);

    printf("\nCan be measured here\n");
    print_ability(host, "  pinning", (placement_spec){.pin = PIN_COMPACT});
    print_ability(host, "  remote", (placement_spec){.membind = MEMBIND_REMOTE});
    print_ability(host, "  quotas", (placement_spec){.cpus = MIN(host->usable_cpus, 1) / 2});

    printf("\n%s\n", noise->len ? "Noise" : "No source of noise found.");
    for (unsigned i = 0; i < noise->len; i++) {
        const noise_source *source = &g_array_index(noise, noise_source, i);
        printf("  %-11s%s\n" LABEL "remedy: %s\n", source->name, source->finding, "",
               source->remedy);
    }
}

static json_t *json_of(const machine *host, const GArray *noise) {
    json_t *object = machine_to_json(host);
    json_t *sources = json_array();
    for (unsigned i = 0; i < noise->len; i++) {
        const noise_source *source = &g_array_index(noise, noise_source, i);
        json_array_append_new(sources, json_pack("{ss ss ss}", "source", source->name, "finding",
                                                 source->finding, "remedy", source->remedy));
    }
    json_object_set_new(object, "noise", sources);
    return object;
}

static bool show_machine(const command *self, int argc, char **argv, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry flags[] = {
        json_flag(&json),
        {0},
    };
    if (!command_parse(self, flags, 0, 0, &argc, &argv, error))
        return false;
    g_autoptr(machine) host = machine_open(error);
    if (!host)
        return false;
    g_autoptr(GArray) noise = noise_survey(host);
    if (json)
        print_json(json_of(host, noise));
    else
        print_table(host, noise);
    return true;
}

const command machine_command = {
    .name = "machine",
    .operands = "",
    .summary = "show the topology, the CPU limits and what makes timings noisy here",
    .example = "poolbench machine\ntaskset -c 0 poolbench machine --json",
    .run = show_machine,
};
