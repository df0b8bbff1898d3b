/* libtpe: Java's ThreadPoolExecutor, in C.
 *
 * Errors. A call that returns int returns 0 or a negative TPE_E* code. Every such call can return
 * TPE_EINVAL for a null or out-of-range argument, and TPE_EFORKED for an object inherited through
 * fork; each call lists what else. The library never prints, exits or aborts.
 *
 * Ownership. A submission that returns an error has not taken the task. Otherwise exactly one of
 * three things happens, once: the task runs; its dispose callback is called; or it is handed back
 * by tpe_remove or tpe_shutdown_now.
 *
 * Threads. Any thread may make any call at any time, tasks and callbacks included, unless the call
 * says otherwise. Callbacks run with none of the library's locks held, except the comparator.
 *
 * A task or callback may end its thread, by pthread_exit or deferred cancellation. That counts as
 * returning TPE_EEXITED: the library finishes what it was doing, and replaces a worker. Calls that
 * an interrupt can end are cancellation points while they sleep, as tpe_destroy is; no others are.
 * The thread factory, the comparator and a queue of your own must return, and must not fork. A
 * callback in a thread that is already ending must return too, since it runs in a cleanup handler.
 * Cancelling an idle worker harms no task. If no replacement can be started, the ending thread
 * keeps trying; a second after shutdown, it disposes of the queue instead.
 *
 * Pools share no state. Each has at most max threads and two that are ending, plus any that has
 * left and waits to see its successor start. At that limit a start waits for an old thread to end,
 * and goes over once none has for a second. Threads end in the order in which they left, so each
 * start takes that second while a thread-local destructor is blocked. A destructor that submits to
 * the pool costs a few milliseconds instead.
 *
 * Processes. Workers block asynchronous signals, and fork unblocks them in a worker's child.
 * posix_spawn, and so system and popen, pass the mask on: give it POSIX_SPAWN_SETSIGMASK and an
 * empty set. A child that returns from a task or callback does none of the pool's work; a worker's
 * child just ends its thread.
 *
 * Structs. Start each from zero, as any initialiser does. Later versions take new members out of
 * `reserved`, so built programs keep working; one that is not zero is TPE_EINVAL.
 *
 * Time is in nanoseconds on the monotonic clock. A limit of zero or less polls.
 */
#ifndef TPE_H
#define TPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
#define TPE_MUST_CHECK __attribute__((warn_unused_result))

/* Spares a call that takes only nanoseconds its jump through the linkage table. */
#ifdef __has_attribute
#if __has_attribute(noplt)
#define TPE_QUICK __attribute__((noplt))
#endif
#endif
#ifndef TPE_QUICK
#define TPE_QUICK
#endif

/* ---- Errors ---------------------------------------------------------------------------------- */

enum {
    TPE_EINVAL = -1,       /* a bad argument or setting */
    TPE_ENOMEM = -2,       /* out of memory */
    TPE_EREJECTED = -3,    /* the pool is saturated or shut down */
    TPE_ETHREAD = -4,      /* a worker was needed and could not be started */
    TPE_ETIMEDOUT = -5,    /* the time limit passed */
    TPE_EINTERRUPTED = -6, /* the calling thread was interrupted; its flag is now clear */
    TPE_ECANCELLED = -7,   /* the future was cancelled */
    TPE_EFAILED = -8,      /* the task failed; tpe_future_failure has its code */
    TPE_EDEADLOCK = -9,    /* the caller would wait for itself */
    TPE_EFORKED = -10,     /* the object belongs to the parent process */
    TPE_ESEALED = -11,     /* the pool's settings cannot be changed */
    TPE_EDECLINED = -12,   /* from a thread factory: no thread this time */
    TPE_EEXITED = -13,     /* as a failure: the thread ended by pthread_exit or cancellation */
};

/* A static, English description of a code. */
const char *tpe_strerror(int error);

/* ---- Time ------------------------------------------------------------------------------------ */

#define TPE_FOREVER INT64_MAX

