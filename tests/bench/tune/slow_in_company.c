/* A task that no profile on one thread can foresee: it is slow on every thread but the first. */
#include <poolbench_plugin.h>

#include <stdatomic.h>
#include <unistd.h>

int poolbench_task(void *state, uint64_t number) {
    (void)state, (void)number;
    static atomic_int threads;
    static _Thread_local int place;
    if (place == 0)
        place = ++threads;
    return place == 1 ? 0 : usleep(20000);
}
