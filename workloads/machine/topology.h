/* Questions put to hwloc by more than one file of this folder. */
#ifndef WORKLOADS_MACHINE_TOPOLOGY_H
#define WORKLOADS_MACHINE_TOPOLOGY_H

#include <glib.h>
#include <hwloc.h>

typedef struct hwloc_bitmap_s bitmap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bitmap, hwloc_bitmap_free)

/* Such as "0-3,8"; "" for the empty set. Free it with g_free. */
char *bitmap_text(const bitmap *set);

/* The place in machine.nodes of the node that is nearest to a CPU, with or without memory. */
unsigned topology_node_of(hwloc_obj_t cpu);

#endif
