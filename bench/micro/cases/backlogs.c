/* Calls that act on a backlog. Each batch makes a pool, holds up its one worker, queues its tasks,
 * makes the call and destroys the pool; all of that is timed. */
#include "bench/micro/cases/pools.h"

#include <stdlib.h>

typedef struct {
    const batch_fixture *batches;
    tpe_pool *pool;
    int length;
} backlog;

static int block_worker(void *arg, void **value) {
    (void)arg, (void)value;
    return tpe_sleep(TPE_FOREVER);
}

static void on_backlogs(const batch_fixture *batches, int64_t count, tpe_queue_kind queue,
                        void (*act)(const backlog *)) {
    const tpe_config config = {.core = 1,
                               .max = 1,
                               .queue = queue,
                               .capacity = TPE_UNBOUNDED,
                               .variant = batches->variant};
    for (backlog self = {.batches = batches}; (self.length = next_batch(batches, &count)) > 0;) {
        tpe_future *blocker;
        MICRO_REQUIRE(tpe_create(&self.pool, &config) == 0);
        MICRO_REQUIRE(tpe_submit(self.pool, &(tpe_callable){.call = block_worker}, &blocker) == 0);
        act(&self);
        tpe_future_cancel(blocker, true);
        tpe_future_release(blocker);
        pool_close(self.pool);
    }
}

static void require_queued(const backlog *self, int length) {
    tpe_stats stats;
    MICRO_REQUIRE(tpe_get_stats(self->pool, &stats) == 0 && stats.queued == (uint64_t)length);
}

/* Any pointers that differ will do. */
static void *argument(const backlog *self, int index) {
    return &self->batches->futures[index];
}

static void queue_tasks(const backlog *self) {
    for (int i = 0; i < self->length; i++)
        MICRO_REQUIRE(tpe_execute(self->pool, empty_task, argument(self, i)) == 0);
}

static void queue_and_cancel_futures(const backlog *self) {
    tpe_future **futures = self->batches->futures;
    for (int i = 0; i < self->length; i++)
        MICRO_REQUIRE(tpe_submit(self->pool, self->batches->echoes, &futures[i]) == 0);
    for (int i = 0; i < self->length; i++)
        MICRO_REQUIRE(tpe_future_cancel(futures[i], false));
}

static void join_futures(const backlog *self) {
    for (int i = 0; i < self->length; i++) {
        MICRO_REQUIRE(tpe_future_join(self->batches->futures[i], 0) == 0);
        tpe_future_release(self->batches->futures[i]);
    }
}

static void cancel_purge(const backlog *self) {
    queue_and_cancel_futures(self);
    MICRO_REQUIRE(tpe_purge(self->pool) == 0);
    require_queued(self, 0);
    join_futures(self);
}

static void cancel_join(const backlog *self) {
    queue_and_cancel_futures(self);
    join_futures(self);
    require_queued(self, 0);
}

static void remove_oldest(const backlog *self) {
    queue_tasks(self);
    for (int i = 0; i < self->length; i++)
        MICRO_REQUIRE(tpe_remove(self->pool, empty_task, argument(self, i), NULL));
}

/* The worst case of a search, made once. */
static void remove_newest(const backlog *self) {
    queue_tasks(self);
    MICRO_REQUIRE(tpe_remove(self->pool, empty_task, argument(self, self->length - 1), NULL));
}

static void require_listed(const backlog *self, tpe_task_list list) {
    MICRO_REQUIRE(list.count == (size_t)self->length);
    free(list.tasks);
}

static void get_queue(const backlog *self) {
    tpe_task_list list;
    queue_tasks(self);
    MICRO_REQUIRE(tpe_get_queue(self->pool, &list) == 0);
    require_listed(self, list);
}

static void shut_down(const backlog *self) {
    queue_tasks(self);
    MICRO_REQUIRE(tpe_shutdown(self->pool) == 0);
    require_queued(self, self->length);
}

static void shut_down_now(const backlog *self) {
    tpe_task_list list;
    queue_tasks(self);
    MICRO_REQUIRE(tpe_shutdown_now(self->pool, &list) == 0);
    require_listed(self, list);
}

#define ON_BACKLOGS(title, queue, act)                                                             \
    static void run_##title(void *batches, int64_t count) {                                        \
        on_backlogs(batches, count, TPE_QUEUE_##queue, act);                                       \
    }                                                                                              \
    API_OPERATION(title, tasks, batches_open_bare, run_##title)

ON_BACKLOGS(cancel_purge, LINKED, cancel_purge);
ON_BACKLOGS(cancel_join, LINKED, cancel_join);
ON_BACKLOGS(remove_oldest, LINKED, remove_oldest);
ON_BACKLOGS(remove_newest, LINKED, remove_newest);
ON_BACKLOGS(remove_priority, PRIORITY, remove_oldest);
ON_BACKLOGS(get_queue, LINKED, get_queue);
ON_BACKLOGS(shutdown, LINKED, shut_down);
ON_BACKLOGS(shutdown_now, LINKED, shut_down_now);
