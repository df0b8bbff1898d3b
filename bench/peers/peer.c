#include "bench/peers/peer.h"

#include "workloads/clock.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_uint workers_alive;
static pthread_key_t worker_key;

bool peer_check_threads(const scenario *whole, const pool_spec *pool, GError **error) {
    if (whole->pool_count > 1 || workload_has_calls(&whole->load))
        return refuse_setting(error, "pool", "use one of libtpe's, jdk or tomcat",
                              "%s cannot be one of several pools, or make calls", pool->kind);
    return pool->core >= 1 ||
           refuse_setting(error, "core", NULL, "the pool %s needs at least 1 thread", pool->kind);
}

/* Asks for a second turn, which comes after every other key's destructor has had its first. */
static void on_worker_end(void *turn) {
    if (turn == &worker_key)
        pthread_setspecific(worker_key, &workers_alive);
    else
        atomic_fetch_sub(&workers_alive, 1);
}

static void create_key(void) {
    pthread_key_create(&worker_key, on_worker_end);
}

void peer_enter_worker(placement *where) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    atomic_fetch_add(&workers_alive, 1);
    pthread_setspecific(worker_key, &worker_key);
    placement_enter_worker(where);
}

void peer_finish(trial_record *record, const char *version, size_t largest_pool) {
    while (atomic_load(&workers_alive) > 0)
        clock_sleep_for(100000);
    record->values[METRIC_LARGEST_POOL] = largest_pool;
    if (!record->in_force)
        record->in_force = json_object();
    const char *others = json_string_value(json_object_get(record->in_force, "peer"));
    if (!others || !strstr(others, version))
        json_object_set_new(record->in_force, "peer",
                            others ? json_sprintf("%s; %s", others, version)
                                   : json_string(version));
}
