/* The JDK's ThreadPoolExecutor, by itself and behind Spring's @Async. */
#include "bench/tune/snippets/platform.h"

static void check(snippet *self) {
    const pool_spec *pool = &self->pool;
    snippet_outside_libtpe(self);
    /* The two orders differ only where there are both threads to add and a queue to fill. */
    if (pool->threads_first && pool->core < pool->max && pool->capacity > 0)
        snippet_lacks(self, "threads-first growth", "--growth queue-first");
}

/* With nothing to evict, libtpe drops the new task, where DiscardOldestPolicy retries until the
 * stack overflows. */
static const char *policy_of(const pool_spec *pool) {
    static const char *const policies[] = {NULL, "Discard", "DiscardOldest", "CallerRuns"};
    bool nothing_to_evict = pool->reject == REJECT_DISCARD_OLDEST && pool->capacity == 0;
    return policies[nothing_to_evict ? REJECT_DISCARD : pool->reject];
}

/* One expression, so that it can initialise a field. */
static void put_executor(GString *out, const snippet *self) {
    const pool_spec *pool = &self->pool;
    bool linked = self->pool.queue == QUEUE_LINKED;
    whole_time keep_alive = snippet_keep_alive(self);
    g_string_append_printf(out, "new ThreadPoolExecutor(%u, %u, %lld%s, TimeUnit.%s, ", pool->core,
                           pool->max, keep_alive.count, keep_alive.count > G_MAXINT32 ? "L" : "",
                           keep_alive.unit);
    if (pool->capacity == 0)
        g_string_append(out, "new SynchronousQueue<>()");
    else
        g_string_append_printf(out, "new %sBlockingQueue<>(%zu)", linked ? "Linked" : "Array",
                               pool->capacity);
    if (policy_of(pool))
        g_string_append_printf(out, ",\n    new ThreadPoolExecutor.%sPolicy()", policy_of(pool));
    g_string_append_c(out, ')');
    if (pool->core_timeout || pool->prestart)
        g_string_append_printf(out, " {{%s%s\n}}",
                               pool->core_timeout ? "\n    allowCoreThreadTimeOut(true);" : "",
                               pool->prestart ? "\n    prestartAllCoreThreads();" : "");
}

void write_jdk(snippet *self) {
    check(self);
    put_executor(self->text, self);
}

/* Spring Boot lets core threads time out unless it is told not to. */
static void put_properties(GString *out, const snippet *self) {
    static const char key[] = "spring.task.execution.pool.";
    const pool_spec *pool = &self->pool;
    g_string_append_printf(out, "%score-size=%u\n%smax-size=%u\n%squeue-capacity=%zu", key,
                           pool->core, key, pool->max, key, pool->capacity);
    g_string_append_printf(out, "\n%sallow-core-thread-timeout=%s", key,
                           pool->core_timeout ? "true" : "false");
    if (snippet_threads_expire(self))
        g_string_append_printf(out, "\n%skeep-alive=%llds", key, snippet_keep_alive(self).count);
}

/* As a bean of its own, the pool is shut down with the context. @Async prefers any TaskExecutor,
 * even a scheduler, to a plain Executor, hence the second bean. */
static void put_beans(GString *out, const snippet *self) {
    g_autoptr(GString) executor = g_string_new(NULL);
    put_executor(executor, self);
    g_string_replace(executor, "\n", "\n    ", 0);
    g_string_append_printf(out,
                           "@Bean ThreadPoolExecutor asyncPool() {\n"
                           "    return %s;\n"
                           "}\n"
                           "@Bean TaskExecutor taskExecutor(ThreadPoolExecutor asyncPool) {\n"
                           "    return asyncPool::execute;\n"
                           "}",
                           executor->str);
}

/* No property sets the policy or prestarts, and Boot cuts the keep-alive to whole seconds. */
void write_spring_async(snippet *self) {
    check(self);
    if (self->pool.reject == REJECT_ABORT && !self->pool.prestart &&
        (!snippet_threads_expire(self) || snippet_keep_alive_fits(self, 1e9))) {
        put_properties(self->text, self);
    } else {
        self->key = "spring_bean";
        put_beans(self->text, self);
    }
}
