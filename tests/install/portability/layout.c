/* What a program built against libtpe.so.1 relies on. Never change a number here: take a new member
 * out of `reserved`, or raise the soname. With -DGROWN it sets members that only a grown header
 * has, and prints how many of those calls are refused. */
#include <tpe.h>

#if UINTPTR_MAX == UINT64_MAX
#define LAYOUT(type, size, last, offset)                                                           \
    _Static_assert(sizeof(type) == (size) && offsetof(type, last) == (offset), #type)
LAYOUT(tpe_task, 40, due_ns, 32);
LAYOUT(tpe_task_list, 16, count, 8);
LAYOUT(tpe_hooks, 64, on_failure, 24);
LAYOUT(tpe_variant, 88, cpu_count, 48);
LAYOUT(tpe_schedule_policy, 8, remove_on_cancel, 2);
LAYOUT(tpe_config, 320, load_log, 184);
LAYOUT(tpe_stats, 200, at_rest, 64);
LAYOUT(tpe_callable, 72, priority, 48);
LAYOUT(tpe_queue_type, 128, set_capacity, 56);
#endif

extern const tpe_queue_type list_queue;

static int call(void *arg, void **value) {
    *value = arg;
    return 0;
}

static int count_run(tpe_pool *pool, const tpe_task *task, int failure, void *runs) {
    (void)pool, (void)task, (void)failure;
    ++*(int *)runs;
    return 0;
}

enum { CONFIG, HOOKS, VARIANT, SCHEDULE, QUEUE, CALLABLE, STRUCTS };

/* Passes every struct across the interface, with a later member set in the chosen one. */
static int use_a_pool(int grown) {
    int runs = 0;
    tpe_variant variant = tpe_fast;
    tpe_queue_type queue = list_queue;
    tpe_callable callables[] = {{.call = call}, {.call = call}};
    tpe_config config = tpe_preset_fixed(1);
    config.queue = TPE_QUEUE_CUSTOM;
    config.queue_type = &queue;
    config.variant = &variant;
    config.hooks.after = count_run;
    config.context = &runs;
#ifdef GROWN
    config.added = grown == CONFIG;
    config.hooks.added = grown == HOOKS;
    variant.added = grown == VARIANT;
    config.schedule.added = grown == SCHEDULE;
    queue.added = grown == QUEUE;
    callables[1].added = grown == CALLABLE;
#endif
    (void)grown;

    tpe_pool *pool;
    tpe_future *futures[2] = {0};
    tpe_stats stats = {0};
    int error = tpe_create(&pool, &config);
    error = error ? error : tpe_invoke_all(pool, callables, 2, TPE_FOREVER, futures);
    error = error ? error : tpe_await_idle(pool, TPE_FOREVER);
    error = error ? error : tpe_get_stats(pool, &stats) | tpe_get_config(pool, &config);
    tpe_future_release(futures[0]);
    tpe_future_release(futures[1]);
    tpe_destroy(pool);
    return error ? error : !(runs == 2 && stats.completed == 2 && config.context == &runs);
}

int main(void) {
    int refused = 0;
    for (int grown = 0; grown < STRUCTS; grown++) {
        int result = use_a_pool(grown);
        if (result != 0 && result != TPE_EINVAL)
            return 1;
        refused += result == TPE_EINVAL;
    }
    printf("%d refused\n", refused);
    return 0;
}
