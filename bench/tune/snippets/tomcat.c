/* Tomcat's executor, in server.xml and embedded in Spring Boot. It always starts its core threads
 * at once, which only spares the first requests a wait, so `prestart` is no obstacle. */
#include "bench/tune/snippets/platform.h"
#include "bench/tune/snippets/server_xml.h"

static const double default_keep_alive_ns = 1e6 * TOMCAT_KEEP_ALIVE_MS;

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
 * pool holds leaves room for idle ones. 0 if the server's limit is enough. */
static size_t connections_needed(const snippet *self) {
    size_t needed = 2 * (self->pool.max + self->pool.capacity);
    size_t limit = self->server ? self->server->max_connections : TOMCAT_MAX_CONNECTIONS;
    return needed > limit ? needed : 0;
}

void write_tomcat(snippet *self) {
    const pool_spec *pool = &self->pool;
    bool keep_alive_fits = snippet_keep_alive_fits(self, 1e6);
    check(self);
    if (snippet_threads_expire(self) && !keep_alive_fits)
        snippet_lacks(self, "a keep-alive finer than 1 ms or past 24 days", "--keep-alive 60s");

    g_autoptr(GString) sizes = g_string_new(NULL);
    g_string_printf(sizes, " minSpareThreads=\"%u\" maxThreads=\"%u\" maxQueueSize=\"%zu\"",
                    pool->core, pool->max, pool->capacity);
    if (keep_alive_fits && pool->keep_alive_ns != default_keep_alive_ns)
        g_string_append_printf(sizes, " maxIdleTime=\"%.0f\"", pool->keep_alive_ns / 1e6);
    bool has_own = self->server && self->server->syntax == CONFIG_SERVER_XML;
    server_xml_write(self->text, has_own ? self->server : NULL, sizes->str,
                     connections_needed(self));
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

    const char *is = self->server && self->server->syntax == CONFIG_YAML ? ": " : "=";
    g_string_append_printf(self->text, "%smin-spare%s%u\n%smax%s%u\n%smax-queue-capacity%s%zu", key,
                           is, pool->core, key, is, pool->max, key, is, pool->capacity);
    if (connections_needed(self))
        g_string_append_printf(self->text, "\nserver.tomcat.max-connections%s%zu", is,
                               connections_needed(self));
}
