/* A small simulator for sequences of loads, which poolbench's own does not play. */
#include "bench/model/sizer.h"
#include "executor/seams.h"
#include "results/histogram.h"
#include "tests/auto/loads.h"
#include "variants/auto/controller.h"

typedef struct {
    double due_ns, step_ns[STEPS];
    int load;
} task;

typedef struct {
    model_event event; /* first, so that it leads to its worker */
    task task;
    int step;
    bool busy, runnable, parked, at_lock;
    uint64_t completed;
    tpe_sighting sighting;
} worker;

typedef struct {
    unsigned free;
    GQueue waiters;
} resource;

typedef struct {
    const sequence *plan;
    outcome *outcomes;
    int load;
    histogram latency;
    GRand *random, *jitter;
    model_cpus cpus;
    event_queue timers;
    resource (*resources)[STEPS]; /* for each load */

    worker workers[MAX];
    int started, busy, limit;
    GQueue idle;
    task *queue;
    int first, queued;
    int refused, queued_before;

    tpe_controller controller;
    uint64_t inspections;
    double sampled_ns, slice_ns, busy_ns, cpu_ns;
} world;

static void compute_or_sleep(world *self, worker *each) {
    double ns = each->task.step_ns[each->step];
    each->runnable = each->step <= LOCK;
    each->at_lock = each->step == BLOCK && self->plan->waits == BROADCAST;
    each->parked = step_parks(each->step, self->plan->waits);
    /* No real threads keep in step for ever, as those with equal times would here. */
    ns *= g_rand_double_range(self->jitter, 0.9, 1.1);
    if (each->runnable)
        cpus_compute(&self->cpus, &each->event, ns);
    else
        event_queue_add(&self->timers, &each->event, EVENT_STEP_DONE, self->cpus.now_ns + ns);
}

static resource *resource_of(world *self, const worker *each) {
    bool shared = each->step == LOCK || each->step == HOLD;
    return shared ? &self->resources[each->task.load][each->step] : NULL;
}

/* False if the task has no step left. */
static bool begin_next_step(world *self, worker *each) {
    each->runnable = each->parked = each->at_lock = false;
    while (++each->step < STEPS && each->task.step_ns[each->step] == 0)
        continue;
    if (each->step == STEPS)
        return false;
    resource *needed = resource_of(self, each);
    if (needed && needed->free == 0) {
        each->at_lock = each->step == LOCK;
        each->parked = each->at_lock || self->plan->waits != REMOTE;
        g_queue_push_tail(&needed->waiters, each);
        return true;
    }
    if (needed)
        needed->free--;
    compute_or_sleep(self, each);
    return true;
}

static void start_queued(world *self) {
    for (; self->queued > 0 && self->busy < self->limit; self->queued--, self->busy++) {
        worker *each =
            self->idle.length ? g_queue_pop_tail(&self->idle) : &self->workers[self->started++];
        each->task = self->queue[self->first];
        self->first = (self->first + 1) % self->plan->capacity;
        each->busy = true;
        each->step = -1;
        if (!begin_next_step(self, each)) { /* drawn as no time at all */
            each->task.step_ns[each->step = COMPUTE] = 1;
            compute_or_sleep(self, each);
        }
    }
    self->outcomes[self->load].peak = MAX(self->outcomes[self->load].peak, self->busy);
}

static double measured_from_ns(const world *self) {
    return self->load * self->plan->each_ns + SETTLING_NS;
}

static void submit(world *self, double due_ns) {
    task next = {.due_ns = due_ns, .load = self->load};
    load_draw_task(&self->plan->loads[self->load], self->random, next.step_ns);
    if (due_ns >= measured_from_ns(self))
        self->outcomes[self->load].offered_per_s += 1e9 / (self->plan->each_ns - SETTLING_NS);
    if (self->queued == self->plan->capacity) {
        self->refused++;
        return;
    }
    self->queue[(self->first + self->queued++) % self->plan->capacity] = next;
    start_queued(self);
}

static void end_step(world *self, worker *each) {
    resource *held = resource_of(self, each);
    if (held && held->waiters.length)
        compute_or_sleep(self, g_queue_pop_head(&held->waiters));
    else if (held)
        held->free++;
    if (begin_next_step(self, each))
        return;
    outcome *books = &self->outcomes[self->load];
    if (self->cpus.now_ns >= measured_from_ns(self))
        books->completed_per_s += 1e9 / (self->plan->each_ns - SETTLING_NS);
    if (each->task.due_ns >= measured_from_ns(self))
        histogram_record(&self->latency, (uint64_t)(self->cpus.now_ns - each->task.due_ns));
    each->busy = false;
    each->completed++;
    self->busy--;
    g_queue_push_tail(&self->idle, each);
    start_queued(self);
}

