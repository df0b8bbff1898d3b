#include "tests/libtpe/support/thread_count.h"

#include "tests/libtpe/support/suite.h"

#include <errno.h>
#include <stdlib.h>

static atomic_int alive, most;
static int64_t time_to_end;

typedef struct start {
    void *(*body)(void *);
    void *arg;
} start;

void restart_thread_count(int64_t ending_ns) {
    most = 0;
    time_to_end = ending_ns;
}

static void end_slowly(void *unused) {
    (void)unused;
    if (time_to_end > 0)
        nap(time_to_end);
    alive--;
}

static void *run_counted(void *allocated) {
    start self = *(start *)allocated;
    free(allocated);
    pthread_cleanup_push(end_slowly, NULL);
    self.body(self.arg);
    pthread_cleanup_pop(true);
    return NULL;
}

int counting_factory(void *(*body)(void *), void *arg, void *context) {
    (void)context;
    start *self = malloc(sizeof *self);
    if (!self)
        return ENOMEM;
    *self = (start){body, arg};
    int now = ++alive;
    for (int seen = most; seen < now && !atomic_compare_exchange_weak(&most, &seen, now);) {
    }
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_counted, self);
    if (error) {
        alive--;
        free(self);
    }
    return error;
}

int most_threads_at_once(void) {
    return most;
}
