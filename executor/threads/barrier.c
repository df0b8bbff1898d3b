#include "executor/threads/barrier.h"

#include "executor/threads/clock.h"
#include "executor/threads/thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define MAY_BE_ONLY_THREAD __libc_single_threaded
#else
#define MAY_BE_ONLY_THREAD true
#endif

/* The kernel's numbers. Its headers do not come with every libc. */
enum { PRIVATE_EXPEDITED = 1 << 3, REGISTER_PRIVATE_EXPEDITED = 1 << 4 };

/* Two of the slowest scheduler ticks. No processor keeps a store to itself for that long. */
enum { STORES_DRAIN_NS = 20000000 };

bool tpe_enable_process_barrier(void) {
    return syscall(SYS_membarrier, REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

/* The first call is free while the process has one thread. Later it sleeps for some 10 ms, which
 * would fall on whoever creates the first pool. A forked child inherits it. */
__attribute__((constructor)) static void enable_while_it_is_free(void) {
    if (MAY_BE_ONLY_THREAD)
        tpe_enable_process_barrier();
}

bool tpe_process_barrier(void) {
    if (syscall(SYS_membarrier, PRIVATE_EXPEDITED, 0, 0) == 0)
        return true;
    for (int64_t drained = tpe_deadline(STORES_DRAIN_NS); !tpe_has_passed(drained);)
        tpe_nap(STORES_DRAIN_NS);
    return false;
}
