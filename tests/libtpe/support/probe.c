#include "tests/libtpe/support/probe.h"

#include <string.h>

enum { MOST_PROBES = 2048 };

static probe probes[MOST_PROBES];
static int probe_count;

probe *quick(void) {
    assert_true(probe_count < MOST_PROBES);
    return &probes[probe_count++];
}

probe *held(void) {
    probe *self = quick();
    self->held = true;
    return self;
}

probe *stubborn(void) {
    probe *self = held();
    self->ignores_interrupts = true;
    return self;
}

probe *failing(probe *self, int failure) {
    self->failure = failure;
    return self;
}

probe *doing(int (*action)(probe *self)) {
    probe *self = quick();
    self->action = action;
    return self;
}

probe *doing_to(int (*action)(probe *self), probe *other) {
    probe *self = doing(action);
    self->other = other;
    return self;
}

int probe_run(void *arg) {
    probe *self = arg;
    tpe_thread *thread = tpe_current_thread();
    self->thread = pthread_self();
    self->handle = thread;
    self->started_ns = now_ns();
    self->started_interrupted = tpe_is_interrupted(thread);
    self->runs++;
    if (self->action)
        self->answer = self->action(self);
    /* No time limit: a probe that let go by itself would hide a hang. The fixture releases it. */
    for (int64_t began = now_ns();
         self->held && (self->ignores_interrupts || !tpe_is_interrupted(thread));)
        still_patient(began);
    self->ended_interrupted = tpe_is_interrupted(thread);
    self->ends++;
    return self->failure;
}

static int probe_call(void *self, void **value) {
    int failure = probe_run(self);
    if (!failure)
        *value = self;
    return failure;
}

static void count_disposal(void *self) {
    ((probe *)self)->disposals++;
}

static void count_dropped_value(void *self) {
    ((probe *)self)->dropped_values++;
}

static void count_done(tpe_future *future, void *context) {
    probe *self = context;
    self->settled_by = pthread_self();
    if (tpe_future_get_state(future) != TPE_FUTURE_PENDING)
        self->dones++;
}

tpe_task task_of(probe *self) {
    return (tpe_task){
        .run = probe_run, .arg = self, .dispose = count_disposal, .priority = self->priority};
}

tpe_callable callable_of(probe *self) {
    return (tpe_callable){
        .call = probe_call,
        .arg = self,
        .dispose = count_disposal,
        .drop_value = count_dropped_value,
        .on_done = count_done,
        .done_context = self,
        .priority = self->priority,
    };
}

probe *started(probe *self) {
    assert_eventually(self->runs > 0);
    return self;
}

probe *ended(probe *self) {
    assert_eventually(self->ends > 0);
    return self;
}

probe *finish(probe *self) {
    self->held = false;
    return ended(self);
}

bool started_in_order(const probe *first, const probe *second) {
    return first->runs && second->runs && first->started_ns <= second->started_ns;
}

bool ran_here(const probe *self) {
    return self->runs && pthread_equal(self->thread, pthread_self());
}

static int record_before(tpe_pool *pool, const tpe_task *task, void *context) {
    (void)pool, (void)context;
    probe *self = tpe_task_arg(task);
    if (self->runs != self->befores)
        self->hooks_out_of_place = true;
    self->befores++;
    return self->before_failure;
}

static int record_after(tpe_pool *pool, const tpe_task *task, int failure, void *context) {
    (void)pool, (void)context;
    probe *self = tpe_task_arg(task);
    if (self->ends != self->befores || !ran_here(self))
        self->hooks_out_of_place = true;
    self->after_saw = failure;
    self->afters++;
    return self->after_failure;
}

/* A failure with no task is recorded in the probe that is the pool's context. */
static void record_failure(tpe_pool *pool, const tpe_task *task, int failure, void *context) {
    (void)pool;
    probe *self = task ? tpe_task_arg(task) : context;
    self->reported = failure;
    self->reports++;
}

const tpe_hooks recording_hooks = {
    .before = record_before, .after = record_after, .on_failure = record_failure};

void probes_release_all(void) {
    for (int i = 0; i < probe_count; i++)
        probes[i].held = false;
}

int probes_audit(void) {
    int wrong = 0;
    for (int i = 0; i < probe_count; i++)
        tpe_future_release(probes[i].future);
    for (int i = 0; i < probe_count; i++) {
        const probe *each = &probes[i];
        if (each->taken != (each->periodic ? 0 : each->runs) + each->disposals) {
            print_error("probe %d: taken %d, run %d, disposed of %d times\n", i, each->taken,
                        each->runs, each->disposals);
            wrong++;
        }
    }
    memset(probes, 0, (size_t)probe_count * sizeof *probes);
    probe_count = 0;
    return wrong;
}