static void take_sample(world *self) {
    double quota_cpus = self->plan->loads[self->load].quota_cpus;
    tpe_sample sample = {.interval_ns = tpe_sample_interval(self->cpus.now_ns - self->sampled_ns),
                         .cpu_ns = self->cpu_ns,
                         .core = CORE,
                         .max = MAX,
                         .cpus = CPUS,
                         .quota_cpus = quota_cpus > 0 ? quota_cpus : CPUS,
                         .unserved = self->refused + self->queued - self->queued_before,
                         .held_back = self->queued > 0 || self->refused};
    worker_census all = {0};
    for (worker *each = self->workers; each < self->workers + self->started; each++) {
        tpe_sample_worker(&sample, &each->sighting, each->completed, each->busy);
        all.runnable += each->runnable;
        all.parked += each->parked;
        all.at_lock += each->at_lock;
    }
    sizer_inspect(&sample, all, &self->inspections);
    self->sampled_ns = self->cpus.now_ns;
    self->refused = 0;
    self->queued_before = self->queued;
    self->cpu_ns = 0;
    self->limit = tpe_growth_auto.next_limit(&self->controller, &sample);
    start_queued(self);
}

static bool advance(world *self, double to_ns) {
    double from_ns = self->cpus.now_ns, served_ns = self->cpus.served_ns;
    bool arrived = cpus_advance(&self->cpus, fmax(to_ns, from_ns));
    self->busy_ns += self->busy * (self->cpus.now_ns - from_ns);
    self->cpu_ns += (double)self->cpus.runnable.count * (self->cpus.served_ns - served_ns);
    return arrived;
}

static void play_load(world *self) {
    const sequence *plan = self->plan;
    const load *now = &plan->loads[self->load];
    double began_ns = self->load * plan->each_ns, slice_ns = began_ns + SLICE_NS;
    bool sizes_itself = plan->sizes[self->load] == SIZES_ITSELF;
    self->limit = sizes_itself ? self->limit : plan->sizes[self->load];
    model_cpus fresh = cpus_new(CPUS, now->quota_cpus);
    self->cpus.allowance_ns = self->cpus.left_ns = fresh.allowance_ns;
    self->cpus.period_end_ns = began_ns + fresh.period_end_ns;
    self->resources[self->load][LOCK].free = 1;
    self->resources[self->load][HOLD].free = now->slots;
    g_rand_set_seed(self->random, plan->seed + self->load);
    start_queued(self);
    for (double arrival_ns = began_ns + load_draw_gap_ns(now, self->random);
         slice_ns <= began_ns + plan->each_ns;) {
        while (self->busy + self->queued < (int)now->clients && self->queued < plan->capacity)
            submit(self, self->cpus.now_ns);
        double sample_ns = sizes_itself ? self->sampled_ns + TPE_SAMPLE_INTERVAL_NS : INFINITY;
        double computed_ns = cpus_next_done_ns(&self->cpus);
        double next_ns = fmin(fmin(fmin(arrival_ns, slice_ns), fmin(sample_ns, computed_ns)),
                              self->timers.next_at);
        if (!advance(self, next_ns))
            continue;
        if (next_ns == computed_ns || next_ns == self->timers.next_at) {
            event_queue *due = next_ns == computed_ns ? &self->cpus.runnable : &self->timers;
            g_assert(due->ahead || due->heap);
            end_step(self, (worker *)event_queue_take(due));
        } else if (next_ns == arrival_ns) {
            submit(self, arrival_ns);
            arrival_ns += load_draw_gap_ns(now, self->random);
        } else if (next_ns == sample_ns) {
            take_sample(self);
        } else {
            if (slice_ns > measured_from_ns(self))
                outcome_add_slice(&self->outcomes[self->load],
                                  self->busy_ns / fmax(self->cpus.now_ns - self->slice_ns, 1),
                                  plan->each_ns - SETTLING_NS);
            self->busy_ns = 0;
            self->slice_ns = self->cpus.now_ns;
            slice_ns += SLICE_NS;
        }
    }
    self->outcomes[self->load].p99_ns =
        self->latency.count ? histogram_percentile(&self->latency, 99) : INFINITY;
    memset(&self->latency, 0, sizeof self->latency);
}

void play_simulated(const sequence *plan, outcome *outcomes) {
    g_autofree world *self = g_new0(world, 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    g_autoptr(GRand) jitter = g_rand_new_with_seed(plan->seed);
    self->plan = plan;
    self->outcomes = outcomes;
    self->random = random;
    self->jitter = jitter;
    self->inspections = (uint64_t)plan->seed << 32;
    self->cpus = cpus_new(CPUS, 0);
    self->timers = event_queue_new();
    self->resources = g_malloc0_n(plan->count, sizeof *self->resources);
    self->queue = g_new(task, plan->capacity);
    self->limit = CORE;
    for (; self->load < plan->count; self->load++)
        play_load(self);
    for (int i = 0; i < plan->count * STEPS; i++)
        g_queue_clear(&self->resources[i / STEPS][i % STEPS].waiters);
    g_queue_clear(&self->idle);
    g_free(self->resources);
    g_free(self->queue);
    g_free(self->timers.heap);
    g_free(self->cpus.runnable.heap);
}
