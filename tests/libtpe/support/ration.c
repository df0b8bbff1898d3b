#include "tests/libtpe/support/ration.h"

#include "tests/libtpe/support/wrap.h"

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <time.h>

ration memory_ration, thread_ration;
atomic_long wall_clock_reads;

void ration_refuse(ration *self, long first, long last) {
    self->last_refused = 0;
    self->requests = 0;
    self->first_refused = first;
    self->last_refused = last;
}

static bool grant(ration *self) {
    long number = ++self->requests;
    if (number < self->first_refused || number > self->last_refused) {
        self->outstanding++;
        return true;
    }
    errno = ENOMEM;
    return false;
}

WRAP(void *, malloc, size_t size) {
    return grant(&memory_ration) ? __real_malloc(size) : NULL;
}

WRAP(void *, calloc, size_t count, size_t size) {
    return grant(&memory_ration) ? __real_calloc(count, size) : NULL;
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    return grant(&memory_ration) ? __real_aligned_alloc(alignment, size) : NULL;
}

WRAP(void *, realloc, void *block, size_t size) {
    if (!grant(&memory_ration))
        return NULL;
    memory_ration.outstanding -= block != NULL;
    return __real_realloc(block, size);
}

WRAP(void, free, void *block) {
    memory_ration.outstanding -= block != NULL;
    __real_free(block);
}

WRAP(void *, mmap, void *at, size_t size, int access, int flags, int file, off_t offset) {
    return grant(&memory_ration) ? __real_mmap(at, size, access, flags, file, offset) : MAP_FAILED;
}

/* What mmap is called where files have 64-bit offsets. */
WRAP(void *, mmap64, void *at, size_t size, int access, int flags, int file, off_t offset) {
    return __wrap_mmap(at, size, access, flags, file, offset);
}

WRAP(int, munmap, void *at, size_t size) {
    memory_ration.outstanding--;
    return __real_munmap(at, size);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*body)(void *), void *arg) {
    return grant(&thread_ration) ? __real_pthread_create(thread, attributes, body, arg) : EAGAIN;
}

WRAP(int, pthread_join, pthread_t thread, void **result) {
    thread_ration.outstanding--;
    return __real_pthread_join(thread, result);
}

WRAP(int, clock_gettime, clockid_t clock, struct timespec *now) {
    wall_clock_reads += clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
    return __real_clock_gettime(clock, now);
}
