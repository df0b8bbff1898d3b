#include "workloads/log/memory.h"

#include <sys/mman.h>

/* What follows makes small allocations, thread stacks and copies of a part of the log. */
enum { LEAST_SPARE_BYTES = 4 << 20, MOST_SPARE_BYTES = 32 << 20 };

/* Not by malloc, which would keep the freed room from thread stacks. */
static bool has_room(size_t bytes) {
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

bool log_reallocate(void **block, size_t bytes, GError **error) {
    void *grown = g_try_realloc(*block, bytes);
    if (grown)
        *block = grown;
    return (grown && has_room(CLAMP(bytes, LEAST_SPARE_BYTES, MOST_SPARE_BYTES))) ||
           log_out_of_memory(error);
}

void *log_allocate(size_t bytes, GError **error) {
    g_autofree void *block = NULL;
    return log_reallocate(&block, bytes, error) ? g_steal_pointer(&block) : NULL;
}

bool log_out_of_memory(GError **error) {
    return workload_fail(error, WORKLOAD_ERROR_SYSTEM,
                         "not enough memory for the log, which takes about 50 bytes a request; use "
                         "a shorter one, or raise the limit (ulimit -v)");
}
