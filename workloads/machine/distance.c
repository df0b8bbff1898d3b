#include "workloads/machine/distance.h"

#include "workloads/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { BATCHES = 8, TRIPS_PER_BATCH = 32, LOOKS_PER_CLOCK_READ = 4096, PATIENCE_NS = 3000000 };

typedef struct {
    alignas(128) atomic_int ball; /* the server makes it odd, and the returner even */
    alignas(128) int64_t deadline_ns;
    double best_ns;
} rally;

static bool hit(rally *game, int stroke) {
    for (unsigned looks = 1; atomic_load(&game->ball) != stroke; looks++)
        if (looks % LOOKS_PER_CLOCK_READ == 0 && clock_now_ns() > game->deadline_ns)
            return false;
    atomic_store(&game->ball, stroke + 1);
    return true;
}

/* The best batch is the one that no start-up or interrupt fell in. */
static void *serve(void *shared) {
    rally *game = shared;
    for (int batch = 0, stroke = 0; batch < BATCHES; batch++) {
        int64_t started_ns = clock_now_ns();
        for (int trip = 0; trip < TRIPS_PER_BATCH; trip++, stroke += 2)
            if (!hit(game, stroke))
                return NULL;
        game->best_ns =
            fmin(game->best_ns, (double)(clock_now_ns() - started_ns) / TRIPS_PER_BATCH);
    }
    return NULL;
}

static void *send_back(void *shared) {
    for (int stroke = 1; stroke < 2 * BATCHES * TRIPS_PER_BATCH && hit(shared, stroke);)
        stroke += 2;
    return NULL;
}

static bool start_on(int cpu, pthread_t *thread, void *(*player)(void *), rally *game) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    bool started = pthread_attr_setaffinity_np(&attributes, sizeof only, &only) == 0 &&
                   pthread_create(thread, &attributes, player, game) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

double cpu_distance_ns(const cpu_set_t *cpus) {
    if (CPU_COUNT(cpus) < 2)
        return NAN;
    int first = 0, last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(first, cpus))
        first++;
    while (!CPU_ISSET(last, cpus))
        last--;
    /* The player on this thread's CPU starts second, or it would keep us from starting the other.
     */
    bool on_first = sched_getcpu() == first;
    rally game = {.deadline_ns = clock_now_ns() + PATIENCE_NS, .best_ns = NAN};
    pthread_t returner, server;
    if (!start_on(on_first ? last : first, &returner, send_back, &game))
        return NAN;
    if (start_on(on_first ? first : last, &server, serve, &game))
        pthread_join(server, NULL);
    pthread_join(returner, NULL);
    return game.best_ns;
}
