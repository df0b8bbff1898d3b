/* A poolbench plug-in whose task sorts a list of random numbers.
 *
 *     cc -O2 -shared -fPIC sort.c -o sort.so
 *     poolbench run --plugin sort.so --plugin-arg 2000 --rate 1000/s
 */
#include <poolbench_plugin.h>

#include <stdlib.h>

typedef struct {
    size_t length;
} sort_settings;

const char *poolbench_setup(const char *argument, void **state) {
    char *end;
    long length = strtol(*argument ? argument : "1000", &end, 10);
    if (*end || length < 1 || length > 10000000)
        return "the argument is how many numbers to sort, from 1 to 10000000";
    sort_settings *settings = malloc(sizeof *settings);
    if (!settings)
        return "out of memory";
    settings->length = (size_t)length;
    *state = settings;
    return NULL;
}

static int compare(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Tasks share `state` and only read it. The input comes from the task's number, so every pool is
 * given the same work. */
int poolbench_task(void *state, uint64_t number) {
    const sort_settings *settings = state;
    uint32_t *values = malloc(settings->length * sizeof *values);
    if (!values)
        return 1;
    for (size_t i = 0; i < settings->length; i++) {
        number = number * 6364136223846793005U + 1442695040888963407U;
        values[i] = (uint32_t)(number >> 32);
    }
    qsort(values, settings->length, sizeof *values, compare);
    free(values);
    return 0;
}

void poolbench_teardown(void *state) {
    free(state);
}
