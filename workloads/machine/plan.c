#include "workloads/machine/plan.h"

/* 0 for a core's first CPU, 1 for its second. */
static int smt_rank(hwloc_obj_t cpu) {
    return cpu->parent->type == HWLOC_OBJ_CORE ? (int)cpu->sibling_rank : 0;
}

static int last_cache_index(hwloc_obj_t cpu) {
    int index = 0;
    for (hwloc_obj_t part = cpu; part; part = part->parent)
        if (hwloc_obj_type_is_dcache(part->type))
            index = (int)part->logical_index;
    return index;
}

static int by_smt_rank(const void *left, const void *right) {
    return smt_rank(*(const hwloc_obj_t *)left) - smt_rank(*(const hwloc_obj_t *)right);
}

static int by_node_then_cache(const void *left, const void *right) {
    hwloc_obj_t a = *(const hwloc_obj_t *)left;
    hwloc_obj_t b = *(const hwloc_obj_t *)right;
    int order = (int)topology_node_of(a) - (int)topology_node_of(b);
    return order ? order : last_cache_index(a) - last_cache_index(b);
}

/* Compares paths from the CPU upwards, so that the widest division of the machine varies fastest:
 * neighbours in this order are in different packages, then nodes, then caches. */
static int by_reversed_path(const void *left, const void *right) {
    hwloc_obj_t a = *(const hwloc_obj_t *)left;
    hwloc_obj_t b = *(const hwloc_obj_t *)right;
    for (; a && b; a = a->parent, b = b->parent)
        if (a->sibling_rank != b->sibling_rank)
            return (int)a->sibling_rank - (int)b->sibling_rank;
    return (a != NULL) - (b != NULL);
}

/* The CPUs in the order that threads take them. Either way a core's second CPU waits for the
 * first CPUs of other cores: those of its cache when compact, all of them when spread. The sorts
 * are stable. */
static GPtrArray *order_cpus(const machine *host, bool spread) {
    GPtrArray *cpus = g_ptr_array_new();
    hwloc_obj_t cpu = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_PU, 0);
    for (; cpu; cpu = cpu->next_cousin)
        g_ptr_array_add(cpus, cpu);
    g_ptr_array_sort(cpus, spread ? by_reversed_path : by_smt_rank);
    g_ptr_array_sort(cpus, spread ? by_smt_rank : by_node_then_cache);
    return cpus;
}

/* The first node with memory among those of the smallest part of the machine around `node`. */
static hwloc_obj_t local_memory(const machine *host, hwloc_obj_t node) {
    for (hwloc_obj_t part = node; part; part = part->parent) {
        hwloc_obj_t near = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_NUMANODE, 0);
        for (; near; near = near->next_cousin)
            if (host->nodes[near->logical_index].memory_bytes &&
                hwloc_bitmap_isset(part->nodeset, near->os_index))
                return near;
    }
    return NULL;
}

/* The next node with memory, in a ring, so that each serves as many threads as under `local`.
 * One beside the same CPUs (high-bandwidth or expansion memory) is the last choice. */
static hwloc_obj_t remote_memory(const machine *host, hwloc_obj_t local) {
    hwloc_obj_t beside = NULL;
    for (unsigned step = 1; step < host->node_count; step++) {
        unsigned index = (local->logical_index + step) % host->node_count;
        if (!host->nodes[index].memory_bytes)
            continue;
        hwloc_obj_t node = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_NUMANODE, index);
        if (!hwloc_bitmap_intersects(node->cpuset, local->cpuset))
            return node;
        beside = beside ? beside : node;
    }
    return beside;
}

