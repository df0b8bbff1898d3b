/* The JDK's ThreadPoolExecutor and ForkJoinPool, Tomcat's executor, and virtual threads. */
#include "bench/peers/jvm/bridge.h"
#include "bench/peers/peer.h"
#include "bench/pools/queues.h"

#if PEER_HAS_JVM
#include "bench/peers/jvm/runtime.h"

#define RUNS_ON_JVM .open = jvm_pool_open, .close = jvm_pool_close, .start_ns = 1e9
#else
#define RUNS_ON_JVM .open = NULL
#endif

static bool check_executor(const scenario *whole G_GNUC_UNUSED, const pool_spec *pool,
                           GError **error) {
    if (pool->queue == QUEUE_DELAY || pool->queue == QUEUE_OWN)
        return refuse_setting(error, "queue", NULL, "the pool jdk has no %s queue for plain tasks",
                              queue_of(pool)->name);
    if (pool->queue == QUEUE_PRIORITY && pool->capacity != WORKLOAD_UNBOUNDED)
        return refuse_setting(error, "capacity", NULL,
                              "the JDK's priority queue is always unbounded");
    return true;
}

const pool_kind jdk_pool = {
    .name = "jdk",
    .summary = "the JDK's ThreadPoolExecutor, on a warmed-up JVM",
    .peer = true,
    .package = "default-jdk-headless",
    .honours = "preset queue capacity core max keep-alive core-timeout prestart reject expire",
    .implies = "sync=mutex counts=cas wait=park growth=queue-first shard=none",
    .check = check_executor,
    RUNS_ON_JVM,
};

#if PEER_HAS_TOMCAT
/* The jars may have been there only when poolbench was built. */
static bool open_tomcat(const trial_context *trial, workload_pool *driven, GError **error) {
    if (!g_file_test(PEER_TOMCAT_JAR, G_FILE_TEST_EXISTS))
        return failure(error, "there is no %s; install libtomcat10-java", PEER_TOMCAT_JAR);
    return jvm_pool_open(trial, driven, error);
}
#endif

const pool_kind tomcat_pool = {
    .name = "tomcat",
    .summary = "Tomcat's executor with its defaults, on a warmed-up JVM",
    .peer = true,
    .package = "default-jdk-headless and libtomcat10-java",
    .honours = "preset config config-port capacity core max keep-alive expire",
    .implies = TOMCAT_DEFAULTS " core-timeout=no reject=abort sync=mutex counts=cas wait=park "
                               "shard=none",
#if PEER_HAS_TOMCAT
    .open = open_tomcat,
    .close = jvm_pool_close,
    .start_ns = 1e9,
#endif
};

/* Its forks are Java's own, and a plug-in's failure has no way back through them. */
static bool check_forkjoin(const scenario *whole, const pool_spec *pool, GError **error) {
    if (whole->load.load == LOAD_FORK_JOIN && whole->load.task.plugin_path)
        return refuse_setting(error, "plugin", NULL,
                              "the pool forkjoin cannot fork a plug-in's tasks");
    return peer_check_threads(whole, pool, error);
}

const pool_kind forkjoin_pool = {
    .name = "forkjoin",
    .summary = "the JDK's ForkJoinPool, on a warmed-up JVM",
    .peer = true,
    .unfair = true,
    .forks = true,
    .package = "default-jdk-headless",
    .honours = "core",
    .implies = PEER_UNBOUNDED,
    .check = check_forkjoin,
    RUNS_ON_JVM,
};

#if PEER_HAS_JVM
static bool has_virtual_threads(void) {
    enum { FIRST_RELEASE = 21 };
    static int known = -1;
    if (known < 0)
        known = jvm_release() >= FIRST_RELEASE;
    return known;
}
#endif

const pool_kind virtual_pool = {
    .name = "virtual",
    .summary = "no pool: a virtual thread for every task, on a warmed-up JVM",
    .peer = true,
    .package = "a JDK 21 or later as JAVA_HOME",
    .honours = "",
#if PEER_HAS_JVM
    .found = has_virtual_threads,
#endif
    RUNS_ON_JVM,
};
