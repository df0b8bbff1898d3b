/* How workers wait for tasks. A wake-up costs as much as a thousand queue operations, so a
 * submitter wakes a sleeper only when no worker is *searching*: spinning, or woken and not yet at
 * work. Two rules keep a task from waiting while a worker sleeps:
 *
 *   1. A worker joins the sleepers, and then polls once more. A submitter queues its task, and then
 *      reads the idle counts.
 *   2. A worker that stops waiting, for any reason, stops searching, and then announces whatever is
 *      still queued. So each wakes the next, and no task is left behind one that blocks.
 *
 * When tasks are so short that one worker keeps up, rule 2 would wake a second for nothing, again
 * and again. That worker may *stand by* instead: it sleeps on a short timer and holds off wake-ups,
 * and the timer bounds how long a task can wait behind one that blocks. The next worker to go to
 * sleep ends this, as it may have been the last one awake. It stands by only beside a worker that
 * has just spun. Any other may be waiting for the submitter's CPU, and so would the timer.
 *
 * A synchronous queue keeps its own list of waiting workers, and chooses among them itself. */
#include "executor/pool/idle.h"

#include "executor/threads/clock.h"

enum { SLEEPERS_TRIED = 16, FALLING_ASLEEP_NS = 2000 };

typedef struct idler {
    tpe_link link; /* idle lock */
    tpe_worker *worker;
    tpe_task *task;
    size_t part;
    int cpu;           /* where it went to sleep */
    int64_t asleep_by; /* if the longest idle is woken first, and it is not that one */
    bool searching, found;
} idler;

void tpe_idlers_init(tpe_idlers *idlers) {
    pthread_mutex_init(&idlers->lock, NULL);
    tpe_list_init(&idlers->sleepers);
    atomic_init(&idlers->spinner_cpu, -1);
    atomic_init(&idlers->alarm, TPE_FOREVER);
}

void tpe_signal_workers(tpe_pool *pool, unsigned signal) {
    for (tpe_link *link = pool->workers.next; link != &pool->workers; link = link->next)
        tpe_signal(&TPE_ITEM(link, tpe_worker)->thread, signal);
}

/* Idle lock. A worker that is still falling asleep goes before the longest idle: it is much cheaper
 * to wake, and had it been a moment slower it would have found the task by itself. */
static bool wakes_latest(tpe_pool *pool) {
    const idler *latest = TPE_ITEM(pool->idlers.sleepers.prev, idler);
    return pool->variant.wait->wakes_latest || (latest->asleep_by && tpe_now() < latest->asleep_by);
}

/* Idle lock. The variant's first choice, or the nearest to it that uses the given part of the
 * queue. The kernel tends to wake a thread where it slept, so when tasks come fast, a worker that
 * slept on the submitter's CPU would go on taking turns with it while other CPUs are idle. */
static idler *choose_sleeper(tpe_pool *pool, size_t part, int submitter_cpu) {
    tpe_link *head = &pool->idlers.sleepers;
    bool latest = wakes_latest(pool);
    idler *first = TPE_ITEM(latest ? head->prev : head->next, idler);
    bool wants_other_cpu = tpe_waits_are_short(&first->worker->history);
    tpe_link *link = &first->link;
    for (int tried = 0; tried < SLEEPERS_TRIED && link != head; tried++) {
        idler *each = TPE_ITEM(link, idler);
        if (each->part == part && !(wants_other_cpu && each->cpu == submitter_cpu))
            return each;
        link = latest ? link->prev : link->next;
    }
    return first;
}

void tpe_wake_sleeper(tpe_pool *pool, int submitter_cpu) {
    tpe_idlers *idlers = &pool->idlers;
    tpe_thread *to_wake = NULL;
    size_t part = pool->impl.local_part(pool->queue);
    pthread_mutex_lock(&idlers->lock);
    if (tpe_needs_waking(idlers)) {
        idler *chosen = choose_sleeper(pool, part, submitter_cpu);
        const idler *latest = TPE_ITEM(idlers->sleepers.prev, idler);
        if (pool->variant.wait->called)
            pool->variant.wait->called(&chosen->worker->history, &latest->worker->history);
        tpe_list_remove(&chosen->link);
        chosen->worker->submitter_cpu = submitter_cpu;
        atomic_fetch_add(&idlers->counts, TPE_SEARCHER - TPE_SLEEPER);
        if (tpe_signal_set(&chosen->worker->thread, TPE_SIGNAL_WAKE))
            to_wake = &chosen->worker->thread;
    }
    pthread_mutex_unlock(&idlers->lock);
    if (to_wake)
        tpe_futex_wake(to_wake);
}

