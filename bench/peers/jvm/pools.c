/* The JDK's ThreadPoolExecutor and ForkJoinPool. */
#include "bench/peers/jvm/bridge.h"
#include "bench/peers/peer.h"

#if PEER_HAS_JVM
#define RUNS_ON_JVM .open = jvm_pool_open, .close = jvm_pool_close, .start_ns = 1e9
#else
#define RUNS_ON_JVM .open = NULL
#endif

static bool check_executor(const settings *point, GError **error) {
    int queue = settings_form(point, SETTING_QUEUE);
    if (queue == QUEUE_DELAY || queue >= QUEUE_OWN)
        return bad_input(error, "queue: the pool jdk has no %s queue for plain tasks",
                         settings_text(point, SETTING_QUEUE));
    if (queue == QUEUE_PRIORITY && !settings_unbounded(point, SETTING_CAPACITY))
        return bad_input(error, "capacity: the JDK's priority queue is always unbounded");
    return true;
}

const pool_kind jdk_pool = {
    .name = "jdk",
    .summary = "the JDK's ThreadPoolExecutor, on a warmed-up JVM",
    .peer = true,
    .package = "default-jdk-headless",
    .honours = "preset queue capacity core max keep-alive core-timeout prestart reject",
    .implies = "sync=mutex counts=cas wait=park growth=queue-first shard=none",
    .check = check_executor,
    RUNS_ON_JVM,
};

const pool_kind forkjoin_pool = {
    .name = "forkjoin",
    .summary = "the JDK's ForkJoinPool, on a warmed-up JVM",
    .peer = true,
    .package = "default-jdk-headless",
    .honours = "core",
    .implies = PEER_UNBOUNDED,
    .check = peer_check_threads,
    RUNS_ON_JVM,
};
