#include "bench/trial/arenas.h"

#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

typedef int mallctl_function(const char *name, void *old, size_t *old_size, void *new_value,
                             size_t new_size);

enum { MOST_HOMES = 1024 }; /* Linux allows no more nodes */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned arena_of_home[MOST_HOMES]; /* 0, the main thread's arena, stands for none yet */
static atomic_uint made;

void arenas_enter(unsigned home) {
    mallctl_function *mallctl = (mallctl_function *)dlsym(RTLD_DEFAULT, "mallctl");
    if (!mallctl || home >= MOST_HOMES)
        return;
    pthread_mutex_lock(&lock);
    size_t size = sizeof arena_of_home[home];
    if (!arena_of_home[home])
        made += mallctl("arenas.create", &arena_of_home[home], &size, NULL, 0) == 0;
    unsigned arena = arena_of_home[home];
    pthread_mutex_unlock(&lock);
    if (!arena || mallctl("thread.arena", NULL, NULL, &arena, sizeof arena) != 0)
        g_error("jemalloc has no arena for bound memory");
    /* The thread's cache still holds blocks of the arena that it began in. */
    mallctl("thread.tcache.flush", NULL, NULL, NULL, 0);
}

unsigned arenas_count(void) {
    return made;
}
