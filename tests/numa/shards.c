/* Shows which queue tasks wait in, on a machine with CPUs on nodes 0 and 1.
 *
 * usage: shards none|node
 *
 * With both workers held, a producer on node 0 and then one on node 1 fill the pool. The worker on
 * node 1 alone is let go, and prints the node that each task came from. Nodes are the kernel's
 * word, not hwloc's. */
#include "workloads/machine/placement.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <tpe.h>
#include <unistd.h>

enum { NODES = 2, TASKS_EACH = 4 };

static placement *places;
static tpe_pool *pool;
static sem_t progress;
static sem_t gates[NODES];

static unsigned node_here(void) {
    unsigned node = 0;
    getcpu(NULL, &node);
    g_assert_cmpuint(node, <, NODES);
    return node;
}

static int hold_worker(void *unused) {
    (void)unused;
    placement_enter_worker(places);
    sem_post(&progress);
    return sem_wait(&gates[node_here()]);
}

static int print_origin(void *origin) {
    putchar(*(const char *)origin);
    return sem_post(&progress);
}

static void *produce(void *index) {
    static char origins[] = "01";
    placement_enter_producer(places, *(unsigned *)index);
    for (int i = 0; i < TASKS_EACH; i++)
        g_assert_cmpint(tpe_execute(pool, print_origin, &origins[node_here()]), ==, 0);
    return NULL;
}

int main(int argc, char **argv) {
    g_assert_cmpint(argc, ==, 2);
    alarm(30); /* if no worker sits on node 1, nothing would ever end */
    g_autoptr(machine) host = machine_open(NULL);
    places = placement_begin(host, &(placement_spec){.pin = PIN_NODE}, NULL);
    const tpe_variant variant = {
        .shard = strcmp(argv[1], "node") == 0 ? &tpe_shard_node : NULL,
        .node_of_cpu = host->cpu_to_node,
        .cpu_count = (int)host->cpu_to_node_length,
    };
    const tpe_config config = {
        .core = NODES, .max = NODES, .capacity = NODES * TASKS_EACH, .variant = &variant};
    g_assert_cmpint(tpe_create(&pool, &config), ==, 0);

    sem_init(&progress, 0, 0);
    for (int node = 0; node < NODES; node++)
        sem_init(&gates[node], 0, 0);
    for (int node = 0; node < NODES; node++) {
        g_assert_cmpint(tpe_execute(pool, hold_worker, NULL), ==, 0);
        sem_wait(&progress);
    }
    for (unsigned index = 0; index < NODES; index++) {
        pthread_t producer;
        g_assert_cmpint(pthread_create(&producer, NULL, produce, &index), ==, 0);
        pthread_join(producer, NULL);
    }
    g_assert_cmpint(tpe_execute(pool, print_origin, "!"), ==, TPE_EREJECTED);

    sem_post(&gates[1]);
    for (int i = 0; i < NODES * TASKS_EACH; i++)
        sem_wait(&progress);
    sem_post(&gates[0]);
    putchar('\n');
    return tpe_destroy(pool);
}
