#include "workloads/machine/cpu_probe.h"

#include "workloads/clock.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { BATCHES = 8, TRIPS_PER_BATCH = 32, LOOKS_PER_CLOCK_READ = 4096, PATIENCE_NS = 3000000 };
/* A batch takes some tens of microseconds. */
#define INSTRUCTIONS_PER_TURN 64
enum { TURNS_OF_NO_OPS = 12000, TURNS_OF_ADDITIONS = 1000 };

typedef struct {
    alignas(128) atomic_int ball; /* the server makes it odd, and the returner even */
    alignas(128) int64_t deadline_ns;
    double best_ns;
    double server_width, returner_width;
} rally;

/* Only the core's front end limits these, and its hardware threads take turns at that. */
static double ns_per_no_op(void) {
    int64_t started_ns = clock_now_ns();
    for (int turn = 0; turn < TURNS_OF_NO_OPS; turn++)
        __asm__ volatile(".rept " G_STRINGIFY(INSTRUCTIONS_PER_TURN) "\nnop\n.endr");
    return (double)(clock_now_ns() - started_ns) / (TURNS_OF_NO_OPS * INSTRUCTIONS_PER_TURN);
}

/* Each addition waits for the last, so it takes a cycle whoever shares the core. */
static double ns_per_cycle(void) {
    int64_t started_ns = clock_now_ns(), sum = 0;
    for (int turn = 0; turn < TURNS_OF_ADDITIONS; turn++) {
#pragma GCC unroll 64
        for (int i = 0; i < INSTRUCTIONS_PER_TURN; i++) {
            sum += turn;
            __asm__ volatile("" : "+r"(sum));
        }
    }
    return (double)(clock_now_ns() - started_ns) / (TURNS_OF_ADDITIONS * INSTRUCTIONS_PER_TURN);
}

static double issue_width(void) {
    double cycle_ns = INFINITY, no_op_ns[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        cycle_ns = fmin(cycle_ns, ns_per_cycle());
        no_op_ns[batch] = ns_per_no_op();
    }
    return cycle_ns / gsl_stats_median(no_op_ns, 1, BATCHES);
}

static bool hit(rally *game, int stroke) {
    for (unsigned looks = 1; atomic_load(&game->ball) != stroke; looks++)
        if (looks % LOOKS_PER_CLOCK_READ == 0 && clock_now_ns() > game->deadline_ns)
            return false;
    atomic_store(&game->ball, stroke + 1);
    return true;
}

/* The best batch is the one that no start-up or interrupt fell in. */
static void time_trips(rally *game) {
    for (int batch = 0, stroke = 0; batch < BATCHES; batch++) {
        int64_t started_ns = clock_now_ns();
        for (int trip = 0; trip < TRIPS_PER_BATCH; trip++, stroke += 2)
            if (!hit(game, stroke))
                return;
        game->best_ns =
            fmin(game->best_ns, (double)(clock_now_ns() - started_ns) / TRIPS_PER_BATCH);
    }
}

static void *serve(void *shared) {
    rally *game = shared;
    time_trips(game);
    game->server_width = issue_width();
    return NULL;
}

static void *send_back(void *shared) {
    rally *game = shared;
    for (int stroke = 1; stroke < 2 * BATCHES * TRIPS_PER_BATCH && hit(game, stroke);)
        stroke += 2;
    game->returner_width = issue_width();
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

cpu_probe cpu_probe_take(const cpu_set_t *cpus) {
    const cpu_probe unknown = {NAN, NAN};
    if (CPU_COUNT(cpus) < 2)
        return unknown;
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
        return unknown;
    if (start_on(on_first ? first : last, &server, serve, &game))
        pthread_join(server, NULL);
    pthread_join(returner, NULL);
    if (isnan(game.best_ns))
        return unknown;
    return (cpu_probe){game.best_ns, (game.server_width + game.returner_width) / 2};
}
