/* Keeps the path of every task short and straight: at ten nanoseconds a task, each call, saved
 * register and taken branch shows. */
#ifndef TPE_HINTS_H
#define TPE_HINTS_H

#include <stddef.h>
#include <stdint.h>

#define TPE_HOT static inline __attribute__((always_inline))
#define TPE_RARE static __attribute__((noinline))
#define TPE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TPE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Starts fetching a cache line that this thread is about to write. Any address will do. */
static inline void tpe_prepare_to_write(const void *address) {
#if defined(__x86_64__)
    __asm__ volatile("prefetchw (%0)" : : "r"(address)); /* the builtin needs -mprfchw for this */
#else
    __builtin_prefetch(address, 1);
#endif
}

/* The same for an address that may lie beyond the object. */
static inline void tpe_prepare_to_write_past(const void *object, size_t bytes) {
    tpe_prepare_to_write((const void *)((uintptr_t)object + bytes)); // NOLINT(*-no-int-to-ptr)
}

#endif