/* The units saturate instead of overflowing, take fractions, and evaluate n more than once. */
#define TPE_TIME(n, unit)                                                                          \
    ((double)(n) * (double)(unit) >= 9.2e18    ? INT64_MAX                                         \
     : (double)(n) * (double)(unit) <= -9.2e18 ? INT64_MIN                                         \
                                               : (int64_t)((n) * (int64_t)(unit)))
#define TPE_NANOSECONDS(n) TPE_TIME(n, 1)
#define TPE_MICROSECONDS(n) TPE_TIME(n, 1000)
#define TPE_MILLISECONDS(n) TPE_TIME(n, 1000000)
#define TPE_SECONDS(n) TPE_TIME(n, 1000000000)
#define TPE_MINUTES(n) TPE_TIME(n, 60000000000)
#define TPE_HOURS(n) TPE_TIME(n, 3600000000000)
#define TPE_DAYS(n) TPE_TIME(n, 86400000000000)

/* ---- Tasks ----------------------------------------------------------------------------------- */

typedef struct tpe_pool tpe_pool;
typedef struct tpe_future tpe_future;

/* Returns 0, or any other value to fail. */
typedef int (*tpe_run_fn)(void *arg);
typedef void (*tpe_dispose_fn)(void *arg);

/* Java's Runnable. The pool copies it, and queues store it, so its layout is final. */
typedef struct tpe_task {
    tpe_run_fn run;
    void *arg;
    /* Optional. Called instead of run, by the thread that drops the task. */
    tpe_dispose_fn dispose;
    /* Lower leaves a priority queue first. Other queues ignore it and need not keep it. */
    int priority;
    /* The pool's own; what you put here is ignored. A queue keeps it. */
    int64_t due_ns;
} tpe_task;

/* Hooks, handlers, queues and lists see a future as a task that wraps it. These two look inside. */
/* The future behind a task, or NULL for a plain task. No reference is added. */
tpe_future *tpe_task_future(const tpe_task *task);
/* The argument that was submitted, for a plain task or a future. */
void *tpe_task_arg(const tpe_task *task);

/* Drops a task that you own, such as one handed back: calls its dispose callback, if any. */
void tpe_task_dispose(const tpe_task *task);

/* Release `tasks` with free(). */
typedef struct tpe_task_list {
    tpe_task *tasks;
    size_t count;
} tpe_task_list;

/* ---- Callbacks: each gets tpe_config.context ------------------------------------------------- */

/* Runs in the submitter, once for each task that a saturated or shut-down pool refuses. Return 0
 * having taken the task (run it, dispose of it or pass it on), or an error for the submitter. One
 * that ends its thread has taken the task. */
typedef int (*tpe_reject_fn)(tpe_pool *pool, const tpe_task *task, void *context);

/* Returns TPE_EREJECTED. The default. */
int tpe_reject_abort(tpe_pool *pool, const tpe_task *task, void *context);
/* Disposes of the task. */
int tpe_reject_discard(tpe_pool *pool, const tpe_task *task, void *context);
/* Disposes of the queue's head and tries again. With nothing to evict, or after shutdown, disposes
 * of the task itself. */
int tpe_reject_discard_oldest(tpe_pool *pool, const tpe_task *task, void *context);
/* Runs the task in the submitter, without hooks or counting; a failure goes to on_failure. After
 * shutdown, disposes of it. */
int tpe_reject_caller_runs(tpe_pool *pool, const tpe_task *task, void *context);

/* Starts a joinable pthread that calls body(arg) once; the pool joins it. Runs in whichever thread
 * needs a worker, with asynchronous signals blocked so that the new thread inherits that mask, and
 * must not submit to the pool. Return 0; or TPE_EDECLINED, and admission moves on to its next step;
 * or any other value, and the submitter gets TPE_ETHREAD. */
typedef int (*tpe_thread_factory_fn)(void *(*body)(void *), void *arg, void *context);

/* Orders two submitted arguments: negative if a leaves first. Runs under the queue's lock, in any
 * thread that uses the queue, so it must not call the pool. */
typedef int (*tpe_compare_fn)(const void *a, const void *b, void *context);

