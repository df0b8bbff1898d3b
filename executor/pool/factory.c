#include "executor/pool/factory.h"

#include "executor/pool/state.h"
#include "executor/threads/clock.h"

#include <limits.h>
#include <signal.h>

enum { NAME_SIZE = 16 }; /* the kernel's limit, with the terminator */

enum {
    /* Beyond the workers: the last to leave, whom nobody has joined, and one on its way out. */
    SPARE_THREADS = 2,
    /* A thread that takes longer to end may be in a destructor that waits for the starter. */
    LONGEST_EXIT_S = 1,
    /* A few milliseconds: enough for those ahead of a destructor that is known to be waiting. */
    TURNS_BESIDE_DESTRUCTOR = 128,
};

bool tpe_stack_size_is_valid(size_t stack_size) {
    return stack_size == 0 || stack_size >= (size_t)PTHREAD_STACK_MIN;
}

static int start_default_thread(tpe_worker *worker, void *(*body)(void *)) {
    tpe_pool *pool = worker->pool;
    worker->number = atomic_fetch_add(&pool->threads_named, 1) + 1;

    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    if (pool->config.stack_size)
        error = pthread_attr_setstacksize(&attributes, pool->config.stack_size);
    pthread_t unused; /* the thread records its own handle */
    if (!error)
        error = pthread_create(&unused, &attributes, body, worker);
    pthread_attr_destroy(&attributes);
    return error;
}

/* A worker gives up its place well before its thread ends, so the count of workers alone would let
 * threads start faster than they end. Past that, there is room only once nearly all that are left
 * wait for a start. */
static bool has_room_for_thread(tpe_pool *pool, int threads) {
    int largest = atomic_load(&pool->largest), max = atomic_load(&pool->max);
    return threads < (largest < max ? largest : max) + SPARE_THREADS ||
           threads < tpe_worker_count(pool) + SPARE_THREADS ||
           threads < atomic_load(&pool->waiting_leavers) + SPARE_THREADS;
}

static void count_thread(tpe_pool *pool) {
    int64_t deadline = TPE_FOREVER;
    int last_seen = -1, stalled_turns = 0;
    for (unsigned turns = 0;; tpe_relax(&turns)) {
        int threads = atomic_load(&pool->threads), ended = atomic_load(&pool->threads_joined);
        bool gives_up = stalled_turns > TURNS_BESIDE_DESTRUCTOR || tpe_has_passed(deadline);
        if ((gives_up || has_room_for_thread(pool, threads)) &&
            atomic_compare_exchange_strong(&pool->threads, &threads, threads + 1))
            return;
        if (ended != last_seen) {
            deadline = tpe_deadline(TPE_SECONDS(LONGEST_EXIT_S));
            stalled_turns = 0;
        }
        last_seen = ended;
        stalled_turns += tpe_has_left(pool) || atomic_load(&pool->waiting_destructors) > 0;
    }
}

void tpe_join_thread(tpe_worker *worker) {
    if (!worker)
        return;
    pthread_join(worker->handle, NULL);
    atomic_fetch_add(&worker->pool->threads_joined, 1);
    atomic_fetch_sub(&worker->pool->threads, 1);
    free(worker);
}

/* A new thread inherits this, so that no signal can land before it could have blocked it itself. */
static void block_asynchronous_signals(sigset_t *before) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    sigset_t asynchronous;
    sigfillset(&asynchronous);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&asynchronous, faults[i]);
    pthread_sigmask(SIG_SETMASK, &asynchronous, before);
}

bool tpe_start_sizer(tpe_pool *pool) {
    sigset_t callers;
    block_asynchronous_signals(&callers);
    /* Under the lock, which the thread takes before it can doze and so be roused by another. */
    pthread_mutex_lock(&pool->lock);
    bool started = pthread_create(&pool->sizer.handle, NULL, pool->sizer.body, pool) == 0;
    pool->sizer.exists = started;
    pthread_mutex_unlock(&pool->lock);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

int tpe_start_thread(tpe_worker *worker, void *(*body)(void *)) {
    tpe_pool *pool = worker->pool;
    int is_leaver = tpe_is_inside(pool) && !tpe_has_left(pool); /* or a task that submits */
    atomic_fetch_add(&pool->waiting_leavers, is_leaver);
    count_thread(pool);
    atomic_fetch_sub(&pool->waiting_leavers, is_leaver);
    int cancellation = tpe_disable_cancellation();
    sigset_t callers;
    block_asynchronous_signals(&callers);
    tpe_thread_factory_fn factory = atomic_load(&pool->thread_factory);
    int error =
        factory ? factory(body, worker, pool->config.context) : start_default_thread(worker, body);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    tpe_restore_cancellation(cancellation);
    if (error)
        atomic_fetch_sub(&pool->threads, 1);
    return error == 0 || error == TPE_EDECLINED ? error : TPE_ETHREAD;
}

void tpe_name_thread(const tpe_worker *worker) {
    if (worker->number == 0)
        return;
    char name[2 * NAME_SIZE];
    (void)snprintf(name, sizeof name, "tpe-%u-%u", worker->pool->number, worker->number);
    name[NAME_SIZE - 1] = '\0';
    pthread_setname_np(pthread_self(), name);
}
