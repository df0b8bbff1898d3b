#include "workloads/machine/topology.h"

char *bitmap_text(const bitmap *set) {
    size_t size = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, set) + 1;
    char *text = g_malloc0(size);
    hwloc_bitmap_list_snprintf(text, size, set);
    return text;
}

/* Nodes hang beside the tree of CPUs, each from the smallest part that is local to it. */
unsigned topology_node_of(hwloc_obj_t cpu) {
    for (hwloc_obj_t part = cpu; part; part = part->parent)
        if (part->memory_first_child)
            return part->memory_first_child->logical_index;
    return 0;
}
