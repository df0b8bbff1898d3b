/* Creating a pool, changing its settings, and the presets. */
#include "tests/libtpe/support/fixture.h"

#include <string.h>

static void assert_not_created(tpe_config config, const char *member) {
    tpe_pool *made = (tpe_pool *)&config;
    assert_int_equal(tpe_create(&made, &config), TPE_EINVAL);
    assert_null(made);
    const char *problem = tpe_config_problem(&config);
    if (!problem && config.queue_type) /* the queue itself has refused */
        return;
    size_t length = strlen(member);
    assert_true(problem && strncmp(problem, member, length) == 0 && problem[length] == ' ');
}

typedef struct {
    const char *at_fault;
    tpe_config config;
} bad_config;

static void creation_refuses_impossible_settings(void) {
    const bad_config impossible[] = {
        {"core", {.core = -1, .max = 1}},
        {"max", {.core = 0, .max = 0}},
        {"max", {.core = 2, .max = 1}},
        {"keep_alive_ns", {.core = 1, .max = 1, .keep_alive_ns = -1}},
        {"keep_alive_ns", {.core = 1, .max = 1, .keep_alive_ns = 0, .core_timeout = true}},
        {"expire_ns", {.max = 1, .expire_ns = -1}},
        {"stack_size", {.max = 1, .stack_size = 1}},
        {"hooks", {.max = 1, .hooks.reserved = {1}}},
    };
    for (size_t i = 0; i < sizeof impossible / sizeof *impossible; i++) {
        tpe_config config = impossible[i].config;
        config.capacity = 1;
        config.variant = &tested.variant;
        assert_not_created(config, impossible[i].at_fault);
    }
    assert_int_equal(tpe_create(&pool, NULL), TPE_EINVAL);
    assert_non_null(tpe_config_problem(NULL));
    tpe_config sound = sized(1, 1, 1);
    assert_null(tpe_config_problem(&sound));
}

static void creation_refuses_impossible_queues(void) {
    static const tpe_variant unmapped = {.shard = &tpe_shard_node};
    const bad_config impossible[] = {
        {"capacity", {.max = 1, .queue = TPE_QUEUE_ARRAY, .capacity = TPE_UNBOUNDED}},
        {"capacity_ceiling", {.max = 1, .capacity = 4, .capacity_ceiling = 2}},
        {"capacity", {.max = 1, .queue = TPE_QUEUE_DELAY, .capacity = 4}},
        {"queue_type", {.max = 1, .queue = TPE_QUEUE_CUSTOM, .capacity = 4}},
        {"queue", {.max = 1, .queue = (tpe_queue_kind)99, .capacity = 4}},
        {"queue", {.max = 1, .queue = TPE_QUEUE_SYNCHRONOUS, .variant = &unmapped}},
        {"variant", {.max = 1, .capacity = 4, .variant = &unmapped}},
    };
    for (size_t i = 0; i < sizeof impossible / sizeof *impossible; i++) {
        tpe_config config = impossible[i].config;
        config.variant = config.variant ? config.variant : &tested.variant;
        assert_not_created(config, impossible[i].at_fault);
    }
}

static void capacity_has_no_default(void) {
    assert_not_created(sized(1, 1, 0), "capacity");
    assert_not_created(sized(1, 1, -1), "capacity");
}

static void new_pool_is_empty_and_aborts(void) {
    create_sized(2, 4, 8);
    tpe_stats now = stats();
    assert_int_equal(now.state, TPE_RUNNING);
    assert_int_equal(now.pool_size | now.largest_pool_size | now.active, 0);
    assert_int_equal(now.queued | now.task_count | now.completed, 0);
    assert_int_equal(now.failed | now.rejected | now.threads_started, 0);
    assert_true(now.at_rest);
    assert_true(settings().reject == tpe_reject_abort);
    assert_false(settings().core_timeout);
    assert_false(tpe_is_shutdown(pool) || tpe_is_terminating(pool) || tpe_is_terminated(pool));
}

static void getters_echo_setters(void) {
    create_sized(1, 2, 8);
    assert_ok(tpe_set_max(pool, 5));
    assert_ok(tpe_set_core(pool, 3));
    assert_ok(tpe_set_keep_alive(pool, TPE_DAYS(2)));
    assert_ok(tpe_set_core_timeout(pool, true));
    assert_ok(tpe_set_reject(pool, tpe_reject_discard));
    assert_ok(tpe_set_thread_factory(pool, plain_factory));
    tpe_config now = settings();
    assert_true(now.core == 3 && now.max == 5 && now.core_timeout);
    assert_int_equal(now.keep_alive_ns, TPE_HOURS(48));
    assert_true(now.reject == tpe_reject_discard && now.thread_factory == plain_factory);
    assert_int_equal(now.queue, tested.queue);

    assert_ok(tpe_set_reject(pool, NULL));
    assert_ok(tpe_set_thread_factory(pool, NULL));
    assert_true(settings().reject == tpe_reject_abort);
    assert_true(settings().thread_factory != plain_factory);
    ended(execute(quick()));
}

static void sizes_never_leave_core_above_max(void) {
    create_sized(2, 4, 8);
    assert_int_equal(tpe_set_core(pool, 5), TPE_EINVAL);
    assert_int_equal(tpe_set_core(pool, -1), TPE_EINVAL);
    assert_int_equal(tpe_set_max(pool, 1), TPE_EINVAL);
    assert_int_equal(tpe_set_sizes(pool, 0, 0), TPE_EINVAL);
    assert_int_equal(tpe_set_sizes(pool, 7, 6), TPE_EINVAL);
    assert_true(settings().core == 2 && settings().max == 4);
    assert_ok(tpe_set_sizes(pool, 8, 9));
    assert_true(settings().core == 8 && settings().max == 9);
    assert_ok(tpe_set_sizes(pool, 0, 1));
    assert_true(settings().core == 0 && settings().max == 1);
}

