#include "executor/futures/entry.h"
#include "executor/pool/pool.h"
#include "executor/threads/clock.h"

static int schedule(tpe_pool *pool, const tpe_callable *callable, int64_t delay, tpe_timing timing,
                    int64_t period, tpe_future **holder) {
    if (holder)
        *holder = NULL;
    if (!pool || !tpe_is_scheduler(pool) || (timing > TPE_AFTER_DELAY && period <= 0))
        return TPE_EINVAL;
    tpe_future *future;
    int error = tpe_future_make(pool, callable, &future);
    if (error)
        return error;
    future->timing = timing;
    future->period = period;
    atomic_init(&future->due, tpe_deadline(delay));
    return tpe_future_submit(pool, future, NULL, holder);
}

int tpe_schedule(tpe_pool *pool, const tpe_callable *callable, int64_t delay_ns,
                 tpe_future **future) {
    return schedule(pool, callable, delay_ns, delay_ns > 0 ? TPE_AFTER_DELAY : TPE_AT_ONCE, 0,
                    future);
}

int tpe_schedule_at_fixed_rate(tpe_pool *pool, const tpe_callable *callable, int64_t delay_ns,
                               int64_t period_ns, tpe_future **future) {
    return schedule(pool, callable, delay_ns, TPE_AT_FIXED_RATE, period_ns, future);
}

int tpe_schedule_with_fixed_delay(tpe_pool *pool, const tpe_callable *callable, int64_t delay_ns,
                                  int64_t period_ns, tpe_future **future) {
    return schedule(pool, callable, delay_ns, TPE_WITH_FIXED_DELAY, period_ns, future);
}
