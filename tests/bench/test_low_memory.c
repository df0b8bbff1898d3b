/* The tuner holds more copies of a log than its reader does. */
#include "tests/bench/support.h"

#include <stdio.h>

enum { REQUESTS = 3000000, COPY_KIB = REQUESTS * 16 / 1024, MOST_KIB = 20 * COPY_KIB };

static void tune_fits_or_says_that_it_does_not(void **state) {
    (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* A sanitizer cannot start within the limit. */
#endif
    FILE *log = fopen("log.csv", "w");
    fputs("arrival_ms,duration_ms\n", log);
    for (int i = 0; i < REQUESTS; i++)
        fprintf(log, "%d,2\n", 10 * i);
    assert_int_equal(fclose(log), 0);

    for (int limit_kib = 3 * COPY_KIB; limit_kib < MOST_KIB; limit_kib += COPY_KIB / 4) {
        g_autofree char *command =
            g_strdup_printf("ulimit -v %d; exec \"$POOLBENCH\" tune --simulate --overheads none "
                            "--budget 1s --slo p99=1s --log log.csv",
                            limit_kib);
        g_autoptr(finished) done = shell(command);
        if (done->status == 0)
            return;
        assert_int_equal(done->status, 1);
        assert_contains(done->err, "not enough memory");
    }
    fail_msg("the log never fitted");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(tune_fits_or_says_that_it_does_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
