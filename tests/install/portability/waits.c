/* Timed waits must sleep in the kernel until their time, also with a limit beyond a 32-bit time_t.
 * A wait that spins never gives up the CPU of its own accord. */
#include <sys/resource.h>
#include <tpe.h>

static long sleeps(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static int unpark_later(void *thread) {
    tpe_sleep(TPE_MILLISECONDS(200));
    tpe_unpark(thread);
    return 0;
}

static bool parks(const char *what, int64_t limit, int expected) {
    long before = sleeps();
    int result = tpe_park(limit);
    long slept = sleeps() - before;
    if (result == expected && slept >= 1 && slept <= 3)
        return true;
    (void)fprintf(stderr, "%s: %s, after %ld sleeps\n", what, tpe_strerror(result), slept);
    return false;
}

static bool waits_sleep(tpe_pool *pool) {
    return parks("a short wait", TPE_MILLISECONDS(200), TPE_ETIMEDOUT) &&
           tpe_execute(pool, unpark_later, tpe_current_thread()) == 0 &&
           parks("a wait of a century", TPE_DAYS(36500), 0);
}

int main(void) {
    tpe_config config = tpe_preset_fixed(1);
    tpe_pool *pool;
    if (tpe_create(&pool, &config) != 0)
        return 1;
    /* A stall can end a wait before it sleeps, but no luck puts a spinning one to sleep. */
    bool slept = false;
    for (int tries = 0; tries < 3 && !slept; tries++)
        slept = waits_sleep(pool);
    return tpe_destroy(pool) != 0 || !slept;
}
