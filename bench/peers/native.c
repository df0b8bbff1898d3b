/* The peers that run as native code. */
#include "bench/peers/module.h"
#include "bench/peers/peer.h"
#include "bench/support/installed.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* A trial's process has one pool. The driver calls it directly, to add no call per task. */
static struct {
    const peer_module *module;
    peer_config config;
    atomic_size_t workers;
} peer;

static void enter_worker(void *where) {
    atomic_fetch_add(&peer.workers, 1);
    peer_enter_worker(where);
}

static bool open_module(const peer_module *module, const trial_context *trial,
                        workload_pool *driven, GError **error) {
    peer.module = module;
    peer.config = (peer_config){.threads = (int)trial->pool->core,
                                .enter_worker = enter_worker,
                                .context = trial->placement};
    *driven = (workload_pool){.handle = module->open(&peer.config),
                              .submit = module->submit,
                              .fork_join = module->fork_join,
                              .stop = module->stop,
                              .capacity = WORKLOAD_UNBOUNDED};
    return driven->handle ||
           failure(error, "%s cannot start %d threads", module->version, peer.config.threads);
}

static bool open_glib(const trial_context *trial, workload_pool *driven, GError **error) {
    return open_module(&glib_peer, trial, driven, error);
}

static bool open_shared(const trial_context *trial, workload_pool *driven, GError **error) {
    const pool_kind *kind = pool_find(trial->pool->kind);
    g_autofree char *name = g_strdup_printf("peers/%s.so", kind->name);
    g_autofree char *path = installed_program(name);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const peer_module *module = library ? dlsym(library, "poolbench_peer") : NULL;
    if (!module)
        return failure(error, "cannot load the pool %s, which needs %s: %s", kind->name,
                       kind->package, dlerror());
    return open_module(module, trial, driven, error);
}

static void close_peer(const workload_pool *driven, trial_record *record) {
    peer_finish(record, peer.module->version, peer.workers);
    peer.module->close(driven->handle);
}

const pool_kind tbb_pool = {
    .name = "tbb",
    .summary = "oneTBB's task_arena",
    .peer = true,
    .unfair = true,
    .forks = true,
    .package = "libtbb-dev",
    .honours = "core",
    .implies = PEER_UNBOUNDED,
    .check = peer_check_threads,
    .open = PEER_HAS_TBB ? open_shared : NULL,
    .close = close_peer,
};

const pool_kind glib_pool = {
    .name = "glib",
    .summary = "GLib's GThreadPool",
    .peer = true,
    .honours = "core",
    .implies = PEER_UNBOUNDED,
    .check = peer_check_threads,
    .open = open_glib,
    .close = close_peer,
};

const pool_kind asio_pool = {
    .name = "asio",
    .summary = "Boost.Asio's thread_pool",
    .peer = true,
    .package = "libboost-dev",
    .honours = "core",
    .implies = PEER_UNBOUNDED,
    .check = peer_check_threads,
    .open = PEER_HAS_ASIO ? open_shared : NULL,
    .close = close_peer,
};
