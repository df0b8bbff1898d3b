/* Creates a pool, executes and destroys it, over and over: teardown must never hang.
 * Usage: teardown [CYCLES [PATTERN]], where CYCLES is for each subject. */
#include "tests/libtpe/support/suite.h"

#include <stdlib.h>

static long cycles = 100;

static int count_run(void *runs) {
    ++*(atomic_int *)runs;
    return 0;
}

static void destroy_right_after_execute_runs_the_task(void) {
    subject_spread_shards(&tested);
    for (long cycle = 0; cycle < cycles; cycle++) {
        feed_watchdog();
        /* At core 0 the task goes through the queue, and at core 1 it skips it. */
        tpe_config config = subject_config(&tested, (int)(cycle % 2), 1, 4);
        tpe_pool *pool = NULL;
        atomic_int runs = 0;
        assert_ok(tpe_create(&pool, &config));
        assert_ok(tpe_execute(pool, count_run, &runs));
        assert_ok(tpe_destroy(pool));
        assert_int_equal(runs, 1);
    }
}

static TOPIC(teardown, CHECK(destroy_right_after_execute_runs_the_task, ANY));

int main(int argc, char **argv) {
    if (argc > 1)
        cycles = strtol(argv[1], NULL, 10);
    return run_topics((const topic *[]){&teardown_topic, NULL}, argc > 2 ? argv[2] : NULL, NULL);
}
