/* Where threads and their memory should go. It binds nothing, so it works on any topology. */
#ifndef WORKLOADS_MACHINE_PLAN_H
#define WORKLOADS_MACHINE_PLAN_H

#include "workloads/machine/placement.h"
#include "workloads/machine/topology.h"

/* Where a thread may sit: one CPU, one node's CPUs, or all of them. */
typedef struct {
    bitmap *cpus;
    unsigned home;
    unsigned workers; /* seated here now */
} place;

typedef struct {
    bitmap *cpus; /* of the whole process */
    bool pins;    /* false: the one place is `cpus` */
    place *places;
    unsigned place_count;
    unsigned first_worker_place;
    GPtrArray *homes; /* the nodes of each home's memory, as a bitmap; empty without membind */
} plan;

/* Fails with WORKLOAD_ERROR_UNAVAILABLE. */
plan *plan_new(const machine *host, const placement_spec *spec, GError **error);
void plan_free(plan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

/* The place with the fewest workers for each CPU; among equals, the first after the producers'. */
place *plan_next_worker_place(const plan *self);
place *plan_producer_place(const plan *self, unsigned index);

#endif