/* All optional. A non-zero return is a failure. */
typedef struct tpe_hooks {
    /* On the worker, before each task. If it fails, the task is disposed of, `after` is skipped
     * and the worker is replaced. */
    int (*before)(tpe_pool *pool, const tpe_task *task, void *context);
    /* On the worker, after each task, with the task's failure or 0; a future's failure stays in
     * the future. If it fails, that supersedes the task's failure and the worker is replaced. */
    int (*after)(tpe_pool *pool, const tpe_task *task, int failure, void *context);
    /* Once, in the thread that ends the pool, before those who await termination are woken. */
    int (*terminated)(tpe_pool *pool, void *context);
    /* Java's uncaught-exception handler, in the thread that failed: for plain tasks, hooks,
     * periodic tasks, and futures with no holder and no on_done. task is NULL for the terminated
     * hook. */
    void (*on_failure)(tpe_pool *pool, const tpe_task *task, int failure, void *context);
    uint64_t reserved[4];
} tpe_hooks;

/* ---- Variants: other implementations of the same contract ------------------------------------ */

/* A member left NULL is the JDK's way. The pool copies what it needs. */
typedef struct tpe_variant {
    const struct tpe_sync *sync;     /* NULL: queues under mutexes */
    const struct tpe_counts *counts; /* NULL: CAS on the packed state word */
    const struct tpe_wait *wait;     /* NULL: park at once, wake the longest idle */
    const struct tpe_growth *growth; /* NULL: core, then queue, then max */
    const struct tpe_shard *shard;   /* NULL: one queue */
    /* For shards: the node of each CPU, by the kernel's CPU number. Nodes are any
     * numbers from 0 up; a CPU that is missing or negative uses the first shard. */
    const int *node_of_cpu;
    int cpu_count;
    union {
        const struct tpe_pacing *pacing; /* NULL: lock-free queues pause to speed up floods */
        uint64_t pacing_room;            /* the same size with 32-bit pointers */
    };
    uint64_t reserved[3];
} tpe_variant;

/* Lock-free array, linked and synchronous queues. The delay queue keeps a lock, but sorts only
 * the timers that are nearly due. */
extern const struct tpe_sync tpe_sync_lock_free;
/* The queues of tpe_sync_lock_free neither back off nor let a flood pull ahead. */
extern const struct tpe_pacing tpe_pacing_off;
/* Takes a lock on every read and write of the state word. */
extern const struct tpe_counts tpe_counts_locked;
/* Idle workers never sleep, and burn their CPUs. */
extern const struct tpe_wait tpe_wait_spin;
/* Spins only while tasks come microseconds apart; wakes the most recently idle worker. */
extern const struct tpe_wait tpe_wait_adaptive;
/* Grows to max before it queues, unless a worker is idle, as Tomcat does. */
extern const struct tpe_growth tpe_growth_threads_first;
/* The same, but up to a limit that moves between core and max to suit the load. Workers over the
 * limit take no tasks, and leave by keep-alive. It rises when tasks wait and none ends. A submitter
 * that finds the queue full lets idle workers under the limit make room. One more thread, not from
 * the factory, watches the pool from when the limit first matters until tpe_destroy; while that
 * cannot be started, the limit is max. */
extern const struct tpe_growth tpe_growth_auto;
/* One array or linked queue for each NUMA node, under one total bound; FIFO for each node.
 * Needs node_of_cpu; other queue kinds are TPE_EINVAL. */
extern const struct tpe_shard tpe_shard_node;
/* Work stealing, under one total bound: a worker keeps the tasks that it submits, in no promised
 * order, and idle workers steal them, from their own node first if there is a node_of_cpu. Queues
 * other than array and linked stay whole. See also tpe_future_get. */
extern const struct tpe_shard tpe_shard_worker;

extern const tpe_variant tpe_faithful; /* all NULL */
extern const tpe_variant tpe_fast;     /* lock-free queues and adaptive waiting */
extern const tpe_variant tpe_auto;     /* fast, with tpe_growth_auto */
extern const tpe_variant tpe_stealing; /* fast, with tpe_shard_worker */

/* ---- Creating a pool ------------------------------------------------------------------------- */

