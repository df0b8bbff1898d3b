/* The model and the real engine play the same random scripts, and must decide alike. The engine's
 * tasks wait on a clock that the test moves, and only once the pool is at rest. */
#include "bench/model/model.h"

#include <pthread.h>
#include <sched.h>
#include <tpe.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { SCRIPTS = 60, TASKS = 24, LONGEST_TICKS = 12, TICK_NS = 1000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ticked = PTHREAD_COND_INITIALIZER;
static struct {
    int64_t now_ns;
    int waiting; /* tasks that have seen the present time, and are not done */
    uint64_t completed, dropped;
    double latency_ns;
} stage;

static int run_until_done(void *arg) {
    const log_request *request = arg;
    pthread_mutex_lock(&lock);
    int64_t done_ns = stage.now_ns + (int64_t)request->block_ns;
    while (stage.now_ns < done_ns) {
        stage.waiting++;
        for (int64_t seen_ns = stage.now_ns; stage.now_ns == seen_ns;)
            pthread_cond_wait(&ticked, &lock);
    }
    stage.completed++;
    stage.latency_ns += (double)(done_ns - request->arrival_ns);
    pthread_mutex_unlock(&lock);
    return 0;
}

static void count_drop(void *arg) {
    (void)arg;
    stage.dropped++;
}

static tpe_stats settle(tpe_pool *pool) {
    for (;; sched_yield()) {
        tpe_stats stats;
        pthread_mutex_lock(&lock);
        int error = tpe_get_stats(pool, &stats), waiting = stage.waiting;
        pthread_mutex_unlock(&lock);
        assert_int_equal(error, 0);
        if (stats.at_rest && stats.active == waiting)
            return stats;
    }
}

static tpe_stats tick(tpe_pool *pool) {
    pthread_mutex_lock(&lock);
    stage.now_ns += TICK_NS;
    stage.waiting = 0;
    pthread_cond_broadcast(&ticked);
    pthread_mutex_unlock(&lock);
    return settle(pool);
}

static tpe_pool *create(const model_pool *model) {
    static const tpe_reject_fn policies[] = {tpe_reject_abort, tpe_reject_discard,
                                             tpe_reject_discard_oldest};
    static const tpe_variant threads_first = {.growth = &tpe_growth_threads_first};
    tpe_config config = {.core = (int)model->core,
                         .max = (int)model->max,
                         .keep_alive_ns = model->keep_alive_ns,
                         .queue = model->capacity ? TPE_QUEUE_ARRAY : TPE_QUEUE_SYNCHRONOUS,
                         .capacity = (int64_t)model->capacity,
                         .reject = policies[model->reject],
                         .variant = model->threads_first ? &threads_first : NULL};
    tpe_pool *pool;
    assert_int_equal(tpe_create(&pool, &config), 0);
    return pool;
}

static void assert_alike(const model_pool *model, log_request *requests) {
    memset(&stage, 0, sizeof stage);
    tpe_pool *pool = create(model);
    uint64_t rejected = 0;
    for (size_t i = 0; i < TASKS; i++) {
        while (stage.now_ns < requests[i].arrival_ns)
            tick(pool);
        tpe_task task = {.run = run_until_done, .arg = &requests[i], .dispose = count_drop};
        rejected += tpe_execute_task(pool, &task) != 0;
        settle(pool);
    }
    tpe_stats stats = tick(pool);
    while (stats.active > 0)
        stats = tick(pool);
    assert_int_equal(tpe_destroy(pool), 0);

    static model_result result;
    request_log log = {.requests = requests,
                       .count = TASKS,
                       .span_ns = requests[TASKS - 1].arrival_ns,
                       .has_block = true};
    model_run(&(workload_spec){.load = LOAD_LOG, .log = &log, .task = TASK_OF(0)}, model,
              &(model_machine){.cpus = 1}, &result);
    assert_int_equal(result.outcome.rejected, rejected);
    assert_int_equal(result.outcome.dropped, stage.dropped);
    assert_int_equal(result.outcome.completed, stage.completed);
    assert_int_equal(result.largest_pool, stats.largest_pool_size);
    assert_int_equal(result.threads_started, stats.threads_started);
    assert_int_equal(result.latency.sum, stage.latency_ns);
}

static void the_model_admits_as_the_engine_does(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int script = 0; script < SCRIPTS; script++) {
        model_pool pool = {.core = g_rand_int_range(random, 0, 3),
                           .keep_alive_ns = TPE_SECONDS(3600),
                           .threads_first = script % 2,
                           .reject = script % 3};
        pool.max = pool.core + g_rand_int_range(random, pool.core == 0, 4);
        pool.capacity = g_rand_int_range(random, 0, 4);

        log_request requests[TASKS];
        int64_t at_ns = 0;
        for (size_t i = 0; i < TASKS; i++) {
            float block_ns = (float)(g_rand_int_range(random, 1, LONGEST_TICKS) * TICK_NS);
            requests[i] = (log_request){.arrival_ns = at_ns, .block_ns = block_ns};
            at_ns += g_rand_int_range(random, 0, 3) * TICK_NS;
        }
        assert_alike(&pool, requests);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_model_admits_as_the_engine_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
