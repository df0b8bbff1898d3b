/* A stranger's program, valid as C and as C++: adds 1 to 100 through futures. */
#include <stdio.h>
#include <tpe.h>

static int give_back(void *arg, void **value) {
    *value = arg;
    return 0;
}

int main(void) {
    tpe_config config = tpe_preset_fixed(2);
    config.variant = &tpe_fast;
    tpe_pool *pool;
    if (tpe_create(&pool, &config) != 0)
        return 1;

    static tpe_callable callable;
    int sum = 0;
    for (int term = 1; term <= 100; term++) {
        callable.call = give_back;
        callable.arg = &term;
        tpe_future *future;
        void *value;
        if (tpe_submit(pool, &callable, &future) != 0 || tpe_future_get(future, &value) != 0)
            return 1;
        sum += *(int *)value;
        tpe_future_release(future);
    }
    printf("sum %d\n", sum);
    return tpe_destroy(pool) != 0;
}
