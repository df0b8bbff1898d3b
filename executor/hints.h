/* Keeps the path of every task short and straight: at ten nanoseconds a task, each call, saved
 * register and taken branch shows. */
#ifndef TPE_HINTS_H
#define TPE_HINTS_H

#define TPE_HOT static inline __attribute__((always_inline))
#define TPE_RARE static __attribute__((noinline))
#define TPE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TPE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
