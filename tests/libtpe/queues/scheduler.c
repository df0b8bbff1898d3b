#include "tests/libtpe/queues/scheduler.h"

#include <stdalign.h>
#include <string.h>
#include <ucontext.h>

/* Time is counted in steps. */
enum { SHORT_STOP = 40, ASIDE = 150, LONG_PAUSE = 1000, MOST_STEPS = 50000, NS_PER_STEP = 100 };
enum { STACK_BYTES = 64 * 1024, MOST_LATE_STORES = 8 };

typedef struct late_store {
    void *object;
    uint64_t value;
    size_t size;
} late_store;

typedef struct thread {
    int steps, stopped_until;
    bool finished;
    late_store late[MOST_LATE_STORES];
    int late_count;
} thread;

static struct simulation {
    plan plan;
    void (*body)(int, void *);
    void *context;
    thread threads[THREADS], *running;
    int time, steps;
    bool paused;
} now;

static ucontext_t dispatcher, contexts[THREADS];

/* SplitMix64. */
int random_below(uint64_t *state, int bound) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int)((bits ^ bits >> 31) % (uint64_t)bound);
}

/* The thread whose stop ends first, or NULL if all have finished. */
static thread *next_due(void) {
    thread *first = NULL;
    for (thread *each = now.threads; each < now.threads + THREADS; each++)
        if (!each->finished && (!first || each->stopped_until < first->stopped_until))
            first = each;
    if (first && first->stopped_until > now.time)
        now.time = first->stopped_until;
    return first;
}

static void stop_for(int steps) {
    thread *self = now.running;
    self->stopped_until = now.time + steps;
    if (next_due() != self || now.steps >= MOST_STEPS)
        swapcontext(&contexts[self - now.threads], &dispatcher);
}

void step(void) {
    thread *self = now.running;
    if (!self)
        return;
    now.time++;
    now.steps++;
    if (self->steps++ == now.plan.pause_at && self == &now.threads[now.plan.victim]) {
        now.paused = true;
        stop_for(LONG_PAUSE);
    } else if (random_below(&now.plan.seed, now.plan.jitter) == 0) {
        stop_for(random_below(&now.plan.seed, SHORT_STOP));
    }
}

void step_aside(void) {
    if (now.running) {
        now.steps++;
        stop_for(1 + random_below(&now.plan.seed, ASIDE));
    }
}

bool is_planted(fault which) {
    return now.running && now.plan.fault == which;
}

void stepped_store(void *object, const void *value, size_t size, bool relaxed) {
    thread *self = now.running;
    step();
    if (relaxed && is_planted(FAULT_LATE_STORES) && self->late_count < MOST_LATE_STORES) {
        late_store *late = &self->late[self->late_count++];
        *late = (late_store){.object = object, .size = size};
        memcpy(&late->value, value, size);
        return;
    }
    memcpy(object, value, size);
    step();
    for (int i = 0; self && i < self->late_count; i++)
        memcpy(self->late[i].object, &self->late[i].value, self->late[i].size);
    if (self)
        self->late_count = 0;
}

int stepped_trylock(pthread_mutex_t *mutex) {
    step();
    int busy = now.running && !is_planted(FAULT_NO_LOCKS) ? pthread_mutex_trylock(mutex) : 0;
    if (!busy)
        step();
    return busy;
}

void stepped_lock(pthread_mutex_t *mutex) {
    while (stepped_trylock(mutex) != 0)
        step_aside();
}

void stepped_unlock(pthread_mutex_t *mutex) {
    step();
    if (now.running && !is_planted(FAULT_NO_LOCKS) && !is_planted(FAULT_NO_UNLOCKS))
        pthread_mutex_unlock(mutex);
    step();
}

bool stepped_barrier(void) {
    step();
    return true;
}

int64_t stepped_now(void) {
    return (int64_t)++now.time * NS_PER_STEP;
}

int stepped_cpu(void) {
    return now.running ? (int)(now.running - now.threads) : 0;
}

static void thread_main(void) {
    now.body(stepped_cpu(), now.context);
    now.running->finished = true;
}

static void prepare_thread(int number) {
    static alignas(64) char stacks[THREADS][STACK_BYTES];
    ucontext_t *context = &contexts[number];
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stacks[number], .ss_size = STACK_BYTES};
    context->uc_link = &dispatcher;
    makecontext(context, thread_main, 0);
    if (number != now.plan.victim)
        now.threads[number].stopped_until = 1 + random_below(&now.plan.seed, SHORT_STOP);
}

run_result run_threads(const plan *schedule, void (*body)(int thread, void *context),
                       void *context) {
    now = (struct simulation){.plan = *schedule, .body = body, .context = context};
    for (int number = 0; number < THREADS; number++)
        prepare_thread(number);
    for (now.running = next_due(); now.running && now.steps < MOST_STEPS; now.running = next_due())
        swapcontext(&dispatcher, &contexts[now.running - now.threads]);
    run_result result = {.finished = !now.running, .paused = now.paused};
    now = (struct simulation){0};
    return result;
}
