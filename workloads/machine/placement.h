/* Where one trial's threads and memory sit, and the proof that they sat there.
 *
 * The trial's process calls placement_begin before it starts a thread, each thread enters once,
 * and placement_finish reads back what was obtained. A thread whose binding is denied carries on;
 * placement_finish then fails with the cause, so such a trial gives no number.
 *
 * The calls made by threads and placement_alloc accept a NULL placement, and then bind nothing. */
#ifndef WORKLOADS_MACHINE_PLACEMENT_H
#define WORKLOADS_MACHINE_PLACEMENT_H

#include "workloads/machine/machine.h"

typedef enum { PIN_NONE, PIN_COMPACT, PIN_SCATTER, PIN_NODE } pin_mode;
typedef enum { MEMBIND_NONE, MEMBIND_LOCAL, MEMBIND_REMOTE, MEMBIND_INTERLEAVE } membind_mode;

/* All zeroes asks for nothing. */
typedef struct {
    pin_mode pin;
    membind_mode membind; /* local and remote hold unpinned threads to a node, as PIN_NODE does */
    double cpus;          /* a count confines the process, a fraction sets a quota; 0: all */
    bool quota;           /* makes a whole number of `cpus` a quota too */
    unsigned producers;   /* they take the first CPUs of the plan, and workers follow */
    bool sharded;         /* the pool keeps a queue per node */
    /* Optional. Runs on each thread once its memory is bound, to give it its home's arena. */
    void (*memory_bound)(unsigned home);
} placement_spec;

static inline bool placement_is_quota(const placement_spec *spec) {
    return spec->quota || spec->cpus != (double)(long)spec->cpus;
}

/* What was really in force. Lists read like "0-3,8", and are empty when nothing was bound. */
typedef struct {
    char *cpus;          /* the process's affinity */
    double quota_cpus;   /* 0 for none */
    char *worker_cpus;   /* the union of the workers' affinities, as the kernel reports them */
    char *producer_cpus; /* likewise */
    char *memory_nodes;  /* the union of the threads' memory policies */
    unsigned threads_bound;
    char *page_nodes; /* where the sampled pages of placement_alloc's memory are */
    uint64_t pages_checked;
    uint64_t throttled_periods; /* these three count from placement_begin */
    uint64_t throttled_ns;
    uint64_t steal_ns; /* summed over the process's CPUs, in clock ticks of 10 ms */
} placement_report;

typedef struct placement placement;

/* Whether `spec` can be had on `host`; leaves nothing changed. Fails with
 * WORKLOAD_ERROR_UNAVAILABLE or WORKLOAD_ERROR_NO_QUOTA, and the reason. */
bool placement_check(const machine *host, const placement_spec *spec, GError **error);

/* Checks `spec`, then confines this process and its future children. `host` must outlive the
 * placement. */
placement *placement_begin(const machine *host, const placement_spec *spec, GError **error);

/* Binds the calling thread to the least occupied place of the plan, which it gives up when it
 * ends. Further calls by the same thread do nothing, and cost a few nanoseconds. */
void placement_enter_worker(placement *self);
void placement_enter_producer(placement *self, unsigned index);

/* Memory is local or remote only to threads of one node, their home. A working set therefore
 * needs one copy for each of placement_homes, which is 1 unless membind is local or remote on
 * several nodes. placement_home is the calling thread's, and 0 before it has entered. */
unsigned placement_homes(const placement *self);
unsigned placement_home(const placement *self);

/* Zeroed, page-aligned memory for the threads of `home`, bound as membind asks. Write to it before
 * measuring: a page has no place until then. placement_release checks where the pages are, so call
 * it before placement_finish. Returns NULL with `error` set. */
void *placement_alloc(placement *self, unsigned home, size_t bytes, GError **error);
void placement_release(placement *self, unsigned home, void *memory, size_t bytes);

/* Fills `report` in either case. Fails with WORKLOAD_ERROR_SYSTEM if a thread or a page was not
 * where it was asked to be. */
bool placement_finish(placement *self, placement_report *report, GError **error);
void placement_report_clear(placement_report *report);

/* Lifts the confinement and the quota. No thread that entered may be ending meanwhile. */
void placement_free(placement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(placement, placement_free)

/* Removes the empty cgroups of trials that were killed under a quota. For their parent. */
void placement_tidy(void);

#endif
