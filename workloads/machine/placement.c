#include "workloads/machine/placement.h"

#include "workloads/machine/cgroup.h"
#include "workloads/machine/noise.h"
#include "workloads/machine/plan.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_SAMPLES = 256 };
/* Without STRICT, hwloc only states a preference for the nodes. */
enum { MEMBIND_FLAGS = HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT };

/* What a thread keeps under the placement's key. There are two for each place. */
typedef struct {
    placement *owner;
    place *place;
    bool worker;
} seat;

struct placement {
    const machine *host;
    placement_spec spec;
    plan *plan;
    seat *seats;
    pthread_key_t seat_key;
    char *cgroup; /* made for the quota, or NULL */
    cgroup_quota quota_at_start;
    cpu_times times_at_start;

    pthread_mutex_t lock; /* guards the places' counts of workers, and all below */
    bitmap *worker_cpus;
    bitmap *producer_cpus;
    bitmap *memory_nodes;
    bitmap *page_nodes;
    unsigned threads_bound;
    uint64_t pages_checked;
    GError *denial; /* the first */
};

static plan *plan_here(const machine *host, const placement_spec *spec, GError **error) {
    if (host->synthetic && (spec->pin || spec->membind || spec->cpus > 0 || spec->sharded))
        workload_fail(error, WORKLOAD_ERROR_UNAVAILABLE,
                      "the topology is synthetic and nothing can be bound to it, so pin, membind, "
                      "cpus and shard give no timings");
    else if (spec->cpus > host->usable_cpus)
        refuse_setting(error, "cpus", "`simulate` predicts larger machines",
                       "is %g, but only %g can be used here", spec->cpus, host->usable_cpus);
    else if (spec->cpus > 0 && spec->cpus < CGROUP_LEAST_CPUS)
        workload_fail(error, WORKLOAD_ERROR_UNAVAILABLE,
                      "cpus is %g, but the kernel's least quota is %g", spec->cpus,
                      CGROUP_LEAST_CPUS);
    else
        return plan_new(host, spec, error);
    return NULL;
}

static bool needs_quota(const machine *host, const placement_spec *spec) {
    return placement_is_quota(spec) && spec->cpus < host->usable_cpus;
}

bool placement_check(const machine *host, const placement_spec *spec, GError **error) {
    g_autoptr(plan) trial = plan_here(host, spec, error);
    if (!trial || !needs_quota(host, spec))
        return trial != NULL;
    /* Permissions, delegation and read-only mounts all have a say; trying is the one sure test. */
    g_autofree char *cgroup = cgroup_create(host->root, spec->cpus, error);
    if (cgroup)
        cgroup_remove(cgroup);
    return cgroup != NULL;
}

static bool refused(GError **error, const char *what, const bitmap *asked) {
    const char *cause = g_strerror(errno);
    g_autofree char *list = bitmap_text(asked);
    return workload_fail(error, WORKLOAD_ERROR_SYSTEM, "cannot bind %s %s: %s", what, list, cause);
}

static bool misplaced(GError **error, const char *what, const bitmap *asked, const bitmap *got) {
    g_autofree char *asked_list = bitmap_text(asked);
    g_autofree char *got_list = bitmap_text(got);
    return workload_fail(error, WORKLOAD_ERROR_SYSTEM, "asked to bind %s %s, but got %s", what,
                         asked_list, *got_list ? got_list : "no binding");
}

/* The kernel silently narrows a binding to the cpuset, so success alone proves nothing. */
static bool bind_cpus(const placement *self, const bitmap *asked, int scope, bitmap *got,
                      GError **error) {
    const char *what = scope == HWLOC_CPUBIND_THREAD ? "a thread to CPUs" : "the trial to CPUs";
    if (hwloc_set_cpubind(self->host->topology, asked, scope) != 0 ||
        hwloc_get_cpubind(self->host->topology, got, scope) != 0)
        return refused(error, what, asked);
    return hwloc_bitmap_isequal(asked, got) || misplaced(error, what, asked, got);
}

static hwloc_membind_policy_t memory_policy(const placement *self) {
    return self->spec.membind == MEMBIND_INTERLEAVE ? HWLOC_MEMBIND_INTERLEAVE : HWLOC_MEMBIND_BIND;
}

static bool bind_thread_memory(const placement *self, unsigned home, bitmap *got, GError **error) {
    const char *what = "a thread's memory to nodes";
    const int flags = MEMBIND_FLAGS | HWLOC_MEMBIND_THREAD;
    const bitmap *asked = self->plan->homes->pdata[home];
    hwloc_membind_policy_t policy = memory_policy(self);
    if (hwloc_set_membind(self->host->topology, asked, policy, flags) != 0 ||
        hwloc_get_membind(self->host->topology, got, &policy, flags) != 0)
        return refused(error, what, asked);
    if (policy != memory_policy(self))
        hwloc_bitmap_zero(got);
    return hwloc_bitmap_isequal(asked, got) || misplaced(error, what, asked, got);
}

