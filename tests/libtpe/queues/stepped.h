/* Forced into the queues' own source files, ahead of their first line. The scheduler may then
 * switch threads before each atomic or mutex call, and after each one that writes. */
#ifndef TESTS_LIBTPE_QUEUES_STEPPED_H
#define TESTS_LIBTPE_QUEUES_STEPPED_H

#include "tests/libtpe/queues/eager_owners.h"
#include "tests/libtpe/queues/scheduler.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The comma drops _Atomic. */
#define VALUE_OF(object) __typeof__((void)0, *(object))

/* `change` turns `old` and `given` into the new value. */
#define STEPPED_UPDATE(object, operand, change)                                                    \
    __extension__({                                                                                \
        VALUE_OF(object) given = (operand);                                                        \
        step();                                                                                    \
        VALUE_OF(object) old = *(object);                                                          \
        *(object) = (change);                                                                      \
        step();                                                                                    \
        old;                                                                                       \
    })

#undef atomic_load_explicit
#define atomic_load_explicit(object, order) (step(), *(object))
#undef atomic_store_explicit
#define atomic_store_explicit(object, value, order)                                                \
    stepped_store((void *)(object), &(VALUE_OF(object)){value}, sizeof *(object),                  \
                  (order) == memory_order_relaxed)
#undef atomic_exchange_explicit
#define atomic_exchange_explicit(object, value, order) STEPPED_UPDATE(object, value, given)
#undef atomic_fetch_add_explicit
#define atomic_fetch_add_explicit(object, value, order) STEPPED_UPDATE(object, value, old + given)
#undef atomic_fetch_sub_explicit
#define atomic_fetch_sub_explicit(object, value, order) STEPPED_UPDATE(object, value, old - given)
#undef atomic_fetch_and_explicit
#define atomic_fetch_and_explicit(object, value, order) STEPPED_UPDATE(object, value, (old & given))
#undef atomic_fetch_or_explicit
#define atomic_fetch_or_explicit(object, value, order)                                             \
    STEPPED_UPDATE(object, value, is_planted(FAULT_LOST_BITS) ? old : old | given)
#undef atomic_compare_exchange_strong_explicit
#define atomic_compare_exchange_strong_explicit(object, expected, desired, success, failure)       \
    __extension__({                                                                                \
        VALUE_OF(object) wanted = (desired);                                                       \
        step();                                                                                    \
        bool equal = *(object) == *(expected);                                                     \
        *(expected) = *(object);                                                                   \
        if (is_planted(FAULT_SPLIT_CAS))                                                           \
            step();                                                                                \
        if (equal)                                                                                 \
            *(object) = wanted;                                                                    \
        step();                                                                                    \
        equal;                                                                                     \
    })
#undef atomic_compare_exchange_weak_explicit
#define atomic_compare_exchange_weak_explicit atomic_compare_exchange_strong_explicit

#undef atomic_load
#define atomic_load(object) atomic_load_explicit(object, memory_order_seq_cst)
#undef atomic_store
#define atomic_store(object, value) atomic_store_explicit(object, value, memory_order_seq_cst)
#undef atomic_exchange
#define atomic_exchange(object, value) atomic_exchange_explicit(object, value, )
#undef atomic_fetch_add
#define atomic_fetch_add(object, value) atomic_fetch_add_explicit(object, value, )
#undef atomic_fetch_sub
#define atomic_fetch_sub(object, value) atomic_fetch_sub_explicit(object, value, )
#undef atomic_fetch_and
#define atomic_fetch_and(object, value) atomic_fetch_and_explicit(object, value, )
#undef atomic_fetch_or
#define atomic_fetch_or(object, value) atomic_fetch_or_explicit(object, value, )
#undef atomic_compare_exchange_strong
#define atomic_compare_exchange_strong(object, expected, desired)                                  \
    atomic_compare_exchange_strong_explicit(object, expected, desired, , )
#undef atomic_compare_exchange_weak
#define atomic_compare_exchange_weak atomic_compare_exchange_strong

#define pthread_mutex_trylock stepped_trylock
#define pthread_mutex_lock stepped_lock
#define pthread_mutex_unlock stepped_unlock

/* Segments come from the heap, which is quicker and where AddressSanitizer watches them. */
#define mmap(address, bytes, ...) calloc(1, bytes)
#define munmap(address, bytes) ((void)(bytes), free(address))
#define madvise(address, bytes, advice) memset(address, 0, (advice) == MADV_DONTNEED ? (bytes) : 0)

#include "executor/threads/clock.h"
#include "executor/threads/thread.h"

#define tpe_relax(turns) ((void)(turns), step_aside())
#define tpe_nap(duration_ns) step_aside()
#define tpe_spin_for(duration_ns) __extension__({ (duration_ns); })
#define tpe_now stepped_now

#define tpe_coarse_now() (stepped_now() * 300)

#define sched_getcpu stepped_cpu

/* Every step here is fenced. The models deque.pml and counter.pml have the barrier. */
#define tpe_enable_process_barrier stepped_barrier
#define tpe_process_barrier stepped_barrier
#define TPE_FENCED_TURNS 2
#define TPE_POLLS_PER_FAIR_TURN 2
#define DEQUE_FEWEST_SLOTS 2
#define STEAL_ONE_UP_TO 0
#define tpe_this_worker (*stepped_owner())
#define tpe_thread_identity() ((const void *)stepped_owner())

#endif
