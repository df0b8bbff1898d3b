#include "tests/libtpe/queues/trial.h"

#include "executor/queues/deque.h"
#include "executor/seams.h"

#include <limits.h>
#include <stdlib.h>

enum {
    MOST_CALLS_EACH = 7,
    CEILING = 4, /* small, so that a ring wraps and a queue fills within a script */
    /* Enough for a second row of seats, and for more spare segments than are kept warm. */
    LONGEST_BACKLOG = 20,
    MOST_PAIRS = MOST_ITEMS - LONGEST_BACKLOG - THREADS * MOST_CALLS_EACH,
    RANKS = 3,
};

static tpe_deque_owner stepped_owners[THREADS];

tpe_deque_owner *stepped_owner(void) {
    return &stepped_owners[stepped_cpu()];
}

typedef struct trial {
    const subject *tested;
    tpe_queue_impl impl;
    void *queue;
    history *record;
    uint64_t seeds[THREADS];
    int items_made, pairs_left;
    int last_enlisted[THREADS];
    bool resized;
    bool omits_due_ns; /* the first one takes a lock-free queue off its shortest path */
    tpe_taker takers[MOST_ITEMS];
    tpe_thread taker_threads[MOST_ITEMS];
} trial;

/* Each field of a task is an address that tells its item, so that one made of two is noticed. The
 * functions are never called. */
static char marks[MOST_ITEMS + 1];

static tpe_task task_of(int item, int rank) {
    uintptr_t mark = (uintptr_t)&marks[item];
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (tpe_task){(tpe_run_fn)mark, &marks[item], (tpe_dispose_fn)mark, rank, rank};
}

static int item_of(const tpe_task *task) {
    uintptr_t mark = (uintptr_t)task->arg;
    bool whole = mark && (uintptr_t)task->run == mark && (uintptr_t)task->dispose == mark;
    return whole ? (int)((char *)task->arg - marks) : TORN_ITEM;
}

static bool is_synchronous(const trial *self) {
    return self->tested->kind == TPE_QUEUE_SYNCHRONOUS;
}

static int totals(trial *self, const call *made, int bound) {
    return random_below(&self->seeds[made->thread], bound);
}

/* Two puts with one span. The second is on record only if it was accepted. */
static bool put_two(trial *self, call *made) {
    int second = self->items_made++;
    const tpe_task tasks[] = {task_of(made->item, 0), task_of(second, 0)};
    size_t accepted = self->impl.offer_many(self->queue, tasks, 2);
    if (accepted == 2) {
        call *also = begin_call(self->record, PUT, made->thread);
        also->began = made->began;
        also->item = second;
        also->accepted = true;
        end_call(self->record, also);
    }
    return accepted > 0;
}

/* As the pool does. */
static int offer(trial *self, call *made, const tpe_task *task) {
    tpe_inlet inlet = self->impl.inlet(self->queue);
    bool is_enrolled = (self->tested->traits & BY_WORKER) && stepped_owner()->queue;
    if (inlet.offer && !is_enrolled && totals(self, made, 4) > 0 &&
        inlet.offer(inlet.queue, task) == 0)
        return 0;
    return self->impl.ops.offer(self->queue, task);
}

static void put(trial *self, call *made) {
    made->item = self->items_made++;
    made->number = totals(self, made, RANKS);
    if (is_synchronous(self)) {
        self->takers[made->item].thread = &self->taker_threads[made->item];
        made->accepted = self->impl.enlist(self->queue, &self->takers[made->item]);
        self->last_enlisted[made->thread] = made->item;
    } else if (self->impl.offer_many && self->pairs_left > 0 && totals(self, made, 5) == 0 &&
               self->pairs_left-- && put_two(self, made)) {
        made->accepted = true;
    } else {
        tpe_task task = task_of(made->item, made->number);
        if (self->omits_due_ns)
            task.due_ns = 0;
        /* Any other error then shows as a lost task. */
        made->accepted = offer(self, made, &task) != TPE_EREJECTED;
    }
}

/* The taker that an offer went to. */
static int hand_over(trial *self, call *made) {
    tpe_task task = {.arg = made};
    if (self->impl.ops.offer(self->queue, &task) != 0)
        return NO_ITEM;
    for (int item = 0; item < self->items_made; item++)
        if (self->takers[item].task.arg == made &&
            tpe_signal_is_set(&self->taker_threads[item], TPE_SIGNAL_HANDED))
            return item;
    return TORN_ITEM;
}

static int take(trial *self, call *made) {
    if (is_synchronous(self))
        return hand_over(self, made);
    tpe_task task;
    bool found =
        (made->verb == TAKE ? self->impl.ops.poll : self->impl.poll_ready)(self->queue, &task);
    return found ? item_of(&task) : NO_ITEM;
}

typedef struct sifting {
    trial *trial;
    call *made;
} sifting;

static int sieve(const tpe_task *task, void *context) {
    sifting *self = context;
    call *made = self->made;
    step();
    int item = item_of(task);
    bool taken = totals(self->trial, made, 2) == 0;
    made->shown[made->shown_count++] = (int8_t)item;
    made->sifted_out |= (uint64_t)taken << item;
    made->stopped = totals(self->trial, made, 5) == 0 || made->shown_count == MOST_ITEMS;
    return (taken ? TPE_SIFT_TAKE : 0) | (made->stopped ? TPE_SIFT_STOP : 0);
}

