/* How threads wake one another: each has one word of sticky signals, and sleeps on that word. */
#ifndef TPE_THREAD_H
#define TPE_THREAD_H

#include "executor/hints.h"

#include <stdatomic.h>
#include <tpe.h>

/* Initial-exec keeps access to one load, but only glibc leaves room for it in dlopen. */
#ifdef __GLIBC__
#define TPE_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define TPE_THREAD_LOCAL _Thread_local
#endif

enum {
    TPE_SIGNAL_INTERRUPT = 1 << 0,
    TPE_SIGNAL_PERMIT = 1 << 1, /* tpe_unpark */
    TPE_SIGNAL_WAKE = 1 << 2,   /* taken off a list of waiters; may be stale, so look again */
    TPE_SIGNAL_POKE = 1 << 3,   /* to a worker: the state or a setting has changed */
    TPE_SIGNAL_HANDED = 1 << 4, /* to a worker: a synchronous queue has given it a task */
    TPE_SIGNAL_ASLEEP = 1 << 5, /* set by the owner: a signal needs a system call as well */
    TPE_ONE_INTERRUPT = 1 << 8, /* the bits from here up count calls of tpe_send_interrupt */
};

/* A pool on whose behalf this thread is running a task or hook. They nest through caller-runs. */
typedef struct tpe_scope {
    tpe_pool *pool;
    const struct tpe_scope *outer;
} tpe_scope;

struct tpe_thread {
    atomic_uint signals;
    const tpe_scope *scope; /* the owner's alone */
    const tpe_pool *left;   /* also: the pool that will join it, once only destructors remain */
};

/* Makes `thread` the calling thread's identity; NULL restores its own. A worker's lives in the pool
 * so that it can be signalled before the thread starts and after it ends. */
void tpe_thread_adopt(tpe_thread *thread);
extern __attribute__((visibility("hidden"))) TPE_THREAD_LOCAL tpe_thread *tpe_adopted_thread;

/* The pool that this thread works for, if that admits plainly. A forked child has none, so one
 * comparison checks a submission's pool. */
extern __attribute__((visibility("hidden"))) TPE_THREAD_LOCAL const tpe_pool *tpe_plain_pool;

/* Differs between any two threads that are alive, and costs no call. */
TPE_HOT const void *tpe_thread_identity(void) {
    return (const void *)&tpe_adopted_thread;
}

/* In a forked child, whose one thread works for no pool, and so unblocks a worker's signals. */
void tpe_thread_leave_pools(void);

void tpe_scope_enter(tpe_scope *scope, tpe_pool *pool);
void tpe_scope_leave(const tpe_scope *scope);
bool tpe_is_inside(const tpe_pool *pool);

static inline bool tpe_has_left(const tpe_pool *pool) {
    return tpe_current_thread()->left == pool;
}

/* Sets a signal, and says whether the thread also needs tpe_futex_wake. The two are apart so that
 * the system call can follow an unlock: a futex wake is harmless even if the thread is gone by
 * then. */
static inline bool tpe_signal_set(tpe_thread *thread, unsigned signal) {
    unsigned before = atomic_fetch_or(&thread->signals, signal);
    return (before & TPE_SIGNAL_ASLEEP) && (signal & ~before);
}

void tpe_futex_wake(tpe_thread *thread);

static inline void tpe_signal(tpe_thread *thread, unsigned signal) {
    if (tpe_signal_set(thread, signal))
        tpe_futex_wake(thread);
}

static inline bool tpe_signal_is_set(const tpe_thread *thread, unsigned signals) {
    return atomic_load(&thread->signals) & signals;
}

/* Sets the interrupt flag, and counts that, so that it shows even once the flag is cleared. */
void tpe_send_interrupt(tpe_thread *thread);

/* `signals` is an earlier value of the word. */
static inline bool tpe_interrupted_since(const tpe_thread *thread, unsigned signals) {
    return (atomic_load(&thread->signals) ^ signals) >= TPE_ONE_INTERRUPT;
}

/* Clears one of the caller's own signals, and says whether it was set. */
static inline bool tpe_signal_take(tpe_thread *self, unsigned signal) {
    if (TPE_LIKELY(!tpe_signal_is_set(self, signal)))
        return false;
    atomic_fetch_and(&self->signals, ~signal);
    return true;
}

/* Sleeps until one of the signals is set (true; it stays set) or the deadline passes (false). A
 * sleep that TPE_SIGNAL_INTERRUPT can end is also a cancellation point. */
bool tpe_signal_await(tpe_thread *self, unsigned signals, int64_t deadline);

static inline void tpe_cpu_pause(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#else
    atomic_signal_fence(memory_order_seq_cst);
#endif
}

/* Keeps the CPU, and off shared memory, for this long; returns how long it really was. It goes by
 * the clock, since a pause instruction takes from 1 to 50 ns depending on the processor. */
int64_t tpe_spin_for(int64_t duration_ns);

/* Sleeps for less than a second, heeding neither interrupts nor cancellation. */
void tpe_nap(long duration_ns);

/* One turn of waiting for another thread to finish a short step. Gives up the CPU more and more as
 * *turns, which starts at 0, grows, in case that thread needs this CPU. */
void tpe_relax(unsigned *turns);

#endif
