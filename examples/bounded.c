/* Adds up 1 to 1000 on a pool with a bounded queue. */
#include <stdatomic.h>
#include <tpe.h>

static atomic_long sum;

static int add(void *number) {
    sum += *(int *)number;
    return 0; /* non-zero: the task failed */
}

int main(void) {
    tpe_config config = {
        .core = 2,
        .max = 8,
        .keep_alive_ns = TPE_SECONDS(60),
        .queue = TPE_QUEUE_ARRAY,
        .capacity = 64,
        .reject = tpe_reject_caller_runs, /* a full pool slows the producer down */
        .variant = &tpe_fast,
    };
    tpe_pool *pool;
    int error = tpe_create(&pool, &config);

    static int numbers[1000];
    for (int i = 0; i < 1000 && !error; i++) {
        numbers[i] = i + 1;
        error = tpe_execute(pool, add, &numbers[i]);
    }
    tpe_destroy(pool); /* finishes the queue, joins the threads and frees the pool */

    if (error)
        fprintf(stderr, "%s\n", tpe_strerror(error));
    else
        printf("%ld\n", sum);
    return error != 0;
}
