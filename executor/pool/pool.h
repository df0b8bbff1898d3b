/* The engine's shared data. The files of this folder stack, each calling only those above it here:
 *
 *   state.h        the run state and worker count, in one word
 *   idle.c         how workers wait for tasks, and who wakes them
 *   limit.c        the limit on working workers, and how the others rest
 *   run.c          one task between its hooks
 *   termination.c  the last two states, and what holds them off
 *   removal.c      tasks that leave the queue by any way but a worker
 *   factory.c      starting, naming and joining threads
 *   worker.c       a worker's birth, loop and exit
 *   sizer.c        the thread that moves the limit
 *   submit.c       admission
 *   batch.c, reject.c, shutdown.c, settings.c, monitor.c, create.c
 *
 * Locks nest in one order: the main lock; then the idle lock, a waitlist's or the queue's.
 * Atomics are sequentially consistent unless a comment says otherwise. Most protocols here have one
 * shape: each side writes its own fact and then reads the other's, so one must see the other. */
#ifndef TPE_POOL_H
#define TPE_POOL_H

#include "executor/hints.h"
#include "executor/list.h"
#include "executor/memory.h"
#include "executor/seams.h"
#include "executor/threads/fork.h"
#include "executor/threads/guard.h"
#include "executor/threads/waitlist.h"

typedef struct tpe_worker {
    /* Only the worker writes these two. Each is odd while the thing lasts, and never repeats, so
     * two equal readings show that nothing happened between them. */
    alignas(TPE_APART) _Atomic uint64_t task_edges; /* in a task or its hooks */
    _Atomic uint64_t park_edges;                    /* waiting for a signal */
    _Atomic uint64_t submitted_at; /* its task_edges when it last gave its pool a task; a hint */
    tpe_thread thread;
    tpe_wait_history history;
    int submitter_cpu; /* where the task that last woke it came from; set by the waker */
    tpe_pool *pool;
    tpe_task task;   /* its latest; at birth, run is NULL if it has none */
    unsigned number; /* for the default factory's names; 0 from a user's factory */
    pthread_t handle;

    tpe_link link;   /* main lock */
    bool *unentered; /* main lock: its starter's flag, until one of them enters it in the pool */
    bool rests;      /* main lock, as is the rest, for the sizer */
    pid_t kernel_id;
    clockid_t cpu_clock;
    int64_t cpu_ns;
    tpe_sighting sighting;
} tpe_worker;

typedef struct tpe_idlers {
    /* The numbers of sleepers and searchers, and whether a sleeper stands by: see idle.c. */
    alignas(TPE_APART) _Atomic uint64_t counts;
    atomic_int spinner_cpu; /* where the one spinner is, or -1; only a hint, so relaxed */
    /* The last worker to spin, until it sleeps, and when it began. Also hints. */
    _Atomic(const tpe_worker *) spinner;
    _Atomic int64_t spun_at;
    /* When the leader, the one sleeper with an alarm for the queue, will wake. */
    _Atomic int64_t alarm;
    alignas(TPE_APART) pthread_mutex_t lock;
    tpe_link sleepers; /* longest idle first */
    const void *leader, *standby;
} tpe_idlers;

/* For a growth whose limit moves. With any other, the limit is past every max. */
typedef struct tpe_sizer {
    int limit; /* main lock, as are the next two; before it is held to core and max */
    int resting;
    tpe_link resters;
    _Atomic int64_t queue_wait_ns;
    atomic_bool start_failed; /* a worker's, since the last sample */

    void *controller;
    void *(*body)(void *pool);
    tpe_thread thread;
    bool exists; /* this and the handle belong to whoever clears TPE_SIZER_DOZES */
    pthread_t handle;
} tpe_sizer;

#define TPE_SIZER_DOZES (1U << 31)

