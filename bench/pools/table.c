#include "bench/pools/pool.h"

#include <string.h>

/* X(name) stands for `const pool_kind name_pool`. */
/* clang-format off */
#define POOLS(X) \
    X(faithful) \
    X(fast) \
    X(stealing) \
    X(auto) \
    X(numa) \
    X(thread_per_task) \
    X(jdk) \
    X(tomcat) \
    X(forkjoin) \
    X(virtual) \
    X(tbb) \
    X(glib) \
    X(asio) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const pool_kind name##_pool;
#define ROW(name) &name##_pool,

POOLS(DECLARE)
const pool_kind *const pool_table[] = {POOLS(ROW) NULL};

const pool_kind *pool_find(const char *name) {
    const pool_kind *const *row = pool_table;
    while (*row && strcmp((*row)->name, name) != 0)
        row++;
    return *row;
}