/* Takes `denial` over; call it with the lock held. */
static void keep_first(placement *self, GError *denial) {
    if (self->denial)
        g_clear_error(&denial);
    else
        self->denial = denial;
}

static void take_seat(placement *self, const place *where, bool worker) {
    pthread_setspecific(self->seat_key, &self->seats[2 * (where - self->plan->places) + worker]);
    g_autoptr(bitmap) cpus = hwloc_bitmap_alloc();
    g_autoptr(bitmap) nodes = hwloc_bitmap_alloc();
    GError *denial = NULL;
    bool bound =
        (!self->plan->pins || bind_cpus(self, where->cpus, HWLOC_CPUBIND_THREAD, cpus, &denial)) &&
        (!self->spec.membind || bind_thread_memory(self, where->home, nodes, &denial));
    if (bound && self->spec.membind && self->spec.memory_bound)
        self->spec.memory_bound(where->home);
    /* So that top and /proc can show who sits where. */
    pthread_setname_np(pthread_self(), worker ? "worker" : "producer");

    pthread_mutex_lock(&self->lock);
    bitmap *role_cpus = worker ? self->worker_cpus : self->producer_cpus;
    hwloc_bitmap_or(role_cpus, role_cpus, cpus);
    hwloc_bitmap_or(self->memory_nodes, self->memory_nodes, nodes);
    self->threads_bound += bound;
    keep_first(self, denial);
    pthread_mutex_unlock(&self->lock);
}

static void give_up_seat(void *taken) {
    const seat *left = taken;
    pthread_mutex_lock(&left->owner->lock);
    left->place->workers -= left->worker;
    pthread_mutex_unlock(&left->owner->lock);
}

static bool must_enter(const placement *self) {
    return self && (self->spec.pin || self->spec.membind) && !pthread_getspecific(self->seat_key);
}

void placement_enter_worker(placement *self) {
    if (!must_enter(self))
        return;
    pthread_mutex_lock(&self->lock);
    place *where = plan_next_worker_place(self->plan);
    where->workers++;
    pthread_mutex_unlock(&self->lock);
    take_seat(self, where, true);
}

void placement_enter_producer(placement *self, unsigned index) {
    if (must_enter(self))
        take_seat(self, plan_producer_place(self->plan, index), false);
}

static placement *placement_new(const machine *host, const placement_spec *spec, plan *places) {
    placement *self = g_new(placement, 1);
    *self = (placement){
        .host = host,
        .spec = *spec,
        .plan = places,
        .seats = g_new(seat, 2 * places->place_count),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .worker_cpus = hwloc_bitmap_alloc(),
        .producer_cpus = hwloc_bitmap_alloc(),
        .memory_nodes = hwloc_bitmap_alloc(),
        .page_nodes = hwloc_bitmap_alloc(),
    };
    for (unsigned i = 0; i < 2 * places->place_count; i++)
        self->seats[i] = (seat){.owner = self, .place = &places->places[i / 2], .worker = i % 2};
    if (pthread_key_create(&self->seat_key, give_up_seat) != 0)
        g_error("out of thread-specific keys");
    return self;
}

static bool confine(placement *self, GError **error) {
    if (needs_quota(self->host, &self->spec)) {
        self->cgroup = cgroup_create(self->host->root, self->spec.cpus, error);
        return self->cgroup && cgroup_join(self->cgroup, error);
    }
    g_autoptr(bitmap) got = hwloc_bitmap_alloc();
    return self->spec.cpus == 0 ||
           bind_cpus(self, self->plan->cpus, HWLOC_CPUBIND_PROCESS, got, error);
}

placement *placement_begin(const machine *host, const placement_spec *spec, GError **error) {
    plan *places = plan_here(host, spec, error);
    if (!places)
        return NULL;
    g_autoptr(placement) self = placement_new(host, spec, places);
    if (!confine(self, error))
        return NULL;
    self->quota_at_start = cgroup_read_quota(host->root);
    self->times_at_start = noise_cpu_times(host, places->cpus);
    return g_steal_pointer(&self);
}

unsigned placement_homes(const placement *self) {
    return self ? MAX(self->plan->homes->len, 1) : 1;
}

unsigned placement_home(const placement *self) {
    const seat *taken = self ? pthread_getspecific(self->seat_key) : NULL;
    return taken ? taken->place->home : 0;
}

void *placement_alloc(placement *self, unsigned home, size_t bytes, GError **error) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        workload_fail(error, WORKLOAD_ERROR_SYSTEM, "cannot get %zu bytes of memory: %s", bytes,
                      g_strerror(errno));
        return NULL;
    }
    if (!self || !self->spec.membind)
        return memory;
    const bitmap *asked = self->plan->homes->pdata[home];
    if (hwloc_set_area_membind(self->host->topology, memory, bytes, asked, memory_policy(self),
                               MEMBIND_FLAGS) == 0)
        return memory;
    refused(error, "the working set to nodes", asked);
    munmap(memory, bytes);
    return NULL;
}