struct tpe_pool {
    /* Read for every task, and written seldom or never. */
    void *queue;
    tpe_inlet inlet; /* its offer is NULL unless the queue has one, and counts are CAS */
    tpe_queue_impl impl;
    tpe_variant variant; /* `wait` is never NULL */
    unsigned generation;
    /* Tasks need a due_ns: a time, if `times_tasks`, or else an identity, once
     * the pool could lose its last worker. It is never cleared. */
    atomic_bool stamps_tasks;
    bool times_tasks;        /* for the delay queue, the load log or expiry */
    bool watches_tasks;      /* there are task hooks, a load log or expiry */
    bool admits_plainly;     /* the variant leaves counts and growth alone */
    bool steals;             /* as in tpe_shard */
    uint8_t outcome_spin_us; /* as in tpe_wait, or 0 on one CPU */
    int cpus;                /* that its creator may run on */
    atomic_int core, max;    /* the settings change under the main lock */
    atomic_int ceiling;      /* max, or less: see limit.c */
    /* With fewer workers, a new task may start one: the ceiling under a growth, or else core.
     * TPE_SIZER_DOZES puts it past every count, so one comparison serves every kind of pool. */
    atomic_uint staffed_at;
    atomic_bool core_timeout;
    _Atomic int64_t keep_alive;
    _Atomic tpe_reject_fn reject;
    _Atomic tpe_thread_factory_fn thread_factory;
    atomic_bool remove_on_cancel, keep_periodic;
    /* Workers whose threads exist and will look at the queue again. The state word's count also
     * includes those being started, which may yet fail. */
    atomic_int serving;

    alignas(TPE_APART) tpe_state_word state;
    alignas(TPE_APART) tpe_waitlist not_full;   /* blocked submitters */
    alignas(TPE_APART) tpe_waitlist quiescence; /* tpe_await_idle */
    tpe_idlers idlers;
    alignas(TPE_APART) atomic_int free_workers; /* waiting for a task; only a growth counts them */
    alignas(TPE_APART) _Atomic uint64_t rejected;

    alignas(TPE_APART) pthread_mutex_t lock; /* the main lock: for all below */
    int64_t capacity;
    bool cancel_delayed;
    tpe_link workers;          /* including those that are leaving */
    tpe_worker *last_to_leave; /* not joined yet */
    atomic_int holds;          /* see tpe_hold; rises without the lock */
    atomic_int largest;        /* read without it */
    uint64_t completed_by_leavers, threads_started;
    pthread_cond_t destroyable; /* tpe_destroy */
    tpe_waitlist termination;
    tpe_sizer sizer;

    /* These need no lock. */
    tpe_config config; /* as created; the settings that can change are above */
    tpe_variant chosen_variant;
    _Atomic uint64_t failed, expired;
    atomic_int threads;         /* started and not yet joined */
    atomic_int waiting_leavers; /* of those, the ones that cannot end until another has started */
    atomic_int waiting_destructors; /* the same, but later leavers cannot end before these */
    atomic_int threads_joined;
    atomic_uint threads_named;
    unsigned number;
    int64_t created_at;
};

static inline bool tpe_is_scheduler(const tpe_pool *pool) {
    return pool->impl.kind == TPE_TIMERS;
}

static inline bool tpe_sizes_itself(const tpe_pool *pool) {
    return pool->variant.growth && pool->variant.growth->next_limit;
}

static inline bool tpe_sizer_dozes(tpe_pool *pool) {
    return atomic_load(&pool->staffed_at) & TPE_SIZER_DOZES;
}

static inline void tpe_begin_doze(tpe_pool *pool) {
    atomic_fetch_or(&pool->staffed_at, TPE_SIZER_DOZES);
}

/* True for the one caller that ends it. */
static inline bool tpe_end_doze(tpe_pool *pool) {
    return atomic_fetch_and(&pool->staffed_at, ~TPE_SIZER_DOZES) & TPE_SIZER_DOZES;
}

static inline size_t tpe_queue_size(tpe_pool *pool) {
    return pool->impl.ops.size(pool->queue);
}

static inline bool tpe_queue_is_empty(tpe_pool *pool) {
    return pool->impl.is_empty ? pool->impl.is_empty(pool->queue) : tpe_queue_size(pool) == 0;
}

/* NULL in any other thread. */
static inline tpe_worker *tpe_current_worker(void) {
    tpe_thread *thread = tpe_adopted_thread;
    return thread ? (tpe_worker *)(void *)((char *)thread - offsetof(tpe_worker, thread)) : NULL;
}

/* For a task that the worker runs while it counts as being in another. Release, as for any edge. */
static inline void tpe_count_extra_task(tpe_worker *worker) {
    uint64_t edges = atomic_load_explicit(&worker->task_edges, memory_order_relaxed);
    atomic_store_explicit(&worker->task_edges, edges + 2, memory_order_release);
}

/* How many workers stay however long they are idle. */
static inline int tpe_permanent_workers(tpe_pool *pool) {
    return atomic_load(&pool->core_timeout) ? 0 : atomic_load(&pool->core);
}

static inline void tpe_report_failure(tpe_pool *pool, const tpe_task *task, int failure) {
    if (failure && pool->config.hooks.on_failure)
        pool->config.hooks.on_failure(pool, task, failure, pool->config.context);
}

#endif
