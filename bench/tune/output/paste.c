#include "bench/tune/output/paste.h"

#include <math.h>

static const double usual_keep_alive_ns = 60e9;

typedef struct {
    long long count;
    const char *unit; /* as both libtpe and Java name it */
} whole_time;

static long long keep_alive_ms(const model_pool *pool) {
    return llround(ceil(pool->keep_alive_ns / 1e6));
}

static whole_time keep_alive(const model_pool *pool) {
    long long ms = keep_alive_ms(pool);
    return ms % 1000 ? (whole_time){ms, "MILLISECONDS"} : (whole_time){ms / 1000, "SECONDS"};
}

/* The JDK grows only when its queue is full, so to match a pool that grows first, all of its
 * threads must be core threads. */
static unsigned queue_first_core(const model_pool *pool) {
    return pool->threads_first ? pool->max : pool->core;
}

static void write_c(GString *out, const model_pool *pool) {
    static const char *const policies[] = {NULL, "discard", "discard_oldest", "caller_runs"};
    g_string_append_printf(out, "(tpe_config){.core = %u, .max = %u, ", pool->core, pool->max);
    if (pool->capacity == 0)
        g_string_append(out, ".queue = TPE_QUEUE_SYNCHRONOUS");
    else
        g_string_append_printf(out, "%s.capacity = %zu",
                               pool->by_priority ? ".queue = TPE_QUEUE_PRIORITY, " : "",
                               pool->capacity);
    g_string_append_printf(out, ", .keep_alive_ns = TPE_%s(%lld)", keep_alive(pool).unit,
                           keep_alive(pool).count);
    if (pool->core_timeout)
        g_string_append(out, ",\n .core_timeout = true");
    if (policies[pool->reject])
        g_string_append_printf(out, ",\n .reject = tpe_reject_%s", policies[pool->reject]);
    if (pool->threads_first)
        g_string_append(out, ",\n .variant = &(tpe_variant){.growth = &tpe_growth_threads_first}");
    g_string_append_c(out, '}');
}

static void write_java(GString *out, const model_pool *pool) {
    static const char *const policies[] = {NULL, "Discard", "DiscardOldest", "CallerRuns"};
    g_string_append_printf(out, "new ThreadPoolExecutor(%u, %u, %lld, TimeUnit.%s, ",
                           queue_first_core(pool), pool->max, keep_alive(pool).count,
                           keep_alive(pool).unit);
    if (pool->capacity == 0)
        g_string_append(out, "new SynchronousQueue<>()");
    else
        g_string_append_printf(out, "new ArrayBlockingQueue<>(%zu)", pool->capacity);
    if (policies[pool->reject])
        g_string_append_printf(out, ",\n new ThreadPoolExecutor.%sPolicy()",
                               policies[pool->reject]);
    g_string_append_c(out, ')');
    if (pool->by_priority)
        g_string_append(out, "\n// first in, first out: the JDK has no bounded priority queue");
}

/* Its embedded Tomcat takes a capacity of 0 for unbounded. */
static void write_spring_web(GString *out, const model_pool *pool) {
    static const char key[] = "server.tomcat.threads.";
    g_string_append_printf(out, "%smin-spare=%u\n%smax=%u\n%smax-queue-capacity=%zu", key,
                           pool->core, key, pool->max, key, MAX(pool->capacity, 1));
}

static void write_spring_async(GString *out, const model_pool *pool) {
    static const char key[] = "spring.task.execution.pool.";
    g_string_append_printf(out, "%score-size=%u\n%smax-size=%u\n%squeue-capacity=%zu", key,
                           queue_first_core(pool), key, pool->max, key, pool->capacity);
    if (pool->keep_alive_ns != usual_keep_alive_ns)
        g_string_append_printf(out, "\n%skeep-alive=%lldms", key, keep_alive_ms(pool));
}

static void write_tomcat(GString *out, const model_pool *pool) {
    g_string_append_printf(
        out,
        "<Executor name=\"pool\" minSpareThreads=\"%u\" maxThreads=\"%u\" maxQueueSize=\"%zu\"",
        pool->core, pool->max, MAX(pool->capacity, 1));
    if (pool->keep_alive_ns != usual_keep_alive_ns)
        g_string_append_printf(out, " maxIdleTime=\"%lld\"", keep_alive_ms(pool));
    g_string_append(out, "/>");
}

const paste_format paste_formats[] = {
    {"c", "C", write_c},
    {"java", "Java", write_java},
    {"spring_web", "Spring web", write_spring_web},
    {"spring_async", "Spring @Async", write_spring_async},
    {"tomcat", "Tomcat", write_tomcat},
    {0},
};
