/* invokeAll and invokeAny. */
#include "executor/futures/completions.h"
#include "executor/futures/entry.h"
#include "executor/pool/pool.h"
#include "executor/threads/clock.h"

typedef struct batch {
    tpe_pool *pool;
    tpe_future **futures;
    size_t count, submitted;
    int64_t deadline;
    int error;
    size_t wound_up; /* futures that cancel_next has dealt with */

    /* For invokeAny. */
    tpe_completions *service;
    void **value;
    int last_failure;
    bool owns_futures;
} batch;

static void dispose_of_all(const tpe_callable *callables, size_t count) {
    for (size_t i = 0; callables && i < count; i++)
        if (callables[i].dispose)
            callables[i].dispose(callables[i].arg);
}

/* Makes every future before any is submitted, so that a bad entry or a failed allocation starts
 * nothing. Each has its entry's reference and the batch's. */
static int make_futures(batch *self, const tpe_callable *callables) {
    for (size_t i = 0; i < self->count; i++)
        self->futures[i] = NULL;
    int error = callables || self->count == 0 ? TPE_CHECK(self->pool) : TPE_EINVAL;
    for (size_t i = 0; !error && i < self->count; i++)
        error = tpe_future_make(self->pool, &callables[i], &self->futures[i]);
    for (size_t i = 0; i < self->count && self->futures[i]; i++) {
        if (error) {
            tpe_future_abandon(self->futures[i]);
            self->futures[i] = NULL;
        } else {
            atomic_init(&self->futures[i]->references, 2);
        }
    }
    return error;
}

/* Counted first: under caller-runs, the thread may end in there. */
static int submit_next(batch *self) {
    tpe_task entry = tpe_future_entry(self->futures[self->submitted++]);
    int error = tpe_execute_task(self->pool, &entry);
    self->submitted -= error != 0;
    return error;
}

static int64_t time_left(const batch *self) {
    return self->deadline == TPE_FOREVER ? TPE_FOREVER : self->deadline - tpe_now();
}

/* Cancels the submitted, and then disposes of the rest. Last first: a worker freed by an interrupt
 * would otherwise start a task about to be cancelled. */
static bool cancel_next(void *context) {
    batch *self = context;
    size_t turn = self->wound_up++;
    if (turn < self->submitted) {
        tpe_future *future = self->futures[self->submitted - 1 - turn];
        if (tpe_future_get_state(future) == TPE_FUTURE_PENDING)
            tpe_future_cancel(future, true);
    } else if (turn < self->count) {
        tpe_future_dispose_entry(self->futures[turn]);
    }
    return turn < self->count;
}

static void cancel_the_rest(void *self) {
    tpe_repeat(cancel_next, self);
}

static int run_all(batch *self) {
    while (self->submitted < self->count) {
        if (tpe_has_passed(self->deadline))
            return 0;
        int error = submit_next(self);
        if (error)
            return error;
    }
    /* The last is likely to finish last, so this order sleeps about once. */
    for (size_t i = self->count; i-- > 0;) {
        int result = tpe_future_get_timed(self->futures[i], time_left(self), NULL);
        if (result == TPE_ETIMEDOUT || result == TPE_EINTERRUPTED || result == TPE_EFORKED)
            return result == TPE_ETIMEDOUT ? 0 : result;
    }
    return 0;
}

static void await_all(void *self) {
    ((batch *)self)->error = run_all(self);
}

int tpe_invoke_all(tpe_pool *pool, const tpe_callable *callables, size_t count, int64_t timeout_ns,
                   tpe_future **futures) {
    batch self = {pool, futures, count, .deadline = tpe_deadline(timeout_ns)};
    int error = futures || count == 0 ? make_futures(&self, callables) : TPE_EINVAL;
    if (error) {
        dispose_of_all(callables, count);
        return error;
    }
    return tpe_finally(await_all, cancel_the_rest, &self) ? self.error : TPE_EFORKED;
}

/* Looks for a result between submissions, and waits only once all are in. */
static int run_until_success(batch *self) {
    for (size_t settled = 0; settled < self->count;) {
        bool all_submitted = self->submitted == self->count;
        tpe_future *future;
        int error =
            tpe_completions_take(self->service, all_submitted ? time_left(self) : 0, &future);
        if (error == TPE_ETIMEDOUT && !all_submitted) {
            error =
                self->submitted > 0 && tpe_has_passed(self->deadline) ? error : submit_next(self);
        } else if (!error) {
            int outcome = tpe_future_get(future, self->value);
            self->last_failure = outcome == TPE_EFAILED ? tpe_future_failure(future) : outcome;
            tpe_future_release(future);
            if (outcome == 0)
                return 0;
            settled++;
        }
        if (error)
            return error;
    }
    return TPE_EFAILED;
}

static void await_any(void *context) {
    batch *self = context;
    for (size_t i = 0; i < self->count; i++)
        tpe_completions_follow(self->service, self->futures[i]);
    self->error = run_until_success(self);
}

static void free_batch(void *context) {
    batch *self = context;
    tpe_completions_destroy(self->service);
    if (!self->owns_futures || !self->futures)
        return;
    for (size_t i = 0; i < self->count; i++)
        tpe_future_release(self->futures[i]);
    free(self->futures);
}

static void cancel_and_free(void *self) {
    tpe_finally(cancel_the_rest, free_batch, self);
}

int tpe_invoke_any(tpe_pool *pool, const tpe_callable *callables, size_t count, int64_t timeout_ns,
                   void **value, int *failure, tpe_future **futures) {
    if (count == 0)
        return TPE_EINVAL;
    for (size_t i = 0; futures && i < count; i++)
        futures[i] = NULL;
    batch self = {pool,           futures ? futures : calloc(count, sizeof(tpe_future *)),
                  count,          .deadline = tpe_deadline(timeout_ns),
                  .value = value, .owns_futures = !futures};
    int error = self.futures ? tpe_completions_create(&self.service, pool) : TPE_ENOMEM;
    if (!error)
        error = make_futures(&self, callables);
    if (error) {
        free_batch(&self);
        dispose_of_all(callables, count);
        return error;
    }
    if (!tpe_finally(await_any, cancel_and_free, &self))
        return TPE_EFORKED;
    if (failure && self.error == TPE_EFAILED)
        *failure = self.last_failure;
    return self.error;
}