void tpe_leave_queue_to_others(tpe_pool *pool) {
    pool->impl.trim(pool->queue, true);
    if (tpe_queue_size(pool) > 0)
        tpe_announce_task(pool);
}

static bool become_spinner(idler *self) {
    tpe_idlers *idlers = &self->worker->pool->idlers;
    int nowhere = -1;
    if (!atomic_compare_exchange_strong(&idlers->spinner_cpu, &nowhere, sched_getcpu()))
        return false;
    if (!self->searching)
        atomic_fetch_add(&idlers->counts, TPE_SEARCHER);
    self->searching = true;
    return true;
}

static void stop_searching(idler *self) {
    if (self->searching)
        atomic_fetch_sub(&self->worker->pool->idlers.counts, TPE_SEARCHER);
    self->searching = false;
}

/* A worker that spins where its submitter runs either keeps that thread off the CPU, or is itself
 * kept off for a time slice while it holds off wake-ups. A sleeper is let on at once. */
static bool shares_cpu_with_submitter(const tpe_worker *worker) {
    return worker->submitter_cpu == sched_getcpu();
}

/* Above 0 if the worker should stand by for that long. */
static int64_t standby_ns(const tpe_worker *worker) {
    tpe_pool *pool = worker->pool;
    const struct tpe_wait *wait = pool->variant.wait;
    const tpe_worker *spinner = atomic_load_explicit(&pool->idlers.spinner, memory_order_relaxed);
    if (!wait->standby_ns || !spinner || spinner == worker)
        return 0;
    int64_t spun_at = atomic_load_explicit(&pool->idlers.spun_at, memory_order_relaxed);
    return wait->standby_ns(&worker->history, spun_at);
}

static void spin(idler *self, bool (*look)(void *)) {
    tpe_pool *pool = self->worker->pool;
    const struct tpe_wait *wait = pool->variant.wait;
    if (!wait->spin || shares_cpu_with_submitter(self->worker) || standby_ns(self->worker) > 0 ||
        !become_spinner(self))
        return;
    atomic_store_explicit(&pool->idlers.spinner, self->worker, memory_order_relaxed);
    atomic_store_explicit(&pool->idlers.spun_at, self->worker->history.idle_since,
                          memory_order_relaxed);
    wait->spin(&self->worker->history, look, self);
    atomic_store_explicit(&pool->idlers.spinner_cpu, -1, memory_order_relaxed);
}

void tpe_park_worker(tpe_worker *worker, unsigned signals, int64_t deadline) {
    tpe_pool *pool = worker->pool;
    atomic_fetch_add(&worker->park_edges, 1);
    tpe_waitlist_wake_one(&pool->quiescence);
    pool->variant.wait->sleep(&worker->thread, signals | TPE_SIGNAL_POKE, deadline);
    /* Before any signal is cleared, or an observer could see a sleeper with none pending. */
    atomic_fetch_add(&worker->park_edges, 1);
}

/* Idle lock. */
static void set_standby(tpe_idlers *idlers, const idler *standby) {
    if (!standby != !idlers->standby)
        atomic_fetch_xor(&idlers->counts, TPE_STANDBY);
    idlers->standby = standby;
}

/* Returns the deadline, brought forward if the worker stands by. */
static int64_t join_sleepers(idler *self, int64_t deadline) {
    tpe_pool *pool = self->worker->pool;
    self->part = pool->impl.local_part(pool->queue);
    self->cpu = sched_getcpu();
    self->worker->history.lull_ns = 0;
    tpe_signal_take(&self->worker->thread, TPE_SIGNAL_WAKE);
    pthread_mutex_lock(&pool->idlers.lock);
    bool has_elders =
        !pool->variant.wait->wakes_latest && !tpe_list_is_empty(&pool->idlers.sleepers);
    self->asleep_by = has_elders ? tpe_deadline(FALLING_ASLEEP_NS) : 0;
    tpe_list_append(&pool->idlers.sleepers, &self->link);
    int64_t nap = standby_ns(self->worker);
    self->worker->history.last_standby_ns = nap;
    const tpe_worker *me = self->worker;
    atomic_compare_exchange_strong(&pool->idlers.spinner, &me, NULL);
    set_standby(&pool->idlers, nap > 0 ? self : NULL);
    atomic_fetch_add(&pool->idlers.counts, TPE_SLEEPER - (self->searching ? TPE_SEARCHER : 0));
    pthread_mutex_unlock(&pool->idlers.lock);
    return nap > 0 ? tpe_sooner(deadline, tpe_deadline(nap)) : deadline;
}