static const call *make_call(trial *self, int thread, verb what) {
    call *made = begin_call(self->record, what, thread);
    switch (what) {
    case PUT:
        put(self, made);
        break;
    case TAKE:
    case TAKE_IF_READY:
        made->item = take(self, made);
        break;
    case SIZE:
        made->number = (int)self->impl.ops.size(self->queue);
        break;
    case SIFT:
        made->in_order = totals(self, made, 2) == 0;
        self->impl.ops.sift(self->queue, made->in_order, sieve, &(sifting){self, made});
        break;
    case RESIZE:
        self->resized = true;
        made->number = 1 + totals(self, made, CEILING) + self->tested->more_room;
        self->impl.ops.set_capacity(self->queue, made->number);
        break;
    case TRIM:
        self->impl.trim(self->queue, true);
        break;
    case CLOSE:
        self->impl.ops.close(self->queue);
        break;
    case WITHDRAW:
        made->item = self->last_enlisted[thread];
        self->last_enlisted[thread] = NO_ITEM;
        made->accepted = self->impl.withdraw(self->queue, &self->takers[made->item]);
        break;
    }
    end_call(self->record, made);
    return made;
}

static bool is_possible(const trial *self, int thread, verb what) {
    if (is_synchronous(self))
        return what == PUT || what == TAKE ||
               (what == WITHDRAW && self->last_enlisted[thread] != NO_ITEM);
    if (what == CLOSE) /* seldom, since it ends the puts */
        return self->seeds[thread] % 4 == 0;
    if (what == RESIZE)
        return !self->resized && !self->tested->unbounded;
    return what == TRIM ? self->tested->impl->trim != NULL : what != WITHDRAW;
}

static void run_script(int thread, void *context) {
    static const verb mix[] = {PUT,    PUT,  PUT,           PUT,      PUT,     TAKE,
                               TAKE,   TAKE, TAKE_IF_READY, SIZE,     SIFT,    SIFT,
                               RESIZE, TRIM, CLOSE,         WITHDRAW, WITHDRAW};
    trial *self = context;
    uint64_t *seed = &self->seeds[thread];
    for (int left = 1 + random_below(seed, MOST_CALLS_EACH); left > 0;) {
        verb what = mix[random_below(seed, sizeof mix / sizeof *mix)];
        if (is_possible(self, thread, what)) {
            make_call(self, thread, what);
            left--;
        }
    }
}

static void create_queue(trial *self, int64_t capacity) {
    static const int node_of_cpu[THREADS] = {0, 1, 0};
    const subject *tested = self->tested;
    tpe_config config = {.queue = tested->kind,
                         .capacity = capacity,
                         .capacity_ceiling = CEILING + tested->more_room,
                         .fair = tested->fair,
                         .variant =
                             &(tpe_variant){.node_of_cpu = node_of_cpu, .cpu_count = THREADS}};
    tpe_queue_impl plain = tpe_queue_with_defaults(*tested->impl);
    const struct tpe_shard *shard = tested->traits & BY_NODE     ? &tpe_shard_node
                                    : tested->traits & BY_WORKER ? &tpe_shard_worker
                                                                 : NULL;
    self->impl = shard ? tpe_queue_with_defaults(*shard->impl) : plain;
    if (shard ? shard->create(&self->queue, &config, &plain)
              : plain.ops.create(&self->queue, &config))
        abort();
    for (int thread = 0; thread < THREADS; thread++)
        stepped_owners[thread] =
            (tpe_deque_owner){.queue = thread < THREADS - 1 ? self->queue : NULL};
}

/* Builds a backlog and takes most of it away, which moves the queue to some point in its ring or
 * chain, with spare segments, and leaves a few items. */
static void wear_in(trial *self, uint64_t *seed) {
    int held = 0;
    for (int puts = random_below(seed, LONGEST_BACKLOG); puts > 0; puts--)
        held += make_call(self, 0, PUT)->accepted;
    for (int kept = random_below(seed, CEILING) + self->tested->more_room; held > kept; held--)
        make_call(self, 0, TAKE);
}

run_result run_trial(const subject *tested, uint64_t seed, const plan *schedule, history *record) {
    trial self = {.tested = tested, .record = record, .pairs_left = MOST_PAIRS};
    for (int thread = 0; thread < THREADS; thread++) {
        self.seeds[thread] = random_below(&seed, INT_MAX);
        self.last_enlisted[thread] = NO_ITEM;
    }
    self.omits_due_ns = !(tested->traits & RANKED) && random_below(&seed, 2) == 0;
    record->traits = tested->traits;
    record->capacity =
        tested->unbounded ? INT_MAX : 1 + random_below(&seed, CEILING) + tested->more_room;
    record->count = record->ticks = 0;
    create_queue(&self, tested->unbounded ? TPE_UNBOUNDED : record->capacity);
    wear_in(&self, &seed);

    run_result result = run_threads(schedule, run_script, &self);
    /* A broken queue could make this wait for ever, and there is no thread to wait for. */
    if (result.finished && schedule->fault == NO_FAULT)
        for (int left = MOST_ITEMS; left > 0 && make_call(&self, 0, TAKE)->item != NO_ITEM;)
            left--;
    self.impl.ops.destroy(self.queue);
    return result;
}
