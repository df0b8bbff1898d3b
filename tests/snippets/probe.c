#include "tests/snippets/probe.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_t caller;
static sem_t started, gate;
static atomic_bool gate_is_open;

static int task(void *arg) {
    char *fate = arg;
    if (pthread_equal(pthread_self(), caller)) {
        *fate = 'c';
        return 0;
    }
    *fate = gate_is_open ? 'q' : 'r';
    sem_post(&started);
    sem_wait(&gate);
    return sem_post(&gate);
}

static int threads_of(tpe_pool *pool) {
    tpe_stats stats = {0};
    tpe_get_stats(pool, &stats);
    return stats.pool_size;
}

/* Each offer waits until every thread that has a task to take has taken it. */
static void offer(tpe_pool *pool, char *fates, int tasks) {
    for (int offered = 0, running = 0; offered < tasks;) {
        char *fate = &fates[offered++];
        *fate = 'd';
        if (tpe_execute(pool, task, fate) != 0)
            *fate = 'x';
        for (; running < offered && running < threads_of(pool); running++)
            sem_wait(&started);
    }
}

void probe(const char *name, tpe_pool *pool, int tasks) {
    tpe_config config;
    char *fates = calloc((size_t)tasks + 1, 1);
    if (!fates || tpe_get_config(pool, &config) != 0)
        abort();
    int prestarted = threads_of(pool);
    caller = pthread_self();
    gate_is_open = false;
    sem_init(&started, 0, 0);
    sem_init(&gate, 0, 0);
    offer(pool, fates, tasks);
    gate_is_open = true;
    sem_post(&gate);
    tpe_destroy(pool);
    sem_destroy(&started);
    sem_destroy(&gate);

    if (config.core_timeout || config.core < config.max)
        printf("%s %s %s:%lld %d\n", name, fates, config.core_timeout ? "all" : "spare",
               (long long)config.keep_alive_ns, prestarted);
    else
        printf("%s %s never %d\n", name, fates, prestarted);
    free(fates);
}
