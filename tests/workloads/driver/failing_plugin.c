#include <poolbench_plugin.h>

int poolbench_task(void *state, uint64_t number) {
    (void)state;
    return number % 3 == 0;
}