static void leave_sleepers(idler *self) {
    tpe_idlers *idlers = &self->worker->pool->idlers;
    pthread_mutex_lock(&idlers->lock);
    self->searching = tpe_list_is_empty(&self->link); /* a waker took us out, and counted us */
    if (!self->searching) {
        tpe_list_remove(&self->link);
        atomic_fetch_sub(&idlers->counts, TPE_SLEEPER);
    }
    if (idlers->standby == self)
        set_standby(idlers, NULL);
    if (idlers->leader == self) {
        idlers->leader = NULL;
        atomic_store(&idlers->alarm, TPE_FOREVER);
    }
    pthread_mutex_unlock(&idlers->lock);
}

/* Brings the deadline forward to when a task or a trim is due, unless another sleeper will be up
 * by then. */
static int64_t lead_timed_wait(idler *self, int64_t deadline) {
    tpe_pool *pool = self->worker->pool;
    int64_t alarm = tpe_is_scheduler(pool) ? pool->impl.next_due(pool->queue)
                                           : pool->impl.trim(pool->queue, false);
    if (alarm == TPE_FOREVER)
        return deadline;
    pthread_mutex_lock(&pool->idlers.lock);
    if (alarm < atomic_load(&pool->idlers.alarm)) {
        pool->idlers.leader = self;
        atomic_store(&pool->idlers.alarm, alarm);
        deadline = tpe_sooner(deadline, alarm);
    }
    pthread_mutex_unlock(&pool->idlers.lock);
    return deadline;
}

static bool look_in_queue(void *context) {
    idler *self = context;
    tpe_pool *pool = self->worker->pool;
    self->found = pool->impl.poll_ready(pool->queue, self->task);
    return self->found || tpe_signal_is_set(&self->worker->thread, TPE_SIGNAL_POKE);
}

static void sleep_unless_queued(idler *self, int64_t deadline) {
    tpe_pool *pool = self->worker->pool;
    deadline = join_sleepers(self, deadline);
    self->found = pool->impl.ops.poll(pool->queue, self->task); /* rule 1 */
    if (!self->found)
        tpe_park_worker(self->worker, TPE_SIGNAL_WAKE, lead_timed_wait(self, deadline));
    leave_sleepers(self);
}

static void wait_at_queue(idler *self, int64_t deadline) {
    tpe_pool *pool = self->worker->pool;
    bool expects_task = true; /* not when only a timer has woken it */
    do {
        if (expects_task)
            spin(self, look_in_queue);
        if (!self->found)
            sleep_unless_queued(self, deadline);
        expects_task = self->searching;
    } while (!self->found && !look_in_queue(self) && !tpe_has_passed(deadline));

    stop_searching(self);
    if (tpe_needs_waking(&pool->idlers) && !tpe_queue_is_empty(pool))
        tpe_wake_sleeper(pool, self->worker->submitter_cpu); /* rule 2 */
}

static bool look_at_signals(void *context) {
    idler *self = context;
    return tpe_signal_is_set(&self->worker->thread, TPE_SIGNAL_HANDED | TPE_SIGNAL_POKE);
}

static void wait_as_taker(idler *self, int64_t deadline) {
    tpe_pool *pool = self->worker->pool;
    tpe_taker taker = {.thread = &self->worker->thread};
    for (unsigned turns = 0; !pool->impl.enlist(pool->queue, &taker); tpe_relax(&turns))
        if (look_at_signals(self) || tpe_has_passed(deadline))
            return;
    tpe_waitlist_wake_one(&pool->not_full);

    spin(self, look_at_signals);
    stop_searching(self);
    if (!look_at_signals(self))
        tpe_park_worker(self->worker, TPE_SIGNAL_HANDED, deadline);

    if (!tpe_signal_is_set(taker.thread, TPE_SIGNAL_HANDED)) {
        if (pool->impl.withdraw(pool->queue, &taker))
            return;
        tpe_signal_await(taker.thread, TPE_SIGNAL_HANDED, TPE_FOREVER);
    }
    self->found = tpe_signal_take(taker.thread, TPE_SIGNAL_HANDED);
    *self->task = taker.task;
    self->worker->submitter_cpu = taker.submitter_cpu;
}

tpe_wait_end tpe_wait_for_task(tpe_worker *worker, int64_t deadline, tpe_task *task) {
    const struct tpe_wait *wait = worker->pool->variant.wait;
    idler self = {.worker = worker, .task = task};
    if (wait->went_idle)
        wait->went_idle(&worker->history);

    if (worker->pool->impl.kind == TPE_HANDOFF)
        wait_as_taker(&self, deadline);
    else
        wait_at_queue(&self, deadline);

    if (!self.found)
        return tpe_signal_take(&worker->thread, TPE_SIGNAL_POKE) ? TPE_WAIT_POKED
                                                                 : TPE_WAIT_EXPIRED;
    if (wait->found_work)
        wait->found_work(&worker->history);
    return TPE_WAIT_FOUND;
}
