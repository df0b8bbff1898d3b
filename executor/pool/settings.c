/* Live changes. Each setter edits a copy of the settings under the main lock; one function judges
 * the copy by the rules of creation and acts on what differs. So racing setters cannot combine into
 * something that neither would have been allowed. */
#include "executor/pool/settings.h"

#include "executor/pool/factory.h"
#include "executor/pool/limit.h"
#include "executor/pool/rules.h"
#include "executor/pool/state.h"
#include "executor/pool/worker.h"

void tpe_publish_settings(tpe_pool *pool, const tpe_config *config) {
    if (config->core == 0 || config->core_timeout)
        atomic_store(&pool->stamps_tasks, true);
    /* Readers take no lock, so core stays within max at every step. */
    if (config->max > atomic_load(&pool->max))
        atomic_store(&pool->max, config->max);
    atomic_store(&pool->core, config->core);
    atomic_store(&pool->max, config->max);
    atomic_store(&pool->keep_alive, config->keep_alive_ns);
    atomic_store(&pool->core_timeout, config->core_timeout);
    atomic_store(&pool->reject, config->reject ? config->reject : tpe_reject_abort);
    atomic_store(&pool->thread_factory, config->thread_factory);
    atomic_store(&pool->remove_on_cancel, config->schedule.remove_on_cancel);
    atomic_store(&pool->keep_periodic, config->schedule.keep_periodic_after_shutdown);
    pool->capacity = config->capacity;
    pool->cancel_delayed = config->schedule.cancel_delayed_at_shutdown;
}

/* Main lock. */
static tpe_config settings_in_force(tpe_pool *pool) {
    tpe_config config = pool->config;
    config.core = atomic_load(&pool->core);
    config.max = atomic_load(&pool->max);
    config.keep_alive_ns = atomic_load(&pool->keep_alive);
    config.core_timeout = atomic_load(&pool->core_timeout);
    config.reject = atomic_load(&pool->reject);
    config.thread_factory = atomic_load(&pool->thread_factory);
    config.capacity = pool->capacity;
    config.schedule =
        (tpe_schedule_policy){.keep_periodic_after_shutdown = atomic_load(&pool->keep_periodic),
                              .cancel_delayed_at_shutdown = pool->cancel_delayed,
                              .remove_on_cancel = atomic_load(&pool->remove_on_cancel)};
    return config;
}

int tpe_get_config(tpe_pool *pool, tpe_config *config) {
    int error = config ? TPE_CHECK(pool) : TPE_EINVAL;
    if (error)
        return error;
    pthread_mutex_lock(&pool->lock);
    *config = settings_in_force(pool);
    pthread_mutex_unlock(&pool->lock);
    return 0;
}

/* Main lock. Whether a waiting worker might now leave sooner than it planned. */
static bool concerns_idle_workers(tpe_pool *pool, const tpe_config *was, const tpe_config *now) {
    int workers = tpe_worker_count(pool);
    bool sooner = now->core != was->core || now->keep_alive_ns < was->keep_alive_ns ||
                  now->core_timeout != was->core_timeout;
    return workers > atomic_load(&pool->ceiling) ||
           (sooner && workers > tpe_permanent_workers(pool));
}

static void start_workers_for_queue(tpe_pool *pool, int increase) {
    size_t queued = tpe_queue_size(pool);
    size_t wanted = (size_t)increase < queued ? (size_t)increase : queued;
    while (wanted > 0 && tpe_add_worker(pool, NULL, atomic_load(&pool->core)) == 0)
        wanted = tpe_queue_size(pool) > 0 ? wanted - 1 : 0;
}

/* On success, holds the main lock until commit. */
static int begin(tpe_pool *pool, tpe_config *config) {
    int error = TPE_CHECK(pool);
    if (error || pool->config.sealed)
        return error ? error : TPE_ESEALED;
    pthread_mutex_lock(&pool->lock);
    *config = settings_in_force(pool);
    return 0;
}

static int commit(tpe_pool *pool, const tpe_config *config) {
    tpe_config was = settings_in_force(pool);
    int error = tpe_settings_problem(config) ? TPE_EINVAL : 0;
    if (!error && config->capacity != was.capacity)
        error = pool->impl.ops.set_capacity(pool->queue, config->capacity);
    if (!error) {
        tpe_publish_settings(pool, config);
        tpe_apply_limit(pool);
        if (concerns_idle_workers(pool, &was, config))
            tpe_signal_workers(pool, TPE_SIGNAL_POKE);
    }
    pthread_mutex_unlock(&pool->lock);
    if (error)
        return error;
    if (config->core > was.core)
        start_workers_for_queue(pool, config->core - was.core);
    /* A higher max, or a factory that works, is room for the threads that queued tasks wanted. */
    while (tpe_grow_if_wanted(pool)) {
    }
    tpe_waitlist_wake_one(&pool->not_full);
    return 0;
}

/* The body of a setter: the assignments, made to `config`. */
#define CHANGE(pool, ...)                                                                          \
    tpe_config config;                                                                             \
    int error = begin(pool, &config);                                                              \
    return error ? error : (__VA_ARGS__, commit(pool, &config))

int tpe_set_core(tpe_pool *pool, int core) {
    CHANGE(pool, config.core = core);
}

int tpe_set_max(tpe_pool *pool, int max) {
    CHANGE(pool, config.max = max);
}

int tpe_set_sizes(tpe_pool *pool, int core, int max) {
    CHANGE(pool, config.core = core, config.max = max);
}

int tpe_set_keep_alive(tpe_pool *pool, int64_t keep_alive_ns) {
    CHANGE(pool, config.keep_alive_ns = keep_alive_ns);
}

int tpe_set_core_timeout(tpe_pool *pool, bool on) {
    CHANGE(pool, config.core_timeout = on);
}

int tpe_set_capacity(tpe_pool *pool, int64_t capacity) {
    if (TPE_CHECK(pool) == 0 && !pool->config.sealed &&
        (capacity < 1 || !pool->impl.ops.set_capacity))
        return TPE_EINVAL;
    CHANGE(pool, config.capacity = capacity);
}

int tpe_set_reject(tpe_pool *pool, tpe_reject_fn reject) {
    CHANGE(pool, config.reject = reject);
}

int tpe_set_thread_factory(tpe_pool *pool, tpe_thread_factory_fn factory) {
    CHANGE(pool, config.thread_factory = factory);
}

static int change_policy(tpe_pool *pool, tpe_schedule_policy policy) {
    CHANGE(pool, config.schedule = policy);
}

int tpe_set_schedule_policy(tpe_pool *pool, tpe_schedule_policy policy) {
    int error = change_policy(pool, policy);
    return !error && tpe_is_scheduler(pool) && tpe_is_shutdown(pool) ? tpe_purge(pool) : error;
}

static int prestart(tpe_pool *pool, int most, int *started) {
    int count = 0, error = TPE_CHECK(pool);
    while (!error && count < most) {
        error = tpe_add_worker(pool, NULL, atomic_load(&pool->core));
        count += !error;
    }
    if (started)
        *started = count;
    return error == TPE_EREJECTED ? 0 : error;
}

int tpe_prestart(tpe_pool *pool, int *started) {
    return prestart(pool, 1, started);
}

int tpe_prestart_all(tpe_pool *pool, int *started) {
    /* Bounded, since with a short core time-out workers could leave as fast as they start. */
    return prestart(pool, TPE_CHECK(pool) ? 0 : atomic_load(&pool->core), started);
}
