/* One lasting copy of each distinct run of bytes, so that equal data has one address. */
#ifndef BENCH_SUPPORT_INTERN_H
#define BENCH_SUPPORT_INTERN_H

#include <stddef.h>

/* Padding counts, so the data should have none. NULL if `size` is 0. Call it from one thread. */
const void *intern_bytes(const void *bytes, size_t size);

#endif
