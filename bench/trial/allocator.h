/* Which malloc a trial runs on. The parent preloads it, and the trial checks what it got. */
#ifndef BENCH_TRIAL_ALLOCATOR_H
#define BENCH_TRIAL_ALLOCATOR_H

#include <stdbool.h>

/* A sanitizer owns malloc, and will not start with another preloaded. */
bool allocator_is_sanitized(void);

/* Our environment, changed so that a child runs on jemalloc or else the system's malloc. */
char **allocator_environment(bool jemalloc);

/* "jemalloc", "system", or the file that this process's malloc comes from. */
const char *allocator_in_force(void);

/* jemalloc's count of live bytes; NAN on another allocator. */
double allocator_allocated_bytes(void);

#endif
