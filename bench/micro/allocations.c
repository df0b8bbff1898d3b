/* The linker's --wrap sends here each call that libtpe makes to an allocator. */
#include "bench/micro/micro.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/types.h>

/* Off in timed passes, which then share nothing that is written. */
static atomic_bool counting;
static _Atomic int64_t counted;

#define COUNT_CALLS(name, parameters, arguments)                                                   \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        if (atomic_load_explicit(&counting, memory_order_relaxed))                                 \
            atomic_fetch_add(&counted, 1);                                                         \
        return __real_##name arguments;                                                            \
    }

COUNT_CALLS(malloc, (size_t size), (size))
COUNT_CALLS(calloc, (size_t count, size_t size), (count, size))
COUNT_CALLS(realloc, (void *memory, size_t size), (memory, size))
COUNT_CALLS(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNT_CALLS(mmap64, (void *at, size_t size, int access, int flags, int file, off64_t offset),
            (at, size, access, flags, file, offset))

int64_t micro_count_allocations(const micro_operation *operation, void *fixture, int64_t count) {
    atomic_store(&counted, 0);
    atomic_store(&counting, true);
    operation->run(fixture, count);
    atomic_store(&counting, false);
    return atomic_load(&counted);
}
