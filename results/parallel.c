#include "results/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

/* Each thread reserves a stack and a malloc arena, which count against `ulimit -v`. */
enum { MOST_THREADS = 4 };

typedef struct {
    atomic_size_t next;
    size_t count;
    void (*step)(size_t index, void *context);
    void *context;
} loop;

static void *take_steps(void *pointer) {
    loop *shared = pointer;
    for (size_t i = shared->next++; i < shared->count; i = shared->next++)
        shared->step(i, shared->context);
    return NULL;
}

void parallel_for(size_t count, size_t per_thread, void (*step)(size_t index, void *context),
                  void *context) {
    loop shared = {0, count, step, context};
    size_t threads = MIN(count / per_thread, MIN(g_get_num_processors(), MOST_THREADS));
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < threads &&
           pthread_create(&helpers[started], NULL, take_steps, &shared) == 0)
        started++;
    take_steps(&shared);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
