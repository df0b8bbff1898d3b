/* Tomcat's executor, in server.xml and embedded in Spring Boot. It always starts its core threads
 * at once, which only spares the first requests a wait, so `prestart` is no obstacle. */
#include "bench/tune/snippets/platform.h"

enum { DEFAULT_MAX_CONNECTIONS = 8192 };
static const double default_keep_alive_ns = 60e9;

static void check(snippet *self) {
    const pool_spec *pool = &self->pool;
    snippet_outside_libtpe(self);
    /* A queue of one is no substitute: idle threads too are fed through it. */
    if (pool->capacity == 0)
        snippet_lacks(self, "a synchronous queue", "--queue array");
    if (pool->reject != REJECT_ABORT)
        snippet_lacks(
            self, short_format("the %s policy", settings_text(self->point, SETTING_REJECT)).text,
            "--reject abort");
    if (pool->core_timeout)
        snippet_lacks(self, "a time-out for core threads", "--core-timeout=no");
    if (pool->threads_first || pool->core == pool->max)
        return;
    bool on_jdk = g_str_equal(self->pool.kind, "jdk");
    snippet_lacks(self, "queue-first growth",
                  on_jdk ? "--pool faithful --growth threads-first" : "--growth threads-first");
}

/* Each request holds a connection, and those past the limit never reach the pool. Twice what the
 * pool holds leaves room for idle ones. 0 if the default is enough. */
static size_t connections_needed(const pool_spec *pool) {
    size_t needed = 2 * (pool->max + pool->capacity);
    return needed > DEFAULT_MAX_CONNECTIONS ? needed : 0;
}

void write_tomcat(snippet *self) {
    GString *out = self->text;
    const pool_spec *pool = &self->pool;
    bool keep_alive_fits = snippet_keep_alive_fits(self, 1e6);
    check(self);
    if (snippet_threads_expire(self) && !keep_alive_fits)
        snippet_lacks(self, "a keep-alive finer than 1 ms or past 24 days", "--keep-alive 60s");

    g_string_append_printf(
        out,
        "<Executor name=\"pool\" minSpareThreads=\"%u\" maxThreads=\"%u\" maxQueueSize=\"%zu\"",
        pool->core, pool->max, pool->capacity);
    if (keep_alive_fits && pool->keep_alive_ns != default_keep_alive_ns)
        g_string_append_printf(out, " maxIdleTime=\"%.0f\"", pool->keep_alive_ns / 1e6);
    g_string_append(out, "/>\n<Connector port=\"8080\" executor=\"pool\"");
    if (connections_needed(pool))
        g_string_append_printf(out, " maxConnections=\"%zu\"", connections_needed(pool));
    g_string_append(out, "/> <!-- merge with your own Connector -->");
}

void write_spring_web(snippet *self) {
    static const char key[] = "server.tomcat.threads.";
    const pool_spec *pool = &self->pool;
    check(self);
    if (snippet_threads_expire(self) && pool->keep_alive_ns != default_keep_alive_ns)
        snippet_lacks(self, "a property for the keep-alive", "--keep-alive 60s");
    /* Boot takes 0 for its default of 10. */
    if (pool->core == 0)
        snippet_lacks(self, "a core of 0", "--core 1");

    g_string_append_printf(self->text, "%smin-spare=%u\n%smax=%u\n%smax-queue-capacity=%zu", key,
                           pool->core, key, pool->max, key, pool->capacity);
    if (connections_needed(pool))
        g_string_append_printf(self->text, "\nserver.tomcat.max-connections=%zu",
                               connections_needed(pool));
}