#define TPE_UNBOUNDED INT64_MAX
#define TPE_MAX_WORKERS ((1 << 29) - 1)

typedef enum tpe_queue_kind {
    TPE_QUEUE_ARRAY,       /* FIFO, allocated at creation; needs a finite capacity */
    TPE_QUEUE_LINKED,      /* FIFO, grows and shrinks */
    TPE_QUEUE_SYNCHRONOUS, /* stores nothing, and ignores capacity */
    TPE_QUEUE_PRIORITY,    /* least first, equals in order of submission */
    TPE_QUEUE_DELAY,       /* makes the pool a scheduler; capacity must be TPE_UNBOUNDED */
    TPE_QUEUE_CUSTOM,      /* tpe_config.queue_type */
} tpe_queue_kind;

typedef struct tpe_schedule_policy {
    bool keep_periodic_after_shutdown;
    bool cancel_delayed_at_shutdown; /* one-shots that are already due still run */
    bool remove_on_cancel;
    uint8_t reserved[5];
} tpe_schedule_policy;

typedef struct tpe_config {
    int core;              /* at least 0 */
    int max;               /* at least 1, and at least core */
    int64_t keep_alive_ns; /* at least 0; above 0 with core_timeout */
    bool core_timeout;     /* keep-alive applies to core workers too */

    tpe_queue_kind queue;
    int64_t capacity;         /* at least 1, or TPE_UNBOUNDED; there is no default */
    int64_t capacity_ceiling; /* array: the most that tpe_set_capacity may ask; 0: capacity */
    bool fair;                /* synchronous: serve the longest waiting worker, not the latest */
    tpe_compare_fn compare;   /* priority: NULL orders by tpe_task.priority */
    const struct tpe_queue_type *queue_type; /* custom */

    tpe_reject_fn reject; /* NULL: tpe_reject_abort */
    /* NULL: threads named tpe-<pool>-<thread>, with stacks of stack_size (0: the system's). */
    tpe_thread_factory_fn thread_factory;
    size_t stack_size;
    tpe_hooks hooks;
    void *context;

    tpe_schedule_policy schedule;
    bool sealed;                /* every tpe_set_* call returns TPE_ESEALED */
    const tpe_variant *variant; /* NULL: faithful */

    /* Optional. A CSV row goes here for each task that a worker or caller-runs runs, which
     * `poolbench tune --log` reads. The stream stays
     * yours: close it after tpe_destroy, and check for errors then. */
    FILE *load_log;

    /* 0: never. A worker disposes of a task that has waited this long, in place of running it and
     * its hooks, so a future is cancelled. The wait counts from the call that submitted it or, if
     * it was scheduled, from when it was due. Periodic tasks do not expire. A task keeps its place
     * in the queue until a worker reaches it. */
    int64_t expire_ns;
    uint64_t reserved[15];
} tpe_config;

/* The presets of Java's Executors. Adjust the result if you like, then pass it to tpe_create. */
tpe_config tpe_preset_fixed(int workers);
tpe_config tpe_preset_single(void);
tpe_config tpe_preset_cached(void);
tpe_config tpe_preset_scheduled(int core);
tpe_config tpe_preset_single_scheduled(void);

/* Why tpe_create would return TPE_EINVAL: a static sentence that starts with the member at fault,
 * such as "max must be at least core". NULL if nothing is wrong, though a queue of your own may
 * still refuse. */
const char *tpe_config_problem(const tpe_config *config);

/* Creates a pool with no threads yet. On error *pool is NULL. TPE_ENOMEM. */
TPE_MUST_CHECK int tpe_create(tpe_pool **pool, const tpe_config *config);

/* Shuts down, lets the queue finish, joins every thread and frees the pool. No interrupt ends
 * it. Cancellation while it waits leaves the pool shut down and whole, to be destroyed again.
 * The pool's own tasks may go on using it, and other threads its futures;
 * another thread may still be returning from the shutdown call, but from no other. NULL is a no-op.
 * TPE_EDEADLOCK from the pool's own tasks and callbacks, and its threads' destructors. */
int tpe_destroy(tpe_pool *pool);

/* ---- Submitting ------------------------------------------------------------------------------ */

