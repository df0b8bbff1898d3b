#include "bench/model/sizer.h"

#include "bench/model/task.h"
#include "executor/seams.h"
#include "workloads/mix.h"

/* Sampling stops once nothing has changed for this long, so that a stuck run comes to its end. */
static const double longest_watch_ns = 2e9;

unsigned sizer_begin(model_sizer *self, struct pool_state *pool, model_scheduler *scheduler,
                     unsigned core) {
    *self = (model_sizer){.pool = pool,
                          .scheduler = scheduler,
                          .controller = g_malloc0(tpe_growth_auto.controller_size),
                          .cpus = scheduler->cpus.count};
    const tpe_sample none = {.core = (int)core, .max = TPE_MAX_WORKERS, .cpus = (int)self->cpus};
    return tpe_growth_auto.next_limit(self->controller, &none);
}

static void await_sample(model_sizer *self) {
    self->sampled_ns = scheduler_now(self->scheduler);
    event_queue_add(&self->scheduler->timers, &self->sample, EVENT_SAMPLE,
                    self->sampled_ns + TPE_SAMPLE_INTERVAL_NS);
}

void sizer_rouse(model_sizer *self) {
    if (self->awake)
        return;
    self->awake = true;
    self->last_change_ns = scheduler_now(self->scheduler);
    await_sample(self);
}

static bool is_worker(const model_sizer *self, const model_event *event) {
    return event && ((const model_thread *)event)->pool == self->pool;
}

/* In a pause, threads wait for the CPUs here but would be asleep in a real run. */
static int count_runnable(const model_sizer *self) {
    const model_cpus *cpus = &self->scheduler->cpus;
    int count = is_worker(self, cpus->runnable.ahead);
    for (size_t i = 1; i <= cpus->runnable.in_heap; i++)
        count += is_worker(self, cpus->runnable.heap[i].event);
    return cpus->count > 0 ? count : 0;
}

void sizer_inspect(tpe_sample *sample, worker_census all, uint64_t *draws) {
    for (; sample->inspected < MIN(sample->busy, TPE_MOST_INSPECTED); sample->inspected++) {
        int left = sample->busy - sample->inspected;
        int pick = (int)(mix_nth(0, (*draws)++) % (unsigned)left);
        sample->runnable += pick < all.runnable - sample->runnable;
        sample->parked += pick >= left - (all.parked - sample->parked);
        sample->contending += pick >= left - (all.at_lock - sample->contending);
    }
    if (sample->contending == 1)
        sample->contending = 0;
}

static void look_at_workers(model_sizer *self, tpe_sample *sample) {
    const GPtrArray *threads = self->scheduler->threads;
    worker_census all = {.runnable = count_runnable(self)};
    for (unsigned i = 0; i < threads->len; i++) {
        model_thread *thread = threads->pdata[i];
        if (thread->pool != self->pool)
            continue;
        tpe_sample_worker(sample, &thread->sighting, thread->completed, thread->has_task);
        sample->parents += thread->has_task && thread->last_parent == thread->completed + 1;
        all.parked += thread->awaits_held || thread->call.awaited;
        all.at_lock += thread->awaits_held && thread->held->is_lock;
    }
    const model_cpus *cpus = &self->scheduler->cpus;
    if (all.runnable > 0)
        sample->cpu_ns = sample->interval_ns * all.runnable *
                         fmin((double)cpus->count / (double)cpus->runnable.count, 1);
    sizer_inspect(sample, all, &self->inspections);
}

unsigned sizer_sample(model_sizer *self, const model_pool *config, size_t queued, unsigned waking) {
    const model_cpus *cpus = &self->scheduler->cpus;
    double interval_ns = tpe_sample_interval(cpus->now_ns - self->sampled_ns);
    tpe_sample sample = {.interval_ns = interval_ns,
                         .core = (int)config->core,
                         .max = (int)MIN(config->max, TPE_MAX_WORKERS),
                         .cpus = (int)self->cpus,
                         .quota_cpus = cpus->allowance_ns > 0 ? cpus->quota_cpus : self->cpus,
                         .unserved = self->refused + (double)queued - self->queued,
                         .held_back = queued > waking || self->refused > 0};
    look_at_workers(self, &sample);
    int limit = tpe_growth_auto.next_limit(self->controller, &sample);

    self->refused = 0;
    self->queued = (double)queued;
    if (sample.completed > 0 || (sample.held_back && limit < sample.max))
        self->last_change_ns = cpus->now_ns;
    self->awake = cpus->now_ns - self->last_change_ns <= (sample.busy ? longest_watch_ns : 0);
    if (self->awake)
        await_sample(self);
    return limit;
}
