/* Many tasks in one call. While admission would only queue them, they share one claim on the queue
 * and one wake-up, from which each worker wakes the next. Any other takes the usual way. */
#include "executor/pool/idle.h"
#include "executor/pool/removal.h"
#include "executor/pool/submit.h"
#include "executor/pool/worker.h"
#include "executor/tasks/future.h"

enum { STAMPED_AT_ONCE = 64 }; /* on the stack, and a worker's may be small */

static bool would_only_queue(tpe_pool *pool) {
    return tpe_is_running_staffed(pool, tpe_word_load(pool)) && atomic_load(&pool->serving) > 0 &&
           !pool->variant.growth &&
           (pool->impl.kind == TPE_BUFFER || pool->impl.kind == TPE_SORTED);
}

/* How many, from the first, are valid and no future's entry. */
static size_t count_plain(const tpe_task *tasks, size_t count) {
    size_t plain = 0;
    while (plain < count && tasks[plain].run && !tpe_future_of(&tasks[plain]))
        plain++;
    return plain;
}

static size_t offer_some(tpe_pool *pool, const tpe_task *tasks, size_t count) {
    if (pool->impl.offer_many)
        return pool->impl.offer_many(pool->queue, tasks, count);
    size_t queued = 0;
    while (queued < count && pool->impl.ops.offer(pool->queue, &tasks[queued]) == 0)
        queued++;
    return queued;
}

/* The last worker has left, and no other starts. Returns how many stay accepted: those up to the
 * last that someone else has taken. Nobody would run the ones before it, so they are disposed of.
 */
static size_t withdraw(tpe_pool *pool, const tpe_task *tasks, size_t count) {
    while (count > 0 && tpe_withdraw(pool, &tasks[count - 1]))
        count--;
    for (size_t i = 0; i + 1 < count; i++)
        if (tpe_withdraw(pool, &tasks[i]))
            tpe_task_dispose(&tasks[i]);
    return count;
}

/* Returns how many were accepted. */
static size_t enqueue(tpe_pool *pool, const tpe_task *tasks, size_t count) {
    size_t queued = offer_some(pool, tasks, count);
    if (queued == 0)
        return 0;
    tpe_announce_task(pool);
    bool served = atomic_load(&pool->serving) > 0 || tpe_ensure_worker(pool) == 0;
    return served ? queued : withdraw(pool, tasks, queued);
}

TPE_RARE size_t enqueue_stamped(tpe_pool *pool, const tpe_task *tasks, size_t count) {
    tpe_task copies[STAMPED_AT_ONCE];
    count = count < STAMPED_AT_ONCE ? count : STAMPED_AT_ONCE;
    tpe_stamp(pool, &copies[0], &tasks[0]);
    for (size_t i = 1; i < count; i++) {
        copies[i] = tasks[i];
        copies[i].due_ns = copies[0].due_ns;
    }
    return enqueue(pool, copies, count);
}

int tpe_execute_batch(tpe_pool *pool, const tpe_task *tasks, size_t count, size_t *accepted) {
    if (!accepted)
        return TPE_EINVAL;
    *accepted = 0;
    int error = tasks || count == 0 ? TPE_CHECK(pool) : TPE_EINVAL;
    for (size_t plain_end = 0; !error && *accepted < count;) {
        const tpe_task *next = &tasks[*accepted];
        if (plain_end <= *accepted)
            plain_end = *accepted + count_plain(next, count - *accepted);
        size_t plain = plain_end - *accepted, queued = 0;
        if (plain > 0 && !TPE_CHECK(pool) && would_only_queue(pool))
            queued =
                (atomic_load(&pool->stamps_tasks) ? enqueue_stamped : enqueue)(pool, next, plain);
        if (queued > 0) {
            *accepted += queued;
        } else { /* counted first: under caller-runs, the thread may end in there */
            ++*accepted;
            error = tpe_execute_task(pool, next);
            *accepted -= error != 0;
        }
    }
    return error;
}
