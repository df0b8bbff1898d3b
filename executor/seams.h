/* What a variant may replace in the engine. variants/ fills these in; NULL is the JDK's way. */
#ifndef TPE_SEAMS_H
#define TPE_SEAMS_H

#include "executor/queues/queue.h"
#include "executor/sample.h"

#include <pthread.h>

struct tpe_sync {
    const tpe_queue_impl *queues[TPE_QUEUE_CUSTOM]; /* by tpe_queue_kind; NULL: the JDK's */
};

struct tpe_pacing {
    bool pauses;
};

/* The run state and the worker count, packed as pool/state.h describes. */
typedef struct tpe_state_word {
    _Atomic uint32_t bits;
    pthread_mutex_t lock; /* for counts that want one */
} tpe_state_word;

struct tpe_counts {
    uint32_t (*load)(tpe_state_word *word);
    bool (*compare_and_set)(tpe_state_word *word, uint32_t expected, uint32_t desired);
};

/* What a way of waiting remembers of one worker. Starts zeroed, but for cpus. */
typedef struct tpe_wait_history {
    int cpus;
    int short_waits;
    int64_t idle_since, busy_since;
    int64_t found_at; /* about when a spin ended this wait, which spares a clock reading; or 0 */
    int64_t lull_ns;  /* without a task, before it was called from its last sleep; or 0 */
    int64_t last_standby_ns; /* 0 after any other sleep */
    bool under_quota;        /* a quota allows less than those CPUs */
    int64_t next_quota_check;
} tpe_wait_history;

/* One short wait is often chance. */
static inline bool tpe_waits_are_short(const tpe_wait_history *waits) {
    return waits->short_waits >= 2;
}

struct tpe_wait {
    bool wakes_latest;
    /* How long a thread watches a future or a completion service before it sleeps on it. */
    uint8_t outcome_spin_us;

    /* Optional: a worker has run out of work, or has found some again. */
    void (*went_idle)(tpe_wait_history *history);
    void (*found_work)(tpe_wait_history *history);

    /* Optional, under the idle lock: a sleeper is being woken for a task. `latest` is of the last
     * worker to have gone to sleep, which may be the same. */
    void (*called)(tpe_wait_history *history, const tpe_wait_history *latest);

    /* Optional: keeps a worker awake for a while, and returns as soon as `look` is true. One worker
     * spins at a time, and submitters wake nobody meanwhile, so it must keep its CPU. */
    void (*spin)(tpe_wait_history *history, bool (*look)(void *), void *context);

    /* Optional: for a worker that goes to sleep while another, which spun at that time, is awake.
     * Above 0, it stands by for that long: it will then wake by itself, and until then nobody is
     * woken. */
    int64_t (*standby_ns)(const tpe_wait_history *history, int64_t spun_at);

    /* As tpe_signal_await. */
    bool (*sleep)(tpe_thread *self, unsigned signals, int64_t deadline);
};

struct tpe_growth {
    /* Whether to grow toward max although the queue has room. */
    bool (*wants_worker)(size_t waiting_tasks, int free_workers);

    /* Optional, all or none: a limit to take the place of max. The controller starts zeroed, and
     * its first sample is empty. */
    size_t controller_size;
    int (*next_limit)(void *controller, const tpe_sample *sample);
    double (*cpu_quota)(const char *root);
};

struct tpe_shard {
    /* Creates a queue of `impl` that spreads its tasks over several queues of kind `part`. */
    int (*create)(void **queue, const tpe_config *config, const tpe_queue_impl *part);
    const tpe_queue_impl *impl;
    /* A worker runs a queued future that it waits for. That needs no parts, so queues other than
     * the array and linked ones are taken too, and left whole. */
    bool steals;
    /* Optional: its own rules, for tpe_config_problem. */
    const char *(*problem)(const tpe_config *config);
};

#endif