/* Starts a core worker for the task, or else queues it, or else starts an extra worker, or else
 * returns what the rejection handler returns. TPE_ENOMEM, TPE_ETHREAD. */
TPE_QUICK TPE_MUST_CHECK int tpe_execute(tpe_pool *pool, tpe_run_fn run, void *arg);
TPE_QUICK TPE_MUST_CHECK int tpe_execute_task(tpe_pool *pool, const tpe_task *task);

/* The same, but a saturated pool makes the caller wait for room; only a shut-down pool goes to the
 * handler. Also TPE_EINTERRUPTED, and TPE_ETIMEDOUT from the timed one. A caller that is
 * cancelled in the wait keeps its task, as after an error. */
TPE_MUST_CHECK int tpe_execute_blocking(tpe_pool *pool, const tpe_task *task);
TPE_MUST_CHECK int tpe_execute_timed(tpe_pool *pool, const tpe_task *task, int64_t timeout_ns);

/* As tpe_execute_task on each in turn, up to the first error, which it returns. But those that are
 * queued share one claim on the queue and one wake-up. *accepted is how many, from the first, were
 * taken; the rest are still yours. The array must last until the call returns. Threads-first
 * growth, schedulers and synchronous queues take the tasks one by one. */
TPE_MUST_CHECK int tpe_execute_batch(tpe_pool *pool, const tpe_task *tasks, size_t count,
                                     size_t *accepted);

/* Takes one queued task with this run and arg out of the queue, the oldest in a FIFO queue; false
 * if there is none. It is handed back in *removed or, if that is NULL, disposed of. To remove a
 * future, use tpe_remove_future. It searches from the queue's head. So do tpe_remove_future,
 * tpe_future_run and joining a cancelled future, except in a priority or delay queue. */
bool tpe_remove(tpe_pool *pool, tpe_run_fn run, void *arg, tpe_task *removed);
/* Takes a queued future out of the queue, cancels it and disposes of its task. */
bool tpe_remove_future(tpe_pool *pool, tpe_future *future);
/* Takes every cancelled future out of the queue and disposes of its task. */
int tpe_purge(tpe_pool *pool);

/* ---- Workers and settings -------------------------------------------------------------------- */

/* Start one idle core worker, or all that are missing. *started, if not NULL, is how many, also
 * on error. TPE_ENOMEM, TPE_ETHREAD. */
int tpe_prestart(tpe_pool *pool, int *started);
int tpe_prestart_all(tpe_pool *pool, int *started);

/* Setters follow the rules of tpe_config, change nothing when they refuse, and never interrupt a
 * running task. TPE_ESEALED. Raising core starts workers for queued tasks where it can, and so,
 * with threads-first growth, does raising max. */
int tpe_set_core(tpe_pool *pool, int core);
int tpe_set_max(tpe_pool *pool, int max);
int tpe_set_sizes(tpe_pool *pool, int core, int max);
int tpe_set_keep_alive(tpe_pool *pool, int64_t keep_alive_ns);
int tpe_set_core_timeout(tpe_pool *pool, bool on);
/* Below the queue's length, refuses offers until the length is under it, and loses nothing.
 * Synchronous and delay queues have no capacity to set. */
int tpe_set_capacity(tpe_pool *pool, int64_t capacity);
int tpe_set_reject(tpe_pool *pool, tpe_reject_fn reject);                  /* NULL: the default */
int tpe_set_thread_factory(tpe_pool *pool, tpe_thread_factory_fn factory); /* NULL: the default */
int tpe_set_schedule_policy(tpe_pool *pool, tpe_schedule_policy policy);

/* The settings now in force. config->variant points into the pool. */
int tpe_get_config(tpe_pool *pool, tpe_config *config);

/* ---- Monitoring ------------------------------------------------------------------------------ */

/* The state only advances. */
typedef enum tpe_state {
    TPE_RUNNING,
    TPE_SHUTDOWN, /* takes no new tasks, finishes the queue */
    TPE_STOP,     /* takes no new tasks, has dropped the queue and interrupted its workers */
    TPE_TIDYING,  /* no workers are left; the terminated hook is running */
    TPE_TERMINATED,
} tpe_state;

