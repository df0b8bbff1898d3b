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

static void write_c_queue(GString *out, const tune_evidence *advice) {
    const char *name = settings_text(&advice->twin_point, SETTING_QUEUE);
    int queue = settings_form(&advice->twin_point, SETTING_QUEUE);
    g_autofree char *constant = g_ascii_strup(name, -1);
    if (queue >= QUEUE_OWN)
        g_string_append_printf(out, ", .queue = TPE_QUEUE_CUSTOM, .queue_type = &%s_queue", name);
    else if (queue != QUEUE_ARRAY)
        g_string_append_printf(out, ", .queue = TPE_QUEUE_%s", constant);
    if (advice->pool.capacity > 0)
        g_string_append_printf(out, ", .capacity = %zu", advice->pool.capacity);
}

/* The first form of each of the insides is the JDK's way, which needs no member. */
static void write_c_variant(GString *out, const settings *point) {
    g_autoptr(GString) members = g_string_new(NULL);
    for (setting_id id = SETTING_SYNC; id <= SETTING_SHARD; id++) {
        if (settings_form(point, id) == 0)
            continue;
        const char *seam = setting_table[id].name;
        g_string_append_printf(members, "%s.%s = &tpe_%s_%s", members->len ? ", " : "", seam, seam,
                               settings_text(point, id));
    }
    g_string_replace(members, "-", "_", 0);
    if (settings_form(point, SETTING_SHARD) == SHARD_NODE)
        g_string_append(members, ",\n  .node_of_cpu = node_of_cpu, .cpu_count = cpu_count");
    if (g_str_equal(members->str, ".sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive"))
        g_string_append(out, ",\n .variant = &tpe_fast");
    else if (members->len > 0)
        g_string_append_printf(out, ",\n .variant = &(tpe_variant){%s}", members->str);
}

static void write_c(GString *out, const tune_evidence *advice) {
    static const char *const policies[] = {NULL, "discard", "discard_oldest", "caller_runs"};
    const model_pool *pool = &advice->pool;
    g_string_append_printf(out, "(tpe_config){.core = %u, .max = %u", pool->core, pool->max);
    write_c_queue(out, advice);
    g_string_append_printf(out, ", .keep_alive_ns = TPE_%s(%lld)", keep_alive(pool).unit,
                           keep_alive(pool).count);
    if (pool->core_timeout)
        g_string_append(out, ",\n .core_timeout = true");
    if (policies[pool->reject])
        g_string_append_printf(out, ",\n .reject = tpe_reject_%s", policies[pool->reject]);
    write_c_variant(out, &advice->twin_point);
    g_string_append_c(out, '}');
    if (pool->prestart)
        g_string_append(out, "\n/* then tpe_prestart_all() */");
}

static void write_java(GString *out, const tune_evidence *advice) {
    static const char *const policies[] = {NULL, "Discard", "DiscardOldest", "CallerRuns"};
    const model_pool *pool = &advice->pool;
    bool linked = settings_form(&advice->twin_point, SETTING_QUEUE) == QUEUE_LINKED;
    g_string_append_printf(out, "new ThreadPoolExecutor(%u, %u, %lld, TimeUnit.%s, ",
                           queue_first_core(pool), pool->max, keep_alive(pool).count,
                           keep_alive(pool).unit);
    if (pool->capacity == 0)
        g_string_append(out, "new SynchronousQueue<>()");
    else
        g_string_append_printf(out, "new %sBlockingQueue<>(%zu)", linked ? "Linked" : "Array",
                               pool->capacity);
    if (policies[pool->reject])
        g_string_append_printf(out, ",\n new ThreadPoolExecutor.%sPolicy()",
                               policies[pool->reject]);
    g_string_append_c(out, ')');
    if (pool->core_timeout)
        g_string_append(out, "\n// then allowCoreThreadTimeOut(true)");
    if (pool->prestart)
        g_string_append(out, "\n// then prestartAllCoreThreads()");
    if (pool->by_priority)
        g_string_append(out, "\n// first in, first out: the JDK has no bounded priority queue");
}

/* Its embedded Tomcat takes a capacity of 0 for unbounded. */
static void write_spring_web(GString *out, const tune_evidence *advice) {
    static const char key[] = "server.tomcat.threads.";
    const model_pool *pool = &advice->pool;
    g_string_append_printf(out, "%smin-spare=%u\n%smax=%u\n%smax-queue-capacity=%zu", key,
                           pool->core, key, pool->max, key, MAX(pool->capacity, 1));
}

static void write_spring_async(GString *out, const tune_evidence *advice) {
    static const char key[] = "spring.task.execution.pool.";
    const model_pool *pool = &advice->pool;
    g_string_append_printf(out, "%score-size=%u\n%smax-size=%u\n%squeue-capacity=%zu", key,
                           queue_first_core(pool), key, pool->max, key, pool->capacity);
    if (pool->keep_alive_ns != usual_keep_alive_ns)
        g_string_append_printf(out, "\n%skeep-alive=%lldms", key, keep_alive_ms(pool));
}

static void write_tomcat(GString *out, const tune_evidence *advice) {
    const model_pool *pool = &advice->pool;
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
