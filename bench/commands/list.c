#include "bench/commands/command.h"
#include "bench/commands/output.h"
#include "bench/pools/pool.h"
#include "bench/pools/queues.h"
#include "bench/settings/presets.h"
#include "bench/settings/request.h"
#include "bench/sweep/catalog.h"

#include <stdio.h>

/* Takes the summary. */
static void add_row(json_t *rows, const char *name, char *summary) {
    json_array_append_new(rows, json_pack("{ss ss}", "name", name, "summary", summary));
    g_free(summary);
}

static json_t *list_pools(void) {
    json_t *rows = json_array();
    for (const pool_kind *const *pool = pool_table; *pool; pool++) {
        add_row(rows, (*pool)->name,
                pool_is_built(*pool) ? g_strdup((*pool)->summary)
                                     : g_strdup_printf("%s (missing: needs %s)", (*pool)->summary,
                                                       (*pool)->package));
    }
    return rows;
}

static json_t *list_queues(void) {
    json_t *rows = json_array();
    for (const queue_row *queue = queue_table; queue->name; queue++)
        add_row(rows, queue->name, g_strdup(queue->summary));
    return rows;
}

static json_t *list_workloads(void) {
    json_t *rows = json_array();
    for (const workload_preset *preset = workload_presets; preset->name; preset++)
        add_row(rows, preset->name, g_strdup(preset->summary));
    return rows;
}

static json_t *list_sweeps(void) {
    json_t *rows = json_array();
    g_autoptr(GPtrArray) names = catalog_names();
    for (unsigned i = 0; i < names->len; i++) {
        g_autoptr(GPtrArray) cases = catalog_load(g_ptr_array_index(names, i), NULL);
        const request *first = cases ? g_ptr_array_index(cases, 0) : NULL;
        const GPtrArray *title = first ? first->entries[SETTING_TITLE].texts : NULL;
        add_row(rows, g_ptr_array_index(names, i), g_strdup(title ? title->pdata[0] : ""));
    }
    return rows;
}

static void print_section(const char *heading, const json_t *rows) {
    printf("%s:\n", heading);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("  %-18s %s\n", json_string_value(json_object_get(row, "name")),
               json_string_value(json_object_get(row, "summary")));
    }
}

static bool list(const command *self, int argc, char **argv, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry own[] = {json_flag(&json), {0}};
    if (!command_parse(self, own, 0, 0, &argc, &argv, error))
        return false;
    json_auto_t *all = json_pack("{so so so so}", "pools", list_pools(), "queues", list_queues(),
                                 "workloads", list_workloads(), "sweeps", list_sweeps());
    if (json) {
        print_json(json_incref(all));
        return true;
    }
    print_section("Pools (--pool)", json_object_get(all, "pools"));
    print_section("\nQueues (--queue)", json_object_get(all, "queues"));
    print_section("\nWorkloads (--workload)", json_object_get(all, "workloads"));
    print_section("\nSweeps (poolbench sweep NAME)", json_object_get(all, "sweeps"));
    return true;
}

const command list_command = {
    .name = "list",
    .operands = "",
    .summary = "show the pools, queues, workloads and sweeps on offer",
    .example = "poolbench list",
    .run = list,
};
