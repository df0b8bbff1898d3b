/* Counts down every 10 ms, until the task cancels its own series. */
#include <tpe.h>

typedef struct {
    int left;
    tpe_future *series; /* set before the first run */
} countdown;

static int tick(void *arg, void **value) {
    (void)value;
    countdown *count = arg;
    printf("%d\n", count->left);
    if (--count->left == 0)
        tpe_future_cancel(count->series, false);
    return 0;
}

int main(void) {
    tpe_config config = tpe_preset_single_scheduled();
    tpe_pool *pool;
    countdown count = {.left = 3};
    int error = tpe_create(&pool, &config);
    if (!error)
        error = tpe_schedule_at_fixed_rate(pool, &(tpe_callable){.call = tick, .arg = &count}, 0,
                                           TPE_MILLISECONDS(10), &count.series);
    if (!error)
        error = tpe_future_join(count.series, TPE_FOREVER);
    tpe_future_release(count.series);
    tpe_destroy(pool);
    if (error)
        fprintf(stderr, "%s\n", tpe_strerror(error));
    return error != 0;
}
