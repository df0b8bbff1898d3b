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
    int error = callables || self->count == 0 ? tpe_check_pool(self->pool) : TPE_EINVAL;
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

static int submit_next(batch *self) {
    tpe_task entry = tpe_future_entry(self->futures[self->submitted]);
    int error = tpe_execute_task(self->pool, &entry);
    self->submitted += !error;
    return error;
}

static int64_t time_left(const batch *self) {
    return self->deadline == TPE_FOREVER ? TPE_FOREVER : self->deadline - tpe_now();
}

/* Last first: a worker freed by an interrupt would otherwise start a task about to be cancelled. */
static void cancel_the_rest(const batch *self) {
    for (size_t i = self->submitted; i-- > 0;)
        if (tpe_future_get_state(self->futures[i]) == TPE_FUTURE_PENDING)
            tpe_future_cancel(self->futures[i], true);
    for (size_t i = self->submitted; i < self->count; i++)
        tpe_future_dispose_entry(self->futures[i]);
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
        if (result == TPE_ETIMEDOUT || result == TPE_EINTERRUPTED)
            return result == TPE_ETIMEDOUT ? 0 : result;
    }
    return 0;
}

int tpe_invoke_all(tpe_pool *pool, const tpe_callable *callables, size_t count, int64_t timeout_ns,
                   tpe_future **futures) {
    batch self = {pool, futures, count, .deadline = tpe_deadline(timeout_ns)};
    int error = futures || count == 0 ? make_futures(&self, callables) : TPE_EINVAL;
    if (error) {
        dispose_of_all(callables, count);
        return error;
    }
    error = run_all(&self);
    cancel_the_rest(&self);
    return error;
}

/* Looks for a result between submissions, and waits only once all are in. */
static int run_until_success(batch *self, tpe_completions *service, void **value, int *failure) {
    for (size_t settled = 0; settled < self->count;) {
        bool all_submitted = self->submitted == self->count;
        tpe_future *future;
        int error = tpe_completions_take(service, all_submitted ? time_left(self) : 0, &future);
        if (error == TPE_ETIMEDOUT && !all_submitted) {
            error =
                self->submitted > 0 && tpe_has_passed(self->deadline) ? error : submit_next(self);
        } else if (!error) {
            int outcome = tpe_future_get(future, value);
            *failure = outcome == TPE_EFAILED ? tpe_future_failure(future) : outcome;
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

static int invoke_any(batch *self, tpe_completions *service, void **value, int *failure) {
    for (size_t i = 0; i < self->count; i++)
        tpe_completions_follow(service, self->futures[i]);
    int last_failure = 0;
    int error = run_until_success(self, service, value, &last_failure);
    cancel_the_rest(self);
    if (failure && error == TPE_EFAILED)
        *failure = last_failure;
    return error;
}

int tpe_invoke_any(tpe_pool *pool, const tpe_callable *callables, size_t count, int64_t timeout_ns,
                   void **value, int *failure, tpe_future **futures) {
    if (count == 0)
        return TPE_EINVAL;
    for (size_t i = 0; futures && i < count; i++)
        futures[i] = NULL;
    tpe_future **own = futures ? NULL : calloc(count, sizeof(tpe_future *));
    batch self = {pool, futures ? futures : own, count, .deadline = tpe_deadline(timeout_ns)};
    tpe_completions *service = NULL;
    int error = self.futures ? tpe_completions_create(&service, pool) : TPE_ENOMEM;
    if (!error)
        error = make_futures(&self, callables);
    if (error)
        dispose_of_all(callables, count);
    else
        error = invoke_any(&self, service, value, failure);

    tpe_completions_destroy(service);
    for (size_t i = 0; own && i < count; i++)
        tpe_future_release(own[i]);
    free(own);
    return error;
}