/* Adds the nodes of some of the pages to `nodes`, and returns how many of them had one. Steps of
 * the golden ratio cover the range evenly, and fall into step with no interleaving. */
static unsigned sample_pages(const placement *self, const char *memory, size_t bytes,
                             bitmap *nodes) {
    const double golden = 0.6180339887498949;
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t pages = (bytes + page_size - 1) / page_size;
    g_autoptr(bitmap) node = hwloc_bitmap_alloc();
    unsigned located = 0;
    for (size_t i = 0; i < MIN(pages, PAGE_SAMPLES); i++) {
        size_t page = pages <= PAGE_SAMPLES ? i : (size_t)(fmod(i * golden, 1) * pages);
        if (hwloc_get_area_memlocation(self->host->topology, memory + page * page_size, 1, node,
                                       HWLOC_MEMBIND_BYNODESET) != 0)
            break;
        hwloc_bitmap_or(nodes, nodes, node);
        located += !hwloc_bitmap_iszero(node);
    }
    return located;
}

static void check_pages(placement *self, unsigned home, const void *memory, size_t bytes) {
    g_autoptr(bitmap) nodes = hwloc_bitmap_alloc();
    unsigned located = sample_pages(self, memory, bytes, nodes);
    GError *denial = NULL;
    if (self->spec.membind && !hwloc_bitmap_isincluded(nodes, self->plan->homes->pdata[home]))
        misplaced(&denial, "the working set to nodes", self->plan->homes->pdata[home], nodes);

    pthread_mutex_lock(&self->lock);
    hwloc_bitmap_or(self->page_nodes, self->page_nodes, nodes);
    self->pages_checked += located;
    keep_first(self, denial);
    pthread_mutex_unlock(&self->lock);
}

void placement_release(placement *self, unsigned home, void *memory, size_t bytes) {
    if (!memory)
        return;
    if (self && !self->host->synthetic)
        check_pages(self, home, memory, bytes);
    munmap(memory, bytes);
}

static uint64_t growth(uint64_t before, uint64_t after) {
    return after > before ? after - before : 0;
}

bool placement_finish(placement *self, placement_report *report, GError **error) {
    cgroup_quota quota = cgroup_read_quota(self->host->root);
    cpu_times times = noise_cpu_times(self->host, self->plan->cpus);
    pthread_mutex_lock(&self->lock);
    *report = (placement_report){
        .cpus = self->host->synthetic ? g_strdup("") : bitmap_text(self->plan->cpus),
        .quota_cpus = quota.cpus,
        .worker_cpus = bitmap_text(self->worker_cpus),
        .producer_cpus = bitmap_text(self->producer_cpus),
        .memory_nodes = bitmap_text(self->memory_nodes),
        .threads_bound = self->threads_bound,
        .page_nodes = bitmap_text(self->page_nodes),
        .pages_checked = self->pages_checked,
        .throttled_periods =
            growth(self->quota_at_start.throttled_periods, quota.throttled_periods),
        .throttled_ns = growth(self->quota_at_start.throttled_ns, quota.throttled_ns),
        .steal_ns = growth(self->times_at_start.steal_ns, times.steal_ns),
    };
    bool held = !self->denial;
    if (!held)
        g_propagate_error(error, g_error_copy(self->denial));
    pthread_mutex_unlock(&self->lock);
    return held;
}

void placement_report_clear(placement_report *report) {
    g_free(report->cpus);
    g_free(report->worker_cpus);
    g_free(report->producer_cpus);
    g_free(report->memory_nodes);
    g_free(report->page_nodes);
    *report = (placement_report){0};
}

void placement_free(placement *self) {
    if (!self)
        return;
    hwloc_topology_t topology = self->host->topology;
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(topology);
    pthread_key_delete(self->seat_key);
    if (self->plan->pins || self->spec.cpus > 0)
        hwloc_set_cpubind(topology, all, HWLOC_CPUBIND_PROCESS);
    if (self->spec.membind)
        hwloc_set_membind(topology, all, HWLOC_MEMBIND_DEFAULT, HWLOC_MEMBIND_THREAD);
    if (self->cgroup) {
        cgroup_leave(self->cgroup);
        cgroup_remove(self->cgroup);
    }
    hwloc_bitmap_free(self->worker_cpus);
    hwloc_bitmap_free(self->producer_cpus);
    hwloc_bitmap_free(self->memory_nodes);
    hwloc_bitmap_free(self->page_nodes);
    g_clear_error(&self->denial);
    pthread_mutex_destroy(&self->lock);
    plan_free(self->plan);
    g_free(self->cgroup);
    g_free(self->seats);
    g_free(self);
}

void placement_tidy(void) {
    cgroup_remove_orphans("/");
}
