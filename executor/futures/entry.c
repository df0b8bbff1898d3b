#include "executor/futures/entry.h"

#include "executor/pool/idle.h"
#include "executor/pool/state.h"
#include "executor/pool/submit.h"
#include "executor/threads/clock.h"

/* The pool on whose behalf an entry is running; NULL if a user's handler or list is running it. */
static tpe_pool *running_pool(void) {
    const tpe_scope *scope = tpe_current_thread()->scope;
    return scope ? scope->pool : NULL;
}

/* One run of a future's body. */
typedef struct run {
    tpe_future *future;
    void *value;
    int failure;
    bool returned; /* if not, whoever is running the entry reports the failure */
} run;

static void call_body(void *self) {
    run *state = self;
    state->failure = TPE_EEXITED;
    state->failure = state->future->call(state->future->arg, &state->value);
    state->returned = true;
}

static void report(void *self) {
    const run *state = self;
    tpe_pool *pool = running_pool();
    tpe_task entry = tpe_future_entry(state->future);
    if (pool && state->returned)
        tpe_report_failure(pool, &entry, state->failure);
}

static void settle(void *self) {
    const run *state = self;
    tpe_future_end_run(state->future, state->failure, state->value);
}

static void report_and_settle(void *self) {
    const run *state = self;
    if (state->failure && state->future->unheld)
        tpe_finally(report, settle, self);
    else
        settle(self);
}

static int run_once(void *future) {
    if (tpe_future_begin_run(future))
        tpe_finally(call_body, report_and_settle, &(run){.future = future});
    else
        tpe_future_dispose_entry(future);
    return 0;
}

static bool may_repeat(tpe_pool *pool, const tpe_future *future) {
    if (!pool || !tpe_is_scheduler(pool) || tpe_future_get_state(future) != TPE_FUTURE_PENDING)
        return false;
    tpe_state state = tpe_run_state(pool);
    return state == TPE_RUNNING || (state == TPE_SHUTDOWN && atomic_load(&pool->keep_periodic));
}

static void remove_unless_repeating(void *future) {
    if (!may_repeat(running_pool(), future))
        tpe_remove_future(running_pool(), future);
}

/* On success the entry is the queue's again, or has been disposed of. */
static int queue_next_run(tpe_pool *pool, tpe_future *future) {
    int64_t from = future->timing == TPE_AT_FIXED_RATE ? atomic_load(&future->due) : tpe_now();
    atomic_store(&future->due, tpe_time_after(from, future->period));
    tpe_task entry = tpe_future_entry(future);

    tpe_future_retain(future);
    tpe_future_mark_queued(future, pool);
    int error = pool->impl.offer_again(pool->queue, &entry);
    if (error) {
        tpe_future_release(future);
        return error;
    }
    tpe_announce_delayed(pool, &entry);
    /* A cancel or a shutdown that came meanwhile looked for the entry in vain. */
    tpe_finally(remove_unless_repeating, tpe_future_release_step, future);
    return 0;
}

static void drop_value(void *self) {
    const run *state = self;
    tpe_future_drop_value(state->future, state->value);
}

static void fail_series(void *self) {
    const run *state = self;
    tpe_future_fail(state->future, state->failure);
}

static void repeat_or_end(void *self) {
    run *state = self;
    if (!state->failure && !may_repeat(running_pool(), state->future))
        tpe_future_dispose_entry(state->future);
    else if (!state->failure)
        state->failure = queue_next_run(running_pool(), state->future);
    if (state->failure)
        tpe_finally(report, fail_series, state);
}

static void end_periodic_run(void *state) {
    tpe_finally(drop_value, repeat_or_end, state);
}

static int run_periodically(void *future) {
    if (tpe_future_begin_run(future) && may_repeat(running_pool(), future))
        tpe_finally(call_body, end_periodic_run, &(run){.future = future});
    else
        tpe_future_dispose_entry(future);
    return 0;
}