/* Exact when at_rest; otherwise each figure was true at some moment during the call. */
typedef struct tpe_stats {
    tpe_state state;
    int pool_size;
    int largest_pool_size;
    int active; /* workers in a task or its hooks */
    uint64_t queued;
    uint64_t task_count;      /* completed + active + queued */
    uint64_t completed;       /* tasks that workers are done with, failed and cancelled ones too */
    uint64_t failed;          /* of those, the ones whose failure, or a hook's, ended a worker */
    uint64_t rejected;        /* calls of the rejection handler */
    uint64_t threads_started; /* ever */
    /* Every worker is in a task or is waiting with no wake-up pending, and none is starting or
     * leaving: nothing changes until a task ends, a timer fires or someone calls the pool. */
    bool at_rest;
    uint64_t expired; /* of the completed, the ones that had waited for expire_ns */
    /* The most workers that may take tasks: max, unless growth is tpe_growth_auto. pool_size can
     * be below it, or above it until keep-alive ends the spare workers. */
    int64_t limit;
    /* With tpe_growth_auto: about how long tasks now wait in the queue, which leaves out any wait
     * inside a task. It trails a change, and falls to 0 once the pool is idle. Otherwise 0. */
    int64_t queue_wait_ns;
    uint64_t reserved[13];
} tpe_stats;

/* Takes time in step with the number of workers. */
int tpe_get_stats(tpe_pool *pool, tpe_stats *stats);

/* Java's three questions; false for a NULL or inherited pool. */
bool tpe_is_shutdown(tpe_pool *pool);
bool tpe_is_terminating(tpe_pool *pool);
bool tpe_is_terminated(tpe_pool *pool);

/* Copies the queue, in leaving order. The tasks stay the pool's and may be gone by the time you
 * look, so follow their pointers only if you know otherwise. TPE_ENOMEM. */
int tpe_get_queue(tpe_pool *pool, tpe_task_list *queued);

/* ---- Stopping -------------------------------------------------------------------------------- */

/* Refuses new tasks and lets the accepted ones finish. Does not wait. */
int tpe_shutdown(tpe_pool *pool);

/* Refuses new tasks, interrupts every worker and empties the queue. Does not wait. The unrun tasks
 * are handed back in leaving order, futures already cancelled; run or dispose of each. If unrun is
 * NULL they are disposed of. On TPE_ENOMEM the pool has stopped all the same, and they are disposed
 * of. */
int tpe_shutdown_now(tpe_pool *pool, tpe_task_list *unrun);

/* Both: TPE_ETIMEDOUT, TPE_EINTERRUPTED, and TPE_EDEADLOCK for a limit above zero from the pool's
 * own tasks and callbacks. */
int tpe_await_termination(tpe_pool *pool, int64_t timeout_ns);
/* Waits until nothing is queued or running. */
int tpe_await_idle(tpe_pool *pool, int64_t timeout_ns);

/* ---- Interruption ---------------------------------------------------------------------------- */

/* Any thread, worker or not, has an interrupt flag. A call that has to wait returns
 * TPE_EINTERRUPTED, and clears the flag, if it is set before or during the wait. Each task starts
 * with the flag clear, unless the pool is stopping. */
typedef struct tpe_thread tpe_thread;

/* Valid until the thread ends; for a worker, at least until its current task ends. */
tpe_thread *tpe_current_thread(void);
void tpe_interrupt(tpe_thread *thread);
bool tpe_is_interrupted(const tpe_thread *thread);
/* Reads and clears the calling thread's flag. */
bool tpe_interrupted(void);

/* 0 after the whole time, or TPE_EINTERRUPTED. */
int tpe_sleep(int64_t duration_ns);

/* For interruptible waits of your own. tpe_unpark leaves the thread one permit; tpe_park waits for
 * it and uses it up. TPE_ETIMEDOUT, TPE_EINTERRUPTED. */
int tpe_park(int64_t timeout_ns);
void tpe_unpark(tpe_thread *thread);

/* ---- Futures --------------------------------------------------------------------------------- */