static void core_timeout_needs_a_keep_alive(void) {
    create_sized(1, 1, 1);
    assert_int_equal(tpe_set_keep_alive(pool, -1), TPE_EINVAL);
    assert_ok(tpe_set_core_timeout(pool, true));
    assert_int_equal(tpe_set_keep_alive(pool, 0), TPE_EINVAL);
    assert_int_equal(settings().keep_alive_ns, TPE_HOURS(1));
    assert_ok(tpe_set_core_timeout(pool, false));
    assert_ok(tpe_set_keep_alive(pool, 0));
    assert_int_equal(tpe_set_core_timeout(pool, true), TPE_EINVAL);
    assert_false(settings().core_timeout);
}

static void create_preset(tpe_config config) {
    config.variant = &tested.variant;
    create(config);
}

static void assert_sealed(void) {
    const int results[] = {
        tpe_set_core(pool, 1),
        tpe_set_max(pool, 2),
        tpe_set_sizes(pool, 1, 2),
        tpe_set_keep_alive(pool, 1),
        tpe_set_core_timeout(pool, false),
        tpe_set_capacity(pool, 1),
        tpe_set_reject(pool, NULL),
        tpe_set_thread_factory(pool, NULL),
        tpe_set_schedule_policy(pool, (tpe_schedule_policy){0}),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(results[i], TPE_ESEALED);
    assert_int_equal(settings().core, 1);
}

static void fixed_and_single_presets_queue_without_bound(void) {
    assert_not_created(tpe_preset_fixed(0), "max");
    create_preset(tpe_preset_fixed(2));
    tpe_config now = settings();
    assert_true(now.core == 2 && now.max == 2 && now.keep_alive_ns == 0);
    assert_true(now.queue == TPE_QUEUE_LINKED && now.capacity == TPE_UNBOUNDED);

    create_preset(tpe_preset_single());
    assert_sealed();
    execute(held());
    execute(quick());
    assert_pool(1, 1, 1);
}

static void cached_preset_grows_and_reuses(void) {
    create_preset(tpe_preset_cached());
    tpe_config now = settings();
    assert_true(now.core == 0 && now.max == TPE_MAX_WORKERS);
    assert_int_equal(now.keep_alive_ns, TPE_MINUTES(1));
    assert_true(now.queue == TPE_QUEUE_SYNCHRONOUS && !now.fair);
    probe *first = execute(held());
    execute(held());
    finish(first);
    assert_pool(2, 1, 0);
    execute(held());
    assert_pool(2, 2, 0);
}

static void scheduled_presets_use_a_delay_queue(void) {
    create_preset(tpe_preset_scheduled(3));
    assert_true(settings().core == 3 && settings().queue == TPE_QUEUE_DELAY);
    assert_int_equal(settings().keep_alive_ns, TPE_MILLISECONDS(10));
    create_preset(tpe_preset_single_scheduled());
    assert_sealed();
    assert_ok(outcome_of(schedule(quick(), 1)));
}

static void time_units_scale_and_saturate(void) {
    assert_int_equal(TPE_DAYS(1), TPE_NANOSECONDS(86400000000000));
    assert_int_equal(TPE_SECONDS(1.5), TPE_MICROSECONDS(1500000));
    volatile int64_t many = INT64_MAX / 2;
    assert_int_equal(TPE_DAYS(many), INT64_MAX);
    assert_int_equal(TPE_MILLISECONDS(-many), INT64_MIN);
}

static void every_error_has_its_own_words(void) {
    for (int error = 0; error >= TPE_EDECLINED; error--)
        for (int other = error - 1; other >= TPE_EDECLINED - 1; other--)
            assert_string_not_equal(tpe_strerror(error), tpe_strerror(other));
    assert_true(strlen(tpe_strerror(INT32_MIN)) > 0);
}

static void shorter_keep_alive_leaves_permanent_workers_asleep(void) {
    create_sized(4, 4, 1);
    assert_ok(tpe_prestart_all(pool, NULL));
    assert_pool(4, 0, 0);
    for (int seconds = 20; seconds > 0; seconds--) {
        assert_ok(tpe_set_keep_alive(pool, TPE_SECONDS(seconds)));
        assert_true(stats().at_rest);
    }
}

TOPIC(settings, CHECK(creation_refuses_impossible_settings, ANY),
      CHECK(creation_refuses_impossible_queues, ARRAY), CHECK(capacity_has_no_default, STORES),
      CHECK(new_pool_is_empty_and_aborts, ANY), CHECK(getters_echo_setters, ANY),
      CHECK(sizes_never_leave_core_above_max, ANY), CHECK(core_timeout_needs_a_keep_alive, ANY),
      CHECK(shorter_keep_alive_leaves_permanent_workers_asleep, ARRAY | PLAIN),
      CHECK(fixed_and_single_presets_queue_without_bound, LINKED),
      CHECK(cached_preset_grows_and_reuses, HANDS_OFF),
      CHECK(scheduled_presets_use_a_delay_queue, DELAYS),
      CHECK(time_units_scale_and_saturate, ARRAY | PLAIN),
      CHECK(every_error_has_its_own_words, ARRAY | PLAIN));
