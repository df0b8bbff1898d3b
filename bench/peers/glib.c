/* GLib's GThreadPool, with threads of its own. */
#include "bench/peers/module.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef int (*task_fn)(void *);

/* A GThreadPool has one function and takes one pointer per task. A workload has one function too,
 * so nothing needs allocating. */
typedef struct {
    GThreadPool *threads;
    const peer_config *config;
    _Atomic(task_fn) run;
} glib_pool;

/* GLib refuses a NULL task. An argument may be NULL, but never has every bit set. */
static void *flipped(void *arg) {
    return (void *)~(guintptr)arg; // NOLINT(performance-no-int-to-ptr)
}

static void run_task(void *task, void *pool) {
    static _Thread_local bool entered;
    glib_pool *self = pool;
    if (!entered) {
        entered = true;
        self->config->enter_worker(self->config->context);
    }
    atomic_load_explicit(&self->run, memory_order_relaxed)(flipped(task));
}

static int submit(void *pool, task_fn run, void *arg, int priority) {
    (void)priority;
    glib_pool *self = pool;
    /* The queue's lock publishes it. */
    if (atomic_load_explicit(&self->run, memory_order_relaxed) != run)
        atomic_store_explicit(&self->run, run, memory_order_relaxed);
    g_thread_pool_push(self->threads, flipped(arg), NULL);
    return 0;
}

static void stop(void *pool) {
    g_thread_pool_free(((glib_pool *)pool)->threads, FALSE, TRUE);
}

static void *open_pool(const peer_config *config) {
    g_autoptr(GError) error = NULL;
    /* Or GLib would keep some threads after the pool has gone. */
    g_thread_pool_set_max_unused_threads(0);
    glib_pool *self = g_new0(glib_pool, 1);
    self->config = config;
    self->threads = g_thread_pool_new(run_task, self, config->threads, TRUE, &error);
    if (!error)
        return self;
    if (self->threads)
        stop(self);
    g_free(self);
    return NULL;
}

const peer_module glib_peer = {
    .version = "GLib " G_STRINGIFY(GLIB_MAJOR_VERSION) "." G_STRINGIFY(GLIB_MINOR_VERSION),
    .open = open_pool,
    .submit = submit,
    .stop = stop,
    .close = g_free,
};