/* Java's Callable. The future copies it. Only `call` is required. */
typedef struct tpe_callable {
    /* Returns 0, having stored a value if it has one, or any other code to fail. */
    int (*call)(void *arg, void **value);
    void *arg;
    /* Called instead of `call`, when the task leaves the queue unrun. For a periodic task: called
     * once, when the series has ended, however often it ran. */
    tpe_dispose_fn dispose;
    /* Called for a non-NULL value that no get ever returned, by the thread that lets go of it. */
    void (*drop_value)(void *value);
    /* Called once for any outcome, after waiters are woken, in the thread that settled it. */
    void (*on_done)(tpe_future *future, void *done_context);
    void *done_context;
    int priority;
    uint64_t reserved[2];
} tpe_callable;

typedef enum tpe_future_state {
    TPE_FUTURE_PENDING,
    TPE_FUTURE_DONE,
    TPE_FUTURE_FAILED,
    TPE_FUTURE_CANCELLED,
} tpe_future_state;

/* Submit as the tpe_execute calls do, with the same errors. *future is set before the task can
 * start, and is NULL after an error; release it when done. Pass NULL to hold no future. A future
 * whose task is dropped is cancelled. Futures may outlive their pool. */
TPE_QUICK TPE_MUST_CHECK int tpe_submit(tpe_pool *pool, const tpe_callable *callable,
                                        tpe_future **future);
TPE_MUST_CHECK int tpe_submit_blocking(tpe_pool *pool, const tpe_callable *callable,
                                       tpe_future **future);
TPE_MUST_CHECK int tpe_submit_timed(tpe_pool *pool, const tpe_callable *callable,
                                    int64_t timeout_ns, tpe_future **future);

/* Waits for the outcome: 0 with the value in *value (which may be NULL), TPE_EFAILED or
 * TPE_ECANCELLED, the same every time. Or TPE_EINTERRUPTED, or TPE_ETIMEDOUT.
 *
 * Under tpe_shard_worker, a worker that would wait for a future in its own pool's queue runs it
 * instead, unless it is scheduled, and so may overrun its limit. So do tpe_future_join and
 * tpe_invoke_all. It is counted and has its hooks, but their failure replaces no worker. An
 * interrupt of the waiting task reaches both. */
TPE_QUICK int tpe_future_get(tpe_future *future, void **value);
int tpe_future_get_timed(tpe_future *future, int64_t timeout_ns, void **value);

tpe_future_state tpe_future_get_state(const tpe_future *future);
/* The code that the task failed with, or 0. */
int tpe_future_failure(const tpe_future *future);
/* Time until a scheduled future's next run; negative when overdue. */
int64_t tpe_future_delay(const tpe_future *future);

/* True if this call settled the future. A task that has not started never will; a running one
 * carries on, interrupted if you ask. It keeps its queue slot until taken, purged or joined. */
bool tpe_future_cancel(tpe_future *future, bool interrupt);

/* Waits until the library is done with the task's argument: its body has returned, or it has been
 * disposed of. A cancelled future is taken out of the queue for that. TPE_ETIMEDOUT,
 * TPE_EINTERRUPTED, and TPE_EDEADLOCK from the thread that has yet to finish with it. */
int tpe_future_join(tpe_future *future, int64_t timeout_ns);

/* Takes a future that is still queued out of the queue and runs it here, without hooks or
 * counting. False if it was not in the queue, or is scheduled. */
bool tpe_future_run(tpe_future *future);

/* Futures are reference-counted. Releasing does not cancel. NULL is a no-op. */
tpe_future *tpe_future_retain(tpe_future *future);
TPE_QUICK void tpe_future_release(tpe_future *future);

/* The two invoke calls take every callable, whatever they return: each runs or is disposed of.
 * futures[0..count) is always filled, in input order, with settled futures to release, or with
 * NULLs if none could be made. On a rejection, TPE_ENOMEM, TPE_ETHREAD or TPE_EINTERRUPTED they
 * cancel the rest with interrupt, and do not wait for those to end: join them if you need to. */

