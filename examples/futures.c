/* Waits for one result, and gives up on another. */
#include <tpe.h>

typedef struct {
    int64_t takes_ns;
    const char *answer;
} lookup;

static int look_up(void *arg, void **value) {
    lookup *query = arg;
    int error = tpe_sleep(query->takes_ns); /* ends early if the task is interrupted */
    *value = error ? NULL : (void *)query->answer;
    return error;
}

static int ask(tpe_pool *pool, lookup query, int64_t timeout_ns) {
    tpe_future *future;
    int error = tpe_submit(pool, &(tpe_callable){.call = look_up, .arg = &query}, &future);
    if (error)
        return error;

    void *answer = NULL;
    int outcome = tpe_future_get_timed(future, timeout_ns, &answer);
    puts(outcome == 0 ? answer : "no answer in time");

    /* Cancelled does not mean stopped: join before `query` goes out of scope. */
    tpe_future_cancel(future, true);
    error = tpe_future_join(future, TPE_FOREVER);
    tpe_future_release(future);
    return error;
}

int main(void) {
    tpe_config config = tpe_preset_fixed(2);
    tpe_pool *pool;
    int error = tpe_create(&pool, &config);
    if (!error)
        error = ask(pool, (lookup){TPE_MILLISECONDS(1), "near"}, TPE_MINUTES(1));
    if (!error)
        error = ask(pool, (lookup){TPE_HOURS(1), "far"}, TPE_MILLISECONDS(10));
    tpe_destroy(pool);
    if (error)
        fprintf(stderr, "%s\n", tpe_strerror(error));
    return error != 0;
}
