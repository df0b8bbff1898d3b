#include "executor/pool/factory.h"
#include "executor/pool/idle.h"
#include "executor/pool/run.h"
#include "executor/pool/settings.h"
#include "executor/pool/sizer.h"
#include "executor/pool/state.h"
#include "executor/threads/clock.h"

#include <sched.h>

const tpe_variant tpe_faithful = {0};

static const struct tpe_wait wait_park = {.sleep = tpe_signal_await};

static tpe_queue_impl choose_queue(const tpe_config *config) {
    static const tpe_queue_impl *const faithful[] = {
        [TPE_QUEUE_ARRAY] = &tpe_array_queue,
        [TPE_QUEUE_LINKED] = &tpe_linked_queue,
        [TPE_QUEUE_SYNCHRONOUS] = &tpe_synchronous_queue,
        [TPE_QUEUE_PRIORITY] = &tpe_priority_queue,
        [TPE_QUEUE_DELAY] = &tpe_delay_queue,
    };
    if (config->queue == TPE_QUEUE_CUSTOM)
        return (tpe_queue_impl){.kind = TPE_BUFFER, .ops = *config->queue_type};
    const struct tpe_sync *sync = config->variant->sync;
    return *(sync && sync->queues[config->queue] ? sync->queues : faithful)[config->queue];
}

static int create_queue(tpe_pool *pool, const tpe_config *config) {
    const struct tpe_shard *shard = config->variant->shard;
    tpe_queue_impl chosen = tpe_queue_with_defaults(choose_queue(config));
    if (shard && shard->steals && config->queue != TPE_QUEUE_ARRAY &&
        config->queue != TPE_QUEUE_LINKED)
        shard = NULL;
    pool->impl = shard ? tpe_queue_with_defaults(*shard->impl) : chosen;
    int error = shard ? shard->create(&pool->queue, config, &chosen)
                      : chosen.ops.create(&pool->queue, config);
    if (!error && !pool->variant.counts)
        pool->inlet = pool->impl.inlet(pool->queue);
    return error;
}

/* The call fails only where there are more CPUs than a set can hold. */
static int allowed_cpus(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

static void initialise(tpe_pool *pool, const tpe_config *config) {
    static atomic_uint pools_made;
    pool->number = atomic_fetch_add(&pools_made, 1) + 1;
    pool->generation = tpe_fork_generation;
    pool->created_at = tpe_now();
    pool->cpus = allowed_cpus();
    pool->times_tasks = config->queue == TPE_QUEUE_DELAY || config->load_log || config->expire_ns;
    atomic_init(&pool->stamps_tasks, pool->times_tasks);
    pool->watches_tasks = config->hooks.before || config->hooks.after || config->hooks.on_failure ||
                          config->load_log || config->expire_ns;

    pool->chosen_variant = config->variant ? *config->variant : tpe_faithful;
    pool->variant = pool->chosen_variant;
    if (!pool->variant.wait)
        pool->variant.wait = &wait_park;
    if (config->queue == TPE_QUEUE_DELAY) /* a queued task is no sign that a worker is wanted */
        pool->variant.growth = NULL;
    pool->outcome_spin_us = pool->cpus == 1 ? 0 : pool->variant.wait->outcome_spin_us;
    pool->admits_plainly = !pool->variant.counts && !pool->variant.growth;
    pool->steals = pool->variant.shard && pool->variant.shard->steals;
    pool->config = *config;
    pool->config.variant = &pool->chosen_variant;
    if (config->queue == TPE_QUEUE_ARRAY)
        pool->config.capacity_ceiling = tpe_array_ceiling(config);
    tpe_publish_settings(pool, config);

    pthread_mutex_init(&pool->state.lock, NULL);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->destroyable, NULL);
    tpe_list_init(&pool->workers);
    tpe_idlers_init(&pool->idlers);
}

int tpe_create(tpe_pool **created, const tpe_config *config) {
    if (!created)
        return TPE_EINVAL;
    *created = NULL;
    if (tpe_config_problem(config))
        return TPE_EINVAL;
    tpe_pool *pool = tpe_watch_forks() ? tpe_alloc_apart(sizeof *pool) : NULL;
    if (!pool)
        return TPE_ENOMEM;

    initialise(pool, config);
    int error = tpe_sizer_init(pool);
    if (!error)
        error = create_queue(pool, &pool->config);
    if (error) {
        tpe_sizer_destroy(pool);
        free(pool);
        return error;
    }
    /* The map stays the caller's, who may free it now. */
    pool->chosen_variant.node_of_cpu = NULL;
    pool->chosen_variant.cpu_count = 0;
    if (config->load_log)
        tpe_begin_load_log(pool);
    *created = pool;
    return 0;
}

static void await_destroyable(void *self) {
    tpe_pool *pool = self;
    while (tpe_run_state(pool) != TPE_TERMINATED || atomic_load(&pool->holds) > 0 ||
           !tpe_list_is_empty(&pool->workers))
        pthread_cond_wait(&pool->destroyable, &pool->lock);
}

static void unlock(void *self) {
    pthread_mutex_unlock(&((tpe_pool *)self)->lock);
}

static void join_and_free(tpe_pool *pool) {
    tpe_join_thread(pool->last_to_leave);
    tpe_sizer_destroy(pool);
    pool->impl.ops.destroy(pool->queue);
    pthread_cond_destroy(&pool->destroyable);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int tpe_destroy(tpe_pool *pool) {
    if (!pool)
        return 0;
    int error = TPE_CHECK(pool);
    if (error || tpe_is_inside(pool))
        return error ? error : TPE_EDEADLOCK;
    int cancellation = tpe_disable_cancellation();
    tpe_shutdown(pool);
    tpe_restore_cancellation(cancellation);
    if (TPE_CHECK(pool)) /* a callback has forked */
        return TPE_EFORKED;

    /* Cancellation may end this wait, as it may a join, since nothing has been freed yet. */
    pthread_mutex_lock(&pool->lock);
    tpe_finally(await_destroyable, unlock, pool);
    cancellation = tpe_disable_cancellation();
    join_and_free(pool);
    tpe_restore_cancellation(cancellation);
    return 0;
}