static bool add_home(plan *self, const machine *host, membind_mode membind, unsigned node_index,
                     GError **error) {
    hwloc_obj_t node = hwloc_get_obj_by_type(host->topology, HWLOC_OBJ_NUMANODE, node_index);
    hwloc_obj_t memory = local_memory(host, node);
    if (memory && membind == MEMBIND_REMOTE)
        memory = remote_memory(host, memory);
    if (!memory)
        return workload_fail(
            error, WORKLOAD_ERROR_UNAVAILABLE, "membind %s with memory, and this machine has %s",
            membind == MEMBIND_REMOTE ? "remote needs two NUMA nodes" : "needs a NUMA node",
            host->memory_bytes ? "one" : "none");
    bitmap *nodes = hwloc_bitmap_dup(memory->nodeset);
    for (unsigned i = 0; membind == MEMBIND_INTERLEAVE && i < host->node_count; i++)
        if (host->nodes[i].memory_bytes)
            hwloc_bitmap_set(nodes, host->nodes[i].id);
    g_ptr_array_add(self->homes, nodes);
    return true;
}

/* Nodes are numbered as `cpus` first meets them; that number is a node's place and its home. */
static bool lay_out(plan *self, const machine *host, pin_mode pin, membind_mode membind,
                    const GPtrArray *cpus, GError **error) {
    bool home_per_node = membind == MEMBIND_LOCAL || membind == MEMBIND_REMOTE;
    if (home_per_node && pin == PIN_NONE)
        pin = PIN_NODE;
    self->pins = pin != PIN_NONE;
    g_autoptr(GPtrArray) met = g_ptr_array_new();
    for (unsigned i = 0; i < cpus->len; i++) {
        hwloc_obj_t cpu = cpus->pdata[i];
        unsigned node = topology_node_of(cpu);
        unsigned number = met->len;
        if (!g_ptr_array_find(met, &host->nodes[node], &number)) {
            g_ptr_array_add(met, &host->nodes[node]);
            bool needs_home = home_per_node || (membind == MEMBIND_INTERLEAVE && i == 0);
            if (needs_home && !add_home(self, host, membind, node, error))
                return false;
        }
        place *seat = &self->places[pin == PIN_NONE ? 0 : pin == PIN_NODE ? number : i];
        if (!seat->cpus) {
            *seat = (place){.cpus = hwloc_bitmap_alloc(), .home = home_per_node ? number : 0};
            self->place_count++;
        }
        hwloc_bitmap_set(seat->cpus, cpu->os_index);
        hwloc_bitmap_set(self->cpus, cpu->os_index);
    }
    return true;
}

plan *plan_new(const machine *host, const placement_spec *spec, GError **error) {
    g_autoptr(GPtrArray) cpus = order_cpus(host, spec->pin == PIN_SCATTER || spec->pin == PIN_NODE);
    if (spec->cpus > 0 && !placement_is_quota(spec))
        g_ptr_array_set_size(cpus, (int)MIN(spec->cpus, cpus->len));

    g_autoptr(plan) self = g_new0(plan, 1);
    self->cpus = hwloc_bitmap_alloc();
    self->places = g_new0(place, cpus->len);
    self->homes = g_ptr_array_new_with_free_func((GDestroyNotify)hwloc_bitmap_free);
    if (!lay_out(self, host, spec->pin, spec->membind, cpus, error))
        return NULL;
    /* A node has room for both, and there a worker belongs beside the producer. */
    if (spec->pin == PIN_COMPACT || spec->pin == PIN_SCATTER)
        self->first_worker_place = spec->producers;
    return g_steal_pointer(&self);
}

void plan_free(plan *self) {
    if (!self)
        return;
    for (unsigned i = 0; i < self->place_count; i++)
        hwloc_bitmap_free(self->places[i].cpus);
    hwloc_bitmap_free(self->cpus);
    g_ptr_array_unref(self->homes);
    g_free(self->places);
    g_free(self);
}

static double crowding(const place *seat) {
    return (double)seat->workers / hwloc_bitmap_weight(seat->cpus);
}

place *plan_next_worker_place(const plan *self) {
    place *best = plan_producer_place(self, self->first_worker_place);
    for (unsigned step = 1; step < self->place_count; step++) {
        place *seat = plan_producer_place(self, self->first_worker_place + step);
        if (crowding(seat) < crowding(best))
            best = seat;
    }
    return best;
}

place *plan_producer_place(const plan *self, unsigned index) {
    return &self->places[index % self->place_count];
}
