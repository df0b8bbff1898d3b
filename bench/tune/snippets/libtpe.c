/* libtpe, which can reproduce every pool. */
#include "bench/tune/snippets/platform.h"

enum { CPUS_TO_A_LINE = 24 };

static void put_queue(GString *out, const snippet *self) {
    const char *name = settings_text(self->point, SETTING_QUEUE);
    int queue = self->pool.queue;
    g_autofree char *constant = g_ascii_strup(name, -1);
    if (queue == QUEUE_OWN)
        g_string_append_printf(out, ", .queue = TPE_QUEUE_CUSTOM, .queue_type = &%s_queue", name);
    else if (queue != QUEUE_ARRAY)
        g_string_append_printf(out, ", .queue = TPE_QUEUE_%s", constant);
    if (self->pool.capacity > 0)
        g_string_append_printf(out, ", .capacity = %zu", self->pool.capacity);
}

static void put_node_map(GString *out, const machine *host) {
    g_string_append_printf(out, ",\n  .cpu_count = %u, .node_of_cpu = (const int[]){",
                           host->cpu_to_node_length);
    for (unsigned cpu = 0; cpu < host->cpu_to_node_length; cpu++) {
        if (cpu > 0)
            g_string_append(out, cpu % CPUS_TO_A_LINE ? ", " : ",\n   ");
        g_string_append_printf(out, "%d", host->cpu_to_node[cpu]);
    }
    g_string_append(out, "} /* of this machine */");
}

/* The first form of each seam is the JDK's way, which needs no member. */
static void put_variant(GString *out, const snippet *self) {
    g_autoptr(GString) members = g_string_new(NULL);
    for (setting_id id = 0; id < SETTING_COUNT; id++) {
        if (setting_table[id].group != GROUP_VARIANT || settings_form(self->point, id) == 0)
            continue;
        const char *seam = setting_table[id].name;
        g_string_append_printf(members, "%s.%s = &tpe_%s_%s", members->len ? ", " : "", seam, seam,
                               settings_text(self->point, id));
    }
    g_string_replace(members, "-", "_", 0);
    if (self->pool.sharded)
        put_node_map(members, self->host);
    if (g_str_equal(members->str, ".sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive"))
        g_string_append(out, ",\n .variant = &tpe_fast");
    else if (g_str_equal(members->str, ".sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive, "
                                       ".shard = &tpe_shard_worker"))
        g_string_append(out, ",\n .variant = &tpe_stealing");
    else if (g_str_equal(members->str, ".sync = &tpe_sync_lock_free, .wait = &tpe_wait_adaptive, "
                                       ".growth = &tpe_growth_auto"))
        g_string_append(out, ",\n .variant = &tpe_auto");
    else if (members->len > 0)
        g_string_append_printf(out, ",\n .variant = &(tpe_variant){%s}", members->str);
}

static void put_config(GString *out, const snippet *self) {
    static const char *const policies[] = {NULL, "discard", "discard_oldest", "caller_runs"};
    const pool_spec *pool = &self->pool;
    whole_time keep_alive = snippet_keep_alive(self);
    g_string_append_printf(out, "(tpe_config){.core = %u, .max = %u", pool->core, pool->max);
    put_queue(out, self);
    g_string_append_printf(out, ", .keep_alive_ns = TPE_%s(%lld)", keep_alive.unit,
                           keep_alive.count);
    whole_time expire = whole_time_of(pool->expire_ns);
    if (pool->expire_ns > 0)
        g_string_append_printf(out, ",\n .expire_ns = TPE_%s(%lld)", expire.unit, expire.count);
    if (pool->core_timeout)
        g_string_append(out, ",\n .core_timeout = true");
    if (policies[pool->reject])
        g_string_append_printf(out, ",\n .reject = tpe_reject_%s", policies[pool->reject]);
    put_variant(out, self);
    g_string_append_c(out, '}');
}

/* The configuration alone where that is all of the pool, and otherwise statements. */
void write_libtpe(snippet *self) {
    GString *out = self->text;
    const char *queue = settings_text(self->point, SETTING_QUEUE);
    bool own_queue = self->pool.queue == QUEUE_OWN;
    if (!own_queue && !self->pool.prestart) {
        put_config(out, self);
        return;
    }
    if (own_queue)
        g_string_append_printf(out,
                               "extern const tpe_queue_type %s_queue; /* examples/queues/%s.c */\n",
                               queue, queue);
    g_string_append(out, "tpe_pool *pool;\nint err = tpe_create(&pool,\n &");
    put_config(out, self);
    g_string_append(out, ");");
    if (self->pool.prestart)
        g_string_append(out, "\nif (!err)\n    err = tpe_prestart_all(pool, NULL);");
}
