/* Plays a sequence of loads on libtpe and real threads. */
#include "results/histogram.h"
#include "tests/auto/loads.h"
#include "workloads/clock.h"
#include "workloads/machine/placement.h"
#include "workloads/tasks/cpu_work.h"
#include "workloads/tasks/downstream.h"

#include <math.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <tpe.h>
#include <unistd.h>

typedef struct {
    double step_ns[STEPS];
    downstream *resource;
    waiting waits;
    double due_ns, began_ns, ended_ns; /* the last two stay 0 if it is refused */
} task;

static int64_t origin_ns;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static double now_ns(void) {
    return (double)(clock_now_ns() - origin_ns);
}

/* By the thread's own clock. A calibrated count of steps costs up to a tenth more in one run than
 * in the next, which is more than the goal allows between two pools. */
static void compute(double ns) {
    enum { STEPS_BETWEEN_READINGS = 1000 };
    if (ns <= 0)
        return;
    int64_t end_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + (int64_t)ns;
    while (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        cpu_work(STEPS_BETWEEN_READINGS);
}

static void write_to(void *file) {
    eventfd_write(*(int *)file, 1);
}

/* Waits for its turn in a read, as on a socket. */
static void acquire_remotely(downstream *resource) {
    int file = eventfd(0, 0);
    downstream_waiter self;
    if (!downstream_take_or_queue(resource, &self, (task_waker){write_to, &file}))
        eventfd_read(file, &(eventfd_t){0});
    close(file);
}

static void block(double ns, bool parks) {
    if (!parks) {
        clock_sleep_for((int64_t)ns);
        return;
    }
    int64_t end_ns = clock_now_ns() + (int64_t)ns;
    sem_t never;
    sem_init(&never, 0, 0);
    prctl(PR_SET_TIMERSLACK, 1);
    sem_clockwait(&never, CLOCK_MONOTONIC,
                  &(struct timespec){end_ns / 1000000000, end_ns % 1000000000});
    sem_destroy(&never);
}

static int run(void *arg) {
    task *self = arg;
    self->began_ns = now_ns();
    compute(self->step_ns[COMPUTE]);
    if (self->step_ns[LOCK] > 0) {
        pthread_mutex_lock(&lock);
        compute(self->step_ns[LOCK]);
        pthread_mutex_unlock(&lock);
    }
    if (self->step_ns[HOLD] > 0) {
        (self->waits == REMOTE ? acquire_remotely : downstream_acquire)(self->resource);
        block(self->step_ns[HOLD], step_parks(HOLD, self->waits));
        downstream_release(self->resource);
    }
    if (self->step_ns[BLOCK] > 0)
        block(self->step_ns[BLOCK], step_parks(BLOCK, self->waits));
    self->ended_ns = now_ns();
    return 0;
}

/* A load has the same tasks wherever it comes in a sequence. */
static void draw_tasks(const sequence *plan, int index, downstream *resource, GArray *tasks) {
    const load *each = &plan->loads[index];
    g_autoptr(GRand) random = g_rand_new_with_seed(plan->seed + (uint32_t)each->per_s);
    downstream_init(resource, each->slots);
    for (double at_ns = 0; (at_ns += load_draw_gap_ns(each, random)) < plan->each_ns;) {
        task next = {
            .resource = resource, .waits = plan->waits, .due_ns = index * plan->each_ns + at_ns};
        load_draw_task(each, random, next.step_ns);
        g_array_append_val(tasks, next);
    }
}

static void add_up(const GArray *tasks, double from_ns, double to_ns, outcome *result) {
    g_autofree histogram *latency = g_new0(histogram, 1);
    const task *first = (const task *)tasks->data, *end = first + tasks->len;
    for (const task *each = first; each < end; each++) {
        bool due = each->due_ns >= from_ns && each->due_ns < to_ns;
        bool ended = each->ended_ns >= from_ns && each->ended_ns < to_ns;
        result->offered_per_s += due * 1e9 / (to_ns - from_ns);
        result->completed_per_s += ended * 1e9 / (to_ns - from_ns);
        if (due && ended)
            histogram_record(latency, (uint64_t)(each->ended_ns - each->due_ns));
    }
    result->p99_ns = latency->count ? histogram_percentile(latency, 99) : INFINITY;
    for (int slice = 0; from_ns + slice * SLICE_NS < to_ns; slice++) {
        double start_ns = from_ns + slice * SLICE_NS, busy_ns = 0;
        for (const task *each = first; each < end; each++)
            busy_ns +=
                fmax(fmin(each->ended_ns, start_ns + SLICE_NS) - fmax(each->began_ns, start_ns), 0);
        outcome_add_slice(result, busy_ns / SLICE_NS, to_ns - from_ns);
    }
}

/* One pool that sizes itself meets every load. A fixed size gets a fresh pool for each, so that it
 * is not held to a backlog that was meant for another size. */
static tpe_pool *pool_for(const sequence *plan, int index, tpe_pool **pools) {
    int size = plan->sizes[index];
    if (index > 0 && size == SIZES_ITSELF)
        return pools[0];
    if (index > 0)
        tpe_shutdown_now(pools[index - 1], NULL);
    const tpe_config config = {.core = size == SIZES_ITSELF ? CORE : size,
                               .max = size == SIZES_ITSELF ? MAX : size,
                               .keep_alive_ns = TPE_SECONDS(60),
                               .capacity = plan->capacity,
                               .variant = size == SIZES_ITSELF ? &tpe_auto : &tpe_fast};
    if (tpe_create(&pools[index], &config) != 0)
        g_error("cannot create a pool");
    return pools[index];
}

static bool offer_loads(const sequence *plan, tpe_pool **pools, GArray *tasks, GError **error) {
    machine *host = machine_open(error);
    guint next = 0;
    origin_ns = clock_now_ns();
    for (int i = 0; i < plan->count && !*error; i++) {
        placement_spec quota = {.cpus = plan->loads[i].quota_cpus};
        placement *confined = quota.cpus > 0 ? placement_begin(host, &quota, error) : NULL;
        tpe_pool *pool = pool_for(plan, i, pools);
        for (; next < tasks->len && !*error; next++) {
            task *each = &g_array_index(tasks, task, next);
            if (each->due_ns >= (i + 1) * plan->each_ns)
                break;
            clock_sleep_until(origin_ns + (int64_t)each->due_ns);
            int result = tpe_execute(pool, run, each);
            g_assert(result == 0 || result == TPE_EREJECTED);
        }
        if (confined)
            placement_free(confined);
    }
    machine_close(host);
    return !*error;
}

bool play_on_threads(const sequence *plan, outcome *outcomes) {
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(task));
    g_autofree downstream *resources = g_new(downstream, plan->count);
    for (int i = 0; i < plan->count; i++)
        draw_tasks(plan, i, &resources[i], tasks);

    tpe_pool **pools = g_new0(tpe_pool *, plan->count);
    g_autoptr(GError) error = NULL;
    if (!offer_loads(plan, pools, tasks, &error))
        g_printerr("%s\n", error->message);
    for (int i = 0; i < plan->count && pools[i]; i++) {
        tpe_shutdown_now(pools[i], NULL);
        tpe_destroy(pools[i]);
    }
    g_free(pools);
    for (int i = 0; i < plan->count; i++) {
        add_up(tasks, i * plan->each_ns + SETTLING_NS, (i + 1) * plan->each_ns, &outcomes[i]);
        downstream_destroy(&resources[i]);
    }
    return !error;
}
