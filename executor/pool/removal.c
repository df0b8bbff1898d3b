#include "executor/pool/removal.h"

#include "executor/pool/state.h"
#include "executor/pool/termination.h"
#include "executor/tasks/future.h"
#include "executor/tasks/task.h"
#include "executor/threads/clock.h"

typedef struct search {
    tpe_pool *pool;
    tpe_task task; /* the one wanted, then the one found */
    bool found;
} search;

static int take_if(bool matches, const tpe_task *task, search *wanted) {
    if (!matches)
        return TPE_SIFT_KEEP;
    wanted->task = *task;
    wanted->found = true;
    return TPE_SIFT_TAKE | TPE_SIFT_STOP;
}

static int take_match(const tpe_task *task, void *context) {
    search *wanted = context;
    return take_if(task->run == wanted->task.run && task->arg == wanted->task.arg, task, wanted);
}

static int take_future(const tpe_task *task, void *context) {
    search *wanted = context;
    return take_if(tpe_future_of(task) == wanted->task.arg, task, wanted);
}

bool tpe_search_for_entry(tpe_pool *pool, tpe_future *future, tpe_task *entry) {
    if (pool->impl.take_own(pool->queue, future, entry))
        return true;
    search wanted = {.task.arg = future};
    pool->impl.ops.sift(pool->queue, false, take_future, &wanted);
    *entry = wanted.task;
    return wanted.found;
}

bool tpe_unqueue_future(tpe_pool *pool, tpe_future *future) {
    if (pool->impl.kind == TPE_SORTED || pool->impl.kind == TPE_TIMERS)
        return pool->impl.remove_future(pool->queue, future);
    tpe_task entry;
    return tpe_search_for_entry(pool, future, &entry);
}

/* A task shows 0 if it came before the pool stamped them, or if a user's queue keeps no due_ns. */
static int take_match_if_unserved(const tpe_task *task, void *context) {
    search *wanted = context;
    if (atomic_load(&wanted->pool->serving) > 0)
        return TPE_SIFT_STOP;
    bool may_match = task->due_ns == wanted->task.due_ns || !task->due_ns || !wanted->task.due_ns;
    return may_match ? take_match(task, context) : TPE_SIFT_KEEP;
}

bool tpe_withdraw(tpe_pool *pool, const tpe_task *task) {
    search wanted = {.pool = pool, .task = *task};
    pool->impl.ops.sift(pool->queue, false, take_match_if_unserved, &wanted);
    if (wanted.found)
        tpe_wake_and_try_terminate(pool);
    return wanted.found;
}

static void hand_back(void *task) {
    tpe_task_hand_back(task);
}

static void dispose(void *task) {
    tpe_task_dispose(task);
}

bool tpe_remove(tpe_pool *pool, tpe_run_fn run, void *arg, tpe_task *removed) {
    if (TPE_CHECK(pool) || !run)
        return false;
    search wanted = {.task = {.run = run, .arg = arg}};
    tpe_scope hold;
    tpe_hold(pool, &hold);
    pool->impl.ops.sift(pool->queue, false, take_match, &wanted);
    if (wanted.found && removed)
        *removed = wanted.task;
    tpe_step_fn fate = removed ? hand_back : dispose;
    tpe_release_hold(&hold, wanted.found ? fate : NULL, &wanted.task);
    return wanted.found;
}

bool tpe_remove_future(tpe_pool *pool, tpe_future *future) {
    if (TPE_CHECK(pool) || !future)
        return false;
    tpe_scope hold;
    tpe_hold(pool, &hold);
    bool found = tpe_unqueue_future(pool, future);
    tpe_release_hold(&hold, found ? tpe_future_dispose_entry : NULL, future);
    return found;
}

typedef struct sweep {
    bool drops_periodic;
    int64_t drops_later_than;
    _Atomic(tpe_future *) *end; /* of the chain of those taken */
} sweep;

static int take_unwanted(const tpe_task *task, void *context) {
    sweep *rules = context;
    tpe_future *future = tpe_future_of(task);
    if (!future)
        return TPE_SIFT_KEEP;
    bool dropped = tpe_future_is_periodic(future) ? rules->drops_periodic
                                                  : task->due_ns > rules->drops_later_than;
    if (!dropped && tpe_future_get_state(future) != TPE_FUTURE_CANCELLED)
        return TPE_SIFT_KEEP;
    atomic_store_explicit(&future->next_swept, NULL, memory_order_relaxed);
    atomic_store_explicit(rules->end, future, memory_order_relaxed);
    rules->end = &future->next_swept;
    return TPE_SIFT_TAKE;
}

static bool dispose_of_next_swept(void *context) {
    _Atomic(tpe_future *) *chain = context;
    tpe_future *future = atomic_load(chain);
    if (future) {
        atomic_store_explicit(chain, atomic_load(&future->next_swept), memory_order_relaxed);
        tpe_future_dispose_entry(future);
    }
    return future != NULL;
}

void tpe_sweep(void *self) {
    tpe_pool *pool = self;
    _Atomic(tpe_future *) taken = NULL;
    sweep rules = {.drops_later_than = TPE_FOREVER, .end = &taken};
    if (tpe_is_scheduler(pool) && tpe_run_state(pool) != TPE_RUNNING) {
        pthread_mutex_lock(&pool->lock);
        rules.drops_periodic = !atomic_load(&pool->keep_periodic);
        if (pool->cancel_delayed)
            rules.drops_later_than = tpe_now();
        pthread_mutex_unlock(&pool->lock);
    }
    pool->impl.ops.sift(pool->queue, false, take_unwanted, &rules);
    tpe_repeat(dispose_of_next_swept, (void *)&taken);
}

int tpe_purge(tpe_pool *pool) {
    int error = TPE_CHECK(pool);
    if (error)
        return error;
    tpe_scope hold;
    tpe_hold(pool, &hold);
    return tpe_release_hold(&hold, tpe_sweep, pool) ? 0 : TPE_EFORKED;
}

typedef struct drain {
    tpe_pool *pool;
    tpe_task_list *unrun;
    int error;
} drain;

static bool drain_next(void *context) {
    drain *self = context;
    tpe_pool *pool = self->pool;
    tpe_task task;
    if (!(tpe_is_scheduler(pool) ? pool->impl.poll_early : pool->impl.ops.poll)(pool->queue, &task))
        return false;
    if (self->unrun && !self->error && !tpe_task_list_append(self->unrun, &task))
        self->error = TPE_ENOMEM;
    if (self->unrun && !self->error)
        tpe_task_hand_back(&task);
    else
        tpe_task_dispose(&task);
    return true;
}

static void drain_all(void *context) {
    drain *self = context;
    if (tpe_repeat(drain_next, self) && self->error)
        tpe_task_list_dispose(self->unrun);
}

int tpe_drain(const tpe_scope *hold, tpe_task_list *unrun) {
    drain self = {.pool = hold->pool, .unrun = unrun};
    return tpe_release_hold(hold, drain_all, &self) ? self.error : TPE_EFORKED;
}
