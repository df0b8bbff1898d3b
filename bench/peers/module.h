/* A peer with a fixed number of threads and no bound. Those in C++ are shared objects, loaded only
 * by a trial that uses them, so poolbench starts without their libraries. */
#ifndef BENCH_PEERS_MODULE_H
#define BENCH_PEERS_MODULE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int threads;
    /* Each worker calls this once, before its first task. */
    void (*enter_worker)(void *context);
    void *context;
} peer_config;

typedef struct {
    const char *version;
    /* NULL if the threads cannot be started. `config` outlives the pool. */
    void *(*open)(const peer_config *config);
    /* These two are a workload_pool's. */
    int (*submit)(void *pool, int (*run)(void *), void *arg, int priority);
    void (*stop)(void *pool);
    void (*close)(void *pool);
    /* Optional, and a workload_pool's too. */
    uint64_t (*fork_join)(void *pool, void (*leaf)(uint64_t), uint64_t first, unsigned count);
} peer_module;

/* What each shared object defines. */
__attribute__((visibility("default"))) extern const peer_module poolbench_peer;

extern const peer_module glib_peer;

#ifdef __cplusplus
}
#endif

#endif