tpe_task tpe_future_entry(tpe_future *future) {
    return (tpe_task){.run = tpe_future_is_periodic(future) ? run_periodically : run_once,
                      .arg = future,
                      .dispose = tpe_future_dispose_entry,
                      .priority = future->priority,
                      .due_ns = tpe_future_is_scheduled(future) ? atomic_load(&future->due) : 0};
}

TPE_HOT bool is_valid(const tpe_callable *callable) {
    return TPE_LIKELY(callable) && TPE_LIKELY(callable->call) && TPE_LIKELY(TPE_IS_KNOWN(callable));
}

TPE_HOT int make(tpe_pool *pool, const tpe_callable *callable, tpe_future **future) {
    int error = is_valid(callable) ? TPE_CHECK(pool) : TPE_EINVAL;
    if (error)
        return error;
    *future = tpe_future_new(callable);
    if (!*future)
        return TPE_ENOMEM;
    (*future)->spin_us = pool->outcome_spin_us;
    return 0;
}

int tpe_future_make(tpe_pool *pool, const tpe_callable *callable, tpe_future **future) {
    return make(pool, callable, future);
}

TPE_HOT void ready_for_queue(tpe_pool *pool, tpe_future *future, tpe_future **holder) {
    future->unheld = !holder && !tpe_future_listener(future) && !future->on_done;
    tpe_future_init_queued(future, pool);
    if (holder) {
        atomic_init(&future->references, 2);
        *holder = future;
    }
}

TPE_RARE int admit_or_abandon(tpe_pool *pool, tpe_future *future, const int64_t *timeout,
                              tpe_future **holder) {
    tpe_task entry = tpe_future_entry(future);
    int error = timeout ? tpe_execute_when_room(pool, &entry, *timeout, future)
                        : tpe_execute_task(pool, &entry);
    if (!error)
        return 0;
    if (holder)
        *holder = NULL;
    tpe_future_abandon(future);
    if (holder)
        tpe_future_release(future);
    return error;
}

int tpe_future_submit(tpe_pool *pool, tpe_future *future, const int64_t *timeout,
                      tpe_future **holder) {
    ready_for_queue(pool, future, holder);
    return admit_or_abandon(pool, future, timeout, holder);
}

TPE_HOT int keep_or_admit(tpe_pool *pool, tpe_future *future, const int64_t *timeout,
                          tpe_future **holder, bool may_keep) {
    tpe_set_forker(&future->forked, tpe_forker.number);
    ready_for_queue(pool, future, holder);
    const tpe_task entry = {.run = run_once, .arg = future, .dispose = tpe_future_dispose_entry};
    if (may_keep && TPE_LIKELY(tpe_try_keep(tpe_this_worker.deque, &entry, 0)))
        return tpe_announce_kept(pool);
    return admit_or_abandon(pool, future, timeout, holder);
}

TPE_RARE int submit(tpe_pool *pool, const tpe_callable *callable, tpe_future **holder,
                    const int64_t *timeout) {
    tpe_future *future;
    int error = make(pool, callable, &future);
    if (TPE_UNLIKELY(error)) {
        if (holder)
            *holder = NULL;
        return error;
    }
    return keep_or_admit(pool, future, timeout, holder, tpe_may_keep(pool));
}

/* A fork that finds a spare future makes no call. */
int tpe_submit(tpe_pool *pool, const tpe_callable *callable, tpe_future **future) {
    if (TPE_UNLIKELY(!tpe_spares.first) || TPE_UNLIKELY(!future) ||
        TPE_UNLIKELY(!tpe_may_keep(pool)) || !is_valid(callable))
        return submit(pool, callable, future, NULL);
    tpe_future *spare = tpe_take_spare();
    tpe_future_init(spare, callable);
    spare->spin_us = pool->outcome_spin_us;
    return keep_or_admit(pool, spare, NULL, future, true);
}

int tpe_submit_timed(tpe_pool *pool, const tpe_callable *callable, int64_t timeout_ns,
                     tpe_future **future) {
    return submit(pool, callable, future, &timeout_ns);
}

int tpe_submit_blocking(tpe_pool *pool, const tpe_callable *callable, tpe_future **future) {
    return tpe_submit_timed(pool, callable, TPE_FOREVER, future);
}