/* Waits for all. At the limit it cancels the unfinished with interrupt, and returns 0. */
TPE_MUST_CHECK int tpe_invoke_all(tpe_pool *pool, const tpe_callable *callables, size_t count,
                                  int64_t timeout_ns, tpe_future **futures);

/* Waits for one to succeed, and cancels the others with interrupt. If none does: TPE_EFAILED, with
 * the last failure's code in *failure. TPE_ETIMEDOUT at the limit. value, failure and futures may
 * be NULL. */
TPE_MUST_CHECK int tpe_invoke_any(tpe_pool *pool, const tpe_callable *callables, size_t count,
                                  int64_t timeout_ns, void **value, int *failure,
                                  tpe_future **futures);

/* A completion service delivers its futures in the order in which they settle. */
typedef struct tpe_completions tpe_completions;

/* TPE_ENOMEM. */
TPE_MUST_CHECK int tpe_completions_create(tpe_completions **service, tpe_pool *pool);
/* As tpe_submit. */
TPE_MUST_CHECK int tpe_completions_submit(tpe_completions *service, const tpe_callable *callable,
                                          tpe_future **future);
/* The next settled future, with a reference of its own for you to release. TPE_ETIMEDOUT,
 * TPE_EINTERRUPTED. */
TPE_MUST_CHECK int tpe_completions_take(tpe_completions *service, int64_t timeout_ns,
                                        tpe_future **future);
/* Unfinished tasks carry on. NULL is a no-op. */
void tpe_completions_destroy(tpe_completions *service);

/* ---- Scheduling: for a pool with TPE_QUEUE_DELAY --------------------------------------------- */

/* As tpe_submit, but nothing runs before its delay; a negative delay means now. On such a pool,
 * execute and submit are schedules with no delay. */
TPE_MUST_CHECK int tpe_schedule(tpe_pool *pool, const tpe_callable *callable, int64_t delay_ns,
                                tpe_future **future);

/* Repeat until the task fails or is cancelled, never overlapping. The period is above zero, and
 * counts from the previous deadline (fixed rate) or from the previous run's end (fixed delay). */
TPE_MUST_CHECK int tpe_schedule_at_fixed_rate(tpe_pool *pool, const tpe_callable *callable,
                                              int64_t delay_ns, int64_t period_ns,
                                              tpe_future **future);
TPE_MUST_CHECK int tpe_schedule_with_fixed_delay(tpe_pool *pool, const tpe_callable *callable,
                                                 int64_t delay_ns, int64_t period_ns,
                                                 tpe_future **future);

/* ---- A queue of your own --------------------------------------------------------------------- */

/* What a sieve says of a task: a set of these bits. */
enum {
    TPE_SIFT_KEEP = 0,
    TPE_SIFT_TAKE = 1, /* the sieve now owns the task: drop it from the queue */
    TPE_SIFT_STOP = 2, /* show no more tasks */
};
typedef int (*tpe_sieve_fn)(const tpe_task *task, void *sieve_context);

/* A queue only stores tasks; the pool does all the waiting and waking. Any thread may call any of
 * these at any time, and each but sift must take effect in one step: under a lock, or by
 * sequentially consistent atomics. None may wait for a task or for room, or call the pool. */
typedef struct tpe_queue_type {
    /* Reads what it needs (capacity, context) from the config. Its error goes to tpe_create. */
    int (*create)(void **queue, const tpe_config *config);
    /* The queue is empty by then. */
    void (*destroy)(void *queue);
    /* Copies the task. TPE_EREJECTED if full; any other error goes to the submitter. */
    int (*offer)(void *queue, const tpe_task *task);
    /* False only if empty. */
    bool (*poll)(void *queue, tpe_task *task);
    size_t (*size)(void *queue);
    /* Shows each task to the sieve, in leaving order if asked, while none can leave. */
    void (*sift)(void *queue, bool in_order, tpe_sieve_fn sieve, void *sieve_context);
    /* At shutdown, perhaps more than once: every later offer returns TPE_EREJECTED. */
    void (*close)(void *queue);
    /* Optional. */
    int (*set_capacity)(void *queue, int64_t capacity);
    uint64_t reserved[8];
} tpe_queue_type;

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
